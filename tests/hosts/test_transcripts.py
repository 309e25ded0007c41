import io
import json
import os
import uuid
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from records import assistant, bash, tool, user
from shop import DATA, Shop

from tiers.hosts import jsonl
from tiers.hosts.claude import slug
from tiers.hosts.claude.transcripts import TRANSCRIPTS
from tiers.hosts.events import Message
from tiers.hosts.jsonl import Position
from tiers.hosts.reader import whole_transcript
from tiers.session.locate import project_transcripts
from tiers.system import limits
from tiers.system.errors import TiersError
from tiers.worker import backlog
from tiers.worker.reflect_command import reflect

RULE = "Always use tabs in Makefiles."
REJECTED = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"


def encoded(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def words(data, position=None):
    events = TRANSCRIPTS.events(io.BytesIO(data), position or Position(), {})
    return [event.text for event in events if isinstance(event, Message) and event.role == "user"]


def queue(operation, **more):
    return {"type": "queue-operation", "operation": operation, **more}


def attachment(**fields):
    return {"type": "attachment", "uuid": str(uuid.uuid4()), "attachment": fields}


@pytest.mark.parametrize(
    "records",
    [
        [user(RULE)],
        [user([{"type": "image"}, {"type": "text", "text": RULE}])],
        [
            user(
                "<ide_selection>Never "
                f"test.</ide_selection>{RULE}<system-reminder>x</system-reminder>"
            )
        ],
        tool("Bash", {}, REJECTED + RULE, failed=True),
        [attachment(type="queued_command", commandMode="prompt", prompt=RULE)],
        [queue("enqueue", content=RULE), queue("remove")],
        [queue("enqueue", content=RULE), queue("dequeue"), user(RULE)],
        [
            queue("enqueue", content=RULE),
            queue("remove"),
            attachment(type="queued_command", prompt=RULE),
        ],
    ],
)
def test_a_persons_words_are_found_once_wherever_they_are(records):
    assert words(encoded(*records)) == [RULE]


@pytest.mark.parametrize(
    "records",
    [
        [user(RULE, isMeta=True)],
        [user(RULE, isCompactSummary=True)],
        [user(RULE, isSidechain=True)],
        [user(RULE, origin={"kind": "task-notification"})],
        [user(f"Implement the following plan:\n{RULE}")],
        [user(f"<task-notification>{RULE}</task-notification>")],
        [user(f"<tiers-memory>\n- {RULE}\n</tiers-memory>")],
        [user("/compact")],
        [user(f"<bash-stdout>## My request for Codex:\n{RULE}</bash-stdout>")],
        tool("mcp__web__fetch", {}, REJECTED + RULE, failed=True, version="2.1.358"),
        bash("cat NOTES", REJECTED + RULE),
        [attachment(type="hook_additional_context", content=[RULE])],
        [{"type": "progress", "data": {"message": user(RULE)}}],
    ],
)
def test_nothing_else_is_taken_for_a_persons_words(records):
    assert words(encoded(*records)) == []


def test_recorded_sessions_hold_no_unknown_record_and_give_up_mid_turn_words():
    said = []
    for path in (DATA / "recorded").rglob("*.jsonl"):
        position = Position()
        said += words(path.read_bytes(), position)
        assert position.skipped == 0
    assert "also, from now on put type hints on every public function" in said
    assert "don't ever delete migrations, production has already applied them" in said


def test_unknown_and_damaged_records_are_counted_and_cost_no_others():
    first, second = (
        json.dumps(user("one")),
        json.dumps({"parentUuid": None} | user("two\u2028!"), ensure_ascii=False),
    )
    data = (
        f'{first}{second}\n{{"type": "novel"}}\n[]\n{{"type": "user"}}\n{{"cut": "sho{second}\n\n'
    )
    position = Position()
    assert words(data.encode(), position) == ["one", "two\u2028!", "two\u2028!"]
    assert position.skipped == 4


def test_a_transcript_in_utf_16_is_refused(tmp_path):
    path = tmp_path / "wide.jsonl"
    path.write_bytes(encoded(user(RULE)).decode().encode("utf-16"))
    with pytest.raises(TiersError, match="not a transcript"):
        list(whole_transcript(str(path)))


def test_a_line_over_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_LINE_BYTES", 500)
    assert words(encoded(user("x" * 2000), user(RULE))) == [RULE]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_transcript_saved_again_on_windows_reads_the_same(encoding):
    data = encoded(user("café"), user(RULE)).decode().replace("\n", "\r\n").encode(encoding)
    assert words(data) == ["café", RULE]


SAMPLE = encoded(
    user("één"),
    assistant("b"),
    *bash("ls"),
    queue("enqueue", content="c"),
    queue("remove"),
    user("d"),
)
SAMPLE = SAMPLE.replace(b"\n", b"", 1) + b'{"type": "novel"}\nbroken\n'


@given(
    st.lists(st.integers(0, 2 * len(SAMPLE)), max_size=12), st.sampled_from(["utf-8", "utf-8-sig"])
)
def test_any_split_into_appends_gives_the_same_events(cuts, encoding):
    data, whole, position, carried = SAMPLE.decode().encode(encoding), Position(), Position(), {}
    events = []
    for end in [*sorted(cuts), len(data)]:
        events += TRANSCRIPTS.events(io.BytesIO(data[:end]), position, carried)
        carried = json.loads(json.dumps(carried))
    assert events == list(TRANSCRIPTS.events(io.BytesIO(data), whole, {}))
    assert position == whole


KEYS = (
    "type message content text role uuid id name input payload attachment prompt item command "
    "origin output"
).split()
VALUES = (
    "user assistant text tool_use tool_result Bash Edit queued_command attachment event_msg "
    "response_item message \ud800"
).split()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(VALUES),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6)
    ),
)


