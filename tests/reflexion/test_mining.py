import json

import pytest
from records import assistant, bash, edit, failing, tool, user
from shop import MISSING_YAML

from tiers.reflexion.mine import Miner
from tiers.reflexion.record import fixes_in
from tiers.session.ingest import ingest

FIXED = [
    *failing("python app.py", MISSING_YAML),
    *bash("pip install pyyaml"),
    *bash("python app.py"),
]


def solutions(shop, path):
    with shop.open() as workspace:
        ingest(workspace, [str(path)], Miner)
        return [fix.solution for fix in fixes_in(workspace.state, [str(path)]) if fix.is_lesson]


@pytest.mark.parametrize(
    ("records", "solution"),
    [
        (FIXED, "Run `pip install pyyaml` first."),
        ([*FIXED[:2], *bash("ls | head -3 2>&1"), *FIXED[2:]], "Run `pip install pyyaml` first."),
        (
            [*failing("./migrate", "KeyError: 'DB'"), *bash("DB=1 ./migrate")],
            "Put `DB=1` before the command.",
        ),
        (
            [*failing("python a.py", "bash: python: command not found"), *bash("python3 a.py")],
            "Use `python3` in place of `python`.",
        ),
    ],
)
def test_the_solution_names_what_changed(shop, records, solution):
    assert solutions(shop, shop.transcript(*records)) == [solution]


@pytest.mark.parametrize(
    "records",
    [
        [*failing("pytest", "E  AssertionError: assert 1 == 2"), *edit("/x/a.py"), *bash("pytest")],
        [*failing("pytets -q", "bash: pytets: command not found"), *bash("pytest -q")],
        [*failing("grep foo a.py", ""), *bash("grep bar a.py")],
        [*failing("ls a", "ls: cannot access 'a': No such file or directory"), *bash("ls src")],
        [
            *tool("Edit", {}, "<tool_use_error>String not found</tool_use_error>", True),
            *edit("/x/a.py"),
        ],
        [
            *failing("make", "make: cc: No such file", toolDenialKind="permission-rule"),
            *bash("CC=gcc make"),
        ],
        [*failing("git commit", "hook: ruff: command not found"), *bash("git commit --no-verify")],
        [*failing("make", "curl: connection refused"), *bash("make")],
        failing("python app.py", MISSING_YAML),
        [*FIXED[:4], *bash("rm -rf build"), *FIXED[4:]],
        [*FIXED[:4], *edit("/x/app.py"), *FIXED[4:]],
        [*FIXED[:4], *bash("echo x > app.py"), *FIXED[4:]],
        [*failing("uv run pytest", MISSING_YAML), *bash("uv run ruff check .")],
    ],
)
def test_iteration_typos_probes_refusals_and_bypasses_are_no_lessons(shop, records):
    assert solutions(shop, shop.transcript(*records)) == []


def test_a_fix_in_a_later_turn_is_mined(shop):
    path = shop.transcript(user("Run the importer for me please."), *FIXED[:2], assistant("Hm."))
    shop.run("upkeep")
    shop.hook("Stop", transcript_path=str(shop.transcript(*FIXED[2:], path=path)))
    shop.settle()
    given = shop.fail("python other.py", MISSING_YAML)
    assert "(unreviewed)" in given
    assert "Cause" not in given
    assert shop.lessons()[0]["sources"][0]["tool_use_id"] == FIXED[0]["message"]["content"][0]["id"]


def test_calls_pair_with_results_by_id_in_a_subagents_file(shop):
    side = {"isSidechain": True, "agentId": "a1"}
    bad, probe = failing("python app.py", MISSING_YAML, **side), bash("ls", **side)
    rest = [*bash("pip install pyyaml", **side), *bash("python app.py", **side)]
    path = shop.transcript(user("Go.")).with_suffix("") / "subagents/agent-a1.jsonl"
    shop.transcript(bad[0], probe[0], probe[1], bad[1], *rest, path=path)
    path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "builder"}))
    shop.hook("SubagentStop", agent_transcript_path=str(path))
    shop.settle()
    assert (
        "pip install pyyaml"
        in shop.json("search", "yaml", "--agent", "builder")["results"][0]["text"]
    )


def test_a_repeat_reinforces_and_the_excerpt_outlives_the_transcript(shop):
    for _ in range(2):
        error = f'  File "{shop.root}/app.py", line 1\n{MISSING_YAML}'
        path = shop.transcript(
            *failing("python app.py", error), *bash("uv sync"), *bash("python app.py")
        )
        shop.run("upkeep")
        path.unlink()
    (lesson,) = shop.lessons()
    text = (shop.root / lesson["path"]).read_text()
    assert lesson["mentions"] == 2
    assert "No module named 'yaml'" in text
    assert str(shop.root) not in text


def test_a_forgotten_lesson_is_not_mined_again(shop):
    shop.transcript(*FIXED)
    shop.run("forget", shop.json("reflexion")["id"])
    shop.transcript(*failing("python b.py", MISSING_YAML), *bash("uv sync"), *bash("python b.py"))
    shop.run("upkeep")
    assert not shop.lessons()


def test_a_recorded_lesson_takes_the_place_of_the_mined_one(shop):
    shop.transcript(*FIXED)
    shop.run("upkeep")
    recorded = shop.add_lesson(MISSING_YAML, "Run make setup")
    assert [(lesson["id"], lesson["mentions"]) for lesson in shop.lessons()] == [(recorded, 2)]


@pytest.mark.parametrize(
    "tail", ["2>&1 | grep -c ok", "|| true", "2>/dev/null", "| tail -1", "--deselect a.py"]
)
def test_hiding_a_failure_is_no_fix(shop, tail):
    records = [*failing("pytest", MISSING_YAML), *bash(f"pytest {tail}")]
    assert solutions(shop, shop.transcript(*records)) == []


def test_an_exit_line_is_no_key(shop):
    error = "Command failed with exit code 1."
    records = [*failing("make", error), *bash("npm install"), *bash("make")]
    assert solutions(shop, shop.transcript(*records)) == []


def test_lessons_that_differ_only_in_a_path_are_one(shop):
    for path in ("web/a.ts", "docs/b.md"):
        error = f"fatal: pathspec '{path}' did not match any files"
        shop.transcript(*failing(f"git add {path}", error), *bash(f"cd .. && git add {path}"))
        shop.run("upkeep")
    assert len(shop.lessons()) == 1


def test_a_lesson_with_no_error_text_comes_with_a_prompt_that_describes_it(shop):
    issue = "Users are logged out after an hour, and authentication fails silently"
    shop.run(
        "reflexion", "add", "--issue", issue, "--solution", "Refresh it", "--severity=critical"
    )
    assert "Refresh it" in shop.prompt("Hi. People get logged out after an hour, all users")
    assert not shop.prompt("add an hour picker to the users page")
    assert not shop.prompt("Log it. The users want more. That takes an hour.")


def test_a_call_that_1_1_0_left_unanswered_meets_its_result(shop):
    path = shop.transcript(FIXED[0])
    shop.run("upkeep")
    call = FIXED[0]["message"]["content"][0]["id"]
    carried = {
        "calls": {call: ["Bash", "python app.py", ""]},
        "logged_calls": {call: ["Bash", "python app.py"]},
    }
    shop.sql("UPDATE cursors SET carried = ?", json.dumps(carried))
    assert solutions(shop, shop.transcript(*FIXED[1:], path=path)) == [
        "Run `pip install pyyaml` first."
    ]
    assert shop.sql("SELECT count(*) FROM tool_calls") == [(3,)]
