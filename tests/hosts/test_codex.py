"""Where Codex differs: its cap, its tools, its worktrees and its archive."""

import json
import re
import sys
from pathlib import Path

import pytest
from shop import Shop

from tiers.hosts import codex, hook, setup
from tiers.hosts.reader import whole_transcript
from tiers.semantic.load import load
from tiers.session.playback import conversation
from tiers.setup.install import install, uninstall
from tiers.system.clock import now
from tiers.system.errors import TiersError
from tiers.text.shown_files import shown_files
from tiers.worker.run import upkeep

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def test_only_what_fits_in_its_bytes_is_loaded_and_counted_as_seen(shop):
    for number in range(70):
        shop.note(f"{number}.md", f"Правило {number}: " + "всегда проверяйте счета " * 3)
    with shop.open() as workspace:
        text, keys = load(workspace.index, "codex", "main")
        assert len(load(workspace.index, "claude", "main")[1]) > len(keys)
    assert 9000 < len(text.encode()) < 10_000
    assert len(keys) == len(re.findall("Правило", text))


@pytest.mark.parametrize(
    ("tool", "command", "names"),
    [
        ("Bash", "sed -n '1,80p' 'db/a b.sql' && cat top.py|head", ["db/a b.sql", "top.py"]),
        ("Bash", 'cd db; nl -ba "a b.sql"', ["db/a b.sql"]),
        ("Bash", "ls\n/bin/cat <top.py\ncat <<E\nit's\nE", ["top.py"]),
        ("Bash", "python top.py; echo 'cat top.py'; cat gone.py", []),
        ("apply_patch", "*** Begin Patch\n*** Add File: db/new.sql\n+cat top.py", ["db/new.sql"]),
    ],
)
def test_files_are_found_in_commands_and_patches(bare, tool, command, names):
    bare.write("db/a b.sql", "")
    bare.write("top.py", "")
    payload = bare.event("PostToolUse", tool_name=tool, tool_input={"command": command})
    event = hook("codex").parse(json.loads(payload))
    found = event.files or shown_files(event.command, event.caller.folder)
    assert found == [str(bare.root / name) for name in names]


def test_a_worktree_gets_its_hooks_from_the_main_checkout(shop):
    shop.git("worktree", "add", "-q", shop.root.with_name("other"))
    other = Shop(shop.root.with_name("other"))
    install(other.project, ["codex"], for_user=False)
    hooks = json.loads((shop.root / ".codex/hooks.json").read_bytes())["hooks"]
    assert hooks["SessionEnd"][0]["hooks"][0]["timeout"] == 3
    policy = other.root / ".agents/skills/reflect/agents/openai.yaml"
    assert "allow_implicit_invocation: false" in policy.read_text()
    assert shop.git("status", "--porcelain") == other.git("status", "--porcelain") == ""

    (other.root / ".codex").rmdir()
    assert "no .codex folder" in setup("codex").diagnose(str(other.root)).detail
    (other.root / ".codex").mkdir()
    (shop.root / ".codex/hooks.json").rename(other.root / ".codex/hooks.json")
    assert setup("codex").diagnose(str(other.root)).status == "problem"
    uninstall(other.project, for_user=False)
    assert not (other.root / ".agents").exists()
    assert not (other.root / ".codex/hooks.json").exists()


def rollout(shop, text):
    records = [
        ("session_meta", {"id": "s1", "cwd": str(shop.root), "source": "cli"}),
        ("event_msg", {"type": "user_message", "message": text}),
    ]
    lines = (json.dumps({"timestamp": now(), "type": t, "payload": p}) for t, p in records)
    return "".join(f"{line}\n" for line in lines).encode()


def test_archived_and_compressed_sessions_are_learned_from_once(shop):
    install(shop.project, ["codex"], for_user=False)
    home = Path(codex.codex_folder())
    said = rollout(shop, "Never use floats for money.")
    live = shop.write(home / "sessions/2026/rollout-1.jsonl", said)
    upkeep(shop.project)
    live.unlink()
    shop.write(home / "archived_sessions/rollout-1.jsonl.zst", zstd.compress(said))
    packed = zstd.compress(rollout(shop, "Always indent YAML with two spaces."))
    shop.write(home / "archived_sessions/rollout-2.jsonl.zst", packed)
    damaged = shop.write(home / "sessions/rollout-3.jsonl.zst", packed[:20])
    upkeep(shop.project)
    assert shop.knowledge() == [
        "Always indent YAML with two spaces.",
        "Never use floats for money.",
    ]
    assert shop.sql("SELECT count(*) FROM messages") == [(2,)]
    with pytest.raises(TiersError, match="Cannot unpack"):
        list(whole_transcript(str(damaged)))


RULES = [
    "Always sign release tags.",
    "Never use floats for money.",
    "Always indent YAML with two spaces.",
]


@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
@pytest.mark.parametrize("opening", ["# Files pasted by the user:", "<appshot>A</appshot>"])
def test_what_the_app_puts_before_a_request_is_left_out(bare, opening, heading):
    path = bare.write("a.jsonl", rollout(bare, f"\n{opening}\n\n## a: /a\n{heading}\nFix it."))
    assert [event.text for event in whole_transcript(str(path))] == ["Fix it."]


def test_a_heading_that_the_person_typed_hides_nothing(bare):
    text = "Use tabs.\n## My request:\nFix it."
    path = bare.write("a.jsonl", rollout(bare, text))
    assert [event.text for event in whole_transcript(str(path))] == [text]


@pytest.mark.parametrize("in_steps", [False, True])
@pytest.mark.parametrize(
    ("turns", "left"),
    [
        ([RULES[1], RULES[2], 2], [0]),
        ([RULES[1], 1, RULES[2]], [0, 2]),
        ([RULES[1], RULES[2], 1, 1], [0]),
        ([RULES[1], "$reflect", 1, "", 1], [0, 1]),
        ([RULES[1], 1, RULES[1]], [0, 1]),
        ([RULES[1], 0], [0, 1]),
        ([RULES[1], 9, RULES[2]], [2]),
    ],
)
def test_a_rollback_takes_back_its_turns(shop, turns, left, in_steps):
    install(shop.project, ["codex"], for_user=False)
    path = Path(codex.codex_folder(), "sessions/rollout-1.jsonl")
    shop.write(path, rollout(shop, RULES[0]))
    for number, turn in enumerate(turns):
        payload = {"type": "user_message", "message": turn}
        if isinstance(turn, int):
            payload = {"type": "thread_rolled_back", "num_turns": turn}
        at = f"{now()[:19]}.{number:03}Z"
        with path.open("a") as file:
            print(json.dumps({"timestamp": at, "type": "event_msg", "payload": payload}), file=file)
        if in_steps:
            upkeep(shop.project)
    upkeep(shop.project)
    standing = [RULES[number] for number in left]
    assert shop.knowledge() == sorted(standing)
    with shop.open() as workspace:
        played = conversation(workspace.state, str(path))
    assert [turn.text for turn in played if turn.context != "rewound"] == standing
