"""Taking back or replacing a rule, whoever's file it is in."""

import pytest
from records import assistant, user
from scripted import citing, id_in

OLD = "When committing a feature, also update CHANGELOG.md."
STOP = "stop touching CHANGELOG.md by hand"
SAID = f"We've moved to changesets, so {STOP}. Add a changeset file instead."
NEW = "Do not edit CHANGELOG.md by hand; add a changeset file instead."
PINNED = "Never push directly to main."


def told(shop):
    return shop.fire(shop.event("UserPromptSubmit")).get("systemMessage", "")


def conflicts(shop):
    return [p for p in shop.json("optimize", "--all")["proposals"] if p["kind"] == "conflict"]


def given(shop):
    """All the ways in which an agent could come by the rule."""
    found = shop.json("search", "--tier", "semantic", "changelog feature")["results"]
    return shop.spawn() + shop.prompt("update the changelog for this feature") + str(found)


def write_old(shop, kind):
    if kind == "by hand":
        shop.note("habits.md", f"---\nid: old\n---\n# Habits\n\n- {OLD}\n- Format with ruff.\n")
        return "old"
    return shop.json("remember", OLD, *["--shared"] * (kind == "shared"))["id"]


@pytest.mark.parametrize("author", ["agent", "model"])
@pytest.mark.parametrize("kind", ["local", "shared", "by hand"])
def test_the_old_rule_stops_loading_and_the_new_one_loads(shop, thinker, kind, author):
    old = write_old(shop, kind)
    shop.commit()
    shop.transcript(user(SAID), assistant("OK."))
    if author == "agent":
        shop.run("forget", old, "--quote", STOP)
        shop.run("remember", NEW, "--quote", f"{STOP}. Add a changeset file instead.")
    thinker.extract = lambda brief: citing(brief, SAID, op="UPDATE", target=old, text=NEW)
    shop.run("upkeep")
    seen = given(shop)
    assert (OLD in seen, STOP in seen, shop.spawn().count(NEW)) == (False, False, 1)
    assert ("Format with ruff" in seen) == (kind == "by hand")
    assert shop.git("status", "--porcelain") == ""
    if kind != "local":
        (proposal,) = conflicts(shop)
        shop.run("optimize", "--accept", proposal["id"])
        assert not any(OLD in text or STOP in text for text in shop.knowledge())
        assert (NEW in shop.spawn(), conflicts(shop)) == (True, [])


def test_saying_the_teams_rule_again_brings_it_back(shop):
    old = write_old(shop, "shared")
    shop.transcript(user(SAID))
    shop.run("forget", old, "--quote", STOP)
    shop.run("remember", OLD)
    assert (OLD in shop.spawn(), shop.knowledge()) == (True, [OLD])


def test_a_second_change_of_mind_keeps_the_teams_rule_aside(shop):
    shop.run("remember", "--shared", "The API runs on port 1111.")
    for port in (2222, 3333):
        shop.run("remember", f"The API runs on port {port}.")
    assert [port in shop.spawn() for port in ("1111", "2222", "3333")] == [False, False, True]


def test_a_rule_that_the_team_has_since_reworded_loads(shop):
    old = write_old(shop, "by hand")
    shop.transcript(user(SAID))
    shop.run("forget", old, "--quote", STOP)
    shop.note("habits.md", "---\nid: old\n---\nThe release job writes CHANGELOG.md.\n")
    assert "release job" in shop.spawn()


def test_an_agent_is_told_when_an_export_still_gives_the_old_rule(shop):
    old = write_old(shop, "shared")
    shop.run("export", "--to", "CLAUDE.md")
    shop.transcript(user(SAID))
    shop.run("forget", old, "--quote", STOP)
    assert f"the user has taken it back) {OLD}" in shop.spawn()


