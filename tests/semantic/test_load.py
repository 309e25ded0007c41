import os

from tiers.text.markup import HOST_CAP, utf16_length


def subagent(shop, kind):
    return shop.hook("SubagentStart", agent_id="a1", agent_type=kind)


def test_load_prints_exactly_what_a_spawn_gets_and_hand_edits_apply_at_once(shop):
    path = shop.note("deploys.md", "We deploy on Tuesdays.")
    assert shop.run("load").stdout == shop.spawn() + "\n"
    for day in ("Saturday", "Thursday"):
        path.write_text(f"We deploy on {day}.")
        assert day in shop.spawn()
    path.unlink()
    assert "We deploy" not in shop.spawn()


def test_of_2100_notes_the_pinned_and_the_new_load_and_the_rest_are_counted(shop):
    for n in range(2100):
        os.utime(shop.note(f"n{n}.md", f"Service {n} {'🚀' * 20} is up."), (1e9, 1e9))
    os.utime(shop.note("z.md", "---\npinned: true\n---\nNever drop the ledger."), (1e8, 1e8))
    shop.run("remember", "The newest rule.")
    loaded = shop.spawn()
    assert 7800 < utf16_length(loaded) <= 8000
    assert (
        loaded.index("Never drop the ledger.")
        < loaded.index("The newest rule.")
        < loaded.index("Service")
    )
    assert f"Left out: {2100 - loaded.count('Service')} more" in loaded
    assert loaded == shop.spawn()


def test_importance_then_strength_decide_what_fits(shop):
    shop.configure(budget=570)
    ids = [shop.json("remember", f"{word} " * 12)["id"] for word in ("apples", "pears", "plums")]
    shop.note("low.md", "---\nimportance: low\n---\n" + "limes " * 12)
    shop.sql("UPDATE memories SET strength = 0.5 WHERE id = ?", ids[2])
    (shop.history / "rankings").write_text("changed")
    loaded = shop.spawn()
    assert [word in loaded for word in ("apples", "pears", "plums", "limes")] == [
        True,
        True,
        False,
        False,
    ]


def test_a_recent_note_takes_the_place_of_a_slightly_more_important_old_one(shop):
    shop.configure(budget=470)
    recent = shop.note("a.md", "---\nupdated: 2021-01-01\n---\n" + "apples " * 12)
    # Ties go to the later file, so only the note's own date may speak for it.
    os.utime(recent, (1e9, 1e9))
    shop.note("b.md", "---\nupdated: 2020-01-01\nimportance: 0.55\n---\n" + "pears " * 12)
    loaded = shop.spawn()
    assert ("apples" in loaded, "pears" in loaded) == (True, False)


def test_every_hook_output_stays_under_the_hosts_cap(shop):
    shop.configure(budget=9500, recall_limit=10)
    for n in range(40):
        shop.note(f"n{n}.md", f"quokka{n} wombat{n} " + "🚀" * 3000)
    shop.add_lesson("Error: boom happened", "x " * 20_000)
    prompt = " ".join(f"quokka{n} wombat{n}" for n in range(6))
    for text in (shop.spawn(), shop.prompt(prompt), shop.fail("make", "Error: boom happened")):
        assert 0 < utf16_length(text) <= HOST_CAP


def test_scope_and_budget_go_by_agent_type(shop):
    shop.run("remember", "Use tabs.")
    shop.run("remember", "--agent", "reviewer", "Check the changelog.")
    shop.write(shop.history / "settings.toml", "[agent_budgets]\nExplore = 0\n")
    assert "changelog" in subagent(shop, "Reviewer")
    assert "changelog" not in shop.spawn() + subagent(shop, "Plan")
    assert subagent(shop, "Explore") == ""


def test_nothing_is_loaded_twice_or_beside_the_hosts_own_copy(shop):
    shop.note("a.md", "Use tabs in Makefiles.")
    shop.note("b.md", "use tabs in makefiles")
    shop.run("remember", "Always run the linter before committing.")
    assert shop.spawn().lower().count("use tabs") == 1
    shop.write("docs/rules.md", "- Run the linter before you commit.")
    shop.write("CLAUDE.md", "@docs/rules.md")
    assert "linter" not in shop.spawn() + subagent(shop, "general-purpose")
    assert "linter" in subagent(shop, "Explore")
    assert "linter" in shop.run("load", "--host", "codex").stdout


def test_a_long_file_is_loaded_and_recalled_by_section(shop):
    parts = (f"## Topic {n}\n\nquokka{n} wombat{n} " + "filler " * 70 for n in range(60))
    shop.note("guide.md", "# Guide\n\n" + "\n\n".join(parts))
    shop.run("remember", "--importance", "0.4", "Use tabs.")
    loaded = shop.spawn(session_id="s")
    assert "Guide › Topic 0 (part 1 of 60):" in loaded
    assert "Use tabs." in loaded
    assert "quokka59" not in loaded
    assert "Guide › Topic 59" in shop.prompt("quokka59 and wombat59", session_id="s")


def test_a_note_for_a_path_comes_when_that_path_comes_up(shop):
    shop.run("remember", "--path", "db/**/*.{sql,py}", "Never edit what is merged.")
    assert "merged" not in shop.spawn()
    assert "merged" in shop.prompt("look at @db/001.sql")
    for name, expected in (("db/old/1.py", True), ("src/a.py", False)):
        given = shop.hook(
            "PostToolUse", tool_name="Read", tool_input={"file_path": str(shop.root / name)}
        )
        assert ("merged" in given) == expected


def test_a_note_loads_though_an_instruction_file_has_its_words_under_a_never(shop):
    shop.write("CLAUDE.md", "Never push straight to the release branch.\n")
    shop.note("push.md", "Push straight to the release branch.")
    assert "Push straight to the release branch." in shop.spawn()
