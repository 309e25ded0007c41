import json
import time
from pathlib import Path

import pytest
from records import assistant, bash, edit, failing, user

from tiers.transient.checks import checks_for

PACKAGE = json.dumps({"scripts": {"test": "vitest", "lint": "eslint .", "build": "vite build"}})


@pytest.mark.parametrize(
    ("files", "level", "commands"),
    [
        (
            {"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "tests/test_a.py": ""},
            "full",
            ["ruff check .", "mypy .", "pytest"],
        ),
        ({"package.json": PACKAGE, "pnpm-lock.yaml": ""}, "quick", ["pnpm run lint"]),
        (
            {"package.json": "\ufeff" + PACKAGE},
            "pre-deploy",
            ["npm run lint", "npm run test", "npm run build"],
        ),
        ({"go.mod": ""}, "full", ["go vet ./...", "go test ./..."]),
        (
            {"go.mod": "", "Makefile": "X := 1\ntest: build\n\tgo test\n"},
            "full",
            ["go vet ./...", "make test"],
        ),
        ({"Cargo.toml": ""}, "full", ["cargo check", "cargo test"]),
        ({"package.json": "{"}, "full", ["package.json"]),
    ],
)
def test_checks_are_detected(bare, files, level, commands):
    for name, content in files.items():
        bare.write(name, content)
    found = [check.command for check in checks_for(str(bare.root), level, {})]
    assert [command for command in found if command != "cargo clippy"] == commands


def test_status_comes_from_exit_codes_and_the_record_keeps_the_output(shop):
    shop.write("Makefile", "lint:\n\t@echo error: none\ntest:\n\t@echo it broke >&2; false\n")
    assert shop.json("validate", "quick")["status"] == "pass"
    result = shop.json("validate", code=1)
    assert result["status"] == "fail"
    assert "it broke" in Path(result["path"]).read_text()


def test_what_was_not_checked_makes_it_partial(shop):
    assert shop.json("validate")["status"] == "partial"
    assert shop.json("validate", "--criterion", "It starts :: true")["status"] == "pass"
    assert (
        shop.json("validate", "--run", "true", "--criterion", "It is pretty")["status"] == "partial"
    )
    assert shop.json("validate", "--criterion", "It starts :: false", code=1)["status"] == "fail"


def test_configured_checks_replace_detection_and_pre_deploy_wants_a_clean_tree(shop):
    shop.write("Makefile", "test:\n\tfalse\n")
    shop.write(shop.history / "settings.toml", '[checks]\ntest = "true"\n')
    assert shop.json("validate")["status"] == "pass"
    assert "Makefile" in shop.run("validate", "--level", "pre-deploy", code=1).stdout


def test_a_timeout_fails_and_ends_the_whole_command(shop):
    done = shop.run(
        "validate", "--timeout", 0.2, "--run", "(sleep 1; touch late) & sleep 60", code=1
    )
    time.sleep(1.2)
    assert "timed out" in done.stdout
    assert not (shop.root / "late").exists()


@pytest.mark.parametrize(
    ("records", "detail"),
    [
        (
            [*edit("a.py"), *bash("pytest", "3 passed"), *edit("README.md")],
            "a run after the last edit backs it",
        ),
        ([*bash("pytest", "3 passed"), *edit("a.py")], "code was edited after the last test run"),
        ([*bash("npm test | tail", "1 failed, 2 passed")], "the last test run failed"),
        (failing("go test ./...", "FAIL"), "the last test run failed"),
        ([], "no test was run"),
    ],
)
def test_a_claim_of_passing_tests_is_checked_against_the_transcript(shop, records, detail):
    shop.transcript(user("Fix it."), *records, assistant("Done. All tests pass."))
    result = shop.json("validate", "--criterion", "It starts :: true")
    assert result["findings"][-1]["detail"] == detail
    assert result["status"] == ("pass" if "backs" in detail else "partial")
