import json
import time

import pytest
from shop import DATA, MISSING_YAML

from tiers.notes.compose import compose
from tiers.notes.note import Place, parse_note
from tiers.reflexion.lesson import lesson_of
from tiers.reflexion.match import ErrorOutput, LessonVerdict, judge
from tiers.reflexion.patterns import pattern_problem
from tiers.reflexion.prepare import prepared

FIX = "pip install pyyaml"


def applies(known, output):
    place = Place("reflexion", "active", "local", "a.md")
    note = parse_note(compose({"error": known}, "## Solution\nMend it."), "a.md", place, 0)
    return judge(
        LessonVerdict(prepared(note, lesson_of(note))), ErrorOutput("make", output)
    ).applies


@pytest.mark.parametrize(
    ("known", "output"),
    [
        (MISSING_YAML, "E   ModuleNotFoundError: No module named 'yaml'\nmake: *** [test] Error 1"),
        (
            MISSING_YAML,
            "2026-03-05T10:00:00Z [ci] \x1b[31mModuleNotFoundError\x1b[0m: No module named 'yaml'",
        ),
        (MISSING_YAML, "ok\n" * 30_000 + MISSING_YAML),
        ("bash: line 1: protoc: command not found", "make: protoc: No such file or directory"),
        (
            "a.ts(1,2): error TS7006: Parameter 'x' implicitly has an 'any' type.",
            "b.ts:9:9 - error TS7006: Parameter 'row' implicitly has an 'any' type.",
        ),
        (
            "fatal: The current branch one has no upstream branch.",
            "fatal: The current branch two has no upstream branch.",
        ),
        (
            "src/a.c:3:10: fatal error: zlib.h: No such file or directory",
            "b.c:8:1: fatal error: zlib.h: No such file or directory",
        ),
    ],
)
def test_paths_wrappers_colours_and_renamed_variables_do_not_matter(known, output):
    assert applies(known, output)


@pytest.mark.parametrize(
    ("known", "output"),
    [
        (MISSING_YAML, MISSING_YAML.replace("yaml", "cv2")),
        ("KeyError: 'SHOP_DB_URL'", "KeyError: 'REDIS_URL'"),
        (
            "Error: connect ECONNREFUSED 127.0.0.1:6379",
            "Error: connect ECONNREFUSED 127.0.0.1:5432",
        ),
        (
            "a.c:3:10: fatal error: zlib.h: No such file or directory",
            "a.c:3:10: fatal error: png.h: No such file or directory",
        ),
        (
            "bash: ./run.sh: Permission denied",
            "mkdir: cannot create directory 'a/b': Permission denied",
        ),
        (MISSING_YAML, f"docs/faq.md:3:{MISSING_YAML.splitlines()[1]}"),
    ],
)
def test_a_look_alike_gets_silence(known, output):
    assert not applies(known, output)


@pytest.mark.parametrize(
    "command", ["cat old.log", "grep -r Error . | head", "git diff --exit-code"]
)
def test_an_error_that_is_merely_quoted_gets_silence(shop, command):
    shop.add_lesson()
    assert not shop.fail(command, MISSING_YAML)


def test_the_documented_failure_payload_brings_its_lesson_once_per_agent(shop):
    payload = json.loads((DATA / "payloads/PostToolUseFailure.Bash.json").read_bytes())
    shop.add_lesson(payload["error"], "Set pythonpath")
    payload["cwd"] = str(shop.root)
    given = [
        shop.hook("PostToolUseFailure", **payload | more) for more in ({}, {}, {"agent_id": "a1"})
    ]
    assert ["> Solution: Set pythonpath" in text for text in given] == [True, False, True]
    assert "Set pythonpath" not in shop.spawn()


def test_a_failure_hidden_by_a_pipe_brings_its_lesson(shop):
    shop.add_lesson()
    assert FIX in shop.succeed("pytest | tail -3", MISSING_YAML)
    assert not shop.succeed("cat log | tail -3", MISSING_YAML)
    assert not shop.succeed("pytest", "1 passed")


def test_a_second_lesson_comes_only_for_a_second_error(shop):
    shop.add_lesson()
    shop.add_lesson(MISSING_YAML, "Activate the venv")
    shop.add_lesson("bash: protoc: command not found", "Install protobuf")
    assert shop.fail("make", MISSING_YAML).count("> Solution") == 1
    assert shop.fail("make", f"sh: 1: protoc: not found\n{MISSING_YAML}").count("> Solution") == 2


