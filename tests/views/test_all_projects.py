import shutil
from pathlib import Path

from shop import Shop

from tiers.project.paths import user_store
from tiers.setup.install import install, uninstall


def set_up(root, text):
    shop = Shop(root)
    shop.git("init", "-q")
    install(shop.project, ["claude"], for_user=False)
    shop.note("a.md", text)
    shop.knowledge()
    return shop


def found(shop):
    hits = shop.json("search", "walrus", "--all-projects")["results"]
    return sorted(Path(hit["project"]).name for hit in hits)


def test_each_hit_names_its_project_and_a_users_note_comes_once(shop, tmp_path):
    shop.note("a.md", "The walrus is here.")
    shop.write(Path(user_store(), "knowledge/mine.md"), "I like a walrus.")
    billing = set_up(tmp_path / "far/billing", "The walrus needs a certificate.")
    assert found(shop) == found(Shop(tmp_path / "nowhere")) == ["billing", "my shop", "tiers"]
    assert str(billing.root) in shop.run("search", "certificate", "--all-projects").stdout
    plain = shop.json("search", "walrus")["results"]
    assert ["project" in hit for hit in plain] == [False, False]


def test_gone_uninstalled_and_unreadable_projects_are_skipped(shop, tmp_path):
    shutil.rmtree(set_up(tmp_path / "gone", "A walrus.").root)
    uninstall(set_up(tmp_path / "left", "A walrus.").project, for_user=False)
    newer = set_up(tmp_path / "newer", "A walrus.")
    newer.write(newer.store / "tiers.toml", "format = 99\n")
    done = shop.run("search", "walrus", "--all-projects")
    assert not done.stdout
    assert "newer was not searched" in done.stderr
