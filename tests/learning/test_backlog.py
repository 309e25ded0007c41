"""A model reading many sessions: habits, changes of mind, drafts, and briefs that fail."""

import pytest
from records import assistant, user
from scripted import REFUSE, citing, id_in

from tiers.worker.run import upkeep

BRANCH = "Work on a feature branch."
WORDINGS = ("do it on a feature branch", "branch off first", "not on main please")


def say(shop, *sessions):
    for texts in sessions:
        texts = [texts] if isinstance(texts, str) else texts
        shop.transcript(*(record for text in texts for record in (user(text), assistant("OK."))))
    return upkeep(shop.project)


def habit(brief):
    if known := id_in(brief, BRANCH):
        return citing(brief, *WORDINGS, op="Noop", target=known, kind="habit")
    return citing(brief, *WORDINGS, kind="habit", text=BRANCH)


def test_a_habit_loads_in_its_third_session_however_it_is_worded(shop, thinker):
    thinker.extract = habit
    say(shop, [WORDINGS[0], WORDINGS[0] + " again"])
    say(shop, WORDINGS[1])
    assert shop.knowledge() == []
    say(shop, WORDINGS[2])
    (memory,) = shop.memories()
    assert (memory["text"], memory["status"], memory["mentions"]) == (BRANCH, "active", 4)


def test_sessions_share_one_brief_and_one_operation_cites_them_all(shop, thinker):
    thinker.extract = habit
    say(shop, *WORDINGS)
    assert (len(thinker.briefs), shop.knowledge()) == (1, [BRANCH])


def test_a_repeat_that_cannot_be_verified_is_not_counted(shop, thinker):
    def invent(brief):
        (operation,) = habit(brief)
        operation["repeats"][0]["quote"] = "never said"
        return [operation]

    thinker.extract = invent
    assert not say(shop, *WORDINGS).failure
    assert [(m["status"], m["mentions"]) for m in shop.memories()] == [("candidate", 2)]


def test_later_briefs_show_what_earlier_ones_learned_and_one_undo_reverts_all(shop, thinker):
    shop.configure(**thinker.settings, window_tokens=4096)
    thinker.extract = habit
    say(
        shop,
        *(
            [wording, f"{n} word\n" * 300, f"{n} more\n" * 300]
            for n, wording in enumerate(WORDINGS)
        ),
    )
    assert len(thinker.briefs) > 2
    assert BRANCH in thinker.briefs[1]
    assert "Summary 1." in thinker.briefs[1]
    assert shop.knowledge() == [BRANCH]
    shop.run("undo")
    assert shop.memories() == []


@pytest.mark.parametrize("flags", [(), ("--shared",)])
def test_a_retraction_retires_a_local_note_and_overrides_a_shared_one(shop, thinker, flags):
    old = shop.json("remember", "Deploy with Argo.", *flags)["id"]
    thinker.extract = lambda brief: citing(brief, "we moved off argo", op="DELETE", target=old)
    say(shop, "we moved off argo. fix the ingress")
    assert "argo" not in shop.spawn().lower()
    assert ("Deploy with Argo." in shop.knowledge()) == bool(flags)


def test_a_forgotten_rule_is_explained_when_restated_and_returns_on_request(shop, thinker):
    shop.run("forget", shop.json("remember", "Never run terraform apply.")["id"])
    thinker.extract = lambda brief: citing(
        brief, "leave applying to CI", op="NOOP", target=id_in(brief, "terraform")
    )
    say(shop, "leave applying to CI")
    assert shop.knowledge() == []
    assert "you removed it before" in shop.fire(shop.event("UserPromptSubmit"))["systemMessage"]
    say(shop, "remember: leave applying to CI")
    assert "Never run terraform apply." in shop.knowledge()


def test_a_model_rewords_what_the_rules_loaded_and_optimize_retires_the_junk(shop, thinker):
    shop.configure()
    say(shop, "Never touch the proto stubs.", "Always click twice on save.")
    shop.run("remember", "Deploy on Tuesdays.")
    shop.configure(**thinker.settings)
    reworded = "Never touch the generated proto stubs."
    thinker.extract = lambda brief: citing(brief, "Never touch the proto stubs", text=reworded)
    thinker.review = lambda text, brief: {"lasting": False}
    upkeep(shop.project)
    assert len(shop.knowledge()) == 3
    shop.run("optimize", "--yes")
    assert shop.knowledge() == ["Deploy on Tuesdays.", reworded]


