"""`validate` is not green by accident, and doubts only what the transcript does not back."""

import json
from pathlib import Path

import pytest
from records import assistant, bash, edit, failing, user

from tiers.text.summaries import ran_nothing
from tiers.transient.checks import checks_for
from tiers.transient.test_claims import last_claim

CHANGE = edit("/shop/src/a.ts")


@pytest.mark.parametrize(
    ("output", "is_nothing"),
    [
        ("?   \tshop\t[no test files]", True),
        ("?   \tshop/cmd\t[no test files]\nok  \tshop/pay\t0.002s", False),
        ("running 0 tests\ntest result: ok. 0 passed; 0 failed", True),
        ("running 0 tests\nrunning 2 tests\ntest result: ok. 2 passed; 0 failed", False),
        ("Found 0 test(s).\nRan 0 tests in 0.000s", True),
        ("2 skipped in 0.01s", True),
        ("make: 'test' is up to date.", True),
        ("Tests run: 1, Failures: 0, Errors: 0, Skipped: 1", True),
        ("Tests run: 10, Failures: 0, Errors: 0, Skipped: 1", False),
        ("All checks passed!", False),
    ],
)
def test_a_run_of_nothing_is_known(output, is_nothing):
    assert bool(ran_nothing(output)) == is_nothing


def test_a_solution_is_built_and_an_echo_is_no_test(bare):
    scripts = {"typecheck": "tsc --noEmit", "test": "echo no tests yet && exit 0"}
    bare.write("package.json", json.dumps({"scripts": scripts}))
    bare.write("tsconfig.json", '{"files": [], "references": [{"path": "./app"}]}')
    types, test = checks_for(str(bare.root), "full", {})
    assert (types.command[-11:], test.obstacle) == ("tsc --build", "its script checks nothing")


def test_lint_alone_is_no_full_pass(shop):
    shop.write("Makefile", "lint:\n\ttrue\n")
    statuses = [shop.json("validate", level)["status"] for level in ("quick", "full")]
    assert statuses == ["pass", "partial"]


def test_a_failure_that_a_script_swallows_is_no_pass(shop):
    shop.write("Makefile", "test:\n\t@echo 'Tests  1 failed (1)'\n")
    assert shop.json("validate")["status"] == "partial"


def test_the_record_can_be_pasted(shop):
    shop.write("a.py", "")
    shop.commit()
    shop.git("checkout", "-qb", "work")
    text = Path(
        shop.json("validate", "--run=true", "--criterion=It starts :: exit 0")["path"]
    ).read_text()
    assert f"Commit {shop.git('rev-parse', 'HEAD').strip()} on `work`. Level" in text
    assert "It starts (`exit 0`" in text
    assert "None." not in text


@pytest.mark.parametrize(
    ("calls", "doubt"),
    [
        ([*CHANGE, *bash("bun test | tail", "error: Item 3 failed\n 9 pass\n 0 fail")], ""),
        ([*CHANGE, *bash("git commit -am a", "Tests: 365 passed\n[main 4e1] a")], ""),
        ([*CHANGE, *failing("pytest && git push", "3 passed\nfatal: no upstream")], ""),
        ([*bash("pytest"), *edit("/shop/.claude/status.json"), *edit("/tmp/a.py")], ""),
        ([*bash("pytest"), *failing("pytest | grep FAIL", "")], ""),
        ([*CHANGE, *bash("pytest | grep -c PASS", "3")], "a filter cut"),
        ([*bash("pytest"), *CHANGE], "code was edited"),
        (
            [*CHANGE, *bash("pytest | tail", "FAILED a\n1 failed, 3 passed")],
            "the last test run failed",
        ),
        ([*CHANGE, *bash("cat ci.log", "3 passed")], "no test was run"),
    ],
)
def test_a_claim_is_doubted_only_with_cause(shop, calls, doubt):
    path = shop.transcript(user("Fix it."), *calls, assistant("All tests pass."))
    found = last_claim([str(path)], "/shop").doubt
    assert (found.startswith(doubt), bool(found)) == (True, bool(doubt))


def test_a_claim_that_owns_up_or_was_overtaken_is_not_judged(shop):
    partial = assistant("Unit tests pass. The two e2e failures are pre-existing.")
    for records in ([*failing("pytest", "2 failed"), partial], [assistant("Tests pass."), *CHANGE]):
        assert not last_claim([str(shop.transcript(user("Fix it."), *records))], "/shop")


def test_the_end_of_a_long_output_is_what_is_judged(shop):
    shop.write("loud.py", "print('.' * 79 * 2000)\nprint('no tests ran in 0.01s')\n")
    assert shop.json("validate", "--run", "python3 loud.py")["status"] == "partial"
