import os

import pytest

NOTES = [
    "Stripe webhooks can arrive twice, so handlers must be idempotent.",
    "Production deploys need a version tag.",
    "Order status changes go through OrderStateMachine.",
    "결제 모듈을 수정하면 리뷰를 요청해야 한다.",
]


@pytest.fixture
def stocked(shop):
    for n, text in enumerate(NOTES):
        shop.note(f"n{n}.md", text)
    return shop


@pytest.mark.parametrize(
    ("prompt", "number"),
    [
        ("the stripe webhook fires again", 0),
        ("ship this to prod", 1),
        ("use the order_state_machine", 2),
        ("결제 모듈 고쳐줘", 3),
    ],
)
def test_a_prompt_brings_the_note_that_bears_on_it(stocked, prompt, number):
    given = stocked.prompt(prompt)
    assert [text in given for text in NOTES] == [n == number for n in range(len(NOTES))]


@pytest.mark.parametrize(
    "prompt", ["yes go ahead", "in what order do these run?", "<task-notification>stripe webhooks"]
)
def test_a_weak_match_gets_silence(stocked, prompt):
    assert stocked.prompt(prompt) == ""


def test_what_was_shown_is_not_repeated_until_compaction(stocked):
    stocked.configure(budget=0)

    def ask(**more):
        return bool(stocked.prompt("stripe webhooks", session_id="s", **more))

    assert [ask(), ask(), ask(agent_id="a1")] == [True, False, True]
    stocked.spawn(session_id="s", source="resume")
    assert not ask()
    stocked.spawn(session_id="s", source="compact")
    assert ask()


def test_what_the_spawn_gave_is_not_recalled(stocked):
    stocked.spawn(session_id="s")
    assert stocked.prompt("stripe webhooks", session_id="s") == ""


def test_at_most_three_come_and_an_old_one_shows_its_age(shop):
    for n in range(5):
        os.utime(shop.note(f"n{n}.md", f"Kafka consumer lag, case {n}."), (1e9, 1e9))
    assert shop.prompt("kafka consumer lag").count("(from 2001-") == 3


@pytest.mark.parametrize("rest", ["", "\n- Invoices are rounded half up."], ids=["whole", "part"])
def test_what_a_newer_note_overrides_is_not_recalled(shop, rest):
    shop.note("api.md", f"- The billing API runs on port 8080.{rest}")
    assert "8080" in shop.prompt("which port is the billing API on?")
    assert shop.json("remember", "The billing API runs on port 9090.")["overrides"]
    given = shop.prompt("which port is the billing API on?")
    assert ("8080" in given, "9090" in given) == (False, True)
