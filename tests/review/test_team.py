"""What goes to a team, what a teammate is told, and contradictions that a model has found."""

from datetime import date, timedelta
from pathlib import Path

from records import user

from tiers.hosts.claude import project_folder


def test_sharing_leaves_the_chat_out_and_names_the_guard(shop):
    path = shop.say("ugh, never use npm here, Bob broke it again")
    words = ("Never use npm.", "--guard=npm", "--quote=never use npm here, Bob broke it again")
    name = shop.json("remember", *words, CLAUDE_CODE_SESSION_ID=path.stem)["id"]
    (share,) = shop.json("optimize")["proposals"]
    assert "It brings a guard" in " ".join(share["evidence"])
    shop.run("optimize", "--yes")
    (memory,) = shop.memories("active")
    assert (memory["scope"], "Bob" in Path(memory["path"]).read_text()) == ("shared", False)
    assert "Bob" in shop.run("why", name).stdout


def test_the_review_dates_a_rule_by_when_it_was_said_not_learned(shop):
    day = (date.today() - timedelta(days=7)).isoformat()
    shop.transcript(user("From now on, always use pnpm.", timestamp=f"{day}T10:00:00.000Z"))
    shop.run("upkeep")
    (share,) = shop.json("optimize")["proposals"]
    assert share["evidence"][0].startswith(f"Said on {day}")


def test_a_branch_that_lacks_what_you_shared_says_so_once(shop):
    shop.commit()
    shop.git("branch", "older")
    name = shop.json("remember", "Use pnpm.", "--guard=npm", "--shared")["id"]
    shop.commit()
    assert "Stops: `npm`" in shop.run("show", name).stdout
    assert shop.json("status")["on_other_branches"] == []
    shop.git("checkout", "-q", "older")
    assert "lacks 1 note that you shared" in shop.run("status").stdout
    assert "on another branch" in shop.run("why", name).stdout
    told = []
    for _ in range(2):
        shop.run("upkeep")
        told.append(name in shop.fire(shop.event("UserPromptSubmit")).get("systemMessage", ""))
    assert told == [True, False]
    shop.git("merge", "-q", "-")
    assert shop.json("status")["on_other_branches"] == []
    shop.git("rm", "-rq", ".memory/knowledge")
    assert "deleted by hand" in shop.run("why", name).stdout


def test_forgetting_a_shared_note_says_whom_it_reaches(shop):
    shop.run("remember", "Use pnpm.", "--shared")
    shop.run("remember", "Sign each tag.")
    assert "from your team too" in shop.run("forget", "pnpm").stderr
    assert "team" not in shop.run("forget", "tag").stderr


def test_why_answers_in_a_clone_before_init_and_turns_nothing_on(bare):
    bare.write("tax.py", "RATE = 20\n")
    bare.write(".memory/knowledge/a.md", "---\nid: rate\nsymbols: [RATE]\n---\nIt is the law.\n")
    bare.commit()
    for about in ("tax.py", "rate"):
        assert "It is the law." in bare.run("why", about).stdout
    assert "run `tiers init`" in bare.run("status", code=1).stderr
    assert not bare.git("status", "--porcelain")


def test_init_shows_what_is_inherited(bare):
    bare.write(".memory/knowledge/a.md", "Prices are integer cents.\n")
    bare.write(".memory/knowledge/b.md", "---\nguard: npm\nstrict: true\n---\nUse pnpm.\n")
    shown = bare.run("init").stdout
    assert "integer cents" in shown
    assert "strictly stops `npm`" in shown


def test_a_contradiction_that_a_model_found_shows_until_it_is_settled(shop, thinker):
    shop.note(
        "a.md", "---\nid: tabs\ncreated: 2026-01-01\nupdated: 2026-01-01\n---\nIndent with tabs.\n"
    )
    shop.note("b.md", "Indent by two spaces, as the formatter wants.\n")
    thinker.review = lambda text, _: (
        {"relation": "replaces", "other": "tabs"} if "two" in text else {}
    )
    shop.run("upkeep")
    assert "a model finds that “Indent by two" in shop.run("lint", code=1).stdout
    assert "1 contradiction" in shop.run("status").stdout
    shop.run("forget", "tabs")
    shop.run("lint")


def test_so_does_one_with_the_hosts_own_memory(shop, thinker):
    folder = Path(project_folder(str(shop.root)), "memory")
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- Indent with tabs.\n")
    shop.run("upkeep")
    name = shop.json("remember", "Indent by two spaces.")["id"]
    thinker.review = lambda text, _: (
        {"relation": "replaces", "other": name} if "tabs" in text else {}
    )
    shop.run("upkeep")
    assert "MEMORY.md: warning: a model finds" in shop.run("lint").stdout
    assert shop.knowledge() == ["Indent by two spaces."]
