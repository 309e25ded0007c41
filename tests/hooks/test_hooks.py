"""Hooks never disturb the host, and the worker leaves nothing behind."""

import json
import shutil
import signal
import subprocess
import sys

import pytest
from records import user
from shop import DATA, MISSING_YAML, TIERS, eventually

from tiers.project import inbox
from tiers.system.locks import Lock

RULE = "Never commit generated files."
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")
PIPED = {"tool_name": "Bash", "tool_input": {"command": "cd api && pytest | tail"}}


def test_stop_says_nothing_the_worker_learns_and_the_user_is_told_once(shop):
    path = shop.transcript(user(RULE))
    assert shop.fire(shop.event("Stop", transcript_path=str(path))) == {}
    assert eventually(lambda: (shop.history / "notices").exists())
    told = [shop.fire(shop.event("UserPromptSubmit", prompt="hi")) for _ in range(2)]
    assert told == [
        {
            "systemMessage": (
                f"Tiers: Learned “{RULE}” (undo: tiers forget {shop.memories()[0]['id']})"
            )
        },
        {},
    ]
    assert shop.git("status", "--porcelain") == ""


def test_a_session_start_catches_up_on_what_no_stop_reported(shop):
    shop.transcript(user(RULE))
    shop.spawn()
    assert eventually(shop.knowledge) == [RULE]


def test_work_posted_while_the_lock_is_held_is_not_lost(shop):
    path = shop.transcript(user(RULE))
    with Lock(str(shop.history / "worker.lock"), 0):
        shop.hook("Stop", transcript_path=str(path))
        assert inbox.waiting(shop.project)
    shop.spawn()
    assert eventually(shop.knowledge) == [RULE]


def test_every_recorded_payload_is_handled_and_git_stays_clean(shop):
    for path in (DATA / "payloads").glob("*.json"):
        payload = json.loads(path.read_bytes()) | {"cwd": str(shop.root)}
        shop.hook(payload["hook_event_name"], **payload)
    assert not list(shop.history.glob("health/*.error"))
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "stdin", [b"", b"{", b"[]", b"\xff\xfe", b'{"cwd": 7}', b"[" * 100_000], ids=range(6)
)
def test_bad_input_gets_silence(shop, stdin):
    assert shop.fire(stdin) == {}


def test_fields_of_the_wrong_type_get_silence(shop):
    odd = dict.fromkeys(("prompt", "error", "tool_input", "tool_response", "transcript_path"), (1,))
    assert [shop.hook(event, session_id="../../x", **odd) for event in EVENTS[1:]] == [""] * 4


def test_knowledge_still_loads_when_nothing_can_be_written(shop):
    shop.note("a.md", RULE)
    no_space = f"ulimit -f 0; trap '' XFSZ; {shop.hook_command()}"
    replies = [shop.fire(shop.event(event, prompt="a", error="b"), no_space) for event in EVENTS]
    assert RULE in replies[0]["hookSpecificOutput"]["additionalContext"]


def test_hooks_exit_0_on_a_broken_store_and_after_tiers_is_removed(shop):
    shutil.rmtree(shop.store)
    shop.write(".memory", "a file")
    assert [shop.fire(shop.event(event, prompt="a")) for event in EVENTS[1:]] == [{}] * 4
    gone = shop.hook_command().replace("run.py", "gone.py")
    assert subprocess.run(gone, shell=True, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "locale", [{"LC_ALL": "C"}, {"LC_ALL": "POSIX", "PYTHONIOENCODING": "cp1252"}]
)
def test_hooks_read_utf8_in_any_locale(shop, locale):
    shop.note("a.md", "Миграции запускает дежурный.")
    shop.note("b.md", "微信支付的回调必须在五秒内返回。")
    for prompt, word in (("кто запускает миграции", "дежурный"), ("微信支付回调", "五秒")):
        reply = shop.fire(shop.event("UserPromptSubmit", prompt=prompt), **locale)
        assert word in reply["hookSpecificOutput"]["additionalContext"]
        assert word in shop.run("search", prompt, **locale).stdout


def test_a_child_that_we_start_triggers_no_hook(shop):
    assert shop.fire(shop.event("SessionStart"), TIERS_DISABLE="1") == {}


def test_hooks_import_only_the_standard_library_and_little_of_it(shop):
    shop.note("a.md", RULE)
    shop.add_lesson()

    def imported(event, **fields):
        command = shop.hook_command().replace(" -S ", " -S -X importtime ")
        done = subprocess.run(
            command, shell=True, input=shop.event(event, **fields), capture_output=True
        )
        assert done.stdout
        return {
            line.split("|")[-1].strip().split(".")[0]
            for line in done.stderr.decode().splitlines()[1:]
        }

    shop.run("upkeep")
    names = imported("SubagentStart") | imported("UserPromptSubmit", prompt="generated commit")
    assert not names & {"re", "json", "typing", "pathlib", "dataclasses"}
    names |= imported("PostToolUseFailure", error=MISSING_YAML)
    assert names - sys.stdlib_module_names - {"org"} == {"tiers"}


@pytest.mark.parametrize(
    ("event", "fields", "allowed"),
    [
        ("SessionStart", {"source": "startup"}, set()),
        ("PostToolUse", {"tool_input": {"command": "ls"}, "tool_response": {"stdout": "a"}}, set()),
        ("PostToolUse", {**PIPED, "tool_response": {"stdout": "3 passed"}}, set()),
        ("PostToolUseFailure", {"error": MISSING_YAML}, {"re"}),
        ("PostToolUseFailure", {**PIPED, "error": "KeyError: 'no lesson'"}, {"re"}),
        ("Stop", {}, set()),
    ],
)
def test_no_warm_hook_imports_a_slow_module(shop, event, fields, allowed):
    shop.note("a.md", RULE)
    shop.add_lesson()
    shop.run("upkeep")
    command = shop.hook_command().replace(" -S ", " -S -X importtime ")
    done = subprocess.run(
        command, shell=True, input=shop.event(event, **fields), capture_output=True
    )
    names = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert (shop.history / f"health/{event}.ok").exists()
    assert names & {"re", "json", "typing", "pathlib", "dataclasses"} <= allowed


def test_watch_follows_transcripts_and_hand_edits_and_stops_cleanly(shop):
    def joined_terms():
        with shop.open() as workspace:
            return workspace.index.db.execute("SELECT count(*) FROM notes").fetchone()[0]

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TIERS, "watch"], cwd=shop.root, **pipes) as process:
        try:
            assert "Watching" in process.stderr.readline()
            shop.transcript(user(RULE))
            assert eventually(lambda: joined_terms() == 1)
            shop.note("a.md", "Use tabs.")
            assert eventually(lambda: joined_terms() == 2)
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, err) == (0, "")
    assert RULE in out
