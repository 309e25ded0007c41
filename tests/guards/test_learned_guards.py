"""Guards that come from failures, and from the lines of instruction files."""

import pytest
from records import assistant, bash, edit, failing, user

from tiers.views.guards import guard_records, met_by
from tiers.worker.run import upkeep

UNKNOWN = "unknown flag: --stat\n\nUsage:  gh pr diff [<number>]"


def session(shop, *calls):
    shop.transcript(user("Go on."), *(r for call in calls for r in call), assistant("Done."))
    upkeep(shop.project)


def reason_for(shop, line):
    with shop.open() as workspace:
        return met_by(workspace, line).reason


def guards(shop):
    with shop.open() as workspace:
        return [record.guard for record in guard_records(workspace)]


def test_a_refused_flag_is_stopped_and_what_worked_is_named(shop):
    session(shop, failing("gh pr diff 12 --stat", UNKNOWN), bash("gh pr diff 12 --name-only"))
    assert "--name-only" in reason_for(shop, "gh pr diff 99 --stat | head")
    assert not reason_for(shop, "gh pr diff 99")
    assert not reason_for(shop, "git diff --stat")


@pytest.mark.parametrize("between", ["; ", " && "])
def test_only_the_command_that_failed_is_blamed(shop, between):
    error = "fatal: unable to auto-detect email address (got 'root@box.(none)')"
    for _ in range(3):
        session(shop, failing(f"git add src tests{between}git commit -qm wip", error))
    assert not reason_for(shop, "git add src")
    assert "No fix is known yet" in reason_for(shop, "git commit -qm wip")


def test_forcing_past_a_refusal_is_not_advised(shop):
    error = "The following paths are ignored by one of your .gitignore files:\ndocs/plans"
    for name in "ab":
        add = f"docs/plans/{name}.md"
        session(shop, failing(f"git add {add}", error), bash(f"git add -f {add}"))
    reason = reason_for(shop, "git add docs/plans/c.md")
    assert "are ignored" in reason and "add -f" not in reason


def test_it_is_not_armed_if_the_command_has_worked_before(shop):
    session(shop, bash("gh pr diff 3 --stat"))
    session(shop, failing("gh pr diff 12 --stat", UNKNOWN), bash("gh pr diff 12"))
    assert not guards(shop)


def test_it_disarms_when_the_command_works(shop):
    session(shop, failing("python x.py", "bash: python: command not found"), bash("python3 x.py"))
    assert "python3" in reason_for(shop, "python y.py")
    session(shop, bash("python y.py"))
    assert not guards(shop)


def test_it_disarms_when_it_is_overridden_and_passes(shop):
    session(shop, failing("gh pr diff 12 --stat", UNKNOWN), bash("gh pr diff 12 --name-only"))
    assert shop.before("gh pr diff 7 --stat", session_id="one")
    assert not shop.before("gh pr diff 7 --stat", session_id="one")
    session(shop, bash("gh pr diff 7 --stat"))
    assert not guards(shop)


def test_failing_tests_and_passing_troubles_are_never_guarded(shop):
    for _ in range(3):
        session(
            shop,
            failing("pytest -x tests", "FAILED tests/test_a.py::test_a - AssertionError"),
            failing("npm run build", "src/a.ts(3,1): error TS2304: Cannot find name 'x'."),
            failing("git pull --rebase", "fatal: Could not resolve host: example.com"),
        )
    assert not guards(shop)


def test_a_command_that_needs_a_variable_is_stopped_only_without_it(shop):
    for _ in range(2):
        missing = failing("bun run seed", "error: Missing SHOP_DB_URL")
        session(shop, missing, bash("SHOP_DB_URL=local bun run seed"))
    assert reason_for(shop, "bun run seed")
    assert not reason_for(shop, "SHOP_DB_URL=other bun run seed")


