import os
import pty
import subprocess

from shop import TIERS, Shop


def proposed(shop, *focus):
    return shop.json("optimize", *focus)["proposals"]


def test_a_dry_run_changes_nothing_and_one_undo_restores_the_exact_bytes(shop):
    shop.note("tools.md", "\ufeff# Tools\r\n\r\n- Use npm, not pnpm.\r\n- Format with ruff.\r\n")
    shop.say("Always use pnpm, not npm.", "Never commit generated files.")
    before = shop.snapshot()
    assert "-- Use npm, not pnpm." in shop.run("optimize", "--dry-run").stdout
    shop.run("optimize", "--yes", "--dry-run")
    assert shop.snapshot() == before

    shop.run("optimize", *(f"--accept={proposal['id']}" for proposal in proposed(shop)))
    assert {memory["scope"] for memory in shop.memories()} == {"shared"}
    assert (
        shop.store / "knowledge/tools.md"
    ).read_bytes() == "\ufeff# Tools\r\n\r\n- Format with ruff.\r\n".encode()
    assert "overrides" not in shop.spawn()
    assert shop.json("log")["changes"][0]["actor"] == "optimize"
    shop.run("undo")
    assert shop.snapshot() == before
    assert proposed(shop) == []
    assert proposed(shop, "--reconsider")


def test_a_rejection_is_remembered_and_an_edit_is_applied(shop):
    shop.run("remember", "use tabs")
    shop.run("remember", "Deploy on Tuesdays.")
    (tabs,), (deploy,) = proposed(shop, "tabs"), proposed(shop, "deploys")
    shop.run(
        "optimize", "--accept", f"{tabs['id'][:4]}=Use tabs in Makefiles.", "--reject", deploy["id"]
    )
    assert {(m["scope"], m["text"]) for m in shop.memories()} == {
        ("shared", "Use tabs in Makefiles."),
        ("local", "Deploy on Tuesdays."),
    }
    assert proposed(shop) == []


def review_in_a_terminal(shop, keys):
    ours, theirs = pty.openpty()
    environment = os.environ | {"EDITOR": "sed -i s/plums/damsons/"}
    with subprocess.Popen(
        [TIERS, "optimize"], cwd=shop.root, env=environment, stdin=theirs, stdout=theirs
    ) as process:
        os.write(ours, "".join(f"{key}\n" for key in keys.split()).encode())
        assert process.wait(60) == 0


def test_the_review_in_a_terminal_offers_every_choice(shop):
    for text in ("a apples", "b pears", "c plums", "d limes", "e figs", "f dates"):
        shop.run("remember", text)
    review_in_a_terminal(shop, "s  k  r s  a n l  d  p web/** k")
    assert {(m["scope"], m["text"]) for m in shop.memories()} == {
        ("shared", "a apples"),
        ("local", "b pears"),
        ("shared", "c damsons"),
        ("local", "d limes"),
        ("local", "f dates"),
    }
    assert "dates" not in shop.spawn()
    assert [proposal["text"] for proposal in proposed(shop)] == ["d limes"]


def test_a_review_that_is_cut_short_offers_to_save_its_answers(shop):
    for text in ("a apples", "b pears"):
        shop.note(f"local/{text[0]}.md", f"---\norigin: stated\n---\n{text}\n")
    review_in_a_terminal(shop, "s \x04y")
    assert [m["text"] for m in shop.memories() if m["scope"] == "shared"] == ["a apples"]


def test_what_the_instructions_already_say_is_not_proposed(shop):
    shop.write("AGENTS.md", "* Run the linter before you commit.")
    shop.say("Always run the linter before committing.")
    assert proposed(shop) == []


def test_yes_leaves_questions_and_files_outside_the_store(shop):
    guide = shop.write("CLAUDE.md", "# Shop\n\n- Use npm, not pnpm.\n")
    for text in ("Use pnpm, not npm.", "We deploy on Heroku.", "We deploy on Render."):
        shop.run("remember", text)
    shop.say("By the way, our queue is RabbitMQ.")
    shop.run("optimize", "--yes")
    assert (len(shop.knowledge()), guide.read_text()) == (3, "# Shop\n\n- Use npm, not pnpm.\n")
    left = proposed(shop)
    assert [proposal["kind"] for proposal in left] == [
        "conflict",
        "guide",
        "share",
        "share",
        "load",
    ]
    shop.run("optimize", *(f"--accept={proposal['id']}" for proposal in left))
    assert guide.read_text() == "# Shop\n\n- Use pnpm, not npm.\n"
    assert shop.knowledge() == [
        "Our queue is RabbitMQ.",
        "Use pnpm, not npm.",
        "We deploy on Render.",
    ]


