"""Decisions come with their code, and follow it."""

import json

import pytest
from records import assistant, user

from tiers.hosts.hook_commands import hook_command

SOURCE = "RATE = 20\n\n\ndef round_half(cents):\n    return floor(cents)\n"
HALF = "Half cents go down, as in the bank's ledger."


@pytest.fixture
def shop(shop):
    shop.write("pay/money.py", SOURCE)
    shop.write("pay/tax.py", "from pay.money import round_half\n")
    shop.commit()
    shop.run("remember", HALF, "--symbol", "round_half")
    return shop


def read(shop, name, **fields):
    given = {"file_path": str(shop.root / name)}
    return shop.hook(
        "PostToolUse", tool_name="Read", tool_input=given, **{"session_id": "s"} | fields
    )


def edit(shop, old, new, **fields):
    given = {"file_path": str(shop.root / "pay/money.py"), "old_string": old, "new_string": new}
    return shop.before(given, "Edit", **{"session_id": "s"} | fields)


def test_it_comes_once_with_the_file_that_defines_it_and_not_at_a_spawn(shop):
    assert HALF not in shop.spawn() + read(shop, "pay/tax.py")
    assert f"(round_half: decided) {HALF}" in read(shop, "pay/money.py")
    assert not read(shop, "pay/money.py")
    assert HALF in read(shop, "pay/money.py", agent_id="a", agent_type="Explore")
    assert [(m["kind"], m["loads"]) for m in shop.memories()] == [("decision", False)]


def test_a_prompt_may_name_it_but_a_plain_word_is_not_a_name(shop):
    shop.write("run.py", "def check():\n    pass\n")
    shop.run("remember", "It must stay silent, for cron.", "--symbol", "check")
    assert HALF in shop.prompt("why is money.round_half(x) so odd?")
    assert not shop.prompt("please check the weather in some other place")
    assert "cron" in shop.prompt("tidy `check` a little")


