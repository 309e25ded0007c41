"""What Gemini CLI does differently."""

import hashlib
import json
from pathlib import Path

import pytest
from samples import SAMPLES, append

from tiers import hosts
from tiers.hosts.events import Call, Message, Result
from tiers.hosts.hook_events import Reply
from tiers.hosts.reader import host_of, whole_transcript
from tiers.semantic.instructions import given_to
from tiers.session.locate import current_transcript
from tiers.setup.install import install, uninstall
from tiers.system.errors import TiersError
from tiers.worker.run import upkeep

RULE = "Never commit generated files."
GEMINI = SAMPLES["gemini"]


def test_a_subagent_is_given_knowledge_in_its_task():
    hook, given = hosts.hook("gemini"), {"agent_name": "Generalist", "prompt": "List them."}
    call = {"tool_name": "invoke_agent", "tool_input": given}
    event = hook.parse(GEMINI.payload("/shop", "BeforeTool", **call))
    assert event.caller.agent_type == "generalist"
    rewritten = hook.render(event, Reply(context=RULE))["hookSpecificOutput"]["tool_input"]
    assert rewritten == given | {"prompt": f"{RULE}\n\nList them."}


def test_the_model_is_told_of_escaping_only_where_it_matters():
    hook = hosts.hook("gemini")
    event = hook.parse(GEMINI.spawn("/shop"))
    for text, is_told in (("Run make 2>&1", True), (RULE, False)):
        reply = Reply(context=f"<tiers-memory>\n{text}\n</tiers-memory>")
        assert ("&gt;" in json.dumps(hook.render(event, reply))) == is_told


def test_only_what_the_person_typed_is_theirs(bare):
    source = GEMINI.new_session(str(bare.root))
    for text in (
        f"<session_context>\n{RULE}",
        f"<state_snapshot>{RULE}</state_snapshot>",
        f"I ran the following shell command:\n```sh\ncat a\n```\n{RULE}",
        f"<hook_context>{RULE}</hook_context>\n\nFix it.<hook_context>{RULE}</hook_context>",
        f"See @a.md\n--- Content from referenced files ---\n{RULE}",
    ):
        GEMINI.say(source, text)
    expanded = {"content": [{"text": RULE}], "displayContent": [{"text": "/ship today"}]}
    append(Path(source), {"id": "m", "type": "user", **expanded})
    assert [e.text for e in whole_transcript(source)] == ["Fix it.", "See @a.md", "/ship today"]


def test_a_message_that_is_written_again_counts_once(bare):
    source = GEMINI.new_session(str(bare.root))
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}}
    output = f"{GEMINI.failure('Boom')}\n\n<hook_context>A lesson</hook_context>"
    result = [{"functionResponse": {"response": {"output": output}}}]
    ended = call | {"status": "success", "result": result}
    for calls in ([], [call | {"status": "scheduled"}], [ended], [ended]):
        append(Path(source), {"id": "m", "type": "gemini", "content": "Go.", "toolCalls": calls})
    events = list(whole_transcript(source))
    assert list(map(type, events)) == [Message, Call, Result]
    assert (events[1].subject, events[2].output, events[2].failed) == ("make", "Boom", True)


def test_a_rewind_names_the_prompt_that_was_replaced(bare):
    source = GEMINI.new_session(str(bare.root))
    append(Path(source), {"id": "first", "type": "user", "content": "Use tabs."})
    append(Path(source), {"$rewindTo": "first"})
    GEMINI.say(source, "Use spaces.")
    assert [event.replaces for event in whole_transcript(source)] == ["", "first"]


def test_a_chat_is_known_by_its_id_its_subagents_and_a_copy(bare, tmp_path):
    source, _ = (GEMINI.new_session(str(bare.root)) for _ in range(2))
    session = json.loads(Path(source).read_bytes())["sessionId"]
    GEMINI.say(source, "Hello.")
    header = {"sessionId": "a1", "projectHash": "0f", "kind": "subagent"}
    helper = append(Path(source).with_name(session) / "a1.jsonl", header)
    GEMINI.say(helper, RULE)
    assert current_transcript(bare.project, session) == source
    assert hosts.transcripts("gemini").subagents(source) == [helper]
    assert not list(whole_transcript(helper))
    (copy := tmp_path / "copy.jsonl").write_bytes(Path(source).read_bytes())
    assert host_of(str(copy)) == "gemini"


def test_it_loads_agents_md_only_when_told_to(bare):
    bare.write("AGENTS.md", RULE)
    assert not given_to(bare.project, "gemini", "main").says(RULE)
    bare.write(".gemini/settings.json", '// Ours\n{"context": {"fileName": ["AGENTS.md"]}}')
    assert given_to(bare.project, "gemini", "main").says(RULE)


@pytest.mark.parametrize(("text", "cause"), [("{}", "--user"), ("// Mine\n{}", "Comments")])
def test_settings_that_are_committed_or_have_comments_are_left_alone(bare, text, cause):
    settings = bare.write(".gemini/settings.json", text)
    if cause == "--user":
        bare.commit()
    with pytest.raises(TiersError, match=cause):
        install(bare.project, ["gemini"], for_user=False)
    project = install(bare.project, ["gemini"], for_user=True).project
    assert hosts.setup("gemini").diagnose(project.root).status == "ok"
    uninstall(project, for_user=True)
    assert settings.read_text() == text


def test_doctor_sees_hooks_that_are_turned_off(bare):
    bare.write(".gemini/settings.json", '{"hooksConfig": {"disabled": ["tiers"]}}')
    hosts.setup("gemini").install(str(bare.root))
    assert "hooksConfig" in hosts.setup("gemini").diagnose(str(bare.root)).detail


@pytest.mark.parametrize("indent", [2, None])
@pytest.mark.parametrize("content", [RULE, [RULE], {"text": RULE}, [{"text": RULE}]])
def test_an_older_chat_is_read_as_it_grows(shop, home, content, indent):
    install(shop.project, ["gemini"], for_user=False)
    folder = home / ".gemini/tmp" / hashlib.sha256(bytes(shop.root)).hexdigest()
    chat = {"sessionId": "s", "projectHash": folder.name, "messages": [7]}
    for name, said in (("a", content), ("b", "Always sign release tags.")):
        chat["messages"].append({"id": name, "type": "user", "content": said})
        shop.write(folder / "chats/session-1.json", json.dumps(chat, indent=indent))
        upkeep(shop.project)
    assert shop.knowledge() == ["Always sign release tags.", RULE]
    assert shop.sql("SELECT key, session FROM messages ORDER BY id") == [("a", "s"), ("b", "s")]


def test_options_among_the_hooks_are_kept(bare):
    original = json.dumps({"hooks": {"enabled": True, "disabled": ["trace"], "notifications": {}}})
    settings = bare.write(".gemini/settings.json", original)
    install(bare.project, ["gemini"], for_user=False)
    assert {"enabled", "SessionStart"} < json.loads(settings.read_text())["hooks"].keys()
    uninstall(bare.project, for_user=False)
    assert settings.read_text() == original