def test_a_pattern_comes_first_and_a_dangerous_one_is_refused(shop):
    shop.add_lesson()
    shop.add_lesson("", "Run uv sync", "--pattern", r"No module named '\w+'")
    assert "uv sync" in shop.fail("make", MISSING_YAML)
    given = ("--issue", "a", "--solution", "b", "--pattern", "(a+)+$")
    assert "for ever" in shop.run("reflexion", "add", *given, code=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "## Known Issue\nSQLite says the db is locked\n\n## Solution\nStop the dev server",
        "**Known Issue:** `OperationalError: database is locked` on start\n"
        "**Solution:** Stop the dev server",
        "**Problem:** SQLite says the db is locked\r\n**Fix:** Stop the dev server",
        "# Locks\n### known issue\nIt fails:\n```\nError: database is locked\n```\n"
        "### SOLUTION:\nStop the dev server",
    ],
)
def test_a_lesson_written_by_hand_applies_at_the_next_hook(shop, text):
    shop.write(".memory/reflexion/locks.md", text.encode("utf-16"))
    assert "Stop the dev server" in shop.fail(
        "pytest", "sqlite3.OperationalError: database is locked"
    )
    assert not shop.fail("pytest", "sqlite3.OperationalError: no such table: users")


def test_precision_holds_among_2000_lessons_of_one_shape(shop):
    for n in range(2000):
        error = f"ModuleNotFoundError: No module named 'pkg{n}'"
        shop.write(
            f".memory/reflexion/{n}.md", f'---\nerror: "{error}"\n---\n## Solution\nGet {n}!'
        )
    shop.run("upkeep")
    assert "Get 1234!" in shop.fail("make", MISSING_YAML.replace("yaml", "pkg1234"))
    assert not shop.fail("make", MISSING_YAML)


def test_match_explains_its_verdict(shop):
    shop.add_lesson()
    assert "the same message" in shop.run("reflexion", "match", stdin=MISSING_YAML).stdout
    other = shop.run("reflexion", "match", stdin=MISSING_YAML.replace("yaml", "cv2"), code=1)
    assert "`cv2` is not `yaml`" in other.stderr
    assert FIX in shop.run("reflexion", "import fails").stdout


@pytest.mark.parametrize(
    ("known", "output"),
    [
        (
            "a.rb:3:in `go': key not found: \"KEY\" (KeyError)\n\tfrom a.rb:9:in `<main>'",
            'b.rb:7:in `run\': key not found: "KEY" (KeyError)',
        ),
        ("m4: end of file in string", "Mar 05 10:14:07 ci job[41]: m4: end of file in string"),
        ("unzip: cannot find directory in a.zip", "unzip: cannot find directory in b.zip"),
    ],
)
def test_frames_log_prefixes_and_places_searched_do_not_matter(known, output):
    assert applies(known, output)


def test_a_shared_stack_frame_is_no_match():
    frame = "\n\tfrom a.rb:9:in `<main>'"
    assert not applies(f"a.rb:3:in `go': divided by 0{frame}", f"a.rb:3:in `go': no name{frame}")


def test_a_slow_pattern_is_given_up_and_others_still_match(shop):
    shop.add_lesson("", "Check its path", "--pattern", r".+/.+/.+/.+/.+/.+/.+/.+\.py: \d")
    shop.add_lesson("", "Run npm ci", "--pattern", "Cannot find module")
    started = time.monotonic()
    given = shop.fail("npm test", "Error: Cannot find module a.py: " + "a/b.py: " * 45)
    assert "npm ci" in given
    assert time.monotonic() - started < 8


@pytest.mark.parametrize("pattern", ["a{999999999}", "((a{999}){999}){999}", "(", "a?"])
def test_a_pattern_that_is_huge_broken_or_empty_has_a_problem(pattern):
    assert pattern_problem(pattern)


def test_a_shared_line_of_progress_is_no_match():
    created = "gpg: keybox 'a/pubring.kbx' created\n"
    assert not applies(f"{created}gpg: no valid data found.", f"{created}gpg: can't open 'a.asc'")


def test_a_description_of_one_flag_does_not_fit_another(shop):
    shop.write(
        ".memory/reflexion/a.md", "Issue: rsync says --fast is an unknown option\nFix: Drop it"
    )
    assert "Drop it" in shop.fail("make", "rsync: --fast: unknown option")
    assert not shop.fail("make", "rsync: --slow: unknown option")
