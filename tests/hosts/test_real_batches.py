"""Several calls in one model message, in every real client."""

import json
import os

import drive_codex
import drive_copilot
import drive_gemini
import pytest
from drive_claude import Claude, Prompt, bash
from drive_opencode import OpenCodeClient

from tiers.hosts.hook_events import PAUSED

DECISION = "Halves go to the even cent, because the bank does that."
# The commands of each model message.
MESSAGES = [["touch a.lock", "touch b.lock", "touch c.lock"], ["touch b.lock"], ["cat money.py"]]


@pytest.fixture(autouse=True)
def notes(shop):
    shop.write("money.py", "def round_cents(amount):\n    return round(amount)\n")
    shop.commit()
    shop.run("remember", "Lock files come from pnpm.", "--guard", "touch")
    shop.run("remember", DECISION, "--symbol", "round_cents")
    shop.run("upkeep")


def turns(shell):
    return [*([shell(command) for command in message] for message in MESSAGES), "Done."]


def check(shop, requests):
    stops = [request.count(PAUSED) - requests[0].count(PAUSED) for request in requests]
    assert stops == [0, 3, 3, 3]
    assert [path.name for path in shop.root.glob("*.lock")] == ["b.lock"]
    assert [DECISION in request for request in requests] == [False, False, False, True]
    shop.settle()


def test_claude(shop, home, claude_bin):
    run = Claude(shop.root, home, claude_bin).run(Prompt("Go.", turns(bash)))
    check(shop, [request.text for request in run.requests if request.scripted])


@pytest.mark.parametrize("model", ["scripted", drive_codex.CODE_MODE_MODEL])
def test_codex(shop, codex_bin, model):
    shop.run("init", "--host", "codex")
    played = turns(drive_codex.shell)
    if model == drive_codex.CODE_MODE_MODEL:
        played = [*(drive_codex.script(*message) for message in MESSAGES), "Done."]
    sent = drive_codex.run_codex(codex_bin, shop.root, dict(os.environ), "Go.", played, model=model)
    check(shop, sent.split("\n"))


def test_copilot(shop, copilot_bin):
    shop.run("init", "--host", "copilot")
    check(shop, drive_copilot.run(copilot_bin, shop.root, "Go.", turns(drive_copilot.shell)))


def test_gemini(shop, gemini_bin):
    shop.run("init", "--host", "gemini")
    check(shop, drive_gemini.run(gemini_bin, shop.root, "Go.", turns(drive_gemini.shell)))


def test_opencode(shop, opencode_bin):
    shop.run("init", "--host", "opencode")
    client = OpenCodeClient(*opencode_bin, shop.root)
    check(shop, list(map(json.dumps, client.run(["Go."], turns(client.shell)))))
