"""Stops hold all session and are counted truly, and a step is asked for only while it is owed."""

import os
import time

import pytest
from records import bash, user

SESSION = {"session_id": "s"}
VERIFY = ("Verify first.", "--guard-before=git push", "--needs=pnpm run verify || make check")


def counts(shop):
    shop.hook("Stop", **SESSION)
    shop.settle()
    (guard,) = shop.json("status")["guards"]
    return guard["stopped"], guard["heeded"], guard["overridden"]


def edited(shop, name):
    given = {"file_path": str(shop.root / name), "new_string": "b"}
    shop.hook("PostToolUse", tool_name="Edit", tool_input=given)


def test_each_call_of_a_batch_is_stopped_and_heeded(shop):
    shop.run("remember", "Use pnpm.", "--guard=npm install")
    assert all(shop.before(f"npm install {name}", **SESSION) for name in "abc")
    assert counts(shop) == (3, 3, 0)


def test_a_call_that_was_reworded_and_then_forced_was_not_heeded(shop):
    shop.run("remember", "Use pnpm.", "--guard=npm install")
    tries = [bool(shop.before(line, **SESSION)) for line in ("npm install", "npm i", "npm i")]
    assert tries == [True, True, False]
    assert counts(shop) == (2, 0, 1)


def test_trying_a_strict_guard_again_is_one_stop_and_no_heed(shop):
    shop.run("remember", "Use pnpm.", "--guard=npm install", "--strict")
    assert all(shop.before("npm install", **SESSION) for _ in range(3))
    assert counts(shop) == (1, 0, 0)


@pytest.mark.parametrize(("event", "source"), [("PreCompact", ""), ("SessionStart", "compact")])
def test_compaction_arms_it_again(shop, event, source):
    shop.run("remember", "Use pnpm.", "--guard=npm install")
    assert shop.before("npm install", **SESSION)
    shop.hook(event, source=source, **SESSION)
    assert shop.before("npm install", **SESSION)


def test_a_command_is_owed_until_it_passes_and_again_after_an_edit(shop):
    shop.run("remember", *VERIFY)
    assert "Missing: `pnpm run verify || make check` has not" in shop.before("git push", **SESSION)
    shop.fail("pnpm verify", "1 failed")
    shop.succeed("pnpm verify | tail", "FAIL a.test.ts\n1 failed, 3 passed")
    assert shop.before("git push")
    shop.succeed("make check | tail", "error: logged by a test\n3 passed", agent_id="helper")
    edited(shop, "CHANGELOG.md")
    assert not shop.before("git push", **SESSION)
    assert counts(shop) == (2, 1, 0)
    edited(shop, "src/a.ts")
    assert shop.before("git push", **SESSION)
    assert not shop.before("pnpm verify && git push")
    assert not shop.before("pnpm verify && git status | cat && git push")
    for line in (
        "git push && pnpm verify",
        "pnpm verify; git push",
        "make check | tail && git push",
    ):
        assert shop.before(line)


def test_a_run_that_only_lists_or_describes_is_no_pass(shop):
    shop.run("remember", "Test first.", "--guard-before=git push", "--needs=pytest")
    for line in ("pytest --version", "pytest --collect-only -q", "pytest --help"):
        shop.succeed(line)
        assert shop.before("git push")
    shop.succeed("pytest -q", "3 passed")
    assert not shop.before("git push")


@pytest.mark.parametrize(
    ("need", "line", "is_done"),
    [
        ("pytest", "pytest -q tests/test_a.py", False),
        ("pytest", "pytest test_a.py::test_b", False),
        ("pytest", "uv run pytest tests/unit", False),
        ("pytest --doctest-modules src", "pytest --doctest-modules src -k slug", False),
        ("go test", "go test ./store/... -run=TestOpen", False),
        ("pnpm test", "pnpm --filter web test", False),
        ("pytest", "python -m pytest -q tests/ -n 4 -c ci/pytest.ini --timeout 1.5", True),
        ("go test", "go test -race ./...", True),
        ("pytest tests/unit", "pytest tests/unit tests/api", True),
        ("pytest -m fast", "pytest -q -m fast", True),
        ("gofmt", "gofmt -w store/open.go", True),
    ],
)
def test_a_run_of_some_tests_is_not_a_run_of_all(shop, need, line, is_done):
    shop.run("remember", "Check first.", "--guard-before=git push", f"--needs={need}")
    assert bool(shop.before(f"{line} && git push")) != is_done
    shop.succeed(line, "3 passed")
    assert bool(shop.before("git push")) != is_done


@pytest.mark.parametrize(
    ("line", "output", "is_done"),
    [
        ('make check >log 2>&1; echo "exit=$?"', "exit=1", False),
        ("make check &>/dev/null || true", "", False),
        ("timeout 60 make check 2>&1 | head -3", "collecting", False),
        ("(cd web; make check) | grep -c warning", "0", False),
        ("make check | tail -3 >log", "", False),
        ("said=$(make check); echo done", "done", False),
        ("make check &", "", False),
        ("make check >log 2>&1", "", True),
        ("make check >log 2>&1; tail -1 log", "3 passed", True),
        ("make check 2>&1 | grep passed", "\x1b[32m3 passed\x1b[0m", True),
        ("make check 2>&1 | tee log | tail -3", "built in 2s", True),
        ("make check 2>&1 | head -20", "", True),
    ],
)
def test_a_run_whose_result_is_hidden_is_no_pass(shop, line, output, is_done):
    shop.run("remember", *VERIFY)
    shop.succeed(line, output)
    assert bool(shop.before("git push")) != is_done


