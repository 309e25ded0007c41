import json
import os
import pty
import subprocess

import pytest
from shop import TIERS, Shop

from tiers.transient.plan import approve, configured_checks, plan

PASSING, FAILING = "test:\n\t@true\n", "test:\n\t@false\n"
TEAM = 'format = 1\n[checks]\ntest = "touch ran"\n'


@pytest.fixture
def mono(shop):
    shop.write("services/api/Makefile", FAILING)
    shop.write("services/api/src/app.py", "")
    shop.write("my web/Makefile", PASSING)
    shop.write("libs/plain/package.json", "{}")
    shop.commit()
    return shop


def planned(shop, folder=""):
    root = shop.project.root
    found = plan(root, os.path.join(root, folder), "full", {})
    return [(check.package, check.command) for check in found.checks]


def test_inside_a_package_only_its_checks_run(mono):
    mono.write("Makefile", PASSING)
    (finding,) = Shop(mono.root / "services/api/src").json("validate", code=1)["findings"]
    assert finding["name"] == "cd services/api && make test"
    assert planned(mono, "libs/plain") == [("", "make test")]


def test_the_root_checks_what_changed_here_or_on_this_branch(mono):
    mono.git("checkout", "-qb", "feature")
    mono.write("my web/new.js", "")
    mono.write("tests/fixtures/broken/Makefile", FAILING)
    assert planned(mono) == [("my web", "make test")]
    mono.commit()
    assert mono.json("validate")["status"] == "pass"
    (mono.root / "services/api/src/app.py").unlink()
    mono.write("Makefile", PASSING)
    assert [package for package, _ in planned(mono)] == ["", "my web", "services/api"]


def test_finding_no_checks_is_said_and_exits_0(mono):
    said = mono.run("validate").stdout
    assert "no full checks found" in said
    assert "my web, services/api" in said
    mono.write("libs/plain/index.js", "")
    mono.write("my web/new.js", "")
    result = mono.json("validate")
    assert result["status"] == "partial"
    assert result["findings"][-1]["name"] == "no full checks found in libs/plain"


def test_a_package_uses_the_tools_of_its_workspace(bare):
    bare.write("pnpm-lock.yaml", "")
    bare.write(".venv/bin/pytest", "").chmod(0o755)
    bare.write("apps/shop/package.json", json.dumps({"scripts": {"lint": "eslint ."}}))
    bare.write("apps/shop/pytest.ini", "")
    commands = [command for _, command in planned(bare, "apps/shop")]
    assert commands == ["pnpm run lint", "../../.venv/bin/pytest"]


def in_terminal(shop, answer, **environment):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    given = os.environ | environment
    subprocess.run([TIERS, "validate"], cwd=shop.root, env=given, timeout=60, check=True, **streams)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_only_a_person_at_a_terminal_approves_the_teams_checks(shop):
    ran = shop.root / "ran"
    shop.write(shop.store / "tiers.toml", TEAM + 'lint = "true # \\u001b[2K"\n')
    assert "not approved" in shop.run("validate", stdin="y\n").stdout
    assert "not approved" in in_terminal(shop, b"y\n", CLAUDE_CODE_SESSION_ID="abc")
    shown = in_terminal(shop, b"\n")
    assert "test: touch ran" in shown
    assert "true # \\x1b[2K" in shown
    assert not ran.exists()
    in_terminal(shop, b"y\n")
    ran.unlink()
    assert shop.json("validate")["status"] == "pass"
    assert ran.exists()


def test_any_change_needs_approval_again_and_own_checks_win(shop):
    approve(shop.project, {"test": "touch ran"})
    changed = (TEAM.replace("ran", "ran "), TEAM + 'more = "true"\n', TEAM.replace("test", "lint"))
    for text in (TEAM, *changed):
        shop.write(shop.store / "tiers.toml", text)
        with shop.open() as workspace:
            allowed, waiting = configured_checks(workspace)
            assert not workspace.settings_warnings
        assert (bool(allowed), bool(waiting)) == (text == TEAM, text != TEAM)
    shop.write(shop.history / "settings.toml", '[checks]\ntest = "true"\n')
    with shop.open() as workspace:
        assert configured_checks(workspace) == ({"test": "true"}, {})
