"""A scratch project, driven as a user and a host would drive it."""

import json
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

from records import assistant, user

from tiers.hosts.claude import project_folder
from tiers.project import inbox
from tiers.project.paths import find_project
from tiers.system.clock import now
from tiers.system.locks import is_held
from tiers.workspace import opened

TIERS = str(Path(sys.executable).with_name("tiers"))
DATA = Path(__file__).parent / "data"
REPOSITORY = Path(__file__).parent.parent
MISSING_YAML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


class Shop:
    warm = None
    """What forks the command, unless a test has to start it afresh."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    @property
    def project(self):
        return find_project(str(self.root))

    @property
    def store(self):
        return Path(self.project.store)

    @property
    def history(self):
        return Path(self.project.state_folder)

    def git(self, *args):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        command = ["git", *identity, *map(str, args)]
        return subprocess.run(
            command, cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def run(self, *args, stdin="", code=0, **environment):
        command = [TIERS, *map(str, args)]
        given = {"cwd": self.root, "env": os.environ | environment, "timeout": 120}
        done = self.warm and self.warm.run(command, stdin=stdin, **given)
        done = done or subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", **given
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "This is a bug" not in done.stderr, (self.history / "errors.log").read_text()
        assert f'File "{TIERS}"' not in done.stderr, done.stderr
        assert 'warm.py", line' not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    @contextmanager
    def open(self):
        with opened(self.project) as workspace:
            yield workspace

    def sql(self, statement, *arguments):
        with closing(sqlite3.connect(self.history / "state.db", timeout=30)) as state, state:
            return state.execute(statement, arguments).fetchall()

    def memories(self, status=None, tier=None):
        found = self.json("list")["memories"]
        return [m for m in found if status in (None, m["status"]) and tier in (None, m["tier"])]

    def knowledge(self):
        with self.open() as workspace:
            return sorted(note.text for note in workspace.notes("semantic"))

    def lessons(self):
        return self.memories(tier="reflexion")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def note(self, name, content):
        return self.write(self.store / "knowledge" / name, content)

    def configure(self, **settings):
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        self.write(self.history / "settings.toml", "".join(lines))

    def snapshot(self, folder=None):
        return {p: p.read_bytes() for p in Path(folder or self.store).rglob("*") if p.is_file()}

    def add_lesson(self, error=MISSING_YAML, solution="Run pip install pyyaml", *more):
        given = ("--issue", "An import fails", "--solution", solution, "--error", error)
        return self.json("reflexion", "add", *given, *more)["id"]

    def transcript(self, *records, path=None):
        """Write a conversation where the host would, or add to one."""
        path = path or Path(project_folder(str(self.root)), f"{uuid.uuid4()}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        envelope = {"sessionId": path.stem, "cwd": str(self.root), "timestamp": now()}
        with path.open("a", encoding="utf-8") as file:
            for record in records:
                print(json.dumps(envelope | record, ensure_ascii=False), file=file)
        return path

    def say(self, *texts):
        """One conversation, learned from."""
        path = self.transcript(*(r for text in texts for r in (user(text), assistant("OK."))))
        self.run("upkeep")
        return path

    def hook_command(self):
        settings = json.loads((self.root / ".claude/settings.local.json").read_bytes())
        return settings["hooks"]["SessionStart"][-1]["hooks"][0]["command"]

    def fire(self, stdin, command=None, **environment):
        done = subprocess.run(
            command or self.hook_command(),
            shell=True,
            cwd=self.root,
            env=os.environ | environment,
            input=stdin,
            capture_output=True,
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def event(self, name, **fields):
        payload = {"session_id": str(uuid.uuid4()), "cwd": str(self.root), "hook_event_name": name}
        return json.dumps(payload | fields, ensure_ascii=False).encode()

    def hook(self, name, **fields):
        """Fire an event, and return what the model is given."""
        reply = self.fire(self.event(name, **fields))
        assert not (log := self.history / "errors.log").exists(), log.read_text()
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def spawn(self, **fields):
        return self.hook("SessionStart", **{"source": "startup"} | fields)

    def prompt(self, text, **fields):
        return self.hook("UserPromptSubmit", prompt=text, **fields)

    def fail(self, command, output, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.hook("PostToolUseFailure", error=f"Exit code 1\n{output}", **call, **fields)

    def succeed(self, command, output="", **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self.hook("PostToolUse", tool_response={"stdout": output}, **call, **fields)

    def settle(self):
        """Wait for a worker that a hook started."""
        lock = str(self.history / "worker.lock")
        assert eventually(lambda: not inbox.waiting(self.project) and not is_held(lock))

    def before(self, given, tool="Bash", **fields):
        """Return why a call is stopped, or nothing if it may run."""
        tool_input = {"command": given} if isinstance(given, str) else given
        reply = self.fire(self.event("PreToolUse", tool_name=tool, tool_input=tool_input, **fields))
        assert not (log := self.history / "errors.log").exists(), log.read_text()
        output = reply.get("hookSpecificOutput", {})
        is_denied = output.get("permissionDecision") == "deny"
        return output["permissionDecisionReason"] if is_denied else ""
