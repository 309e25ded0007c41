"""Nothing is lost: to other writers, to a crash, or to undo."""

import errno
import os
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shop import Shop

from tiers.review.optimize import Decision, decide, proposals
from tiers.revision import revising
from tiers.semantic.remember import forget, remember
from tiers.setup.install import install
from tiers.state.undo import undo
from tiers.system.errors import ChangedOnDisk

OLD, NEW = "The API runs on port 8080.", "The API runs on port 9090."
WRITE_STEPS = ("open", "fsync", "replace", "unlink", "chmod", "makedirs")
REAL_OPEN = os.open


def correct_with_fault(shop, step, fault):
    """Correct a memory in a child that meets a fault at one step. False once past the last."""
    if (child := os.fork()) == 0:
        calls, met = count(), []

        def guard(real):
            def guarded(*args, **options):
                is_read = real is REAL_OPEN and args[1] == os.O_RDONLY
                if not is_read and next(calls) == step:
                    met.append(step)
                    fault()
                return real(*args, **options)

            return guarded

        try:
            with shop.open() as workspace:
                for name in WRITE_STEPS:
                    setattr(os, name, guard(getattr(os, name)))
                workspace.state._db.set_authorizer(
                    guard(lambda *_: sqlite3.SQLITE_OK) if fault is die else None
                )
                remember(workspace, NEW)
        finally:
            os._exit(bool(met))
    return os.waitpid(child, 0)[1] != 0


def die():
    os._exit(9)


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def read_only():
    raise OSError(errno.EROFS, "Read-only file system")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("fault", [die, full_disk, read_only])
def test_a_fault_at_any_write_step_leaves_the_old_state_or_the_new(shop, fault):
    outcomes = set()
    for step in count():
        with shop.open() as workspace:
            remember(workspace, OLD)
            before = len(workspace.state.changes.entries(10_000))
        if not correct_with_fault(shop, step, fault):
            break
        (text,) = shop.knowledge()
        with shop.open() as workspace:
            assert len(workspace.state.changes.entries(10_000)) - before == (text == NEW)
        assert not list(shop.store.rglob("*.tmp"))
        outcomes.add(text)
    assert outcomes == {OLD, NEW}


STATEMENTS = st.sampled_from(
    [
        OLD,
        NEW,
        "Use npm, not pnpm.",
        "Use pnpm, not npm.",
        "We use Redis.",
        "We no longer use Redis.",
    ]
)
ACTIONS = st.one_of(
    st.tuples(st.just("remember"), STATEMENTS, st.sampled_from(["local", "shared"])),
    st.tuples(st.just("forget"), st.integers(0, 5)),
    st.tuples(st.just("optimize")),
)


@settings(max_examples=40)
@given(st.lists(ACTIONS, max_size=8))
def test_any_sequence_of_operations_undoes_to_the_same_bytes(tmp_path, actions):
    shop = Shop(tmp_path / uuid.uuid4().hex)
    install(shop.project, [], for_user=False)
    shop.note(
        "facts.md",
        "\ufeff# Facts\r\n\r\n- Use npm, not pnpm.\r\n- We use Redis.\r\n".encode("utf-16-le"),
    )
    original = shop.snapshot()
    with shop.open() as workspace:
        for name, *arguments in actions:
            if name == "remember":
                remember(workspace, *arguments)
            elif name == "optimize":
                decide(workspace, [Decision(p, "accept") for p in proposals(workspace)])
            elif notes := workspace.notes():
                forget(workspace, [notes[arguments[0] % len(notes)].id])
        for _ in workspace.state.changes.entries(100):
            undo(workspace.project, workspace.state, None)
    assert shop.snapshot() == original


def test_many_writers_at_once_lose_nothing(shop):
    texts = [f"{uuid.uuid4().hex} owns {uuid.uuid4().hex}." for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: shop.run("remember", text), texts))
    assert shop.knowledge() == sorted(texts)


def test_a_hand_edit_made_during_a_change_survives_it(shop):
    path = shop.note("a.md", "Old text.")
    with (
        shop.open() as workspace,
        pytest.raises(ChangedOnDisk),
        revising(workspace, "test") as revision,
    ):
        revision.replace_text(workspace.notes()[0], "Old", "Our")
        path.write_text("Their text.")
    assert path.read_text() == "Their text."
    assert not shop.json("log")["changes"]


def test_undo_does_not_overwrite_a_later_edit(shop):
    shop.run("remember", OLD)
    (path,) = shop.store.glob("knowledge/local/*.md")
    path.write_text("Mine now.")
    assert "has changed since" in shop.run("undo", code=1).stderr
    assert path.read_text() == "Mine now."


def test_undo_takes_an_id_and_says_what_it_undid(shop):
    shop.run("remember", OLD)
    shop.run("remember", "Use tabs.")
    assert OLD in shop.run("undo", 1, "--dry-run").stdout
    assert OLD in shop.run("undo", 1).stdout
    assert shop.knowledge() == ["Use tabs."]
    assert "was undone" in shop.run("undo", 1, code=1).stderr


@pytest.mark.parametrize(
    "damage", [lambda _: b"junk" * 999, lambda data: data[:5000] + b"\xff" * len(data)]
)
def test_a_damaged_index_is_rebuilt_from_the_markdown(shop, damage):
    shop.say("Always use tabs in Makefiles.")
    for use in (shop.spawn, lambda: shop.run("search", "tabs").stdout):
        for path in shop.history.rglob("index*.db"):
            path.write_bytes(damage(path.read_bytes()))
        assert "use tabs" in use().replace("  ", " ")
        shop.settle()


def test_upkeep_rebuilds_an_index_whose_damage_shows_only_when_notes_are_read(shop):
    shop.say("Always use tabs in Makefiles.")
    with closing(sqlite3.connect(shop.project.index)) as index:
        index.execute("DROP TABLE notes")
    shop.run("upkeep")
    assert "use tabs" in shop.spawn()


def test_a_damaged_history_is_set_aside_and_old_words_only_become_candidates(shop):
    shop.say("Always use tabs in Makefiles.", "Never deploy on Fridays.")
    shop.run("forget", next(m["id"] for m in shop.memories() if "Fridays" in m["text"]))
    (shop.history / "state.db").write_bytes(b"junk" * 999)
    shop.run("upkeep")
    assert shop.knowledge() == ["Always use tabs in Makefiles."]
    assert [m["text"] for m in shop.memories("candidate")] == ["Never deploy on Fridays."]
    assert list(shop.history.glob("state.db.damaged-*"))
    assert "set aside" in shop.run("doctor").stdout


def test_recall_works_while_a_writer_holds_every_lock(shop):
    shop.run("remember", "Stripe webhooks must be idempotent.")
    shop.run("upkeep")
    with shop.open() as workspace, revising(workspace, "optimize"):
        workspace.index.db.execute("BEGIN IMMEDIATE")
        assert "idempotent" in shop.hook("SubagentStart", agent_type="Explore")
        assert "idempotent" in shop.prompt("why do stripe webhooks fire twice")
        assert "idempotent" in shop.run("search", "stripe").stdout
        workspace.index.db.execute("ROLLBACK")


def test_a_move_whose_staged_file_was_cleaned_away_keeps_the_original(shop, monkeypatch):
    shop.run("remember", OLD)
    with monkeypatch.context() as patch, shop.open() as workspace, pytest.raises(OSError):
        patch.setattr(os, "replace", lambda *_: full_disk())
        remember(workspace, OLD, "shared")
    for path in shop.store.rglob("*.tmp"):
        path.unlink()
    assert shop.knowledge() == [OLD]
