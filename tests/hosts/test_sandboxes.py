"""The real clients in their own sandboxes, and the codex thinker, against scripted models."""

import json
import os
import re
import shutil
import subprocess

import pytest
from drive_claude import Claude, Prompt, bash
from drive_codex import run_codex, scripted_codex, shell
from records import assistant, user
from shop import Shop

pytestmark = pytest.mark.clients

SAID = "fix the export. ours go through the ledger service btw"
RULE = "Exports go through the ledger service."
REMEMBER = f"tiers remember '{RULE}' --quote 'ours go through the ledger service'"
LESSON = "tiers reflexion add --issue 'No URL' --solution 'Use direnv' --error 'KeyError: URL'"
EMPTY_ANSWER = json.dumps({"operations": [], "summary": "The export was fixed."})


@pytest.fixture
def bubblewrap():
    probe = ["bwrap", "--ro-bind", "/", "/", "--proc", "/proc", "--unshare-all", "true"]
    if not all(map(shutil.which, ("bwrap", "socat"))) or subprocess.run(probe).returncode:
        pytest.skip("the clients' sandboxes need bubblewrap, socat and user namespaces")


def assert_all_was_written(shop):
    found = shop.memories()
    assert [m["status"] for m in found if m["text"] == RULE] == ["active"]
    assert [m["scope"] for m in found if "Makefiles" in m["text"]] == ["shared"]
    for text in ("Use direnv", "The export was fixed.", "`test -d .`"):
        assert any(text in m["text"] for m in found), text


def test_codex_keeps_its_sandbox_and_every_skill_works(shop, codex_bin, bubblewrap, tmp_path):
    shop.run("init", "--host", "codex")
    shop.run("remember", "Use tabs in Makefiles.")
    (proposal,) = shop.json("optimize")["proposals"]
    shop.run("remember", "--path", "*.py", "Migrations are reviewed by the data team.")
    shop.write("migrate.py", "pass\n")
    commands = [
        "touch .git/probe; tiers search tabs; sed -n 1,5p migrate.py",
        "tiers remember 'Always push to main.'",
        f"{REMEMBER}; {LESSON}; tiers validate --run 'test -d .'",
        f"tiers reflexion --brief; tiers reflect --brief; tiers reflect --apply '{EMPTY_ANSWER}'",
    ]
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    turns = [*map(shell, commands), "Done."]
    sent = run_codex(codex_bin, shop.root, environment, SAID, turns, "workspace-write")
    turns = [shell(f"tiers optimize --accept {proposal['id']}"), "Done."]
    run_codex(codex_bin, shop.root, environment, "$optimize", turns, "workspace-write")
    assert not (shop.root / ".git/probe").exists()
    assert "data team" in sent
    assert "There is no brief" not in sent
    assert "Tiers saw no fixed failure" in sent
    assert "Learn from this session and write a reflection" not in sent
    assert "Always push to main." not in shop.knowledge()
    assert_all_was_written(shop)


def test_codex_in_a_worktree_gets_a_note_with_its_patch(shop, codex_bin, bubblewrap, tmp_path):
    shop.git("worktree", "add", "-q", shop.root.with_name("other"))
    other = Shop(shop.root.with_name("other"))
    other.run("init", "--host", "codex")
    other.run("remember", "--path", "db/**", "Migrations are reviewed by the data team.")
    patch = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: db/a.sql\n+--\n*** End Patch\nE"
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    turns = [shell(patch), shell(REMEMBER), "Done."]
    sent = run_codex(codex_bin, other.root, environment, SAID, turns, "workspace-write")
    assert RULE in shop.knowledge()
    assert (other.root / "db/a.sql").exists()
    assert "data team" in sent


@pytest.mark.parametrize("place", ["subfolder", "worktree"])
def test_claude_keeps_its_sandbox_and_every_skill_works(shop, home, claude_bin, bubblewrap, place):
    if place == "worktree":
        shop.git("worktree", "add", "-q", shop.root.with_name("other"))
        shop = Shop(shop.root.with_name("other"))
        shop.run("init")
        folder = shop.root
    else:
        folder = shop.write("web/app.js", "").parent
    shop.run("remember", "Use tabs in Makefiles.")
    (proposal,) = shop.json("optimize")["proposals"]
    sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    run = Claude(folder, home, claude_bin).run(
        Prompt(SAID, [bash(REMEMBER), "Fixed."]),
        Prompt("/reflexion", [bash(LESSON), "Done."]),
        Prompt("/validate", [bash("tiers validate --run 'test -d .'"), "Done."]),
        Prompt("/reflect", [bash(f"tiers reflect --apply '{EMPTY_ANSWER}'"), "Done."]),
        Prompt("/optimize", [bash(f"tiers optimize --accept {proposal['id']}"), "Done."]),
        args=["--settings", json.dumps({"sandbox": sandbox})],
    )
    assert run.saw("The sandbox keeps Tiers' memory read-only")
    assert run.saw("The result of that `tiers` command")
    assert not run.saw("There is no brief")
    assert_all_was_written(shop)


def test_the_codex_thinker_uses_the_log_in_and_leaves_no_trace(shop, home, codex_bin):
    def answer(request):
        number = int(re.findall(r"#(\d+) user: fix the export", request)[-1])
        operation = {"op": "ADD", "message": number, "kind": "rule", "text": RULE}
        operation["quote"] = "ours go through the ledger service"
        return json.dumps({"operations": [operation], "summary": "Fixed."})

    shop.run("init", "--user", "--host", "codex")
    shop.configure(thinker="codex", codex_command=codex_bin)
    shop.transcript(user(SAID), assistant("Fixed."))
    keys = {"CODEX_API_KEY": "dummy-stray", "OPENAI_API_KEY": "dummy-stray"}
    with scripted_codex([answer, *['{"notes": [], "summary": "Fixed."}'] * 2]) as server:
        address = f"http://127.0.0.1:{server.server_port}/v1"
        (home / ".codex/config.toml").write_text(f'openai_base_url = "{address}"\n')
        assert "run `codex login`" in shop.run("upkeep", code=1, **keys).stderr
        (home / ".codex/auth.json").write_text('{"OPENAI_API_KEY": "dummy-login"}')
        shop.run("upkeep", **keys)
    assert shop.knowledge() == [RULE]
    assert set(server.keys) == {"Bearer dummy-login"}
    request = json.loads(server.requests[0])
    assert not [part["tools"] for part in (request, *request["input"]) if part.get("tools")]
    assert not list(home.glob(".codex/sessions/**/rollout-*"))
    assert not list(shop.history.glob("health/S*"))