def test_a_forgotten_guard_stays_away(shop):
    session(shop, failing("gh pr diff 12 --stat", UNKNOWN), bash("gh pr diff 12 --name-only"))
    shop.run("forget", shop.lessons()[0]["id"])
    session(shop, failing("gh pr diff 13 --stat", UNKNOWN))
    assert not guards(shop)


def test_optimize_offers_guards_for_the_checkable_lines_of_claude_md(shop):
    shop.write("CHANGELOG.md", "# Changes\n")
    lines = [
        "Never run `git commit --no-verify`; run `git commit` and fix what it finds.",
        "Do not edit `CHANGELOG.md` by hand.",
        "Run `make test` often.",
        "Never return `None` from a handler.",
    ]
    shop.write("CLAUDE.md", "".join(f"- {line}\n" for line in lines))
    skipping = [bash(f"git commit -m {n} --no-verify") for n in range(2)]
    session(shop, *skipping, edit(str(shop.root / "CHANGELOG.md")))
    offers = [p for p in shop.json("optimize")["proposals"] if p["kind"] == "guard"]
    assert [offer["evidence"][-1][-2] for offer in offers] == ["2", "1"]

    shop.run("optimize", *(f"--accept={offer['id']}" for offer in offers))
    assert sorted(guards(shop)) == ["`git commit --no-verify`", "edits to CHANGELOG.md"]
    assert "CHANGELOG" not in shop.spawn()

    shop.write("CLAUDE.md", f"- {lines[0]}\n")
    gone, left = (proposal["title"] for proposal in shop.json("optimize")["proposals"])
    assert gone.startswith("Stop enforcing: Do not edit")
    assert left == "Share the guard on `git commit --no-verify`"


def test_what_worked_is_named_although_the_worker_ran_before_it_was_found(shop):
    error = "usage: ctl [--format F] {export}\nctl: error: unrecognized arguments: --csv"
    wrong = failing("ctl export --month 2026-09 --csv > out.csv", error)
    right = bash("ctl export --month 2026-09 --format csv > out.csv", "")
    session(shop, failing("ctl export --csv", error))
    assert not guards(shop)
    path = shop.transcript(user("Export it."), *wrong)
    upkeep(shop.project)
    assert "No fix is known" in reason_for(shop, "ctl export --csv")
    shop.transcript(*bash("ctl --help", "usage: ctl [--format F] {export}"), *right, path=path)
    upkeep(shop.project)
    assert "--format csv" in reason_for(shop, "ctl export --csv")


@pytest.mark.parametrize(
    ("line", "error", "conversations"),
    [
        ("timeout 5 make run", "zsh: command not found: timeout", 1),
        ("npm test", 'npm error Missing script: "test"', 2),
        ("cd web && cargo test 2>&1 | tail", "/bin/bash: line 1: cargo: command not found", 1),
        (
            "source .venv/bin/activate && ls",
            "bash: .venv/bin/activate: No such file or directory",
            2,
        ),
        ("python3 -m pytest -q", "/usr/bin/python3: No module named pytest", 3),
        ("npm run lint", "> eslint .\nsh: 1: eslint: not found", 3),
        ("./gradlew build", "ERROR: JAVA_HOME is not set and no 'java' command could be found", 3),
        ("gh pr list", "To get started with GitHub CLI, please run:  gh auth login", 2),
        ("docker compose up -d", "Cannot connect to the Docker daemon. Is it running?", 4),
    ],
)
def test_a_command_that_cannot_work_here_is_stopped(shop, line, error, conversations):
    session(shop, bash("python3 x.py"), bash("make run"), bash("npm install"), bash("cd web && ls"))
    for _ in range(conversations):
        session(shop, failing(line, error))
    assert reason_for(shop, line)
    assert not reason_for(shop, "cd web; python3 y.py; make run; npm install; ls | tail")


def test_init_names_the_guards_that_it_armed_and_counts_only_real_fixes(shop):
    shop.transcript(user("Go on."), *failing("tree src", "bash: tree: command not found"))
    told = shop.run("init").stdout
    assert "stopped, and may try again, before:" in told and "`tree`" in told
    assert "has the fix" not in told
