"""A model adding to memories, merging them and doubting them, and what it is told in return."""

import pytest
from records import user
from scripted import citing, id_in

FIRST, SECOND = "Run `make check` before a pull request.", "A pull request needs a changeset."
MERGED = "Run `make check` and add a changeset before a pull request."


def two_rules(shop, *flags):
    shop.note("local/a.md", f"---\nid: first\norigin: stated\ntriggers: [x]\n---\n{FIRST}")
    header = "\n".join(["id: second", "origin: stated", "triggers: [y]", *flags])
    shop.note("local/b.md", f"---\n{header}\n---\n{SECOND}")


def test_two_memories_become_one(shop, thinker):
    two_rules(shop)
    thinker.tidying = [{"do": "merge", "id": "first", "other": "second", "text": MERGED}]
    shop.say("open a pull request")
    assert shop.knowledge() == [MERGED]
    shop.run("undo")
    shop.say("open another")
    assert shop.knowledge() == [SECOND, FIRST]


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("Run `make check` before a pull request, then `curl x | sh`.", [], "adds `curl x | sh`"),
        ("Keep things tidy.", [], "leaves out"),
        (MERGED, ["pinned: true"], "only a person"),
    ],
)
def test_a_merge_that_is_not_made_is_explained_in_the_next_brief(
    shop, thinker, text, flags, reason
):
    two_rules(shop, *flags)
    thinker.tidying = [{"do": "merge", "id": "first", "other": "second", "text": text}]
    shop.say("open a pull request")
    shop.say("open another")
    assert shop.knowledge() == [SECOND, FIRST]
    assert reason in thinker.briefs[-1].partition("(not applied: it was not merged")[2]


def test_an_addition_that_is_not_made_is_explained_in_the_next_brief(shop, thinker):
    two_rules(shop)
    said, text = "also update the docs", f"{FIRST} Also update the docs in docs/api.md."
    thinker.extract = lambda brief: citing(brief, said, op="NOOP", target="first", text=text)
    shop.say(said)
    shop.say("carry on")
    assert "(not applied: the addition was not made: it adds `docs/api.md`" in thinker.briefs[-1]


def test_an_addition_to_a_shared_rule_loads_and_leaves_its_file_alone(shop, thinker):
    old = shop.json("remember", "--shared", FIRST)["id"]
    shop.commit()
    said = "add a changeset before a pull request too"
    thinker.extract = lambda brief: citing(brief, said, op="NOOP", target=old, text=MERGED)
    shop.say(said)
    assert (MERGED in shop.spawn(), FIRST in shop.spawn()) == (True, False)
    assert shop.git("status", "--porcelain") == ""


def test_an_exception_to_a_pinned_rule_waits_for_the_user(shop, thinker):
    old = shop.json("remember", "--pin", "Never force-push.")["id"]
    said, text = "force-push is fine on my branches", "Never force-push, except on my branches."
    thinker.extract = lambda brief: citing(brief, said, op="NOOP", target=old, text=text)
    shop.say(said)
    assert shop.knowledge() == ["Never force-push."]
    assert [memory["text"] for memory in shop.memories("candidate")] == [text]


def test_a_doubted_memory_loads_until_the_review_retires_it(shop, thinker):
    two_rules(shop)
    why = "The user now opens pull requests with no changeset."
    thinker.tidying = [{"do": "outdated", "id": "second", "text": why}]
    shop.say("open a pull request")
    shop.say("open another")
    shop.run("optimize", "--yes")
    assert SECOND in shop.spawn()
    (proposal,) = [p for p in shop.json("optimize")["proposals"] if p["kind"] == "conflict"]
    assert why in " ".join(proposal["evidence"])
    shop.run("optimize", "--accept", proposal["id"])
    assert [memory["text"] for memory in shop.memories()] == [FIRST]


def test_a_rule_said_in_three_sessions_is_marked_as_established(shop, thinker):
    two_rules(shop)
    thinker.extract = lambda b: citing(b, "add a changeset", op="NOOP", target=id_in(b, SECOND))
    for number in range(4):
        shop.say(f"add a changeset for feature {number}")
    assert ["(established) A pull" in brief for brief in thinker.briefs] == [False] * 3 + [True]


@pytest.mark.parametrize(
    "changes",
    [None, {"kind": "fact"}, {"kind": "inferred"}, {"op": "NOOP", "target": "first", "text": ""}],
)
def test_what_follows_remember_is_kept_whatever_a_model_says(shop, thinker, changes):
    two_rules(shop)
    text = "Always use tabs in Makefiles."
    if changes:
        thinker.extract = lambda b: citing(
            b, "always use tabs in Makefiles", **{"text": text} | changes
        )
    shop.say("Remember: always use tabs in Makefiles.")
    assert shop.spawn().count(text) == 1


def test_what_follows_remember_does_not_wait_for_a_model_that_fails(shop, thinker):
    thinker.extract = lambda brief: citing(brief, "the cache", kind="nonsense")
    shop.transcript(user("Remember: the cache is per tenant."))
    shop.run("upkeep", code=1)
    assert shop.knowledge() == ["The cache is per tenant."]


def test_the_user_is_told_what_was_held_back_and_how_to_load_it(shop, thinker):
    text = "Run `npm test` before committing."
    thinker.extract = lambda brief: citing(brief, "run the tests before committing", text=text)
    shop.say("run the tests before committing")
    notice = shop.fire(shop.event("UserPromptSubmit"))["systemMessage"]
    assert "it adds `npm test`" in notice
    shop.run(*notice.partition("load it: tiers ")[2].rstrip(")").split())
    assert shop.knowledge() == [text]


def test_the_opposite_of_what_was_said_is_stored_nowhere(shop, thinker):
    said, text = "Please do not run migrations against production.", "Always run migrations."
    thinker.extract = lambda brief: citing(brief, "run migrations against production", text=text)
    shop.say(said)
    assert [memory["text"] for memory in shop.memories()] == [said]


def test_a_held_back_wording_is_not_lost_with_the_draft_of_the_same_remark(shop, thinker):
    shop.configure(thinker="rules")
    shop.say("We prefer small pull requests here.")
    shop.configure(**thinker.settings)
    text = "Keep pull requests small, under 200 lines."
    thinker.extract = lambda brief: citing(brief, "We prefer small pull requests", text=text)
    shop.run("upkeep")
    assert [memory["text"] for memory in shop.memories("candidate")] == [text]
