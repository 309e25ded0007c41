"""What every host in `hosts.NAMES` must do."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from samples import SAMPLES
from shop import MISSING_YAML, REPOSITORY

from tiers import hosts
from tiers.hosts.hook_commands import hook_command
from tiers.hosts.hook_events import BeforeTool, Reply
from tiers.hosts.reader import Cursor, host_of
from tiers.semantic.instructions import committed, given_to
from tiers.system.errors import TiersError

RULE = "Never commit generated files."


@pytest.fixture(params=hosts.NAMES)
def host(request):
    return request.param


@pytest.fixture
def sample(host):
    return SAMPLES[host]


def fire(shop, host, payload):
    return json.dumps(shop.fire(json.dumps(payload).encode(), hook_command(host)))


def test_an_agent_is_given_knowledge_and_lessons(shop, host, sample):
    folder = str(shop.root)
    shop.note("a.md", RULE)
    shop.add_lesson()
    assert RULE in fire(shop, host, sample.prompt(folder, "commit the generated files"))
    assert "pyyaml" in fire(shop, host, sample.after_failure(folder, "python a.py", MISSING_YAML))
    assert RULE in fire(shop, host, sample.spawn(folder))


def test_a_stop_leads_to_learning(shop, host, sample):
    source = sample.new_session(str(shop.root))
    sample.say(source, RULE)
    assert fire(shop, host, sample.stop(str(shop.root), source)) == "{}"
    shop.settle()
    assert shop.knowledge() == [RULE]


def test_before_a_tool_the_command_and_the_edits_are_known(host, sample):
    event = hosts.hook(host).parse(sample.before_command("/shop", "npm i"))
    assert isinstance(event, BeforeTool)
    assert (event.command, event.edits, event.caller.folder) == ("npm i", [], "/shop")
    event = hosts.hook(host).parse(sample.before_edit("/shop", "a b.py", "x = 1", "x = 2"))
    (edit,) = event.edits
    assert (event.command, edit.path, edit.removed, edit.added) == ("", "a b.py", "x = 1", "x = 2")


def test_a_denial_carries_its_reason_and_wins_over_allow(host, sample):
    hook = hosts.hook(host)
    event = hook.parse(sample.before_command("/shop", "npm i"))
    denial = hook.render(event, Reply(deny="Use pnpm."))
    assert "Use pnpm." in json.dumps(denial)
    assert hook.render(event, Reply(deny="Use pnpm.", allow=True)) == denial
    assert hook.render(event, Reply()) == {}


@pytest.mark.parametrize("odd", [None, 7, [1], {"a": []}, "\ud800"], ids=range(5))
def test_no_field_of_the_wrong_type_raises(host, sample, odd):
    assert hosts.hook(host).parse({}) is None
    for payload in (
        sample.spawn("/shop"),
        sample.prompt("/shop", "hi"),
        sample.before_edit("/shop", "a", "b", "c"),
        sample.after_failure("/shop", "a", "b"),
        sample.stop("/shop", "a"),
    ):
        for key in payload:
            hosts.hook(host).parse(payload | {key: odd})


def test_the_hook_before_a_tool_imports_almost_nothing(shop, host, sample):
    command = hook_command(host).replace(" -S ", " -S -X importtime ")
    stdin = json.dumps(sample.before_edit(str(shop.root), "a.py", "b", "c"))
    done = subprocess.run(command, shell=True, input=stdin, capture_output=True, text=True)
    names = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "tiers.hooks.before_tool" in names
    assert not names & {"re", "json", "typing", "pathlib", "dataclasses", "enum", "_sqlite3"}
    assert len([name for name in names if name.startswith("tiers")]) <= 25


def test_a_session_is_found_by_its_project_and_known_by_its_host(bare, tmp_path, host, sample):
    reader = hosts.transcripts(host)
    source = sample.new_session(str(bare.root))
    sample.new_session(str(tmp_path / "other"))
    assert list(reader.find(bare.project)) == [source]
    assert host_of(source) == host
    assert not reader.is_subagent(source)


def test_a_stored_cursor_gives_only_what_is_new(bare, host, sample):
    reader, source = hosts.transcripts(host), sample.new_session(str(bare.root))
    cursor = reader.start(source)
    for text in ("First.", "Second."):
        stamp = reader.stamp(source)
        sample.say(source, text)
        assert reader.stamp(source) != stamp
        assert [(e.role, e.text) for e in reader.read(source, cursor)] == [("user", text)]
        cursor = Cursor(**json.loads(json.dumps(vars(cursor))))
        assert reader.can_resume(source, cursor)
    assert (list(reader.read(source, cursor)), cursor.skipped, cursor.has_more) == ([], 0, False)


def test_a_missing_source_has_no_stamp_and_is_refused(tmp_path, host):
    reader, source = hosts.transcripts(host), str(tmp_path / "gone")
    assert (reader.stamp(source), reader.recognises(source)) == (0, False)
    with pytest.raises(TiersError):
        reader.check(source)


def test_installing_can_be_repeated_and_undone(bare, host):
    setup, root = hosts.setup(host), str(bare.root)
    before = bare.snapshot(root)
    assert setup.diagnose(root).status == "problem"
    assert setup.install(root).is_created
    installed = bare.snapshot(root)
    assert {str(path) for path in installed.keys() - before.keys()} == set(setup.files(root))
    assert not setup.install(root).is_created
    assert (bare.snapshot(root), setup.diagnose(root).status) == (installed, "ok")
    setup.uninstall(root, was_created=True)
    assert bare.snapshot(root) == before


def test_broken_settings_stop_an_uninstall_only_if_they_hold_our_hooks(bare, host):
    setup, root = hosts.setup(host), str(bare.root)
    path = Path(setup.install(root).settings)
    if path.suffix == ".json":
        path.write_text(path.read_text()[:-3])
        with pytest.raises(TiersError):
            setup.uninstall(root, was_created=True)
    path.write_text("{ // mine")
    setup.uninstall(root, was_created=True)
    assert [name for name in setup.files(root) if os.path.exists(name)] == [str(path)]
    assert path.read_text() == "{ // mine"


def test_what_the_main_instruction_file_says_is_known(bare, host):
    files = hosts.instructions(host)
    bare.write(files.main[0], RULE)
    assert given_to(bare.project, host, "main").says(RULE)
    assert committed(bare.project).says(RULE)
    assert all(os.path.isabs(file.path) for file in files.loaded(bare.project, "main"))


def test_an_unknown_host_gets_silence(shop):
    shop.note("a.md", RULE)
    assert fire(shop, "novel", SAMPLES[hosts.DEFAULT].spawn(str(shop.root))) == "{}"
    assert not list(shop.history.glob("health/SessionStart.*"))


def test_a_codex_patch_gives_an_edit_for_each_file():
    patch = (
        "*** Begin Patch\n*** Add File: a.py\n+one\n++two\n*** Delete File: b.py\n"
        "*** Update File: c.py\n*** Move to: d.py\n@@\n-old\n+new\n*** End Patch"
    )
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    event = hosts.hook("codex").parse(SAMPLES["codex"].payload("/shop", "PreToolUse", **call))
    found = [(edit.path, edit.added) for edit in event.edits]
    assert found == [("a.py", "one\n+two"), ("b.py", ""), ("c.py", ""), ("d.py", "new")]


@pytest.mark.parametrize("host", ["copilot", "gemini"])
def test_a_compaction_in_the_transcript_brings_the_memory_back_once(shop, host, sample):
    folder = str(shop.root)
    shop.note("a.md", RULE)
    source = sample.new_session(folder)
    session = {"session_id": Path(source).parent.name, "transcript_path": source}
    prompt = sample.prompt(folder, "hello") | session
    failure = sample.after_failure(folder, "make", "Boom") | session
    trace = hosts.hook(host).parse(prompt).caller.compaction_trace[1]
    assert RULE in fire(shop, host, sample.spawn(folder) | session)
    sample.say(source, trace.decode())
    assert RULE not in fire(shop, host, prompt)
    for payload in (prompt, failure):
        with open(source, "ab") as file:
            file.write(b"{%s}\n" % trace)
        assert [fire(shop, host, payload).count(RULE) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("host", ["codex", "copilot", "opencode"])
def test_a_patch_brings_the_notes_of_all_its_files(shop, host):
    shop.run("remember", "--path", "b.py", RULE)
    patch = "*** Begin Patch\n*** Add File: a.py\n+a\n*** Add File: b.py\n+b\n*** End Patch"
    given = {"command": patch, "input": patch, "patchText": patch}
    payload = {"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": given}
    if host == "opencode":
        payload = {"event": "AfterTool", "tool": "apply_patch", "input": given}
    assert RULE in fire(shop, host, payload | {"cwd": str(shop.root)})


def test_the_marketplace_has_the_same_hooks_as_init():
    """An entry cannot name a file of hooks, so it holds a copy."""
    (entry,) = json.loads((REPOSITORY / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    assert entry["hooks"] == json.loads((REPOSITORY / "templates/hooks.json").read_bytes())["hooks"]