def test_what_word_rules_picked_out_of_one_session_is_shown_only_on_request(shop):
    aside = "By the way, our queue is RabbitMQ."
    shop.say(aside)
    assert shop.json("status")["questions"] == 0
    assert "RabbitMQ" not in shop.run("optimize").stdout + shop.run("optimize", "--brief").stdout
    assert "--all also lists 1 remark" in shop.run("optimize").stderr
    assert "RabbitMQ" in shop.run("optimize", "--all").stdout
    shop.say(f"Fix the worker. {aside}")
    assert shop.json("status")["questions"] == 1
    assert "RabbitMQ" in shop.run("optimize").stdout


def test_a_rule_that_keeps_being_repeated_is_proposed_for_the_agent_it_concerns(shop):
    agent = shop.write(".claude/agents/reviewer.md", "You review.")
    for _ in range(3):
        shop.run("remember", "--shared", "--agent", "reviewer", "Check the changelog.")
    shop.run("optimize", "--accept", proposed(shop)[0]["id"])
    assert agent.read_text() == "You review.\n- Check the changelog.\n"


def test_a_check_that_keeps_failing_becomes_a_rule(shop):
    for _ in range(3):
        shop.run("validate", "--run", "false", code=1)
    shop.run("optimize", "--yes")
    assert "Run `false` and make it pass" in shop.spawn()


def test_two_clones_learn_apart_merge_cleanly_and_find_their_contradiction(shop, tmp_path):
    shop.git("clone", "-q", ".", tmp_path / "mate")
    mate = Shop(tmp_path / "mate")
    mate.run("init")
    for clone, choice in ((shop, "pnpm, not npm"), (mate, "npm, not pnpm")):
        clone.say("Never commit generated files.", f"Always use {choice}.")
        assert clone.git("status", "--porcelain") == ""
        clone.run("optimize", "--yes")
        clone.commit()
    mate.git("pull", "-q", "--no-rebase", "--no-edit")
    assert "contradicts" in mate.run("lint", code=1).stdout

    mate.run("optimize", "--yes")
    questions = proposed(mate)
    assert [(q["kind"], q["is_question"]) for q in questions] == [
        ("conflict", True),
        ("merge", True),
    ]
    mate.run("optimize", *(f"--accept={question['id']}" for question in questions))
    mate.commit()
    shop.git("pull", "-q", "--ff-only", mate.root, "main")
    assert shop.knowledge() == mate.knowledge()
    assert len(shop.knowledge()) == 2
    shop.run("lint")


def test_yes_neither_shares_what_is_personal_nor_merges_what_differs_by_a_symbol(shop):
    shop.say("Always answer me in Spanish.")
    shop.note("a.md", "Require node >= 18.")
    shop.note("b.md", "Require node <= 18.")
    before = shop.snapshot()
    shop.run("optimize", "--yes")
    assert shop.snapshot() == before
    assert "contradicts" in shop.run("lint", code=1).stdout


def test_a_plain_list_is_not_buried_in_candidates(shop):
    for number in range(8):
        shop.write(f".memory/reflection/candidates/{number}.md", f"Remark number {number}.\n")
    assert shop.run("list").stdout.count("Remark") == 5
    assert "and 3 more" in shop.run("list").stdout
    assert shop.run("list", "--tier=transient").stdout.count("Remark") == 8


def test_a_mere_doubt_says_that_both_notes_load(shop):
    for text in ("Public functions need docstrings.", "Public functions need tests."):
        shop.run("remember", text)
    (doubt,) = (proposal for proposal in proposed(shop) if proposal["kind"] == "conflict")
    assert doubt["title"].startswith("Unless both hold")
    assert doubt["evidence"][-1].startswith("Both load.")


def test_a_remark_that_only_shares_words_with_a_ban_does_not_dispute_it(shop):
    shop.say("Never try skipping the tests.")
    shop.sql("UPDATE sources SET at = '2020-01-01'")
    shop.say("i want to test this locally, let me try that")
    (share,) = (proposal for proposal in proposed(shop) if proposal["kind"] == "share")
    assert not share["is_question"]
