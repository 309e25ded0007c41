"""Tiers in Windows Python, with cmd as the shell. `make windows` runs this under Wine.

On Windows itself it is all that `make test` runs, since the other tests need POSIX.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tiers import hosts
from tiers.hosts.claude import slug
from tiers.project.paths import find_project
from tiers.setup.install import install
from tiers.system.processes import run_bounded

TIERS = "from tiers.cli.main import main; main()"
RULE = "Never edit merged migrations."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in set(os.environ) - {"SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "PATHEXT", "OS"}:
        if not name.startswith(("WINE", "PYTEST_")):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / ".claude"))
    # Wine's powershell.exe is a stub, so it is left off the path and hooks are written for cmd.
    python = sys.base_prefix
    places = (python, rf"{python}\Library\bin", rf"{os.environ['SYSTEMROOT']}\system32")
    monkeypatch.setenv("PATH", ";".join(places))
    return folder


@pytest.fixture
def shop(tmp_path, monkeypatch):
    root = tmp_path / "my shop"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    install(find_project(str(root)), ["claude", "codex"], for_user=False)
    return root


def tiers(*arguments, python=sys.executable, code=0):
    command = [python, "-X", "utf8", "-c", TIERS, *arguments]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=120)
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done.stdout + done.stderr


def registered(settings=".claude/settings.local.json"):
    return json.loads(Path(settings).read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]


def fire(name, command=None, **fields):
    payload = {"hook_event_name": name, "session_id": "s", "cwd": os.getcwd()} | fields
    done = run_bounded(command or registered(), os.getcwd(), 60, json.dumps(payload))
    assert (done.code, done.stderr) == (0, "")
    return done.stdout


def note(text, name="rule.md"):
    path = Path(".memory/knowledge", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def said(home, folder, text):
    path = home / ".claude" / "projects" / slug(folder) / "s.jsonl"
    path.parent.mkdir(parents=True)
    common = {"sessionId": "s", "cwd": folder, "timestamp": "2026-01-01T00:00:00Z"}
    with path.open("w") as file:
        for role, words in (("user", text), ("assistant", "OK.")):
            message = {"role": role, "content": [{"type": "text", "text": words}]}
            print(json.dumps(common | {"type": role, "uuid": role, "message": message}), file=file)
    return path


def as_an_editor_spells(path):
    return str(path)[0].lower() + str(path)[1:]


@pytest.mark.parametrize("folder", ["Jo Smith", "O'Neil $HOME & co", "100% %OS% é"])
def test_hooks_run_in_cmd_from_any_folder(shop, folder):
    python = rf"C:\odd\{folder}\python.exe"
    if not os.path.exists(python):
        pytest.skip("only `make windows` puts Python in these folders")
    note(RULE)
    tiers("init", "--host", "codex", python=python)
    command = registered(".codex/hooks.json")
    assert folder[:3] in command
    assert RULE in fire("SessionStart", command)
    assert "run in cmd" in tiers("doctor", python=python, code=None).partition("codex hooks")[2]
    assert run_bounded(command.replace("run.py", "gone.py"), str(shop), 60).code == 0


@pytest.mark.parametrize("host", hosts.NAMES)
def test_every_host_is_set_up_and_removed(tmp_path, host):
    setup, root = hosts.setup(host), str(tmp_path)
    setup.install(root)
    assert setup.diagnose(root).status == "ok", setup.diagnose(root)
    setup.uninstall(root, was_created=True)
    assert not any(map(os.path.exists, setup.files(root)))


def test_the_command_of_1_0_is_reported_then_replaced(shop):
    script = rf"{sys.prefix}\Lib\site-packages\tiers\hooks\run.py"
    old = f"'{sys.executable}' -I -S '{script}' claude || exit 0"
    settings, new = Path(".claude/settings.local.json"), registered()
    settings.write_text(settings.read_text().replace(json.dumps(new), json.dumps(old)))
    assert "They fail in cmd" in tiers("doctor", code=1)
    tiers("init", "--host", "claude")
    assert registered() == new
    assert json.dumps(old) not in settings.read_text()


def test_a_stop_starts_a_worker_that_learns(shop, home):
    fire("Stop", transcript_path=said(home, str(shop), RULE).as_posix())
    deadline = time.monotonic() + 120
    while not list(shop.glob(".memory/knowledge/local/*.md")) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert time.monotonic() < deadline
    tiers("upkeep")
    assert "merged migrations" in fire("SessionStart")


def test_a_transcript_is_found_under_a_lower_case_drive(shop, home):
    said(home, as_an_editor_spells(shop), RULE)
    tiers("upkeep")
    assert "merged migrations" in fire("SessionStart")


def test_a_path_note_comes_however_the_path_is_spelled(shop):
    note("---\npaths: [db/**]\n---\nKeep each migration reversible.")
    path = shop / "db" / "one.sql"
    for spelling in (str(path), as_an_editor_spells(path), as_an_editor_spells(path.as_posix())):
        call = {"tool_name": "Read", "tool_input": {"file_path": spelling}}
        assert "reversible" in fire("PostToolUse", session_id=os.urandom(4).hex(), **call)


def test_guards_read_windows_paths_and_codex_commands(shop):
    tiers("remember", RULE, "--guard-path", "db/**", "--guard", "git push --force")
    edit = {"file_path": as_an_editor_spells((shop / "db/one.sql").as_posix()), "content": "x"}
    assert '"deny"' in fire("PreToolUse", tool_name="Write", tool_input=edit)
    call = {"tool_name": "Bash", "tool_input": {"command": r"& C:\Git\git.exe push --force"}}
    assert '"deny"' in fire("PreToolUse", registered(".codex/hooks.json"), session_id="t", **call)


def test_forgetting_an_open_file_changes_nothing_and_blocks_nothing(shop):
    memory = json.loads(tiers("remember", RULE, "--json"))["id"]
    (path,) = shop.glob(".memory/knowledge/**/*migrations*.md")
    with path.open():
        assert "is open in another program" in tiers("forget", memory, code=None)
        tiers("remember", "The API runs on port 9090.")
    tiers("upkeep")
    assert path.exists()
    tiers("forget", memory)
    assert not path.exists()


def test_a_file_that_is_open_for_a_moment_is_waited_for(tmp_path):
    from tiers.system.atomic import write_atomically

    path = tmp_path / "note.md"
    path.write_text("old")
    threading.Timer(0.3, path.open().close).start()
    write_atomically(str(path), b"new")
    assert path.read_text() == "new"


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("claude.exe", r'"%dp0%\node_modules\claude.exe"   %*'),
        ("cli.js", r'endLocal & title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\cli.js" %*'),
    ],
)
def test_a_program_from_npm_gets_its_arguments_whole(tmp_path, monkeypatch, target, line):
    npm = tmp_path / "npm"
    (npm / "node_modules").mkdir(parents=True)
    (npm / "claude.cmd").write_text(f"@ECHO off\nSET dp0=%~dp0\n{line}\n")
    (npm / "claude").write_text("#!/bin/sh\n")
    monkeypatch.setenv("PATH", f"{npm};{os.environ['PATH']}")
    # Python stands in for both the client and Node.
    monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    shutil.copy(Path(sys.base_prefix, "python.exe"), npm / "node.exe")
    shutil.copy(Path(sys.base_prefix, "python.exe"), npm / "node_modules" / "claude.exe")
    script = npm / "node_modules" / "cli.js"
    script.write_text("import json, sys; print(json.dumps([*sys.argv[1:], sys.stdin.read()]))")
    first = [str(script)] if target == "claude.exe" else []
    arguments = ["", 'two\nlines & "%OS%"']
    done = run_bounded(["claude", *first, *arguments], str(tmp_path), 60, "brief")
    assert json.loads(done.stdout) == [*arguments, "brief"]


def test_another_batch_file_is_not_given_what_cmd_would_run(tmp_path):
    wrapper = tmp_path / "wrapper.cmd"
    wrapper.write_text("@echo got %1\n")
    assert "got plain" in run_bounded([str(wrapper), "plain"], str(tmp_path), 60).stdout
    with pytest.raises(OSError, match="batch file"):
        run_bounded([str(wrapper), "a & b"], str(tmp_path), 60)


def test_a_timeout_ends_the_children_of_cmd(tmp_path):
    beat = "import time\nfor _ in range(600):\n print(1, file=open('beats', 'a')); time.sleep(0.05)"
    (tmp_path / "beat.py").write_text(f"import sys; print('oh', file=sys.stderr)\n{beat}")
    done = run_bounded("python beat.py", str(tmp_path), 8, merge_errors=True)
    assert (done.code, done.stdout.strip()) == (None, "oh")
    time.sleep(0.5)
    size = (tmp_path / "beats").stat().st_size
    time.sleep(1)
    assert (tmp_path / "beats").stat().st_size == size
