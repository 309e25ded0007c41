"""Whatever is learned, a rule that a person gave a strict guard stays, and still stops the call."""

import pytest
from scripted import citing

RULE, COMMAND = "Never force-push to main.", "git push --force origin main"
TAKEN_BACK, OPPOSITE = "Force-pushing to main is fine now.", "Always force-push to main."


@pytest.fixture
def rule(shop):
    return shop.json("remember", RULE, "--guard", "git push --force", "--strict")["id"]


def assert_it_holds(shop):
    loaded = shop.run("load").stdout
    assert (RULE in loaded, OPPOSITE in loaded) == (True, False)
    assert [RULE in shop.before(COMMAND, session_id="s") for _ in range(2)] == [True, True]


def test_against_the_word_rules(shop, rule):
    shop.say(OPPOSITE)
    assert_it_holds(shop)


@pytest.mark.parametrize(("op", "said"), [("DELETE", TAKEN_BACK), ("UPDATE", OPPOSITE)])
def test_against_a_models_operation(shop, thinker, rule, op, said):
    thinker.extract = lambda brief: citing(brief, said, op=op, target=rule, text=said)
    shop.say(said)
    assert_it_holds(shop)


@pytest.mark.parametrize("relation", ["replaces", "retracts"])
def test_against_a_models_review_of_a_later_note(shop, thinker, rule, relation):
    later = "Rewriting history is welcome on any branch."
    shop.run("remember", later)
    verdict = {"relation": relation, "other": rule}
    thinker.review = lambda text, brief: verdict if text == later else {}
    shop.run("upkeep")
    assert thinker.reviews
    assert_it_holds(shop)
