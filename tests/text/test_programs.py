"""What a line of shell runs, and whether it failed."""

import pytest
from shop import MISSING_YAML

from tiers.text.programs import only_looks, programs
from tiers.text.shell_line import steps_in
from tiers.text.symptoms import has_failed


@pytest.mark.parametrize(
    ("line", "output", "failed"),
    [
        ("python app.py; echo done", f"{MISSING_YAML}\ndone", True),
        ("python app.py; echo done", "done", False),
        ("python app.py\necho done", MISSING_YAML, True),
        ("python app.py || true", MISSING_YAML, True),
        ("pytest | tail", "1 failed, 2 passed", True),
        ("pytest | tail", "0 passed, 0 failed", False),
        ("bun test | tail", "error: Missing DB_URL\n 73 pass\n 0 fail\n 2 errors\n", True),
        ("pytest | tail", "ERROR tests/a.py\n5 passed, 1 error in 0.2s", True),
        ("pytest | tail", "Error: logged on purpose\n5 passed in 0.2s", False),
        ("npx mocha | tail", "  2 failing\n", True),
        ("gh pr diff --stat | head", "unknown flag: --stat\n\nUsage: gh pr diff", True),
        ("python app.py", MISSING_YAML, False),
        ("cd api; python app.py", MISSING_YAML, False),
        ("cat old.log; python app.py", MISSING_YAML, False),
        ("python -c 'import a; a.log()'", MISSING_YAML, False),
        ("cat old.log | tail", MISSING_YAML, False),
        ("sed -n 1,9p old.log | tail", "bash: jq: command not found", False),
        ("jq . a.json | head", "bash: jq: command not found", True),
        ("git branch -d a | tail", "error: The branch 'a' is not fully merged.", True),
        ("cat -A a.py | head", "cat: illegal option -- A\nusage: cat [-benstuv]", True),
    ],
)
def test_whether_a_line_that_exited_0_failed(line, output, failed):
    assert has_failed(line, output, is_error=False) is failed
    assert has_failed(line, output, is_error=True)


@pytest.mark.parametrize(
    ("line", "output", "failed"),
    [
        ("python app.py", MISSING_YAML, True),
        ("psql", "Connection refused", True),
        ("pytest", "3 passed", False),
        ("cat old.log", MISSING_YAML, False),
        ("cat old.log", "cat: old.log: No such file or directory", True),
    ],
)
def test_with_no_exit_code_the_output_decides(line, output, failed):
    assert has_failed(line, output, is_error=False, has_exit_code=False) is failed


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("sudo -u postgres psql", ["psql"]),
        ("echo y | git push --force", ["git push"]),
        ("pytest 2>&1 | tee log | tail -3", ["pytest"]),
        ("ls | xargs -n 1 ruff check || cat log", ["ruff check"]),
        ("cd api && uv run python -m pytest tests", ["pytest"]),
        ("cat > a.py <<E\nmake\nE\npython a.py", ["python a.py"]),
        ("git -C api diff | head", []),
    ],
)
def test_the_programs_that_do_more_than_look(line, names):
    assert programs(line) == names
    assert only_looks(line) == (not names)


def test_steps_are_split_only_where_the_shell_would():
    line = "cd 'é && b' && (a && b) && c >x | d"
    assert steps_in(line) == ["cd 'é && b'", "(a && b)", "c >x | d"]
