"""Reading needs no writing."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from shop import MISSING_YAML, TIERS

from tiers.state.connection import snapshot

RULE = "Never use floats for money."
READER = """
import sys
from click.testing import CliRunner
from tiers.api import Tiers, TiersError
from tiers.cli.commands import tiers
for line in sys.argv[1:]:
    print(line, CliRunner().invoke(tiers, line, catch_exceptions=False).output)
print("api", Tiers().load(), Tiers().search("floats"))
try:
    Tiers().remember("Deploy on Tuesdays.")
except TiersError as error:
    print(error)
"""


@contextmanager
def read_only(folder):
    """Yield a function that runs a command for which the folder is read-only, even as root."""
    prefix = []
    if os.geteuid() == 0:
        prefix = ["unshare", "--user"]
        if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
            pytest.skip("root can write anywhere, and cannot give that up here")

    def run(*command, cwd, stdin=""):
        command = [*prefix, *map(str, command)]
        return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True)

    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield run
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@pytest.mark.parametrize(
    ("folder", "index"),
    [(".git/tiers", "warm"), (".git", "stale"), (".", "missing"), (".", "damaged")],
)
def test_everything_is_read_from_a_read_only_folder(shop, folder, index):
    shop.say(RULE)
    lesson = shop.add_lesson()
    if index != "warm":
        shop.note("tabs.md", "Makefiles use tabs.")
    for path in shop.history.rglob("index.db"):
        if index == "missing":
            path.unlink()
        elif index == "damaged":
            path.write_bytes(b"x" * 5000)
    wanted = {
        "search --tier session floats": RULE,
        "list": RULE,
        f"show {lesson}": "pyyaml",
        f"why {lesson}": "An import fails",
        "status": "1, with 2 messages",
        "load": RULE if index == "warm" else "Makefiles use tabs.",
        "history": RULE,
        "log": RULE,
        "lint": "No problems",
        "export": RULE,
        "optimize --brief": RULE,
    }
    failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": MISSING_YAML}
    events = {
        RULE: shop.event("SessionStart", source="startup"),
        "pyyaml": shop.event("PostToolUseFailure", **failure),
    }
    with read_only(shop.root / folder) as run:
        done = run(sys.executable, "-c", READER, *wanted, cwd=shop.root)
        for text, event in events.items():
            hook = run("sh", "-c", shop.hook_command(), cwd=shop.root, stdin=event.decode())
            assert text in hook.stdout
    assert done.returncode == 0, done.stderr
    rest, _, api = done.stdout.partition("\napi ")
    for line, text in reversed(wanted.items()):
        rest, _, printed = f"\n{rest}".rpartition(f"\n{line} ")
        assert text in printed, line
    assert RULE in api
    assert "read-only here, so nothing was changed" in api


def test_a_full_disk_stops_no_search_and_costs_no_index(shop):
    shop.say(RULE)
    line = ["sh", "-c", 'ulimit -f 0; "$0" search floats', TIERS]
    done = subprocess.run(line, cwd=shop.root, capture_output=True, text=True)
    assert done.stdout.count(RULE) == 2, done.stderr
    assert os.path.getsize(shop.project.index)


def test_a_snapshot_has_what_a_live_writer_has_only_logged(tmp_path):
    path = str(tmp_path / "what? #50%.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES(7)")
        with closing(snapshot(path)) as copy:
            assert copy.execute("SELECT a FROM t").fetchall() == [(7,)]
