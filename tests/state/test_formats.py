"""What a release stored opens in every later one. The frozen files are never regenerated."""

import json
import shutil

import pytest
from shop import DATA

FIRST, SECOND, THIRD = (DATA / f"format-{number}" for number in (1, 2, 3))
each_format = pytest.mark.parametrize(
    "frozen", [FIRST, SECOND, THIRD], ids=lambda folder: folder.name
)


def thaw(frozen, bare, home):
    shutil.copytree(frozen / "store", bare.root / ".memory")
    shutil.copytree(frozen / "history", bare.history)
    shutil.copytree(frozen / "user", home / ".local/share/tiers")


@each_format
def test_a_store_and_its_history_open_whole(frozen, bare, home):
    thaw(frozen, bare, home)
    listing = bare.json("list")
    found = {memory["id"]: memory for memory in listing["memories"]}
    expected = json.loads((frozen / "memories.json").read_bytes())
    assert (len(found), listing["warnings"]) == (len(expected), [])
    for memory in expected:
        memory["sources"] = [{"commit": None} | source for source in memory["sources"]]
        assert {key: found[memory["id"]][key] for key in memory} == memory
    assert bare.json("search", "--tier", "session", "discount")["results"]
    assert bare.json("reflexion", "match", stdin="KeyError: 'SHOP_DB'")["lessons"]
    lesson = next(memory["id"] for memory in expected if "SHOP_DB" in memory["title"])
    assert bare.json("why", lesson)["tally"]["shown" if frozen == THIRD else "helped"] == 1


def test_a_format_1_journal_still_undoes(bare, home):
    thaw(FIRST, bare, home)
    bare.run("undo")
    assert "The API runs on port 8080." in bare.knowledge()


def test_format_2_keeps_its_guards_annotations_calls_and_journal(bare, home):
    thaw(SECOND, bare, home)
    shutil.copy(SECOND / "exported.md", bare.root / "AGENTS.md")
    guards = {guard["guard"]: guard for guard in bare.json("status")["guards"]}
    assert guards["`git push --force`"]["heeded"] == 1
    assert guards["edits to db/0*.sql"]["strict"]
    assert "`rm migrations/*`" in guards
    assert bare.sql("SELECT count(*) FROM tool_calls") > [(0,)]
    assert not bare.json("export", "--to", "AGENTS.md", "--dry-run")["changed"]
    bare.run("undo")
    assert "Staging is reset on Sundays." in bare.knowledge()


def test_format_3_keeps_its_sessions_decisions_and_steps(bare, home):
    thaw(THIRD, bare, home)
    bare.write("money.py", "def round_half(cents):\n    return cents\n")
    assert len(bare.json("why", "money.py")["memories"]) == 2
    assert "Export the invoices" in bare.run("history", "--list").stdout
    assert (
        "`make verify` has not been seen to pass"
        in bare.json("why", "--command", "git push")["reason"]
    )
    assert bare.sql("SELECT count(*) FROM commits") == [(1,)]


@each_format
def test_an_export_still_imports(frozen, shop):
    expected = json.loads((frozen / "memories.json").read_bytes())
    assert len(shop.json("import", frozen / "export.jsonl")["added"]) == len(expected)


def test_a_newer_store_is_refused_clearly(shop):
    shop.write(".memory/tiers.toml", "format = 2\n")
    assert "upgrade Tiers" in shop.run("remember", "Use tabs.", code=1).stderr
    assert shop.hook("SubagentStart") == ""


def test_a_newer_history_is_refused_and_left_alone(shop):
    shop.sql("PRAGMA user_version = 99")
    assert "upgrade Tiers" in shop.run("list", code=1).stderr
    assert shop.sql("PRAGMA user_version") == [(99,)]
