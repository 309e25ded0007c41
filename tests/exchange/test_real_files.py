"""Imports and exports, among the files that teams really have."""

import re

import pytest

from tiers.exchange.team_rules import portable_globs

RULE = "Prices are stored as integer cents."


def test_pointers_and_empty_shelves_are_not_imported(shop, tmp_path):
    index = "# Index\n\n## Feedback\nSee these:\n- [Tests](t.md) — no mocks\n\n## Open items\n\n"
    (tmp_path / "old").mkdir()
    (tmp_path / "old/MEMORY.md").write_text(f"{index}## Money\n{RULE}\n")
    shop.run("import", tmp_path / "old")
    shop.write(
        "CLAUDE.md", "@AGENTS.md\n\n# Style\nSee @docs/style.md.\n\n# Mail\nAsk @ops first.\n"
    )
    shop.run("import", "CLAUDE.md")
    assert sorted(shop.knowledge()) == ["Ask @ops first.", RULE]


def test_a_packages_rules_and_globs_stay_in_it(shop):
    shop.write("api/.cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nIt runs at the edge.\n")
    shop.write("api/.cursor/rules/db/b.mdc", f"---\nglobs: src/*.ts\n---\n{RULE}\n")
    shop.run("import", "api/.cursor/rules")
    assert sorted(m["paths"] for m in shop.memories()) == [["api/**"], ["api/src/*.ts"]]


@pytest.mark.parametrize(("name", "line"), [("CLAUDE.md", "@"), (".claude/CLAUDE.md", "@../")])
def test_a_first_claude_md_imports_the_agents_md_that_it_would_hide(shop, name, line):
    shop.write("AGENTS.md", "Deploys stop on Fridays.\n")
    shop.run("remember", RULE, "--shared")
    shop.run("export", "--to", name)
    file = shop.root / name
    file.write_text(f"# Ours\n\n{file.read_text()}")
    shop.run("remember", "Sign each tag.", "--shared")
    assert f"\n{line}AGENTS.md\n" in file.read_text()


def test_hiding_a_guide_that_cannot_be_imported_is_told(shop):
    shop.write("AGENTS.md", "Deploys stop on Fridays.\n")
    assert "in place of AGENTS.md" in shop.run("export", "--to", "AGENTS.override.md").stderr


def test_a_formatted_block_is_left_alone_until_a_note_changes(shop):
    shop.note("a.md", "Before a release:\n\n* tag it, *always*\n* sign it\n")
    name = shop.json("remember", RULE, "--shared")["id"]
    shop.run("export", "--to", "AGENTS.md")
    file = shop.root / "AGENTS.md"
    tidy = file.read_text().replace("* tag it, *always*", "- tag it,\n    _always_")
    file.write_text(re.sub(r"(?m)^", "  ", tidy.replace("* sign it\n", "- sign it\n\n")))
    shop.run("lint")
    assert not shop.json("export", "--to", "AGENTS.md")["changed"]
    shop.run("forget", name)
    assert (RULE in file.read_text(), file.read_text().count("tiers:begin")) == (False, 1)


def test_an_ignored_export_is_told_and_fails_no_lint(shop):
    shop.write(".gitignore", "/AGENTS.md\n")
    assert "git ignores AGENTS.md" in shop.run("export", "--to", "AGENTS.md").stderr
    (shop.root / "AGENTS.md").unlink()
    shop.run("lint")


def test_both_sides_of_a_conflict_in_the_list_are_kept(shop):
    listed = shop.write(".memory/exports.txt", "<<<<<<< HEAD\nA.md\n=======\nB.md\n>>>>>>> other\n")
    shop.run("export", "--to", "A.md")
    assert listed.read_text().split("\n")[1:] == ["A.md", "B.md", ""]


def test_a_routes_brackets_match_in_any_tool():
    globs = ("app/(shop)/[slug]/page.tsx", "pages/[[...all]].tsx", "src/a.[jt]s")
    expected = {"app/?shop?/?slug?/page.tsx", "pages/??...all??.tsx", "src/a.[jt]s"}
    assert expected <= set(portable_globs(globs))
