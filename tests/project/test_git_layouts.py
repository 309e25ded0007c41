"""Submodules, separate git folders, a repository at home, and several worktrees."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from records import user
from shop import REPOSITORY, Shop

from tiers.api import Tiers
from tiers.project.paths import TRACKED_ONLY, find_project
from tiers.review.staleness import stale_everywhere
from tiers.session.locate import project_transcripts
from tiers.setup.install import install, uninstall
from tiers.worker.run import upkeep


def set_up(shop):
    return install(find_project(str(shop.root), for_setup=True), ["claude"], False).project


def worktree(shop, folder):
    shop.git("worktree", "add", "-q", folder)
    return Shop(folder)


def submodule(shop, tmp_path):
    origin = Shop(tmp_path / "origin")
    origin.git("init", "-q")
    origin.commit()
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", origin.root, "libs/my core")
    return Shop(shop.root / "libs/my core")


def test_a_submodule_uses_the_memory_around_it_until_it_has_its_own(shop, tmp_path):
    shop.note("a.md", "Use tabs.")
    core = submodule(shop, tmp_path)
    assert Shop(core.root / "src").knowledge() == ["Use tabs."]
    assert set_up(core).root == str(core.root)
    assert core.knowledge() == []


@pytest.mark.parametrize("layout", ["submodule", "apart.git", "apart/.git"])
def test_worktrees_share_local_notes_wherever_gits_folder_is(bare, tmp_path, layout):
    main = bare
    if layout == "submodule":
        main = submodule(bare, tmp_path)
    else:
        (tmp_path / "apart").mkdir()
        main.git("init", "-q", "--separate-git-dir", tmp_path / layout)
    set_up(main)
    main.commit()
    Tiers(main.root).remember("Use tabs.")
    side = worktree(main, tmp_path / "side")
    Tiers(side.root).remember("Deploy on Tuesdays.")
    assert main.knowledge() == side.knowledge() == ["Deploy on Tuesdays.", "Use tabs."]
    assert str(main.root) in side.project.checkouts()


def test_notes_that_a_worktree_kept_in_gits_folder_come_home(bare, tmp_path):
    bare.git("init", "-q", "--separate-git-dir", tmp_path / "apart")
    set_up(bare)
    bare.commit()
    side = worktree(bare, tmp_path / "side")
    bare.note("local/a.md", "Deploy on Tuesdays.")
    history = bare.history
    (history / "main").unlink()
    bare.write(history / "checkout/.memory/knowledge/local/a.md", "Use tabs.")
    assert side.knowledge() == ["Use tabs."]
    assert bare.knowledge() == side.knowledge() == ["Deploy on Tuesdays.", "Use tabs."]


@pytest.fixture
def dotfiles(home):
    repository = Shop(home)
    repository.git("init", "-q")
    repository.write(".config/nvim/init.lua", "")
    repository.write(".bashrc", "")
    repository.commit()
    return repository


def test_a_repository_at_home_holds_only_what_it_tracks(dotfiles, home):
    thesis, scraper = Shop(home / "thesis"), Shop(home / "code/scraper")
    thesis.transcript(user("Always write in British English."))
    assert set_up(scraper).root == str(scraper.root)
    set_up(dotfiles)
    assert Shop(scraper.root / "src").project.root == str(scraper.root)
    assert Shop(home / ".config/nvim/lua").project.root == str(home)
    assert not thesis.project.initialised
    for project in (dotfiles, scraper):
        with project.open() as workspace:
            assert project_transcripts(workspace.project, workspace.state) == []


def test_an_older_set_up_at_home_still_serves_every_folder(dotfiles, home):
    set_up(dotfiles)
    (dotfiles.history / TRACKED_ONLY).unlink()
    dotfiles.note("local/a.md", "Use tabs.")
    thesis = Shop(home / "thesis")
    set_up(thesis)
    assert thesis.knowledge() == ["Use tabs."]


def test_staleness_and_indexes_belong_to_one_checkout(shop, tmp_path):
    shop.write("scripts/seed.py", "")
    shop.note("local/seed.md", "Load sample data with `scripts/seed.py`.")
    shop.commit()
    side = worktree(shop, tmp_path / "side.v2")
    set_up(side)
    side.git("rm", "-q", "scripts/seed.py")
    upkeep(side.project)
    assert "stale" not in shop.spawn()
    upkeep(shop.project)
    assert "stale" in side.spawn()
    with side.open() as workspace:
        assert stale_everywhere(workspace.project, workspace.notes()) == []
    assert list(shop.history.rglob("index-*.db"))
    shutil.rmtree(side.root)
    upkeep(shop.project)
    assert (list(shop.history.rglob("index-*")), shop.sql("SELECT * FROM stale")) == ([], [])


def test_uninstall_finds_a_worktree_whose_link_is_relative(shop, tmp_path):
    side = worktree(shop, tmp_path / "side")
    set_up(side)
    link = shop.root / ".git/worktrees/side/gitdir"
    link.write_text(os.path.relpath(side.root / ".git", link.parent))
    uninstall(shop.project, for_user=False)
    assert not list(side.root.rglob("settings.local.json"))


def test_the_pre_commit_hook_stops_a_commit_that_makes_a_note_stale(shop, tmp_path):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert f"id: {hook['id']}" in (REPOSITORY / "docs/teams.md").read_text()
    assert (hook["always_run"], hook["pass_filenames"]) == (True, False)
    shop.write("scripts/seed.py", "")
    shop.note("seed.md", "Load sample data with `scripts/seed.py`.")
    shop.write("docs/guide.md", "Use tabs.")
    (shop.store / "knowledge/guide.md").symlink_to("../../docs/guide.md")
    shop.commit()
    shop.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook['entry']}\n").chmod(0o755)
    # In a worktree, git also points its hooks at its own folder.
    side = worktree(shop, tmp_path / "side")
    side.commit()
    Path(side.root, "scripts/seed.py").unlink()
    with pytest.raises(subprocess.CalledProcessError) as refused:
        side.commit()
    assert "`scripts/seed.py`, which no longer exists" in refused.value.stderr


def test_serena_is_shown_no_record_or_candidate(bare):
    bare.write(".serena/memories/core.md", "Use tabs.")
    set_up(bare)
    bare.say("By the way, our queue is RabbitMQ.")
    (candidate,) = bare.memories("candidate")
    assert [path.name for path in bare.store.rglob("*.md")] == ["core.md"]
    Tiers(bare.root).remember(candidate["text"])
    assert len(list(bare.store.rglob("*.md"))) == 2
