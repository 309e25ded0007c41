"""An agent gets the notes that matter most, whatever state the index and its bookkeeping are in."""

import os
import sqlite3
from contextlib import closing

import pytest
from records import assistant, bash, failing, user

from tiers.index import indexer
from tiers.index.index import Index
from tiers.learning.apply import Extraction, extract_by_rules
from tiers.reflexion.mine import Miner
from tiers.semantic.load import load
from tiers.session.ingest import ingest
from tiers.worker import learn
from tiers.worker.run import upkeep

RULE = "Never drop the ledger table."


def hurried_load(shop):
    with closing(Index(shop.project, patience=0, allowance=0)) as index:
        return load(index, "claude", "main")[0], index.behind


def test_the_first_batch_holds_the_users_own_notes(shop, monkeypatch):
    monkeypatch.setattr(indexer, "_BATCH", 3)
    shop.note("local/mine.md", "My sandbox is quokka.\n")
    for number in range(9):
        shop.note(f"{number}.md", f"Filler {number}.\n")
    text, is_behind = hurried_load(shop)
    assert is_behind
    assert "quokka" in text


def test_a_new_note_is_given_while_another_process_writes_the_index(shop):
    shop.note("old.md", "Deploy on Tuesdays.\n")
    shop.spawn()
    shop.note("new.md", RULE)
    with closing(sqlite3.connect(shop.project.index, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        text, is_behind = hurried_load(shop)
    assert is_behind
    assert RULE in text
    assert "Tuesdays" in text


def test_garbled_values_in_the_index_are_rebuilt(shop):
    shop.note("a.md", RULE)
    shop.spawn()
    with closing(sqlite3.connect(shop.project.index)) as index, index:
        index.execute("UPDATE meta SET value = x'ff00ff'")
    assert RULE in shop.spawn()


def test_a_guard_is_disarmed_though_the_index_is_damaged(shop):
    shop.transcript(*failing("python x", "bash: python: command not found"), *bash("python3 x"))
    upkeep(shop.project)
    assert shop.before("python y")
    with closing(sqlite3.connect(shop.project.index)) as index, index:
        index.execute("DROP TABLE guards")
    shop.transcript(*bash("python y"))
    upkeep(shop.project)
    assert not shop.before("python y")


@pytest.mark.parametrize("seconds", [-(2**31), 9_214_646_400, 15_000_000_000])
def test_an_odd_file_time_stops_nothing(shop, seconds):
    transcript = shop.say("Always use integer cents for money.")
    for path in (shop.note("a.md", RULE), transcript):
        os.utime(path, (seconds, seconds))
    shop.run("upkeep")
    assert RULE in shop.spawn()


def test_zeroed_bookkeeping_heals(shop):
    shop.run("remember", RULE)
    shop.spawn()
    small = [p for p in shop.history.rglob("*") if p.is_file() and p.stat().st_size < 200]
    for path in [*small, shop.history / "staging", shop.history / "notices"]:
        if path.suffix not in (".md", ".toml") and ".db" not in path.name:
            path.write_bytes(bytes(60))
    shop.run("remember", "Deploy on Tuesdays.")
    shop.run("upkeep")
    assert RULE in shop.spawn()
    assert len(shop.knowledge()) == 2


def test_a_backlog_lets_go_of_the_lock_between_parts_and_is_one_change(shop, monkeypatch):
    rules = ["Always use integer cents.", "Never commit to main.", "Always sign commits with GPG."]
    path = shop.transcript(*(r for rule in rules for r in (user(rule), assistant("OK."))))
    pauses = []
    monkeypatch.setattr(learn, "_OPERATIONS_AT_ONCE", 1)
    monkeypatch.setattr(learn.time, "sleep", lambda _: pauses.append(len(shop.snapshot())))
    with shop.open() as workspace:
        ingest(workspace, [str(path)], Miner)
        learn.Run(workspace, "worker").finish(extract_by_rules(workspace))
        assert extract_by_rules(workspace) == Extraction(by_model=False)
    assert len(set(pauses)) == 2
    assert len(shop.knowledge()) == 3
    shop.run("undo")
    assert not shop.knowledge()
