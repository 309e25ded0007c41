"""Serena in place, and import and export."""

import re
from pathlib import Path

import pytest
from shop import Shop

from tiers.hosts.claude import project_folder

CONFIG = 'read_only_memory_patterns: ["team/.*"]\nignored_memory_patterns:\n- _archive/.*\n'


@pytest.fixture
def serena(bare):
    bare.write(".serena/project.yml", CONFIG)
    bare.write(".serena/memories/core.md", "# Core\n\nThe entry point is main.go.")
    bare.write(".serena/memories/team/tools.md", "Use npm, not pnpm.")
    bare.write(".serena/memories/_archive/old.md", "Use Subversion.")
    bare.run("init")
    return bare


def test_serenas_notes_load_in_place_and_its_patterns_are_honoured(serena):
    before = serena.snapshot()
    loaded = serena.spawn()
    assert "entry point" in loaded
    assert "Subversion" not in loaded
    assert not serena.json("search", "Subversion")["results"]
    (locked,) = serena.json("remember", "Use pnpm, not npm.")["overrides"]
    serena.run("optimize", "--yes")
    assert "read_only_memory_patterns" in serena.run("forget", locked, code=1).stderr
    assert before.items() <= serena.snapshot().items()
    assert not (serena.root / ".memory").exists()


def test_our_names_suit_serena_and_its_links_follow_our_moves(serena):
    serena.run("remember", "Überall 한글 Tabs.")
    (path,) = serena.store.glob("knowledge/local/*.md")
    assert re.fullmatch(r"[a-z0-9_-]+\.md", path.name)
    core = serena.write(".serena/memories/core.md", f"See `mem:knowledge/local/{path.stem}`.\r\n")
    serena.run("optimize", "--yes")
    assert core.read_bytes() == f"See `mem:knowledge/{path.stem}`.\r\n".encode()


SOURCES = {
    "memory": {
        "MEMORY.md": "- [Tabs](tabs.md) — indentation\n",
        "tabs.md": (
            "---\nname: Indentation\nmetadata:\n  type: feedback\n---\nUse tabs in Makefiles."
        ),
    },
    "elsewhere": {".serena/memories/style/tabs.md": "Use tabs in Makefiles.", "README.md": "No."},
    "docs": {"CLAUDE.md": "# Shop\n\n## Style\nUse tabs in Makefiles.\n"},
    ".cursor": {"rules/a.mdc": "---\ndescription: Style\nglobs: *.mk\n---\nUse tabs in Makefiles."},
}


@pytest.mark.parametrize("name", SOURCES)
def test_an_import_is_local_repeatable_and_undoable_and_leaves_its_source(shop, tmp_path, name):
    source = Shop(tmp_path / name)
    for file, content in SOURCES[name].items():
        source.write(file, content)
    before = source.snapshot(source.root)
    assert shop.json("import", source.root, "--dry-run")["added"]
    assert [len(shop.json("import", source.root)["added"]) for _ in range(2)] == [1, 0]
    assert [(m["scope"], m["text"]) for m in shop.memories()] == [
        ("local", "Use tabs in Makefiles.")
    ]
    shop.run("undo")
    assert (shop.memories(), source.snapshot(source.root)) == ([], before)


def test_an_import_skips_what_is_known_and_follows_a_changed_source(shop):
    shop.run("remember", "Always run the linter before committing.")
    guide = shop.write(
        "AGENTS.md", "## Lint\nRun the linter before you commit.\n## Port\nIt is 80."
    )
    assert shop.json("import", guide)["known"] == 1
    guide.write_text("## Port\nIt is 81.")
    assert shop.json("import", guide)["updated"]
    assert shop.knowledge() == ["Always run the linter before committing.", "It is 81."]


def test_what_auto_memory_already_loads_is_not_loaded_again(shop):
    index = shop.write(
        Path(project_folder(str(shop.root)), "memory/MEMORY.md"), "Use tabs in Makefiles."
    )
    shop.run("import", index.parent)
    assert "tabs" not in shop.spawn()
    assert "tabs" in shop.run("load", "--agent", "Explore").stdout


def test_an_export_round_trips(shop, tmp_path):
    shop.say("Never commit generated files.", "By the way, our queue is RabbitMQ.")
    shop.note(
        "By hand.md",
        "---\nowner: ops  # who\ntags: a, b\npinned: yes\n---\nCafé\u2028rules.".encode("utf-16"),
    )
    shop.add_lesson()
    shop.run("validate", "--run", "true")
    exported = shop.write(tmp_path / "all.jsonl", shop.run("export").stdout)
    other = Shop(tmp_path / "other")
    other.run("init")
    other.run("import", exported)

    def essence(project):
        return {m["id"]: m | {"path": "", "scope": ""} for m in project.memories()}

    assert essence(other) == essence(shop)
    assert any(b"owner: ops  # who" in data for data in other.snapshot().values())
    assert other.json("import", exported)["added"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{", "Line 2"), ('{"id": "../x"}', "not a memory"), ('{"format": 9}', "upgrade")],
)
def test_a_bad_export_imports_nothing(shop, line, cause):
    shop.run("remember", "Use tabs.")
    exported = shop.write("all.jsonl", shop.run("export").stdout + line)
    shop.run("undo")
    assert cause in shop.run("import", exported, code=1).stderr
    assert not shop.memories()


def test_serenas_own_notes_in_a_folder_named_like_ours_are_never_pruned(serena):
    theirs = serena.write(".serena/memories/validation/forms.md", "Forms use zod.")
    serena.run("prune", "--older-than", 0)
    assert theirs.exists()
