"""What 1.1.0 left in a project and a home goes on working, with no new `init`.

The sample is what that release wrote for all five hosts. Never regenerate it. In it, a name that
began with a dot begins with `dot-`, a database that cannot be rebuilt is SQL, and @NAMES@ stand for
paths. The caches are binary, and name a place that does not exist.

`stashed/` was in git's stash. `transcripts/` is changed since 1.1.0 read it: each has one new
message, and its first now speaks of zebras, which shows up any second reading.
"""

import json
import re
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib.resources import files

import pytest
from shop import DATA, Shop, eventually

SAMPLE = DATA / "install-1.1.0"
MEMORIES = json.loads((SAMPLE / "memories.json").read_bytes())
SETTINGS = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/tiers.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".opencode/plugins/tiers.js",
}
SHARED, USERS = "Never commit generated files.", "Answer briefly."
STASHED, NEW = "Always sign commits with GPG.", "Always use tabs in Makefiles."
OLD = {memory["text"] for memory in MEMORIES}

each_host = pytest.mark.parametrize("host", SETTINGS)


def filled(path, project, home):
    # The plugin holds a list of arguments, and the other settings a line for the shell.
    quote = str if path.suffix == ".js" else shlex.quote
    places = {
        "@PYTHON@": quote(sys.executable),
        "@PACKAGE@": quote(str(files("tiers.hooks").parent)),
        "@ROOT@": str(project.root),
        "@HOME@": str(home),
    }
    data = path.read_bytes()
    for name, place in places.items():
        data = data.replace(name.encode(), place.encode())
    return data


def thaw(part, folder, project, home):
    for frozen in filter(lambda path: path.is_file(), (SAMPLE / part).rglob("*")):
        path = folder / str(frozen.relative_to(SAMPLE / part)).replace("dot-", ".")
        data = filled(frozen, project, home)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            with closing(sqlite3.connect(path.with_suffix(""))) as database:
                database.executescript(data.decode())
        else:
            path.write_bytes(data)


@pytest.fixture
def old(bare, home):
    bare.commit()
    thaw("stashed", bare.root, bare, home)
    bare.git("stash", "--all")
    thaw("shop", bare.root, bare, home)
    thaw("home", home, bare, home)
    bare.commit()
    return bare


def fire(old, home, host, name):
    """Send one of the sample's payloads to the command that the host's settings have for it."""
    payload = json.loads(filled(SAMPLE / "payloads.json", old, home))[host][name]
    settings = (old.root / SETTINGS[host]).read_text()
    if host == "opencode":
        installed = json.loads(re.search(r"const INSTALLED = (.*);", settings)[1])
        hook = {"command": shlex.join(installed["command"])}
    else:
        hook = json.loads(settings)["hooks"][payload["hook_event_name"]][0]["hooks"][0]
    return json.dumps(
        old.fire(json.dumps(payload).encode(), hook["command"], **hook.get("env", {}))
    )


def texts(old):
    return {memory["text"] for memory in old.memories()}


@each_host
def test_the_old_hook_commands_stop_recall_and_load(old, home, host):
    # The guard comes first, so that no other hook has had the chance to rebuild a cache.
    denial = fire(old, home, host, "before")
    assert ("deny" in denial, "Push with a lease." in denial) == (True, True)
    assert "pip install pyyaml" in fire(old, home, host, "failure")
    assert SHARED in fire(old, home, host, "prompt")
    loaded = fire(old, home, host, "spawn")
    assert [text in loaded for text in (SHARED, USERS, "port 9090")] == [True] * 3
    old.run("upkeep")
    assert not list(old.root.glob(".git/tiers/**/errors.log"))


@each_host
def test_a_transcript_is_read_on_from_its_old_cursor(old, home, host):
    thaw("transcripts", home, old, home)
    fire(old, home, host, "stop")
    assert eventually(lambda: NEW in texts(old))
    old.run("upkeep")
    assert texts(old) == OLD | {NEW}
    assert not old.json("search", "--tier", "session", "zebras")["results"]


def test_every_memory_keeps_its_history(old):
    listing = old.json("list")
    found = {memory["id"]: memory for memory in listing["memories"]}
    assert (len(found), listing["warnings"]) == (len(MEMORIES), [])
    for memory in MEMORIES:
        assert {key: found[memory["id"]][key] for key in memory} == memory
    assert old.json("search", "--tier", "session", "cart")["results"]
    old.run("undo")
    assert texts(old) - OLD == {"The API runs on port 8080."}


def test_the_users_history_still_knows_the_project(old, tmp_path):
    elsewhere = Shop(tmp_path / "elsewhere")
    found = elsewhere.json("search", "--all-projects", "vendored")["results"]
    assert "Never edit vendored code." in [hit["text"] for hit in found]


def test_lost_notes_come_back_from_the_old_spare_copies(old, home):
    old.git("clean", "-xfdq")
    shutil.rmtree(home / ".local/share/tiers/knowledge")
    assert texts(old) == OLD


@pytest.mark.parametrize("ending", ["pop", "drop"])
def test_a_note_that_waits_in_a_stash_is_not_lost(old, home, ending):
    fire(old, home, "claude", "spawn")
    old.run("upkeep")
    old.git("stash", ending)
    found = [memory["text"] for memory in old.memories()]
    assert sorted(found) == sorted([*OLD, STASHED])


def test_doctor_accepts_the_old_settings_and_uninstall_removes_them(old):
    findings = {found["subject"]: found for found in old.json("doctor")["findings"]}
    assert [host for host in SETTINGS if findings[f"{host} hooks"]["status"] == "problem"] == []
    old.run("uninstall")
    assert [name for name in SETTINGS.values() if (old.root / name).exists()] == []
    assert not list(old.root.glob(".*/skills/*/SKILL.md"))