def test_a_run_that_goes_on_in_the_background_is_no_pass(shop):
    shop.run("remember", *VERIFY)
    call = {"tool_name": "Bash", "tool_input": {"command": "make check"}}
    shop.hook("PostToolUse", **call, tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert shop.before("git push")


@pytest.mark.parametrize("line", ["pytest", "pytest tests/test_a.py"])
def test_a_failure_voids_an_earlier_pass(shop, line):
    shop.run("remember", "Test first.", "--guard-before=git push", "--needs=pytest")
    shop.succeed("pytest", "3 passed")
    shop.fail("ls pytest", "No such file")
    assert not shop.before("git push")
    shop.fail(line, "1 failed")
    assert shop.before("git push")
    shop.succeed("pytest", "3 passed")
    assert not shop.before("git push")


def test_a_change_committed_by_hand_after_the_pass_makes_it_owed(shop):
    shop.commit()
    shop.git("branch", "-M", "main")
    shop.git("checkout", "-qb", "work")
    shop.run("remember", *VERIFY)
    shop.succeed("make check")
    assert not shop.before("git push")
    os.utime(shop.write("a.py", "broken("), (time.time() + 1,) * 2)
    shop.commit()
    assert shop.before("git push")


def test_an_edit_that_no_hook_saw_makes_it_owed(shop):
    shop.write("a.py", "")
    shop.commit()
    shop.run("remember", *VERIFY)
    shop.succeed("pnpm verify")
    shop.write("a.py", "x = 1")
    os.utime(shop.root / "a.py", (time.time() + 1,) * 2)
    assert shop.before("git push")


def test_skipping_a_step_once_does_not_skip_it_for_later_work(shop):
    shop.run("remember", *VERIFY)
    assert [bool(shop.before("git push", **SESSION)) for _ in range(3)] == [True, False, True]
    assert counts(shop) == (2, 0, 1)


def test_a_file_is_owed_only_for_some_paths_and_the_whole_branch_counts(shop):
    shop.write("README.md", "")
    shop.commit()
    shop.git("branch", "-M", "main")
    shop.git("checkout", "-qb", "work")
    step = ("--guard-before=gh pr create", "--needs-path=.changeset/*.md", "--path=packages/**")
    shop.run("remember", "Add a changeset.", *step)
    shop.write("docs/a.md", "a")
    assert not shop.before("gh pr create")
    shop.write("packages/a.ts", "a")
    assert "`.changeset/*.md` has not changed" in shop.before("gh pr create")
    shop.write(".changeset/a.md", "a")
    shop.commit()
    assert not shop.before("gh pr create")


def test_a_line_of_the_guide_is_offered_as_a_step(shop):
    shop.write("CLAUDE.md", "- Run `git fsck` before opening a PR.\n")
    (offered,) = [p for p in shop.json("optimize")["proposals"] if p["kind"] == "guard"]
    shop.run("optimize", "--accept", offered["id"])
    assert "`git fsck` has not been seen to pass" in shop.before("gh pr create")


@pytest.mark.parametrize(("need", "code"), [("make verify", 0), ("make made-up", 1)])
def test_an_agents_step_is_replayed_against_history(shop, need, code):
    past = [record for n in range(200) for record in bash(f"make verify N={n}")]
    path = shop.transcript(*past, user("always verify before you push"))
    step = ("--guard-before=git push", f"--needs={need}", "--quote=always verify before you push")
    shop.run(
        "remember", "Verify before you push.", *step, code=code, CLAUDE_CODE_SESSION_ID=path.stem
    )
    assert bool(shop.before("git push")) == (not code)


def test_serenas_edits_and_commands_meet_guards(shop):
    shop.run("remember", "No.", "--guard-path=gen/**", "--guard=npm", "--strict")
    given = {"relative_path": "gen/a.ts", "body": "x"}
    assert shop.before(given, "mcp__plugin_serena_serena__replace_symbol_body")
    assert not shop.before(given, "mcp__serena__find_symbol")
    assert shop.before("npm ci", "mcp__serena__execute_shell_command")


@pytest.mark.parametrize(
    "header",
    [
        "guard_text: # type: ignore",
        "guard: --force",
        "guard-command: npm",
        "guard: git push --force\nunless: --force",
    ],
)
def test_a_guard_that_can_stop_nothing_fails_lint(shop, header):
    shop.note("a.md", f"---\n{header}\n---\nNo.\n")
    assert "a.md" in shop.run("lint", code=1).stdout


def test_edit_sets_changes_and_clears_a_guard(shop):
    name = shop.json("remember", "Use pnpm.")["id"]
    shop.run("edit", name, "--guard=npm", "--strict")
    shop.run("edit", name, "--guard=yarn")
    assert "strict" in shop.before("yarn")
    assert not shop.before("npm ci")
    assert "must have a command" in shop.run("edit", name, "--needs=make", code=1).stderr
    shop.run("edit", name, "--guard=")
    assert not shop.before("yarn")
