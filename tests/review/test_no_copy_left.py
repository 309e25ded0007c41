"""After a purge, no file of Tiers' has the words."""

import json

import pytest
from shop import Shop

from tiers.semantic.remember import remember

WORD, SECRET = "Nightjar", "xK9vTq27LmZp4w"


@pytest.mark.parametrize(
    ("word", "label", "options"),
    [(WORD, "", ["--text", WORD]), (SECRET, "DB_PASSWORD=", ["--secrets"])],
    ids=["text", "secrets"],
)
def test_no_copy_is_left(shop, home, tmp_path, word, label, options):
    shop.note("local/a.md", f"Connect with {label}{word} only.\n")
    shop.note("local/b.md", f'---\nguard: ["deploy {word}"]\n---\nDo not deploy {word}.\n')
    shop.write(home / ".local/share/tiers/knowledge/c.md", f"I like {word} best.\n")
    shop.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Shop(tmp_path / "side")
    with side.open() as workspace:
        remember(workspace, f"All of the builds that we ship go out to {word} first.", "shared")
    assert shop.before(f"deploy {word}")
    shop.fail(f"ping {word}", f"ping: {word}: Name or service not known")
    shop.run("upkeep")
    shop.sql(
        "INSERT INTO tool_calls (key, kind, subject, error, at, session, transcript, uuid, line) "
        "VALUES ('k', 'command', ?, ?, 1, 's', 't', 'u', 1)",
        f"ping {word}",
        f"no host {word}",
    )
    temporary = tmp_path / "tmp"
    request = json.dumps({"arguments": ["remember", f"Use {word}."], "stdin": ""})
    shop.write(temporary / "tiers-handover-a.json", request)
    shop.write(temporary / "sandbox/tiers-handover-b.json", request)
    other = shop.write(temporary / "tiers-handover-c.json", '{"arguments": ["reflect"]}')

    def holders():
        folders = (shop.history, shop.store, home / ".local", temporary)
        files = {path: data for folder in folders for path, data in shop.snapshot(folder).items()}
        return {path.name for path, data in files.items() if word.lower().encode() in data.lower()}

    assert {"spares.db", "index.guards", "state.db", "tiers-handover-b.json"} <= holders()
    shop.run("forget", "--purge", *options, TMPDIR=str(temporary))
    assert holders() == set()
    assert other.exists()


@pytest.mark.parametrize("by_id", [True, False])
def test_a_purge_reaches_the_copy_of_a_stashed_note(shop, by_id):
    with shop.open() as workspace:
        note = remember(workspace, f"The client is {WORD}.", "local").note
    shop.git("stash", "--all")
    shop.run("forget", "--purge", note.id if by_id else f"--text={WORD}")
    kept = shop.snapshot(shop.history)
    assert [path.name for path, data in kept.items() if b"ightjar" in data] == []
    shop.git("stash", "drop")
    assert shop.knowledge() == []


@pytest.mark.parametrize("scope", [[], ["--user"]])
@pytest.mark.parametrize("option", ["--guard-text", "--guard-path", "--tag"])
def test_a_purge_reaches_front_matter(shop, home, scope, option):
    shop.run("remember", "Never name the unreleased product.", option, "Nightjar", *scope)
    shop.run("remember", "Deploy on Tuesdays.")
    shop.run("forget", "--purge", "--text", "Nightjar")
    files = [path for top in (shop.root, home) for path in top.rglob("*") if path.is_file()]
    assert not [path for path in files if b"ightjar" in path.read_bytes()]
    assert shop.knowledge() == ["Deploy on Tuesdays."]


def test_a_word_that_tiers_puts_in_every_file_purges_no_note(shop):
    shop.run("remember", "Deploy on Tuesdays.")
    shop.run("forget", "--purge", "--text", "origin")
    assert shop.knowledge() == ["Deploy on Tuesdays."]


def test_a_short_name_with_a_stop_is_purged(shop):
    shop.run("remember", "Never print the .env file.")
    shop.run("remember", "Use a virtual environment.")
    shop.run("forget", "--purge", "--text", ".env")
    assert shop.knowledge() == ["Use a virtual environment."]


def test_a_purge_reaches_the_history_of_a_user_note_written_by_hand(shop, home):
    folder = home / ".local/share/tiers"
    (folder / "knowledge").mkdir(parents=True, exist_ok=True)
    (folder / "knowledge/mine.md").write_text("Always call the client Nightjar.\n")
    shop.run("remember", "--user", "Always call the client Nightjar.")
    assert b"Nightjar" in (folder / "history/history.db").read_bytes()
    shop.run("forget", "--purge", "--text", "Nightjar")
    assert b"Nightjar" not in (folder / "history/history.db").read_bytes()


def test_a_note_that_a_purge_leaves_alone_keeps_its_copy(shop):
    other = "Deploy on Tuesdays, and tell the team first."
    shop.note("local/other.md", other)
    shop.note("local/first.md", "---\nid: abcd1234\n---\nDeploy on Tuesdays\n")
    shop.run("forget", "--purge", "abcd1234")
    shop.git("clean", "-xfdq")
    assert shop.knowledge() == [other]
