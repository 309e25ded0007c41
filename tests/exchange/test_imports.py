"""What an import keeps apart, and what it keeps of a file's meaning."""

import pytest

from tiers.exchange.archive import import_path
from tiers.exchange.other_tools import passages_in
from tiers.semantic.load import load
from tiers.semantic.recall import for_prompt
from tiers.semantic.remember import remember
from tiers.text.digests import short_digest


def imported(shop, name, content):
    with shop.open() as memory:
        return import_path(memory, shop.write(name, content), dry_run=False)


def loaded(shop):
    with shop.open() as memory:
        return load(memory.index, "claude", "main")[0]


def notes(shop):
    with shop.open() as memory:
        return memory.notes("semantic")


def test_files_of_one_name_stay_apart_and_each_follows_its_own_source(shop):
    imported(shop, "web/.serena/memories/overview.md", "The storefront uses Next.js.")
    imported(shop, "api/.serena/memories/overview.md", "Billing is in Go.")
    assert imported(shop, "api/.serena/memories/overview.md", "Billing is in Rust.").updated
    assert {n.text for n in notes(shop)} == {"The storefront uses Next.js.", "Billing is in Rust."}


def test_an_import_by_the_first_release_is_followed_but_not_overwritten_by_another_file(shop):
    key = short_digest(".serena/memories/port.md")
    shop.note("local/a.md", f"---\nid: a\norigin: imported\nkey: '{key}'\n---\nThe port is 80.")
    assert imported(shop, "web/.serena/memories/port.md", "Vite picks one at random.").added
    assert imported(shop, "api/.serena/memories/port.md", "The port is 81.").updated == ["a"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Forbidden\n### Git\n- Rebase", [(("Forbidden", "Git"), "- Rebase")]),
        ("Forbidden\n===\n\n### Git\nRebase", [(("Forbidden", "Git"), "Rebase")]),
        ("# A\n## Never push\n## B\nx", [(("A",), "Never push"), (("A", "B"), "x")]),
        ("# Git\nNever do:\n## Main\nPush", [(("Git: Never do", "Main"), "Push")]),
        ("# A\n```\n# b\n```", [(("A",), "```\n# b\n```")]),
    ],
)
def test_a_passage_has_the_headings_above_it(text, expected):
    assert list(passages_in(text)) == expected


def test_the_same_words_under_opposite_headings_are_both_kept_once(shop):
    guide = "## Allowed\n### Forks\nForce push freely.\n## Banned\n### Main\nForce push freely.\n"
    assert len(imported(shop, "CLAUDE.md", guide).added) == 2
    assert imported(shop, "CLAUDE.md", guide).known == 2
    assert "Force push" not in loaded(shop)
    (shop.root / "CLAUDE.md").unlink()
    assert "Banned › Main" in loaded(shop)


def test_a_long_file_keeps_its_headings_in_every_part(shop):
    filler = "Some background on the shop. " * 30
    imported(shop, "a.md", f"# G\n{filler}\n## Forbidden\n### Git\n- Rebase\n## Never use eval\n")
    assert "G › Forbidden › Git" in loaded(shop)
    assert "Never use eval" in loaded(shop)


@pytest.mark.parametrize(
    ("name", "header", "paths", "on_request"),
    [
        (".cursor/rules/a.mdc", "alwaysApply: true\nglobs: *.py", (), False),
        (".cursor/rules/a.mdc", "alwaysApply: false\nglobs: *.py", ("*.py",), False),
        (".cursor/rules/a.mdc", "description: Releases", (), True),
        (".windsurf/rules/a.md", "trigger: manual", (), True),
        (".github/instructions/a.instructions.md", 'applyTo: "a/**,b/**"', ("a/**", "b/**"), False),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', (), False),
        (".claude/skills/ship/SKILL.md", "name: ship", (), True),
        ("web/CLAUDE.md", "a: b", ("web/**",), False),
    ],
)
def test_a_rule_loads_when_its_own_tool_would_load_it(shop, name, header, paths, on_request):
    shop.write("web/index.ts", "")
    imported(shop, name, f"---\n{header}\n---\nPublish the quokka package.")
    assert [(n.paths, n.on_request) for n in notes(shop)] == [(paths, on_request)]
    assert ("quokka" in loaded(shop)) == (not paths and not on_request)


def test_a_rule_on_request_is_not_recalled_until_the_user_states_it(shop):
    imported(shop, "a.mdc", "Publish the quokka package.")
    with shop.open() as memory:
        assert not for_prompt(memory.index, "publish quokka package", "main", set())[0]
        remember(memory, "Publish the quokka package.", "local")
    assert "quokka" in loaded(shop)
