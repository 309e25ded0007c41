from pathlib import Path

from records import assistant, bash, failing, user
from shop import MISSING_YAML


def session(shop):
    return shop.transcript(
        user("Add a discount helper to the cart."),
        *failing("python app.py", MISSING_YAML),
        *bash("pip install pyyaml"),
        *bash("python app.py"),
        user("Never use floats for money."),
        assistant("Done.\n\nNext steps:\n- Round the tax"),
    )


def test_reflect_writes_one_record_and_is_one_change(shop):
    session(shop)
    text = Path(shop.json("reflect")["path"]).read_text()
    for part in ("discount helper", "- Round the tax"):
        assert part in text
    assert "None." not in text
    shop.run("undo")
    assert not shop.memories()
    assert shop.json("reflect")["steps"] == []


def test_a_grown_session_updates_its_record(shop):
    path = session(shop)
    shop.run("reflect")
    shop.transcript(user("Go on."), assistant("I added a shipping helper."), path=path)
    shop.run("reflect")
    (record,) = shop.memories("record")
    assert "shipping helper" in record["text"]


def test_the_current_session_is_preferred_to_the_latest(shop):
    current = session(shop)
    shop.transcript(user("Something else entirely, much later."))
    shop.run("reflect", "discounts", CLAUDE_CODE_SESSION_ID=current.stem)
    (record,) = shop.memories("record")
    assert record["title"] == "discounts"
    assert "Something else" not in record["text"]


def test_a_dry_run_changes_no_memory_and_loses_no_turn(shop):
    session(shop)
    assert "Never use floats" in shop.run("reflect", "--dry-run").stdout
    assert not shop.memories()
    shop.run("reflect")
    assert shop.knowledge()


def test_several_files_may_follow_one_flag(shop):
    first, second = session(shop), shop.transcript(user("Always use tabs in Makefiles."))
    shop.run("reflect", "--transcript", first, second)
    assert len(shop.knowledge()) == 2


def test_a_dry_run_on_a_foreign_transcript_leaves_nothing_for_the_worker(shop, tmp_path):
    foreign = session(shop).rename(tmp_path / "foreign.jsonl")
    shop.run("reflect", "--dry-run", "--transcript", foreign)
    assert shop.json("upkeep")["steps"] == []
