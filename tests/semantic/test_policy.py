"""What may change, for every kind of note and every author. One function decides it."""

import pytest
from records import assistant, user
from scripted import citing

from tiers.notes.guard import Guard
from tiers.semantic.policy import Permission, decide

RULE = "Always use pnpm 8 for installs, never npm."
CORRECTED = "Always use pnpm 9 for installs, never npm."
REWORDED = "Always use yarn 8 for installs, never npm."
REVERSED = "Always use npm for installs, never pnpm 8."
LEARNED = Guard(commands=("npm install",))
HEADERS = {
    "ours": ("local/", "origin: stated"),
    "learned guard": (
        "local/",
        f"origin: stated\nguard: npm install\nlearned_guard: {LEARNED.mark}",
    ),
    "edited guard": ("local/", f"origin: stated\nguard: npm\nlearned_guard: {LEARNED.mark}"),
    "guarded": ("local/", "origin: stated\nguard: npm install"),
    "strict": ("local/", "origin: stated\nguard: npm install\nstrict: true"),
    "pinned": ("local/", "origin: stated\npinned: true"),
    "by hand": ("local/", ""),
    "shared": ("", "origin: stated"),
    "shared, pinned": ("", "origin: stated\npinned: true"),
}
C, O, K = Permission.CHANGE, Permission.OVERRIDE, Permission.KEEP  # noqa: E741
# For an agent, a model and the word rules: corrected, reworded, reversed, taken back.
# Then for `tiers remember`, and for a proposal that a person accepts.
TABLE = {
    "ours": (C, C, C, C, C, C),
    "learned guard": (C, C, C, C, C, C),
    "edited guard": (C, C, K, K, C, C),
    "guarded": (C, C, K, K, C, C),
    "strict": (C, C, K, K, C, C),
    "pinned": (C, K, K, K, C, C),
    "by hand": (O, O, O, O, O, C),
    "shared": (O, O, O, O, O, C),
    "shared, pinned": (O, K, K, K, O, C),
}


def write(shop, kind):
    folder, header = HEADERS[kind]
    return shop.note(f"{folder}rule.md", f"---\nid: rule\n{header}\n---\n{RULE}\n")


@pytest.mark.parametrize("kind", TABLE)
def test_the_table(shop, kind):
    write(shop, kind)
    successors = (CORRECTED, REWORDED, REVERSED, "")
    with shop.open() as workspace:
        note = workspace.find("rule")
        for author in ("agent", "model", "rules"):
            found = tuple(decide(workspace, note, author, text) for text in successors)
            assert found == TABLE[kind][:4], author
        for author, expected in zip(("person", "reviewer"), TABLE[kind][4:], strict=True):
            assert {decide(workspace, note, author, text) for text in successors} == {expected}


def change(shop, thinker, author, text):
    """Have an author change the rule, in the way that it really does."""
    if author != "model":
        shop.configure()
    if author == "person":
        return shop.run("remember", text)
    shop.transcript(user(text), assistant("OK."))
    if author == "agent":
        return shop.run("remember", text, "--quote", text)
    thinker.extract = lambda brief: citing(brief, text, op="UPDATE", target="rule", text=text)
    return shop.run("upkeep")


@pytest.mark.parametrize("author", ["agent", "model", "rules", "person"])
@pytest.mark.parametrize("kind", ["ours", "strict", "pinned", "shared"])
def test_every_author_goes_by_it(shop, thinker, kind, author):
    path = write(shop, kind)
    change(shop, thinker, author, REVERSED)
    verdict, loaded = TABLE[kind][4 if author == "person" else 2], shop.run("load").stdout
    assert (RULE in loaded, REVERSED in loaded) == (verdict is K, verdict is not K)
    assert path.exists() == (verdict is not C)


@pytest.mark.parametrize("author", ["agent", "model", "rules", "person"])
@pytest.mark.parametrize("kind", ["strict", "shared, pinned"])
def test_a_correction_keeps_the_guard_and_the_pin(shop, thinker, kind, author):
    write(shop, kind)
    change(shop, thinker, author, CORRECTED)
    with shop.open() as workspace:
        note = workspace.find("pnpm 9")
    assert (note.is_protected, note.guard.is_strict) == (True, kind == "strict")
    assert RULE not in shop.run("load").stdout


@pytest.mark.parametrize(
    ("kind", "flags", "is_added"),
    [
        ("guarded", ("--guard", "npm ci"), True),
        ("guarded", ("--guard", "npm install", "--unless", "left-pad"), False),
        ("strict", ("--guard", "npm ci"), False),
        ("shared", ("--guard", "npm ci"), False),
        ("learned guard", ("--guard", "npm install", "--unless", "left-pad"), True),
    ],
)
def test_an_agent_may_only_widen_a_persons_guard_and_never_a_strict_one(
    shop, kind, flags, is_added
):
    path = write(shop, kind)
    before = path.read_bytes()
    shop.transcript(user(RULE))
    done = shop.run("remember", RULE, "--quote", RULE, *flags)
    assert (path.read_bytes() != before, "only a person" in done.stderr) == (is_added, not is_added)


def test_an_agent_cannot_narrow_a_guard_on_a_folder_to_some_text(shop):
    rule = "Never edit the generated stubs."
    shop.run("remember", rule, "--guard-path", "gen/**")
    shop.transcript(user(rule))
    shop.run("remember", rule, "--quote", rule, "--guard-text", "zebra")
    assert shop.before({"file_path": str(shop.root / "gen/a.py"), "content": "x"}, "Write")
