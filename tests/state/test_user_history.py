"""The user's notes have one history, whichever project changes them."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from records import assistant, user
from shop import Shop

from tiers.review.purge import purge
from tiers.semantic.remember import forget, remember
from tiers.setup.install import install
from tiers.worker.run import upkeep

SAID = "For all my projects, always call the cluster Nightjar."


@pytest.fixture
def billing(shop):
    other = Shop(shop.root.parent / "billing")
    other.git("init", "-q", "-b", "main")
    upkeep(install(other.project, ["claude"], for_user=False).project)
    return other


def say(shop, text, **fields):
    shop.transcript(user(text) | fields, assistant("OK.") | fields)
    upkeep(shop.project)
    with shop.open() as workspace:
        return workspace.notes("semantic")


def readable(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if b"nightjar" in path.read_bytes().lower()]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removed_note_comes_back_only_when_asked_for(shop, billing, by_hand):
    [note] = say(shop, SAID)
    if by_hand:
        (shop.root / note.path).unlink()
    else:
        with shop.open() as workspace:
            forget(workspace, [note.id])
    assert not say(billing, SAID)
    assert say(billing, f"Remember: {SAID}")


@pytest.mark.parametrize("by_text", [False, True])
def test_a_purge_reaches_every_project(shop, billing, home, by_text):
    [note] = say(shop, SAID)
    say(billing, SAID)
    billing.transcript(user(SAID), assistant("OK."))
    purge(shop.project, *(([], ["Nightjar"]) if by_text else ([note.id], [])), dry_run=False)
    assert not readable(shop.root, billing.root, home / ".local")
    upkeep(billing.project)
    assert not readable(shop.root, billing.root, home / ".local")
    assert not say(billing, SAID)


def test_a_project_that_was_away_follows_the_purge_when_it_is_opened(shop, billing):
    [note] = say(billing, SAID)
    moved = Shop(shutil.move(billing.root, billing.root.with_name("moved")))
    purge(shop.project, [note.id], [], dry_run=False)
    assert moved.knowledge() == []
    assert not readable(moved.root)


def test_old_words_in_one_project_do_not_undo_a_correction_in_another(shop, billing):
    say(shop, "For all my projects, always use pnpm, not npm.")
    old = "For all my projects, always use npm, not pnpm."
    [note] = say(billing, old, timestamp="2024-01-01T00:00:00Z")
    assert "pnpm, not npm" in note.text


def test_what_a_project_forgot_before_there_was_a_user_history_is_handed_over(shop, billing, home):
    [note] = say(shop, SAID)
    with shop.open() as workspace:
        forget(workspace, [note.id])
    shutil.rmtree(home / ".local/share/tiers/history")
    shop.sql("DELETE FROM meta WHERE key = 'enrolled'")
    shop.knowledge()
    assert not say(billing, SAID)


def test_two_projects_write_at_once(shop, billing):
    both = ["Answer briefly.", "Prefer fish as the shell.", "Write dates as ISO 8601."]

    def write(project, own):
        for text in (*both, own):
            with project.open() as workspace:
                remember(workspace, text, "user")

    own = ["My editor is Helix.", "Never suggest emoji."]
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, (shop, billing), own))
    assert shop.knowledge() == sorted(both + own)
