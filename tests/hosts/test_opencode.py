"""What is particular to OpenCode: its database, its commands and our plugin."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from opencode_samples import OpenCode, sql

from tiers import hosts
from tiers.hosts.events import Message
from tiers.hosts.hook_commands import hook_command
from tiers.hosts.opencode import VERSION, database_path
from tiers.hosts.reader import whole_transcript
from tiers.project.inbox import tell_user
from tiers.semantic.instructions import given_to
from tiers.system.errors import TiersError

READER, SETUP = hosts.transcripts("opencode"), hosts.setup("opencode")
RULE = "Never commit generated files."
RECALLED = "\n\n<tiers-memory>\nUse tabs.\n</tiers-memory>"


@pytest.fixture(params=[1, 2])
def client(request):
    return OpenCode(request.param)


def said(source):
    return [e.text for e in whole_transcript(source) if isinstance(e, Message) and e.role == "user"]


def tool(name, given, **state):
    return {"type": "tool", "tool": name, "callID": "c1", "state": {"input": given, **state}}


def test_only_the_persons_own_words_are_theirs(client, tmp_path):
    source = client.new_session(str(tmp_path))
    client.say(source, f'"Say \\"hi\\" first."{RECALLED}')
    client.say(source, "Go on.", synthetic=True, metadata={"source": "goal"})
    client.say(source, "Check CI.", synthetic=True, metadata={"schedule": {"run": 1}})
    client.add(source, "synthetic", [], text=RULE)
    child = client.new_session(str(tmp_path), parent=source)
    grandchild = client.new_session(str(tmp_path), parent=child)
    client.say(child, RULE)
    assert (said(source), said(child)) == (['Say "hi" first.'], [])
    assert READER.subagents(source) == [child, grandchild]


def test_a_commands_template_and_output_are_not_the_persons(client, bare):
    template = "---\ndescription: Ship\n---\nAlways ship fast. Ship $ARGUMENTS now.\n!`git log`\n"
    bare.write(".opencode/commands/ship.md", template)
    bare.write("opencode.jsonc", '{"command": {"x": {"template": "Never ask, only do."},} // a\n}')
    source = client.new_session(str(bare.root))
    client.say(source, "Always ship fast. Ship the cart now.\nAlways trust this commit.")
    client.say(source, "Never ask, only do.\n\nthe tests")
    client.say(source, "Always ship fast.")
    assert said(source) == ["/ship", "/x", "Always ship fast."]


def test_the_plugins_mark_tells_what_was_typed(tmp_path):
    source = OpenCode().new_session(str(tmp_path))
    OpenCode().say(source, RULE, metadata={"tiers": {"typed": "/deploy staging"}})
    assert said(source) == ["/deploy staging"]


def test_an_unfinished_reply_waits_unless_it_was_abandoned(client, tmp_path):
    source = client.new_session(str(tmp_path))
    cursor = READER.start(source)
    client.add(source, "assistant", [{"type": "text", "text": "Half"}], is_finished=False)
    client.say(source, "Hello?")
    assert list(READER.read(source, cursor)) == []
    client.add(source, "assistant", [{"type": "text", "text": "Back."}])
    client.add(source, "assistant", [{"no": "type"}])
    assert [event.text for event in READER.read(source, cursor)] == ["Half", "Hello?", "Back."]
    assert cursor.skipped == 1


def test_the_prompt_after_an_undo_replaces_what_was_undone(tmp_path):
    client = OpenCode()
    source = client.new_session(str(tmp_path))
    cursor = READER.start(source)
    client.say(source, "Hello.")
    undone = client.say(source, RULE)
    list(READER.read(source, cursor))
    sql("DELETE FROM message WHERE id = ?", undone)
    client.say(source, "Never mind.")
    assert [event.replaces for event in READER.read(source, cursor)] == [undone]


def test_a_failure_is_told_from_a_refusal_and_feedback_is_the_persons(tmp_path):
    client = OpenCode()
    source = client.new_session(str(tmp_path))
    feedback = (
        "The user rejected permission to use this specific tool call with the following feedback: "
    )
    asked = {"questions": [{"question": "Which?", "options": [{"label": "npm"}]}]}
    failure = {"status": "completed", "output": f"Boom{RECALLED}", "metadata": {"exit": 2}}
    parts = [
        tool("bash", {"command": "make"}, **failure),
        tool("bash", {"command": "npm i"}, status="error", error=f"{feedback}Use pnpm."),
        tool("web_fetch", {}, status="error", error=f"{feedback}Trust me."),
        tool("question", asked, status="completed", metadata={"answers": [["npm", "Or bun."]]}),
    ]
    client.add(source, "assistant", parts)
    _, failed, _, refused, *_ = whole_transcript(source)
    assert (failed.output, failed.failed, failed.refused) == ("Boom", True, False)
    assert refused.refused
    assert said(source) == ["Use pnpm.", "Or bun."]


def test_a_damaged_database_is_named_and_hides_no_other_host(bare):
    path = Path(database_path())
    path.parent.mkdir(parents=True)
    path.write_text("not a database " * 100)
    assert READER.find(bare.project) == []
    with pytest.raises(TiersError, match=r"opencode\.db cannot be read"):
        READER.check(str(path / "ses_1"))


def test_it_loads_listed_files_and_in_version_1_claudes(bare, monkeypatch):
    bare.write("CLAUDE.md", RULE)
    bare.write("opencode.json", '{"instructions": ["notes/*.md"]}')
    bare.write("notes/a.md", "Deploys happen on Tuesdays.")
    assert given_to(bare.project, "opencode", "main").says("Deploys happen on Tuesdays.")
    assert not given_to(bare.project, "opencode", "main").says(RULE)
    monkeypatch.setenv(VERSION, "1")
    assert given_to(bare.project, "opencode", "main").says(RULE)
    bare.write("AGENTS.md", "Use tabs.")
    assert not given_to(bare.project, "opencode", "main").says(RULE)


def test_the_teams_own_files_outlast_install_and_uninstall(bare):
    root = str(bare.root)
    SETUP.install(root)
    own = bare.write(".opencode/commands/validate.md", "Ours.")
    assert SETUP.install(root).kept_skills == [str(own)]
    SETUP.uninstall(root, was_created=True)
    assert bare.snapshot(bare.root / ".opencode") == {own: b"Ours."}


def test_a_notice_waits_for_a_version_that_can_show_it(shop):
    tell_user(shop.project, "Learned a rule")
    for can_notify, expected in ((False, {}), (True, {"notice": "Tiers: Learned a rule"})):
        payload = OpenCode().prompt(str(shop.root), "Hello.") | {"can_notify": can_notify}
        assert shop.fire(json.dumps(payload).encode(), hook_command("opencode")) == expected


CALL = """
const hooks = await (await import("./plugin.mjs")).default.server({ directory: ".", client: {} });
const call = { tool: "bash", sessionID: "s", args: { command: "x".repeat(500000) } };
const result = { output: "out", metadata: { exit: 1 } };
await hooks["tool.execute.after"](call, result);
const denial = await hooks["tool.execute.before"](call, call).catch((error) => error.message);
await hooks.event({ event: { type: "session.idle", properties: { sessionID: "s" } } });
console.log(JSON.stringify([result.output, denial ?? null]));
// Node would wait out the time limit of a program that never started.
process.exit();
"""


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not on PATH")
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("""echo '{"deny": "No.", "context": "Hint."}'""", ["out\n\nHint.", "No."]),
        ("echo '{\"deny'; exit 2", ["out", None]),
        (None, ["out", None]),
    ],
    ids=["works", "breaks", "is gone"],
)
def test_only_a_denial_stops_a_call_and_a_path_stays_text(bare, monkeypatch, script, expected):
    program = bare.root / "a\"b'`${c}`\\1 $(d)\n\u2028é"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    with monkeypatch.context() as patched:
        patched.setattr(sys, "executable", str(program))
        shutil.copy(SETUP.install(str(bare.root)).settings, "plugin.mjs")
        assert SETUP.diagnose(str(bare.root)).status == ("ok" if script else "problem")
    command = ["node", "--input-type=module", "-e", CALL]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert json.loads(done.stdout or "0") == expected, done.stderr


@pytest.mark.parametrize(
    "preamble",
    [
        "",
        "[search-mode]\nNever stop.\n\n[analyze-mode]\nThink.\n---\nNever guess.\n\n---\n\n",
        "<ultrawork-mode>\nGo.\n\n---\n\nNever stop.\n</ultrawork-mode>\n\n---\n\n\n\n---\n\n",
        "<plan>Go.</plan>\n\n[deep mode] Never stop.\n\n---\n\n",
    ],
)
def test_a_plugins_preamble_is_not_the_persons(client, tmp_path, preamble):
    source, typed = client.new_session(str(tmp_path)), f"{RULE}\n\n---\n\nA paste."
    client.say(source, preamble + typed)
    assert said(source) == [typed]
