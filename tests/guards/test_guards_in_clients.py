"""A guard in the real Claude Code and Codex, against scripted models."""

import os

from drive_claude import Claude, Prompt, bash, subagent
from drive_codex import run_codex, shell

STOP = "paused this call on purpose"


def test_claude_code_and_its_subagents_are_stopped_once(shop, home, claude_bin):
    shop.run("remember", "Never touch marker files.", "--guard", "touch")
    helper = subagent("Mark it", [bash("touch theirs"), "Stopped."])
    turns = [bash("touch first"), helper, *[bash("touch second")] * 2, "Done."]
    run = Claude(shop.root, home, claude_bin).run(Prompt("Mark things.", turns))
    assert run.saw(STOP)
    assert run.saw(STOP, "Mark it")
    assert [n for n in ("first", "theirs", "second") if (shop.root / n).exists()] == ["second"]
    shop.run("upkeep")
    assert not shop.lessons()


def test_codex_is_stopped_once(shop, codex_bin):
    shop.run("init", "--host", "codex")
    shop.run("remember", "Never touch marker files.", "--guard", "touch")
    turns = [shell("touch first"), *[shell("touch second")] * 2, "Done."]
    assert STOP in run_codex(codex_bin, shop.root, dict(os.environ), "Mark things.", turns)
    assert [n for n in ("first", "second") if (shop.root / n).exists()] == ["second"]
    shop.run("upkeep")
    assert not shop.lessons()
