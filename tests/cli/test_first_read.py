"""`init` offering a model, and showing what the past taught."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from records import user
from shop import REPOSITORY, TIERS

CLIENT = """#!{python}
import json, sys
sys.path.insert(0, {tests!r})
from scripted import citing
if "auth" in sys.argv:
    print(json.dumps({{"loggedIn": True, "authMethod": "claude.ai", "apiProvider": "firstParty"}}))
elif "-p" in sys.argv:
    brief = sys.stdin.read()
    found = citing(brief, "we log with pino", text="We log with pino.")
    found += citing(brief, "add tests", kind="habit", text="Add tests.")
    print(json.dumps({{"structured_output": {{"operations": found}}}}))
else:
    print("2.1.358 (Claude Code) --safe-mode")
"""


@pytest.fixture
def past(bare, tmp_path, monkeypatch):
    client = tmp_path / "bin/claude"
    client.parent.mkdir()
    client.write_text(CLIENT.format(python=sys.executable, tests=str(REPOSITORY / "tests")))
    client.chmod(0o755)
    monkeypatch.setenv("PATH", f"{client.parent}{os.pathsep}{os.environ['PATH']}")
    for text in ("we log with pino", *(f"fix bug {n} and add tests" for n in range(4))):
        bare.transcript(user(text))
    return bare


def init_in_terminal(shop, typed):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen([TIERS, "init"], cwd=shop.root, env=environment, **streams):
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_enter_accepts_the_model_and_the_most_repeated_comes_first(past):
    shown = init_in_terminal(past, "\n\n")
    order = [
        "It uses sonnet",
        "paid for by your Claude",
        "about 1 call",
        "cheaper choice is haiku",
        "[y]es",
        "5/5",
        "said in 4 sessions",
        "pino",
    ]
    assert sorted(order, key=shown.index) == order
    assert past.json("status")["thinker"] == "claude"


@pytest.mark.parametrize(("typed", "model"), [("\n", "sonnet"), ("c\n", "haiku")])
def test_the_chosen_model_is_saved_until_the_thinker_changes(past, typed, model):
    init_in_terminal(past, typed)
    past.run("init", "--thinker", "claude")
    assert f'model = "{model}"' in (past.history / "settings.toml").read_text()
    past.run("init", "--thinker", "openai")
    assert "model" not in (past.history / "settings.toml").read_text()


def test_an_install_with_the_small_model_keeps_it_and_is_told_once(past):
    past.run("init")
    past.configure(thinker="claude")
    past.sql("DELETE FROM meta WHERE key = 'told:size'")
    for _ in range(2):
        past.run("init", "--thinker", "claude")
    assert (past.history / "notices").read_text().count("tiers init --model sonnet") == 1
    assert "model" not in (past.history / "settings.toml").read_text()


def test_declining_is_remembered(past):
    assert "[y]es" in init_in_terminal(past, "n\nn\n")
    assert "[y]es" not in init_in_terminal(past, "")
    assert past.json("status")["spend"]["calls"] == 0


def test_without_a_terminal_init_says_when_a_chosen_model_will_read(past):
    assert "`tiers upkeep` does it now" in past.run("init", "--thinker", "claude").stderr
    assert "not yet read by it → tiers upkeep" in past.run("status").stdout


def test_without_a_terminal_nothing_is_switched_on(past):
    assert "--thinker claude" in past.run("init").stderr
    assert "--thinker claude" in past.run("status").stdout
    assert past.json("status")["thinker"] == "rules"


def test_an_older_install_is_told_once(shop):
    shop.sql("DELETE FROM meta WHERE key LIKE 'told:%'")
    notices = []
    for _ in range(2):
        shop.run("upkeep")
        notices.append(json.dumps(shop.fire(shop.event("UserPromptSubmit"))))
    assert ["--thinker claude" in notice for notice in notices] == [True, False]
