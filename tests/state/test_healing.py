"""Every database heals, at every entry point, and a change is never made twice."""

import sqlite3

import pytest

from tiers.api import Tiers
from tiers.semantic.remember import remember
from tiers.state.healing import Healed, again_if_healed
from tiers.system import disks

RULE = "Never use floats for money."


def zero_later_pages(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096].ljust(len(data), b"\0"))


@pytest.mark.parametrize("damage", [zero_later_pages, lambda path: path.write_bytes(b"junk" * 999)])
@pytest.mark.parametrize(
    "name", ["state.db", "spares.db", "history.db", "index.db", "conversation.db"]
)
def test_a_command_works_whichever_database_is_damaged(shop, home, name, damage):
    shop.say("Always use tabs in Makefiles.")
    shop.run("remember", "--user", RULE)
    found = [*shop.history.rglob(name), *home.rglob(name)]
    assert found
    for path in found:
        damage(path)
    assert RULE in shop.run("search", "floats").stdout
    shop.run("remember", "--user", "Deploy on Tuesdays.")
    assert len(shop.knowledge()) == 3
    assert "damaged and is now" not in shop.run("doctor").stdout


def test_the_api_heals(shop):
    memory = Tiers(shop.root)
    memory.remember(RULE)
    (shop.history / "spares.db").write_bytes(b"junk" * 999)
    assert RULE in memory.load()


def test_what_has_changed_a_note_is_not_repeated(shop):
    @again_if_healed
    def change_and_meet_damage():
        with shop.open() as workspace:
            tries.append(remember(workspace, RULE, "local"))
            raise sqlite3.DatabaseError("malformed")

    tries = []
    with pytest.raises(Healed):
        change_and_meet_damage()
    assert len(tries) == 1


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("nas:/x on {} type nfs4 (rw,relatime)", "nfs4"),
        ("//me@nas/x on {} (smbfs, nodev, nosuid)", "smbfs"),
        ("/dev/sda2 on {} type ext4 (rw)", ""),
    ],
)
def test_the_innermost_mount_decides_whether_storage_is_shared(tmp_path, monkeypatch, line, kind):
    folder = tmp_path / "my disk"
    listed = f"nas:/ on / type nfs (rw)\n{line.format(folder)}\n"
    monkeypatch.setattr(disks, "_mounts", lambda: listed)
    assert disks.shared_storage(str(folder / "shop")) == (kind and f"a shared file system ({kind})")


def test_doctor_warns_of_a_synced_folder(shop):
    assert "write-ahead" not in shop.run("doctor").stdout
    (synced := shop.root.parent / "Dropbox").mkdir()
    shop.root = shop.root.rename(synced / "shop")
    assert "synced folder (Dropbox)" in shop.run("doctor").stdout