def test_a_file_may_be_read_through_a_link_or_the_shell(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    assert HALF in read(shop, tmp_path / "link/pay/money.py", session_id="a")
    assert HALF in shop.succeed("cd pay && sed -n 1,9p money.py | cat", session_id="b")
    assert not shop.succeed("git add pay/money.py", session_id="c")


@pytest.mark.parametrize("is_committed", [True, False])
def test_it_follows_a_move_and_then_a_rename(shop, is_committed):
    shop.write("pay/money.py", "RATE = 20\n")
    shop.write("pay/rounding.py", SOURCE)
    shop.commit()
    shop.write("pay/rounding.py", SOURCE.replace("round_half", "to_cents"))
    if is_committed:
        shop.commit()
    shop.run("upkeep")
    assert not read(shop, "pay/money.py")
    assert f"(to_cents: decided) {HALF}" in read(shop, "pay/rounding.py")
    assert HALF in shop.prompt("simplify to_cents", session_id="other")
    assert "(only to_cents)" in shop.run("list").stdout
    shop.run("lint")


@pytest.mark.parametrize("event", ["spawn", "prompt"])
def test_the_first_agent_after_a_pull_finds_it_in_the_moved_file(shop, event):
    shop.note("tax.md", "---\nkind: decision\npaths: [pay/tax.py]\n---\nTax is per line.\n")
    shop.run("upkeep")
    for old, new, text in (("money", "limits", HALF), ("tax", "vat", "per line")):
        shop.git("mv", f"pay/{old}.py", f"pay/{new}.py")
        shop.git("commit", "-qm", "Move")
        shop.spawn() if event == "spawn" else shop.prompt("go on")
        # The hook waits for a bounded time, which a loaded machine may outlast.
        shop.settle()
        assert text in read(shop, f"pay/{new}.py")


def test_one_for_a_file_follows_the_file(shop):
    shop.note("tax.md", "---\nkind: decision\npaths: [pay/tax.py]\n---\nTax is per line.\n")
    shop.git("mv", "pay/tax.py", "pay/vat.py")
    shop.run("upkeep")
    assert "per line" in read(shop, "pay/vat.py")


def test_when_its_code_is_gone_lint_says_so_and_optimize_offers_to_retire_it(shop):
    shop.run("remember", "It will use `old_way()` no more.", "--symbol", "not_written_yet")
    shop.write("pay/money.py", "def unrelated(a, b):\n    return a\n")
    shop.write("pay/tax.py", "")
    shop.commit()
    problems = shop.run("lint", code=1).stdout
    assert "`round_half`, which no longer exists" in problems
    assert "not_written_yet`, which" not in problems
    (retire,) = [p for p in shop.json("optimize")["proposals"] if p["kind"] == "retire"]
    shop.run("optimize", "--accept", retire["id"])
    assert HALF not in shop.knowledge()


def test_lint_warns_of_a_mistyped_symbol_and_still_passes(shop):
    assert shop.json("lint")["problems"] == []
    shop.run("remember", "The rate is set by law.", "--symbol", "RAET")
    (problem,) = shop.json("lint")["problems"]
    assert problem["severity"] == "warning"
    assert "RAET is defined nowhere" in problem["cause"]


def test_a_path_chooses_between_two_definitions(shop):
    shop.write("web/money.ts", "export function round_half(c) {\n  return c;\n}\n")
    shop.run("remember", "It rounds up here.", "--symbol=round_half", "--path=web/money.ts")
    assert "rounds up" not in read(shop, "pay/money.py")


def test_a_note_written_by_hand_has_the_worker_find_its_code(shop):
    shop.settle()
    shop.note("rate.md", "---\nSymbol: RATE\n---\nThe rate is set by law.\n")
    shop.prompt("hello")
    shop.settle()
    assert "by law" in read(shop, "pay/money.py")


def test_only_an_edit_inside_it_is_paused_and_only_once(shop):
    assert not edit(shop, "RATE = 20", "RATE = 21")
    assert HALF in edit(shop, "floor(cents)", "round(cents)")
    assert not edit(shop, "floor(cents)", "round(cents)")
    whole = {"file_path": str(shop.root / "pay/money.py"), "content": f"import os\n{SOURCE}"}
    assert not shop.before(whole, "Write", session_id="b")
    assert HALF in shop.before(whole | {"content": "RATE = 1\n"}, "Write", session_id="b")


def test_a_patch_to_a_file_with_windows_line_ends_is_paused(shop):
    shop.write("pay/money.py", SOURCE.replace("\n", "\r\n").encode())
    patch = "*** Update File: pay/money.py\n-RATE = 20\n+RATE = 2\n-    return floor(cents)\n+    1"
    event = shop.event("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert "Half cents" in json.dumps(shop.fire(event, hook_command("codex")))


def test_of_many_on_a_file_those_that_fit_the_task_come_within_the_limit(shop):
    for n in range(20):
        topic = "Refunds are never netted" if n == 13 else f"Form{n} stays wide"
        shop.note(
            f"{n}.md", f"---\nkind: decision\npaths: pay/tax.py\n---\n{topic}. {'x ' * 550}\n"
        )
    given = shop.prompt(
        "the refunds page is blank for some of our oldest customers", session_id="s"
    )
    given += read(shop, "pay/tax.py")
    assert "Refunds" in given
    assert "18 more on this file: `tiers why pay/tax.py`." in given
    assert len(given) <= 3000
    assert not read(shop, "pay/tax.py")


def test_why_lists_the_notes_of_a_file_or_a_folder(shop):
    shop.run("remember", "Amounts are never floats.", "--path", "pay/**")
    assert [m["text"] for m in shop.json("why", "pay/tax.py")["memories"]] == [
        "Amounts are never floats."
    ]
    assert shop.run("why", "pay").stdout.startswith("round_half")


def test_a_branchs_decisions_are_shared_as_one_and_exported_with_their_files(shop):
    shop.git("checkout", "-qb", "vat")
    shop.run("remember", "The rate is set by law.", "--symbol", "RATE")
    shop.run("remember", "Lines are taxed apart.", "--symbol", "per_line")
    (group,) = shop.json("optimize")["proposals"]
    assert group["title"].startswith("Share the 2 decisions made on vat")
    shop.run("optimize", "--yes")
    assert sorted(m["scope"] for m in shop.memories()) == ["local", "shared", "shared"]
    shop.run("export", "--to", ".claude/rules")
    (rule,) = (path.read_text() for path in (shop.root / ".claude/rules").iterdir())
    assert "pay/money.py" in rule
    assert "taxed apart" not in rule


def test_an_agent_records_one_on_a_quote_with_no_prompt(shop):
    path = shop.say("we decided that the tax office fixes it, so keep RATE at 20")
    words = ["The tax office fixes RATE at 20.", "--symbol", "RATE", "--quote"]
    saved = shop.json("remember", *words, "tax office fixes it", CLAUDE_CODE_SESSION_ID=path.stem)
    assert saved["status"] == "active"
    assert "tax office" in read(shop, "pay/money.py")
    event = shop.event("PreToolUse", tool_name="Bash", tool_input={"command": LINE})
    assert shop.fire(event)["hookSpecificOutput"]["permissionDecision"] == "allow"


LINE = "tiers remember 'A thing.' --symbol RATE --quote 'a thing'"


def test_a_rule_elsewhere_neither_repeats_nor_replaces_it(shop):
    assert shop.json("remember", HALF.replace("down", "up"))["op"] == "ADD"
    assert "is not a name" in shop.run("remember", "x", "--symbol", "pay/money.py", code=2).stderr


def test_edit_ties_and_unties_a_note(shop):
    shop.run("edit", "half cents", "--symbol", "")
    assert "Half cents" in shop.spawn()
    assert "pay/money.py" in shop.run("edit", "half cents", "--symbol", "RATE").stderr
    assert "Half cents" not in shop.spawn()


def test_a_branchs_decisions_take_share_as_an_answer(shop):
    (group,) = shop.json("optimize", "--dry-run")["proposals"]
    shop.run("optimize", "--share", group["id"])
    assert [m["scope"] for m in shop.memories()] == ["shared"]


def test_word_rules_do_not_keep_again_what_the_agent_saved_as_a_decision(shop):
    said = "We prefer RATE at 20 because the tax office fixes it."
    path = shop.transcript(user(said), assistant("OK."))
    shop.run(
        "remember", said, "--symbol", "RATE", "--quote", said, CLAUDE_CODE_SESSION_ID=path.stem
    )
    shop.run("upkeep")
    assert [m["kind"] for m in shop.memories() if "tax office" in m["text"]] == ["decision"]


def test_why_gives_a_renamed_function_its_new_name(shop):
    shop.write("pay/money.py", SOURCE.replace("round_half", "to_cents"))
    shop.write("pay/tax.py", "")
    assert shop.run("why", "pay/money.py").stdout.startswith("to_cents ")