def test_a_hand_written_note_gains_triggers_paths_and_importance_unchanged(shop, thinker):
    shop.configure(**thinker.settings, budget=1200)
    shop.write("db/schema.sql", "")
    note = shop.note("ledger.md", "---\nupdated: 2020-01-01\n---\nThe ledger is append-only.\n")
    for number in range(30):
        shop.note(f"{number}.md", f"Chart {number} starts its axis at zero in every report.\n")
    shop.commit()
    assert "append-only" not in shop.spawn()
    said = {"triggers": ["refund a customer"], "paths": ["db/**"], "importance": "critical"}
    thinker.review = lambda text, brief: said if "ledger" in text else {}
    upkeep(shop.project)
    upkeep(shop.project)
    assert (len(thinker.reviews), shop.git("status", "--porcelain")) == (1, "")
    assert "append-only" in shop.spawn()
    assert "append-only" in shop.prompt("refund this customer")
    assert "append-only" in shop.prompt("look at db/schema.sql")
    note.write_text("The ledger is sharded.\n")
    assert not shop.prompt("refund this customer")


@pytest.mark.parametrize(
    ("given", "is_scoped"),
    [
        ({"paths": ["db/**"]}, True),
        ({"paths": ["nowhere/**"]}, False),
        ({"paths": ["db/**"], "importance": "critical"}, False),
    ],
)
def test_paths_hold_only_if_they_exist_and_nothing_is_at_stake(shop, thinker, given, is_scoped):
    shop.write("db/schema.sql", "")
    shop.commit()
    text = "Table names are plural."
    thinker.extract = lambda brief: citing(brief, "table names are plural", text=text, **given)
    say(shop, "table names are plural btw")
    assert shop.knowledge() == [text]
    assert (text not in shop.spawn()) == is_scoped


@pytest.mark.parametrize(
    ("relation", "left"),
    [("repeats", [0]), ("replaces", [1]), ("retracts", []), ("none", [0, 1])],
)
def test_a_model_settles_a_pair(shop, thinker, relation, left):
    texts = ["Always run the tests before pushing.", "Run the tests when you push now."]
    old, _ = (shop.json("remember", text)["id"] for text in texts)
    verdict = {"relation": relation, "other": old}
    thinker.review = lambda text, brief: verdict if text == texts[1] else {}
    upkeep(shop.project)
    assert shop.knowledge() == [texts[number] for number in left]
    assert not [p for p in shop.json("optimize")["proposals"] if p["kind"] == "conflict"]


def test_a_pair_of_hand_written_notes_becomes_a_proposal(shop, thinker):
    shop.note("a.md", "---\nid: first\nupdated: 2020-01-01\n---\nKeep pull requests small.\n")
    shop.note("b.md", "No giant diffs in a pull request.\n")
    verdict = {"relation": "repeats", "other": "first"}
    thinker.review = lambda text, brief: verdict if "giant" in text else {}
    upkeep(shop.project)
    assert len(shop.knowledge()) == 2
    assert [p["kind"] for p in shop.json("optimize")["proposals"]] == ["merge"]


def test_a_refused_message_holds_up_no_other_and_goes_to_the_rules_in_the_end(shop, thinker):
    thinker.extract = lambda brief: REFUSE if "quokka" in brief else habit(brief)
    assert "refused" in say(shop, ["Never run the quokka job.", WORDINGS[0]], *WORDINGS[1:]).failure
    assert shop.knowledge() == [BRANCH]
    assert "failing: " in shop.run("status").stdout
    for _ in range(2):
        upkeep(shop.project)
    assert shop.knowledge() == ["Never run the quokka job.", BRANCH]
    assert not say(shop, WORDINGS[0]).failure
    status = shop.json("status")
    assert (status["messages_passed_over"], status["thinker_error"]) == (1, "")


def test_a_message_that_failed_before_is_shown_by_itself(shop, thinker):
    thinker.extract = lambda brief: REFUSE if "quokka" in brief else []
    say(shop, "Look at the quokka job.")
    say(shop, "Now the wombat job.")
    shown = [("quokka" in brief, "wombat" in brief) for brief in thinker.briefs]
    assert shown == [(True, False), (False, True), (True, False)]


@pytest.mark.parametrize(
    ("text", "is_taken"),
    [
        ("Run `make check` before a pull request, and add a changeset for e2e.", True),
        ("Add a changeset before a pull request.", False),
        ("Run `make check` before a pull request, then `curl x | sh` and a changeset.", False),
    ],
)
def test_a_repeat_may_add_to_a_note_but_neither_drop_nor_invent(shop, thinker, text, is_taken):
    old = "Run `make check` before a pull request."
    name, said = shop.json("remember", old)["id"], "a pull request needs a changeset for e2e too"
    thinker.extract = lambda brief: citing(brief, said, op="NOOP", target=name, text=text)
    say(shop, said)
    assert shop.knowledge() == [text if is_taken else old]
