from datetime import UTC, datetime, timedelta

from records import bash, failing
from shop import MISSING_YAML

FIX = ("pip install pyyaml", "PYTHONPATH=. python3 app.py --fast")


def fail(shop, session, command="python app.py", output=MISSING_YAML):
    """Return what the hook gave for a failure, and the records that its host then wrote."""
    given = shop.fail(command, output, session_id=session)
    return given, failing(command, output, timestamp=datetime.now(UTC).isoformat())


def episode(shop, session, passes):
    given, records = fail(shop, session)
    records += bash(FIX[0])
    records += bash(FIX[1]) if passes else fail(shop, session)[1]
    shop.transcript(*records)
    return given


def tally(shop, lesson):
    shop.run("upkeep")
    counts = shop.json("why", lesson)["tally"]
    return counts["shown"], counts["helped"], counts["failed"]


def titles(shop):
    shop.run("upkeep")
    return " ".join(proposal["title"] for proposal in shop.json("optimize")["proposals"])


def test_a_lesson_that_helps_ranks_up_and_is_proposed_for_sharing(shop):
    lesson = shop.add_lesson()
    assert titles(shop) == ""
    episode(shop, "s1", passes=True)
    assert "Share the lesson" in titles(shop)
    shop.add_lesson(MISSING_YAML, "A newer idea")
    assert f"[{lesson}] (helped 1×)" in shop.fail("make", MISSING_YAML)
    assert "Shown 2, helped 1, failed 0." in shop.run("why", lesson).stdout


def test_a_lesson_that_keeps_failing_is_flagged_and_hidden_until_edited(shop):
    lesson = shop.add_lesson()
    assert all(episode(shop, f"s{n}", passes=False) for n in range(3))
    assert "does not work" in titles(shop)
    assert shop.json("why", lesson)["tally"] == {
        "shown": 3,
        "helped": 0,
        "failed": 3,
        "hidden": True,
    }
    assert lesson not in shop.fail("python app.py", MISSING_YAML)
    (path,) = shop.store.glob("reflexion/local/*import-fails*.md")
    path.write_text(path.read_text().replace("pip install", "uv add"))
    assert "uv add" in shop.fail("python app.py", MISSING_YAML)


def test_an_error_that_keeps_recurring_has_its_prevention_proposed_as_knowledge(shop):
    shop.add_lesson(MISSING_YAML, "Install it", "--prevention", "Run make setup after cloning.")
    for n in range(3):
        episode(shop, f"s{n}", passes=True)
    assert "Prevent, at every spawn: Run make setup" in titles(shop)
    shop.run("optimize", "--yes")
    assert "Run make setup after cloning." in shop.spawn()
    assert titles(shop) == ""


def test_a_showing_counts_once_although_its_retries_come_in_a_later_read(shop):
    lesson = shop.add_lesson()
    path = shop.transcript(*fail(shop, "s")[1])
    assert tally(shop, lesson) == (1, 0, 0)
    shop.transcript(*fail(shop, "s")[1], *fail(shop, "s")[1], *bash("python app.py"), path=path)
    assert tally(shop, lesson) == (1, 1, 1)


def test_a_lesson_for_a_slip_in_the_code_is_credited_too(shop):
    error = "a.ts(1,2): error TS7006: Parameter 'x' implicitly has an 'any' type."
    lesson = shop.add_lesson(error, "Type it")
    shop.transcript(*fail(shop, "s", "tsc", error)[1], *bash("tsc"))
    assert tally(shop, lesson) == (1, 1, 0)


def test_a_lesson_gets_no_credit_for_another_error_or_another_day(shop):
    lesson = shop.add_lesson()
    assert shop.fail("python app.py", MISSING_YAML)
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    shop.transcript(*failing("python app.py", MISSING_YAML, timestamp=yesterday), *bash(FIX[1]))
    shop.transcript(*fail(shop, "s", output="KeyError: 'DB'")[1], *bash(FIX[1]))
    assert tally(shop, lesson) == (1, 0, 0)
