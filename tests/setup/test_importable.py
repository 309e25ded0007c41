"""What `init` offers to import."""

from pathlib import Path

from tiers.hosts.claude import project_folder
from tiers.setup.detect import importable


def test_init_names_other_tools_notes_until_they_are_imported(shop):
    shop.write(".cursor/rules/money.mdc", "---\nalwaysApply: true\n---\nPrices are cents.")
    folder = Path(project_folder(str(shop.root)), "memory")
    shop.write(folder / "deploys.md", "Deploy on Tuesdays.")
    said = shop.run("init").stderr
    assert "1 note in Cursor rules; to import: tiers import .cursor/rules" in said
    assert "auto memory" in said
    assert not shop.knowledge()
    shop.run("import", ".cursor/rules")
    assert [other.path for other in importable(shop.project)] == [str(folder)]


def test_an_empty_folder_is_not_mentioned(shop):
    (shop.root / ".cursor/rules").mkdir(parents=True)
    assert not importable(shop.project)