@given(
    st.sampled_from([user("a"), *bash("ls"), queue("enqueue")]),
    st.dictionaries(st.sampled_from(KEYS), JSON),
    st.binary(max_size=20),
)
def test_no_record_or_bytes_crash_the_reader_or_hide_the_next_line(record, changes, junk):
    data = encoded(user("first")) * 3 + json.dumps(record | changes).encode() + b"\n" + junk + b"\n"
    assert words(data + encoded(user(RULE)))[-1] == RULE


def test_a_torn_last_line_is_read_once_it_is_whole(shop):
    path, line = shop.transcript(user("Hello there.")), encoded(user(RULE))
    for part, expected in ((line[:40], []), (line[40:], [RULE])):
        with path.open("ab") as file:
            file.write(part)
        shop.run("upkeep")
        assert shop.knowledge() == expected


def test_a_new_turn_is_read_from_the_cursor(shop, monkeypatch):
    path = shop.say(*(f"Show line {n}." for n in range(50)))
    shop.transcript(user(RULE), path=path)
    parsed, loads = [], jsonl._decode_line
    monkeypatch.setattr(jsonl, "_decode_line", lambda line: parsed.append(line) or loads(line))
    with shop.open() as workspace:
        reflect(workspace, [str(path)], "")
    assert (len(parsed), shop.knowledge()) == (1, [RULE])


def test_a_backlog_read_on_two_cores_is_read_whole(shop, monkeypatch):
    monkeypatch.setattr(backlog, "_WORTHWHILE_BYTES", 0)
    paths = [
        str(shop.transcript(*(assistant(f"Word{n}x{m}") for m in range(200)))) for n in range(40)
    ]
    with shop.open() as workspace:
        reflect(workspace, paths, "")
    assert shop.sql("SELECT count(*), count(DISTINCT text) FROM messages") == [(8000, 8000)]


def test_transcripts_are_found_in_subfolders_worktrees_and_subagent_files(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "cây")
    places = [shop, Shop(shop.root / ("한" * 70) / ("x" * 200)), Shop(tmp_path / "cây")]
    wanted = [place.transcript(user("a")) for place in places]
    subagents = wanted[0].with_suffix("") / "subagents"
    wanted.append(shop.transcript(assistant("b"), path=subagents / "agent-a1.jsonl"))
    shop.transcript(assistant("c"), path=subagents / "agent-acompact-1.jsonl")
    Shop(tmp_path / "my-shop").transcript(user("A look-alike folder name."))
    nested = Shop(shop.root / "vendor")
    nested.git("init", "-q")
    nested.transcript(user("Another repository."))
    with shop.open() as workspace:
        found = project_transcripts(shop.project, workspace.state)
    assert sorted(map(Path, found)) == sorted(wanted)


def test_the_slug_counts_utf16_units_and_hashes_long_paths():
    assert slug("/a b/é🚀") == "-a-b----"
    assert len(slug("/" + "x" * 300).partition("-" + "x" * 199 + "-")[2]) in range(1, 7)


def test_a_codex_rollout_tells_each_thing_once(tmp_path):
    def item(kind, **payload):
        return {"timestamp": "2026-03-05T10:00:00.000Z", "type": kind, "payload": payload}

    def said(text):
        return item("response_item", type="message", role="user", content=[{"text": text}])

    call = item(
        "response_item",
        type="function_call",
        name="exec_command",
        call_id="c",
        arguments='{"cmd": "make"}',
    )
    output = item(
        "response_item",
        type="function_call_output",
        call_id="c",
        output="Process exited with code 2\nOutput:\nboom",
    )
    event = item(
        "event_msg", type="user_message", message=f"# Tabs\n## My request for Codex:\n{RULE}"
    )
    (path := tmp_path / "rollout.jsonl").write_bytes(
        encoded(said("<environment_context>x"), said(RULE), event, call, output)
    )
    message, command, result = whole_transcript(str(path))
    assert (message.text, command.subject, result.output, result.failed) == (
        RULE,
        "make",
        "boom",
        True,
    )


def test_history_outlives_the_transcript(shop):
    path = shop.say("What is the wombat for?")
    before = shop.json("history", "--transcript", path)
    os.unlink(path)
    assert shop.json("history", "--transcript", path) == before
    assert [(m["role"], m["line"]) for m in before["messages"]] == [("user", 1), ("assistant", 2)]


def test_sdk_prompts_can_be_left_out(shop):
    shop.configure(learn_from_sdk=False)
    shop.transcript(user(RULE, promptSource="sdk"))
    shop.run("upkeep")
    assert not shop.memories()


@pytest.mark.parametrize("field", ["sessionId", "uuid", "agentId"])
def test_half_a_surrogate_pair_costs_nothing(shop, field):
    record = user(f"{RULE} \ud83d") | {field: "a\udc80"}
    shop.run("reflect", "--transcript", shop.write("cut.jsonl", json.dumps(record) + "\n"))
    assert shop.knowledge() == [RULE]
