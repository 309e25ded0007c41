"""The real Copilot CLI and Gemini CLI, against scripted models."""

import json
from functools import partial
from types import SimpleNamespace

import drive_copilot
import drive_gemini
import pytest
from drive_server import FILLS
from shop import eventually

pytestmark = pytest.mark.clients

RULE = "No, that's wrong. We never use floats for money in this repo. Always use integer cents."
KEY_ERROR = "KeyError: 'SHOP_DB_URL'"
DRIVERS = {"copilot": drive_copilot, "gemini": drive_gemini}


@pytest.fixture(params=DRIVERS)
def client(request, shop):
    """A client with its own hooks, in a project that has Claude Code's too."""
    driver, program = DRIVERS[request.param], request.getfixturevalue(f"{request.param}_bin")
    shop.run("init", "--host", request.param)
    run = partial(driver.run, program, shop.root)
    return SimpleNamespace(name=request.param, tools=driver, run=run)


def test_a_rule_and_a_fix_reach_the_next_session_its_subagent_and_another_host(shop, client):
    shop.write("migrate.py", "import os\nos.environ['SHOP_DB_URL']\n")
    shop.say("Never deploy on Fridays.")
    shop.run("remember", "Lock files come from pnpm.", "--guard", "touch package-lock.json")
    shop.run("remember", "The vendor folder is generated.", "--guard-path", "vendor.txt")
    shell = client.tools.shell
    turns = [shell("touch package-lock.json"), client.tools.write(shop.root / "vendor.txt", "x")]
    turns += [shell("python migrate.py"), shell("SHOP_DB_URL=local python migrate.py"), "Migrated."]
    first = client.run(RULE, turns)
    assert first[0].count("Never deploy on Fridays.") == 1
    assert first[1].count("come from pnpm") > first[0].count("come from pnpm")
    assert not (shop.root / "package-lock.json").exists()
    assert not (shop.root / "vendor.txt").exists()
    assert eventually(lambda: "integer cents" in shop.spawn() and shop.lessons())
    assert "SHOP_DB_URL=local" in shop.fail("python migrate.py", KEY_ERROR)
    assert [m["text"] for m in shop.json("history")["messages"]] == [RULE, "Migrated."]

    shop.run("remember", "--path", "*.py", "Migrations are reviewed by the data team.")
    shop.add_lesson("bash: line 1: frobnicate: command not found", "Install frobtools")
    task = "Always write the helper's output in capitals."
    turns = [shell("frobnicate"), client.tools.read(shop.root / "migrate.py")]
    second = client.run("Look around.", [*turns, *client.tools.subagent(task, []), "Done."])
    assert second[0].count("integer cents") == 1
    assert ["Install frobtools" in request for request in second[:2]] == [False, True]
    assert ["data team" in request for request in second[1:3]] == [False, True]
    assert "Look around." not in second[3]
    assert second[3].count("integer cents") == 1
    shop.run("upkeep")
    assert not [text for text in shop.knowledge() if "capitals" in text]
    assert "0 unknown records" in shop.run("doctor").stdout


def test_reflect_works_and_memory_comes_once_with_the_users_hooks_too(shop, client):
    shop.run("init", "--user", "--host", client.name)
    shop.run("remember", "Use tabs in Makefiles.")
    answer = json.dumps({"operations": [], "summary": "The export was fixed."})
    shell = client.tools.shell
    turns = [shell("tiers reflect --brief"), shell(f"tiers reflect --apply '{answer}'"), "Done."]
    requests = client.run("/reflect", turns)
    assert requests[0].count("Use tabs in Makefiles.") == 1
    assert "s memory. Only when the user asks for it." in requests[0]
    assert "The export was fixed." in shop.memories("record")[0]["text"]
    shop.run("upkeep")
    assert [m["role"] for m in shop.json("history")["messages"]] == ["assistant"]


def test_copilot_is_served_by_claude_codes_hooks_alone(shop, copilot_bin):
    shop.run("remember", "Lock files come from pnpm.", "--guard", "touch package-lock.json")
    turns = [drive_copilot.shell("touch package-lock.json")]
    turns += [drive_copilot.shell("echo in-shell:${COPILOT_PROJECT_DIR-unset}"), "Done."]
    requests = drive_copilot.run(copilot_bin, shop.root, RULE, turns)
    assert requests[0].count("Lock files come from pnpm.") == 1
    assert not (shop.root / "package-lock.json").exists()
    # Otherwise Claude Code, started from that shell, would be taken for Copilot.
    assert "in-shell:unset" in requests[-1]
    assert eventually(lambda: "integer cents" in shop.spawn())


def test_memory_comes_back_once_after_a_compaction(shop, client):
    shop.run("remember", "Use tabs in Makefiles.")
    shell = client.tools.shell
    turns = [shell("seq 2000"), shell(f"echo {FILLS}")]
    if client.name == "gemini":
        # It compresses only before a prompt, and a hook is how `-p` gets a second one.
        again = json.dumps({"decision": "deny", "reason": "Go on."})
        hook = {"type": "command", "command": f"mkdir again 2>/dev/null && echo '{again}'; exit 0"}
        settings = json.loads((shop.root / ".gemini/settings.json").read_bytes())
        settings["hooks"]["AfterAgent"].append({"hooks": [hook]})
        shop.write(".gemini/settings.json", json.dumps(settings))
        turns[-1] = FILLS
    # Copilot writes its transcript a moment late, and a scripted model takes no time.
    turns += [*map(shell, ["sleep 2", "sleep 2", "sleep 2", "echo a"]), "Done."]
    requests = client.run("Go.", turns)
    counts = [request.count("Use tabs in Makefiles.") for request in requests]
    assert (counts[0], min(counts), max(counts), counts[-1]) == (1, 0, 1, 1), str(counts)
    shop.settle()
