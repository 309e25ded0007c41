"""An agent whose shell is PowerShell gets lessons, mining and guards."""

import json
import os
import shutil

import pytest
from drive_claude import Claude, Prompt, Tool
from shop import eventually

from tiers import hosts
from tiers.hosts.events import Call
from tiers.text.programs import only_looks, share_rerun

PWSH = shutil.which("pwsh")
UNKNOWN = (
    "{0}: The term '{0}' is not recognized as a name of a cmdlet, function, script file, or "
    "executable program.\nCheck the spelling of the name, or if a path was included, verify that "
    "the path is correct and try again."
)


def powershell(command):
    return Tool("PowerShell", {"command": command})


def call(command):
    return {"tool_name": "PowerShell", "tool_input": {"command": command}}


def test_a_guard_stops_it_and_nothing_is_approved_unasked(shop):
    shop.run("remember", "Never force a push.", "--guard", "git push --force")
    reply = shop.fire(shop.event("PreToolUse", **call(r"& C:\Git\git.exe push --force")))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert shop.fire(shop.event("PreToolUse", **call(r'tiers search "a\"; ls; \""'))) == {}


def test_a_lesson_about_one_missing_program_is_not_given_for_another(shop):
    shop.add_lesson(UNKNOWN.format("pytest"), "Run uv run pytest")
    for name, is_given in (("pytest", True), ("cargo", False)):
        shown = shop.hook("PostToolUseFailure", error=UNKNOWN.format(name), **call(name))
        assert ("uv run pytest" in shown) == is_given


def test_a_retry_is_known_however_windows_spells_it():
    assert share_rerun("pytest", r"$env:DB = 'x'; & .\.venv\Scripts\pytest.exe | Out-String")
    assert not share_rerun("$env:DB = 'x'; pytest", "$env:DB = 'x'; npm.cmd test")
    assert only_looks("Set-Location src; Get-ChildItem | Select-Object -First 3")


def test_the_wrapper_that_codex_adds_is_taken_off(tmp_path):
    words = [r"C:\Program Files\PowerShell\7\pwsh.exe", "-NoProfile", "-Command", "npm test"]
    payload = {"type": "function_call", "name": "shell", "call_id": "1"}
    payload["arguments"] = json.dumps({"command": words})
    path = tmp_path / "rollout.jsonl"
    path.write_text(json.dumps({"type": "response_item", "payload": payload}) + "\n")
    reader = hosts.transcripts("codex")
    (event,) = reader.read(str(path), reader.start(str(path)))
    assert isinstance(event, Call)
    assert (event.subject, event.is_powershell) == ("npm test", True)


@pytest.mark.skipif(not PWSH, reason="`make windows` installs PowerShell")
def test_claude_code_learns_a_fix_and_is_given_it_and_stopped(shop, home, claude_bin):
    shop.write("migrate.py", "import os\nos.environ['SHOP_DB_URL']\n")
    shop.run("remember", "Never force a push.", "--guard", "git push --force")
    path = f"{os.environ['PATH']}:{os.path.dirname(PWSH)}"
    variables = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "PATH": path}
    claude = Claude(shop.root, home, claude_bin, variables)
    failing = powershell("python migrate.py")
    fixed = powershell("$env:SHOP_DB_URL = 'local'; python migrate.py")
    claude.run(Prompt("Migrate the database.", [failing, fixed, "Migrated."]))
    assert eventually(shop.lessons)
    run = claude.run(Prompt("Again.", [failing, powershell("git push --force"), "Done."]))
    assert run.saw("$env:SHOP_DB_URL")
    assert run.saw("Tiers paused this call")