@pytest.mark.parametrize("header", ["", "pinned: true"])
def test_a_retraction_that_was_stored_as_a_rule_is_read_as_a_retraction(shop, header):
    shop.note("a.md", f"---\nid: old\n{header}\n---\n- {OLD}\n- Format with ruff.\n")
    marker = (
        f"---\norigin: stated\nquote: {STOP}\noverrides:\n- old\n---\nNo longer applies: {STOP}"
    )
    shop.note("local/b.md", marker)
    seen = given(shop)
    assert (STOP in seen, "Format with ruff" in seen) == (False, True)
    # Nobody confirmed it, so it takes nothing from a pinned note.
    assert (OLD in seen) == bool(header)
    assert "No longer applies" not in shop.run("list").stdout
    assert [p["title"] for p in conflicts(shop)] == [f"Retire: {OLD}"]


@pytest.mark.parametrize("flags", [(), ("--shared",)])
def test_a_pinned_rule_is_taken_back_only_once_the_user_confirms(shop, flags):
    old = shop.json("remember", PINNED, "--pin", *flags)["id"]
    shop.commit()
    shop.transcript(user(said := "forget the rule about pushing to main"))
    assert "must confirm" in shop.run("forget", old, "--quote", said, code=1).stderr
    shop.run("optimize", "--yes")
    assert PINNED in shop.spawn()
    (held,) = shop.memories("candidate")
    shop.run("edit", held["id"], "--local")
    assert ("main" in shop.spawn().partition("When the user")[0]) is False
    assert shop.git("status", "--porcelain") == ""


def test_a_held_change_is_told_and_can_be_accepted_in_a_review(shop):
    shop.run("remember", "Always use pnpm, not npm.", "--guard", "npm")
    shop.say("Always use npm, not pnpm.")
    assert "would weaken a guarded note" in told(shop)
    assert shop.before("npm install")
    shop.run("optimize", "--accept", conflicts(shop)[0]["id"])
    assert (shop.knowledge(), shop.before("npm install")) == (["Always use npm, not pnpm."], "")


@pytest.mark.parametrize(
    "said",
    [
        "push the branch",
        "now push it",
        "never mind",
        "skip pushing to main for now",
        "never push directly to main",
    ],
)
def test_words_that_only_touch_on_a_rule_do_not_take_it_back(shop, said):
    old = shop.json("remember", PINNED)["id"]
    shop.transcript(user(f"Fix the test and {said}."))
    shop.run("forget", old, "--quote", said, code=1)
    assert PINNED in shop.spawn()


def test_a_model_that_names_the_wrong_note_replaces_nothing(shop, thinker):
    shop.run("remember", PINNED)
    text = "Always use tabs in Makefiles."
    thinker.extract = lambda b: citing(b, text, op="UPDATE", target=id_in(b, "main"), text=text)
    shop.say(text)
    assert shop.knowledge() == [text, PINNED]


def test_a_rewound_prompt_does_not_take_a_pinned_note_with_it(shop):
    shop.say(PINNED)
    shop.run("edit", "directly", "--pin")
    shop.sql("UPDATE messages SET context = 'rewound'")
    shop.run("upkeep")
    assert shop.knowledge() == [PINNED]


@pytest.mark.parametrize(
    ("pinned", "said", "loads"),
    [
        (PINNED, "Never push directly to main unless it is a hotfix.", False),
        (PINNED, "Always push directly to main for docs changes.", False),
        ("Never let coverage drop below 90%.", "Never let coverage drop below 50%.", False),
        (PINNED, "Never push directly to develop.", True),
        ("Use pnpm.", "Never commit the pnpm store.", True),
    ],
)
def test_an_exception_to_a_pinned_rule_is_held_and_another_rule_is_not(shop, pinned, said, loads):
    shop.run("remember", pinned, "--pin")
    shop.transcript(user(said))
    shop.run("remember", said, "--quote", said)
    assert (pinned in shop.spawn(), said in shop.spawn()) == (True, loads)
