"""Each rule of evolution, and the setting behind each number."""

import pytest

from tiers.revision import revising
from tiers.system.errors import TiersError
from tiers.worker.learn import run_due

ASIDE = "By the way, our staging database is Postgres 15."
LONG_AGO = "2020-01-01T00:00:00Z"


def chatter(shop, turns):
    shop.say(*(f"Show me line {n}." for n in range(turns)))


def strength(shop):
    return round(shop.sql("SELECT strength FROM memories WHERE fate IS NULL")[0][0], 4)


def candidate(shop, name, text, origin="mentioned"):
    shop.write(
        f".memory/reflection/candidates/{name}.md",
        f"---\nid: {name}\norigin: {origin}\n---\n{text}",
    )


def test_a_repeat_adds_strength_a_mention_and_the_higher_importance_but_no_file(shop):
    shop.run("remember", "Use tabs in Makefiles.")
    shop.sql("UPDATE memories SET strength = 0.5")
    assert shop.json("remember", "use tabs in makefiles", "--importance", "0.9")["op"] == "NOOP"
    shop.run("remember", "Use tabs in Makefiles!", "--importance", "0.1")
    assert [(m["mentions"], m["importance"]) for m in shop.memories()] == [(3, 0.9)]
    assert strength(shop) == 0.9
    shop.run("remember", "Use tabs in Makefiles.")
    assert strength(shop) == 1


def test_strength_decays_every_five_turns_across_sessions_and_knowledge_never_expires(shop):
    shop.run("remember", "Use tabs.")
    chatter(shop, 4)
    assert strength(shop) == 1
    chatter(shop, 6)
    assert strength(shop) == 0.9025
    shop.configure(decay=0.1, decay_turns=1)
    shop.sql("UPDATE memories SET learned = ?", LONG_AGO)
    chatter(shop, 25)
    assert (strength(shop), shop.knowledge()) == (0, ["Use tabs."])


def test_three_mentions_promote_at_the_tenth_turn(shop):
    shop.say(f"Fix login. {ASIDE}", f"Add an index. {ASIDE}", f"Rename it. {ASIDE}")
    assert not shop.knowledge()
    chatter(shop, 7)
    assert [(m["status"], m["importance"], m["mentions"]) for m in shop.memories()] == [
        ("active", 0.8, 3)
    ]
    shop.run("undo")
    chatter(shop, 10)
    assert not shop.knowledge()


def test_two_mentions_promote_only_if_the_setting_says_so(shop):
    shop.say(f"Fix login. {ASIDE}", f"Add an index. {ASIDE}")
    chatter(shop, 10)
    assert not shop.knowledge()
    shop.configure(promote_mentions=2, consolidate_turns=1)
    chatter(shop, 1)
    assert shop.knowledge()


def test_stating_a_candidate_outright_promotes_it_at_once(shop):
    shop.say(ASIDE)
    shop.say("Remember: our staging database is Postgres 15.")
    assert [(m["status"], m["mentions"]) for m in shop.memories()] == [("active", 2)]


def test_candidates_that_agree_merge_without_raising_trust(shop):
    shop.say(ASIDE)
    candidate(shop, "second", "Postgres 15 is our staging database, always.")
    candidate(shop, "guess", "Our staging database is Postgres 15!", origin="inferred")
    candidate(shop, "other", "Our staging database is Postgres 16.")
    chatter(shop, 9)
    left = {m["id"]: m for m in shop.memories("candidate")}
    assert left.keys() == {"second", "guess", "other"}
    assert (left["second"]["importance"], left["second"]["mentions"]) == (0.6, 1)


@pytest.mark.parametrize(
    ("learned", "weak", "stays"),
    [(LONG_AGO, 0.1, False), (LONG_AGO, 0.9, True), ("2999", 0.1, True)],
)
def test_a_candidate_is_pruned_only_when_both_old_and_weak(shop, learned, weak, stays):
    shop.say(ASIDE)
    shop.sql("UPDATE memories SET learned = ?, strength = ?", learned, weak)
    chatter(shop, 23)
    assert shop.memories()
    chatter(shop, 1)
    assert bool(shop.memories()) == stays


def test_records_are_pruned_by_age_and_by_count_unless_a_proposal_cites_them(shop):
    shop.configure(prune_records=4)
    failed = {shop.json("validate", "--run", "false", code=1)["id"] for _ in range(3)}
    passed = [shop.json("validate", "--run", "true")["id"] for _ in range(5)]
    assert shop.json("prune", "--dry-run")["pruned"] == shop.json("prune")["pruned"] == passed[:1]
    shop.sql("UPDATE memories SET learned = ?", LONG_AGO)
    shop.run("prune")
    assert {memory["id"] for memory in shop.memories()} == failed
    shop.run("prune", "--older-than", 0)
    assert not shop.memories()


def test_steps_run_in_order_and_a_failed_one_is_retried(shop):
    shop.sql("INSERT INTO meta VALUES ('turns', 25)")
    with shop.open() as workspace:
        with pytest.raises(TiersError), revising(workspace, "test") as revision:
            run_due(revision)
            raise TiersError("The change failed.")
        for expected in (["decay", "consolidate", "prune"], []):
            with revising(workspace, "test") as revision:
                assert run_due(revision) == expected
