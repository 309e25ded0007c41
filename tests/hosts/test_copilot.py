"""What Copilot CLI does differently, and Cursor, which also runs Claude Code's hooks."""

import json
from pathlib import Path

import pytest
from samples import SAMPLES

from tiers import hosts
from tiers.hosts.hook_commands import hook_command
from tiers.hosts.hook_events import Spawn
from tiers.hosts.reader import whole_transcript
from tiers.semantic.instructions import given_to
from tiers.session.locate import current_transcript

RULE = "Never commit generated files."
COPILOT = SAMPLES["copilot"]


@pytest.mark.parametrize("own", [None, "project", "user"])
def test_memory_comes_once_whichever_hooks_are_registered(shop, own):
    shop.note("a.md", RULE)
    root, commands = str(shop.root), [shop.hook_command()]
    if own:
        hosts.setup("copilot").install({"project": root, "user": None}[own])
        commands.append(hook_command("copilot"))
    stdin = json.dumps(COPILOT.spawn(root)).encode()
    replies = [shop.fire(stdin, command, COPILOT_PROJECT_DIR=root) for command in commands]
    assert replies[:-1] == [{}] * bool(own)
    assert RULE in replies[-1]["additionalContext"]
    # Claude Code, started from Copilot's shell, is still itself.
    assert RULE in shop.fire(stdin, COPILOT_CLI="1")["hookSpecificOutput"]["additionalContext"]


def test_a_projects_hooks_stand_back_for_the_users(bare, monkeypatch):
    setup, hook = hosts.setup("copilot"), hosts.hook("copilot")
    registered = json.loads(Path(setup.install(str(bare.root)).settings).read_bytes())
    setup.install(None)
    assert not hook.is_duplicate(bare.project)
    monkeypatch.setenv(*registered["hooks"]["Stop"][0]["hooks"][0]["env"].popitem())
    assert hook.is_duplicate(bare.project)
    setup.uninstall(None, was_created=False)
    assert not hook.is_duplicate(bare.project)


def test_doctor_notes_an_untrusted_folder(bare, home):
    setup, root = hosts.setup("copilot"), str(bare.root)
    setup.install(root)
    for folder, status in (("/elsewhere", "note"), (str(bare.root.parent), "ok")):
        config = json.dumps({"trustedFolders": [folder]})
        bare.write(home / ".copilot/config.json", f"// Managed\n{config}")
        assert setup.diagnose(root).status == status


@pytest.mark.parametrize("name", ["sessionStart", "SessionStart", "preToolUse", "PreToolUse"])
def test_cursor_gets_silence(shop, name):
    shop.note("a.md", RULE)
    call = {"tool_name": "Bash", "tool_input": {"command": "tiers search files"}}
    assert shop.fire(shop.event(name, cursor_version="3.1", **call)) == {}


def test_a_subagent_is_one_agent_from_its_nameless_start():
    hook, ids = hosts.hook("copilot"), {"agent_id": "a1", "agent_type": "Explore"}
    start = hook.parse({"sessionId": "s1", "cwd": "/shop", **ids})
    task = "<tiers-memory>\nKnown.\n</tiers-memory>\n\nList them."
    prompt = hook.parse(COPILOT.prompt("/shop", task) | ids | {"session_id": "a1"})
    assert isinstance(start, Spawn)
    assert (start.is_subagent, start.caller.agent_type) == (True, "explore")
    assert (prompt.caller.session, prompt.text.strip()) == (start.caller.session, "List them.")


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("<shellId: 3 completed with exit code 0>", "passed"),
        ("<shellId: 3 completed with exit code 127>", "failed"),
        ("<command with shellId: 3 is still running after 30 seconds>", "passed"),
    ],
)
def test_the_last_line_tells_how_a_command_ended(ending, outcome):
    text = f"<shellId: 1 completed with exit code 2>\n{ending}"
    if "still running" in ending:
        text = ending
    payload = COPILOT.after_failure("/shop", "cat log", "")
    event = hosts.hook("copilot").parse(payload | {"tool_result": {"text_result_for_llm": text}})
    assert event.outcome == outcome


def test_a_patch_is_an_edit():
    patch = "*** Begin Patch\n*** Add File: a.py\n+one\n*** End Patch"
    payload = COPILOT.payload("/shop", "PreToolUse", tool_name="Edit", tool_input=patch)
    (edit,) = hosts.hook("copilot").parse(payload).edits
    assert (edit.path, edit.added) == ("a.py", "one")


def test_only_what_the_person_typed_is_theirs(bare):
    source = COPILOT.new_session(str(bare.root))
    COPILOT.say(source, "Fix it.")
    COPILOT.add(source, "user.message", {"content": RULE}, agentId="a1")
    COPILOT.add(source, "user.message", {"content": RULE, "source": "skill-pdf"})
    COPILOT.add(source, "user.message", {"content": RULE, "isAutopilotContinuation": True})
    COPILOT.add(source, "system.message", {"content": RULE})
    COPILOT.add(source, "abort", {"reason": "user_initiated"})
    COPILOT.say(source, "Not like that.")
    found = [(event.text, event.context) for event in whole_transcript(source)]
    assert found == [("Fix it.", "start"), ("Not like that.", "interrupt")]


def test_a_result_is_without_what_hooks_added_and_a_denial_is_no_failure_of_the_command(bare):
    source = COPILOT.new_session(str(bare.root))
    content = "Boom\n<shellId: 0 completed with exit code 1>\n\nAdditional guidance: a lesson"
    ran = {"success": True, "result": {"content": content}, "shellExecution": {"exitCode": 1}}
    denied = {"success": False, "error": {"message": "Denied", "code": "denied"}}
    for data in (ran, denied):
        COPILOT.add(source, "tool.execution_complete", {"toolCallId": "c", **data})
    found = [(event.output, event.failed, event.refused) for event in whole_transcript(source)]
    assert found == [("Boom", True, False), ("Denied", True, True)]


def test_the_running_session_is_found_though_another_is_newer(bare, monkeypatch):
    source, _ = (COPILOT.new_session(str(bare.root)) for _ in range(2))
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", Path(source).parent.name)
    assert current_transcript(bare.project) == source


@pytest.mark.parametrize(
    ("name", "header", "is_loaded"),
    [
        ("GEMINI.md", "", True),
        (".claude/rules/a.md", "", True),
        (".github/instructions/a.instructions.md", '---\napplyTo: "**"\n---\n', True),
        (".github/instructions/a.instructions.md", '---\napplyTo: "**/*.py"\n---\n', False),
        (".cursor/rules/a.mdc", "", False),
    ],
)
def test_what_it_loads_by_itself(bare, name, header, is_loaded):
    bare.write(name, header + RULE)
    assert given_to(bare.project, "copilot", "main").says(RULE) == is_loaded
