"""Accidents lose no note, and what is deleted on purpose stays deleted."""

import shutil
from unittest.mock import Mock

import pytest
from shop import Shop

from tiers.project.inbox import take_notices
from tiers.review.optimize import proposals
from tiers.review.purge import purge
from tiers.semantic.remember import forget, remember

RULES = ["Always sign commits with GPG.", "Never use floats for money.", "Wrap lines at 100."]


def keep(shop, *texts, scope="local"):
    with shop.open() as workspace:
        return [remember(workspace, text, scope).note for text in texts]


def worktree(shop):
    shop.git("worktree", "add", "-q", "-b", "side", shop.root.parent / "side")
    return Shop(shop.root.parent / "side")


def test_git_clean_is_undone_with_hand_edits_and_the_user_is_told(shop):
    [note] = keep(shop, RULES[0])
    shop.write(note.path, open(note.path).read().replace("GPG", "SSH"))  # noqa: SIM115
    shop.note("local/ops/vpn.md", "The VPN is called Heron.\n")
    shop.knowledge()
    keep(shop, RULES[1])
    before, hook = shop.snapshot(), shop.hook_command()
    shop.git("clean", "-xfdq")
    reply = shop.fire(shop.event("SessionStart", source="startup"), hook)
    shop.settle()
    assert "with SSH" in reply["hookSpecificOutput"]["additionalContext"]
    assert "Restored 3 notes" in reply["systemMessage"]
    assert shop.snapshot() == before


def test_a_command_says_what_it_restored(shop):
    keep(shop, RULES[0])
    shutil.rmtree(shop.store)
    assert "Restored 1 note " in shop.run("list").stderr


def test_a_folder_emptied_at_a_stroke_is_restored(shop):
    for note in keep(shop, *RULES):
        (shop.root / note.path).unlink()
    assert shop.knowledge() == RULES


def test_what_was_deleted_or_forgotten_is_not_restored(shop):
    notes = keep(shop, *RULES)
    (shop.root / notes[0].path).unlink()
    with shop.open() as workspace:
        forget(workspace, [notes[1].id])
    shop.git("clean", "-xfdq")
    shop.say(*RULES[:2])
    assert shop.knowledge() == RULES[2:]


def test_forgetting_everything_is_no_accident(shop):
    notes = keep(shop, *RULES)
    with shop.open() as workspace:
        forget(workspace, [note.id for note in notes])
    assert shop.knowledge() == []


def test_copies_hold_no_secret_and_nothing_purged(shop):
    token = "ghp_" + "a1B2" * 9
    shop.note("local/ci.md", f"CI uses {token} to push.\n")
    [note] = keep(shop, "The client is Nightjar.")
    purge(shop.project, [note.id], [], dry_run=False)
    kept = (shop.history / "spares.db").read_bytes()
    assert b"CI uses" in kept
    assert token.encode() not in kept
    assert b"ightjar" not in kept


def test_a_lost_user_folder_is_restored(shop, home):
    keep(shop, RULES[0], scope="user")
    shutil.rmtree(home / ".local/share/tiers/knowledge")
    assert shop.knowledge() == RULES[:1]


def test_git_clean_does_not_take_a_note_that_was_shared_but_not_committed(shop):
    keep(shop, RULES[0])
    keep(shop, RULES[1], scope="shared")
    shop.git("clean", "-xfdq")
    assert shop.knowledge() == RULES[:2]


def test_an_uncommitted_note_outlives_its_worktree(shop):
    side = worktree(shop)
    keep(side, RULES[0], scope="shared")
    shop.git("worktree", "remove", "--force", side.root)
    assert shop.knowledge() == RULES[:1]
    assert "as local" in take_notices(shop.project)[0]


@pytest.mark.parametrize(
    ("fate", "scope"), [(("merge", "-q", "side"), "shared"), (("branch", "-D", "side"), "local")]
)
def test_a_committed_note_waits_for_the_fate_of_its_branch(shop, fate, scope):
    side = worktree(shop)
    keep(side, RULES[0], scope="shared")
    side.commit()
    shop.git("worktree", "remove", "--force", side.root)
    assert shop.knowledge() == []
    shop.git(*fate)
    assert [memory["scope"] for memory in shop.memories()] == [scope]


def test_a_merged_worktree_leaves_nothing_to_restore(shop):
    side = worktree(shop)
    keep(side, RULES[0], scope="shared")
    side.commit()
    shop.git("merge", "-q", "side")
    shop.git("worktree", "remove", "--force", side.root)
    assert shop.knowledge() == RULES[:1]
    assert not take_notices(shop.project)


def test_nothing_is_shared_into_a_store_that_git_ignores(shop, caplog):
    shop.write(".gitignore", ".memory/\n")
    [note] = keep(shop, RULES[0], scope="shared")
    assert note.scope == "local"
    assert "git ignores" in caplog.text
    assert keep(shop, RULES[0], scope="shared")[0].path == note.path
    with shop.open() as workspace:
        assert "share" not in {proposal.kind for proposal in proposals(workspace)}


def test_a_plain_git_clean_spares_committed_notes_and_loses_no_other(shop):
    keep(shop, "Deploy on Tuesdays.", scope="shared")
    shop.commit()
    keep(shop, *RULES, scope="shared")
    shop.git("clean", "-fdq")
    assert shop.knowledge() == sorted([*RULES, "Deploy on Tuesdays."])


def test_a_shared_note_deleted_by_hand_stays_deleted(shop):
    notes = keep(shop, *RULES, scope="shared")
    (shop.root / notes[0].path).unlink()
    assert shop.knowledge() == RULES[1:]
    shop.commit()
    shop.git("rm", "-rq", shop.store / "knowledge")
    assert shop.knowledge() == []


def test_a_note_forgotten_after_its_merge_does_not_return_with_the_worktree(shop):
    side = worktree(shop)
    [note] = keep(side, RULES[0], scope="shared")
    side.commit()
    shop.git("merge", "-q", "side")
    shop.run("forget", note.id)
    shop.git("worktree", "remove", side.root)
    assert shop.knowledge() == []


def test_a_note_deleted_on_its_branch_does_not_return_when_that_goes(shop):
    side = worktree(shop)
    [note] = keep(side, RULES[0], scope="shared")
    side.commit()
    side.git("rm", "-q", note.path)
    assert side.knowledge() == []
    shop.git("worktree", "remove", "--force", side.root)
    shop.git("branch", "-D", "side")
    assert shop.knowledge() == []


def test_changing_branch_restores_nothing(shop):
    shop.git("switch", "-qc", "side")
    keep(shop, *RULES, scope="shared")
    shop.commit()
    shop.git("switch", "-q", "main")
    assert shop.knowledge() == []
    shop.git("switch", "-q", "side")
    assert [memory["scope"] for memory in shop.memories()] == ["shared"] * 3


@pytest.mark.parametrize("is_renamed", [False, True])
def test_notes_that_were_moved_by_hand_are_not_doubled(shop, is_renamed):
    for number, note in enumerate(keep(shop, *RULES)):
        path = shop.root / note.path
        path = path.rename(shop.store / "knowledge" / (f"{number}.md" if is_renamed else path.name))
        if not is_renamed:
            path.write_text(path.read_text() + "\n")
    assert shop.knowledge() == RULES


def test_a_restore_that_was_killed_is_finished(shop, monkeypatch):
    keep(shop, *RULES)
    shop.git("clean", "-xfdq")
    with monkeypatch.context() as patch:
        patch.setattr("os.utime", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            shop.knowledge()
    assert shop.knowledge() == RULES
