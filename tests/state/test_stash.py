"""`git stash --all` takes the local notes away, and `git stash pop` must be able to return them."""

import time
from pathlib import Path

import pytest

from tiers.project.inbox import take_notices
from tiers.semantic.remember import remember
from tiers.setup.install import install

RULES = ["Always sign commits with GPG.", "Never use floats for money.", "Wrap lines at 100."]


def keep(shop, texts, scope="local"):
    with shop.open() as workspace:
        return [Path(remember(workspace, text, scope).note.path) for text in texts]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_stash_can_be_popped_after_a_hook(bare, is_committed):
    shop = bare
    shop.commit()
    install(shop.project, ["claude"], for_user=False)
    if is_committed:
        shop.commit()
    keep(shop, RULES[:2])
    keep(shop, RULES[2:], "shared")
    before, hook = shop.snapshot(), shop.hook_command()
    shop.git("stash", "--all")
    reply = shop.fire(shop.event("SessionStart", source="startup"), hook)
    shop.settle()
    assert "holds 3 notes" in reply["systemMessage"]
    shop.run("upkeep")
    assert not take_notices(shop.project)
    shop.git("stash", "pop")
    assert shop.knowledge() == RULES
    assert shop.snapshot() == before


def test_a_dropped_stash_loses_nothing(shop):
    keep(shop, RULES[:2])
    shop.git("stash", "--all")
    keep(shop, RULES[2:])
    assert shop.knowledge() == RULES[2:]
    shop.git("stash", "drop")
    assert shop.knowledge() == RULES


def test_a_note_deleted_after_the_pop_stays_deleted(shop):
    paths = keep(shop, RULES)
    shop.git("stash", "--all")
    assert shop.knowledge() == []
    shop.git("stash", "pop")
    paths[0].unlink()
    assert shop.knowledge() == RULES[1:]


def test_an_old_stash_does_not_hold_back_a_later_edit(shop, monkeypatch):
    [path] = keep(shop, RULES[:1])
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - 600} +0000")
    shop.git("stash", "--all")
    shop.git("stash", "apply")
    path.write_text(path.read_text().replace("GPG", "SSH"))
    shop.knowledge()
    shop.git("clean", "-xfdq")
    assert shop.knowledge() == ["Always sign commits with SSH."]


def test_popping_one_stash_does_not_give_up_on_another(shop):
    keep(shop, RULES[:2])
    shop.git("stash", "--all")
    keep(shop, RULES[2:])
    shop.git("stash", "--all")
    assert shop.knowledge() == []
    shop.git("stash", "pop")
    assert shop.knowledge() == RULES[2:]
    shop.git("stash", "drop")
    assert shop.knowledge() == RULES


@pytest.mark.parametrize("is_staged", [False, True])
def test_one_shared_note_in_a_dropped_stash_is_restored_by_a_hook(shop, is_staged):
    keep(shop, RULES[:1], "shared")
    if is_staged:
        shop.git("add", "-A")
    shop.git("stash", "--include-untracked")
    assert RULES[0] not in shop.spawn()
    shop.settle()
    shop.git("stash", "drop")
    assert RULES[0] in shop.spawn()
    shop.settle()


def test_taking_one_file_from_a_stash_does_not_give_up_on_the_rest(shop):
    paths = keep(shop, RULES)
    shop.git("stash", "--all")
    assert shop.knowledge() == []
    shop.git("restore", "--source=stash@{0}^3", "--", paths[0])
    assert shop.knowledge() == RULES[:1]
    shop.git("stash", "drop")
    assert shop.knowledge() == RULES
