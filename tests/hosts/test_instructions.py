"""A rule is left out only while the host surely loads it."""

import json

import pytest

from tiers.hosts.claude import project_folder
from tiers.semantic.load import load

RULE = "Never commit generated files to the repository."
LOCAL, USER = ".claude/settings.local.json", "~/.claude/settings.json"
MEMORY = "{auto}/memory/MEMORY.md"
IMPORTING = {"CLAUDE.md": "See @docs/a.md", "docs/a.md": RULE}


def choosing(files):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": files}}}}


def write(shop, home, files):
    for name, content in files.items():
        path = name.replace("~", str(home)).format(auto=project_folder(str(shop.root)))
        shop.write(path, content if isinstance(content, str) else json.dumps(content))


def is_given(shop, host):
    with shop.open() as memory:
        return RULE in load(memory.index, host, "main")[0]


@pytest.mark.parametrize(
    ("host", "loads", "change"),
    [
        ("claude", {MEMORY: RULE}, {USER: {"autoMemoryEnabled": False}}),
        ("claude", {MEMORY: RULE}, {LOCAL: {"autoMemoryDirectory": "~/notes"}}),
        ("claude", {MEMORY: RULE}, {MEMORY: f"{'x' * 26_000}\n\n{RULE}"}),
        ("claude", {"~/m/MEMORY.md": RULE, USER: {"autoMemoryDirectory": "~/m"}}, {USER: {}}),
        ("claude", {"CLAUDE.md": RULE}, {LOCAL: {"claudeMdExcludes": ["**/CLAUDE.md"]}}),
        ("claude", {"CLAUDE.md": RULE}, {"CLAUDE.md": f"<!--\n\n{RULE}\n\n-->"}),
        ("claude", {"CLAUDE.md": RULE}, {USER: "{"}),
        ("claude", IMPORTING, {USER: {"claudeMdExcludes": ["**/docs/**"]}}),
        ("claude", IMPORTING, {"CLAUDE.md": "```\n@docs/a.md\n```"}),
        ("claude", {"AGENTS.md": RULE}, {"CLAUDE.local.md": "Be brief."}),
        ("claude", {"AGENTS.md": RULE}, {USER: choosing("claude-md")}),
        ("claude", {"CLAUDE.md": RULE}, {USER: choosing("managed-only")}),
        ("codex", {"AGENTS.md": RULE}, {"AGENTS.override.md": "Be brief."}),
        ("codex", {"AGENTS.override.md": RULE}, {"AGENTS.override.md": "@a.md", "a.md": RULE}),
        ("codex", {"AGENTS.md": RULE}, {"AGENTS.md": f"{'я' * 17_000}\n\n{RULE}"}),
        ("codex", {"AGENTS.md": RULE}, {"~/.codex/config.toml": "project_doc_max_bytes = 9"}),
    ],
)
def test_a_rule_loads_again_once_the_host_skips_it(shop, home, host, loads, change):
    shop.note("a.md", RULE)
    write(shop, home, loads)
    assert not is_given(shop, host)
    write(shop, home, change)
    assert is_given(shop, host)


def test_a_variable_that_turns_auto_memory_off_is_noticed(shop, home, monkeypatch):
    shop.note("a.md", RULE)
    write(shop, home, {MEMORY: RULE})
    assert not is_given(shop, "claude")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert is_given(shop, "claude")
