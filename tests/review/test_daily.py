"""The review's order and limits, and changing a note in one step."""

import pytest

from tiers.code.history import Renames
from tiers.review.optimize import Decision, decide, proposals
from tiers.review.proposal import ranked
from tiers.semantic.remember import adjust, remember
from tiers.system.errors import TiersError


def say_yes(shop):
    with shop.open() as workspace:
        decide(workspace, [Decision(p, "accept") for p in proposals(workspace) if p.is_safe])
        return {note.text: note.scope for note in workspace.notes("semantic")}


def test_what_matters_most_is_listed_first_and_the_rest_is_counted(shop):
    for number in range(30):
        shop.note(
            f"local/{number}.md", f"---\norigin: stated\n---\nRule{number} holds for x{number}."
        )
    shop.note("local/z.md", "---\norigin: stated\nimportance: high\n---\nNever drop the ledger.")
    with shop.open() as workspace:
        assert "ledger" in ranked(proposals(workspace))[0].title
    listed = shop.run("optimize").stdout
    assert listed.count("Share:") == 10
    assert "21 more matter less" in listed


def test_the_flags_share_keep_limit_reword_and_delete(shop):
    for text in ("a apples", "b pears", "c plums"):
        shop.note(f"local/{text[0]}.md", f"---\norigin: stated\n---\n{text}\n")
    a, b, c = (proposal["id"] for proposal in shop.json("optimize")["proposals"])
    assert "two answers" in shop.run("optimize", "--share", a, "--delete", a, code=2).stderr
    shop.run(
        "optimize", f"--share={a}=red apples", f"--keep={b}", f"--path={b}=web/**", f"--delete={c}"
    )
    with shop.open() as workspace:
        left = {(note.text, note.scope, note.paths) for note in workspace.notes("semantic")}
        assert left == {("red apples", "shared", ()), ("b pears", "local", ("web/**",))}
        assert not proposals(workspace)


def test_yes_shares_nothing_personal_disputed_or_at_odds_with_the_team(shop):
    shop.note("uv.md", "Always use uv, not pip.\n")
    shop.say("Always use pip, not uv.", "Always answer in Spanish.", "Always squash merge commits.")
    shop.say("Always sign release tags.")
    shop.sql("UPDATE sources SET at = '2020-01-01'")
    shop.say(
        "hmm, why did you squash those merge commits? don't squash merge commits here, I think"
    )
    shared = [text for text, scope in say_yes(shop).items() if scope == "shared"]
    assert sorted(shared) == ["Always sign release tags.", "Always use uv, not pip."]


def test_yes_follows_a_rename_and_leaves_a_teams_stale_note(shop):
    for name in ("src/pay.py", "src/tax.py", "src/keep.py"):
        shop.write(name, f"print('{name}')\n" * 5)
    shop.note("pay.md", "Signatures are verified in `src/pay.py` first.\n")
    shop.note("tax.md", "Rates live in `src/tax.py`.\n")
    shop.commit()
    shop.git("mv", "src/pay.py", "src/payments.py")
    shop.git("rm", "src/tax.py")
    assert set(say_yes(shop)) == {
        "Signatures are verified in `src/payments.py` first.",
        "Rates live in `src/tax.py`.",
    }


def test_renames_are_followed_through_chains_folders_and_short_names(bare):
    for name in ("app/api/a.py", "app/api/b.py", "app/one.py"):
        bare.write(name, f"print('{name}')\n" * 5)
    for move in (
        ["app/api", "app/routes"],
        ["app/one.py", "app/two.py"],
        ["app/two.py", "app/3.py"],
    ):
        bare.commit()
        bare.git("mv", *move)
    bare.commit()
    names = ("app/api/", "api/a.py", "one.py", "app/one.py", "gone.py")
    expected = ["app/routes/", "routes/a.py", "3.py", "app/3.py", ""]
    assert list(map(Renames(bare.project).new_name, names)) == expected


def test_words_name_a_note_only_if_they_fit_one(shop):
    with shop.open() as workspace:
        for text in ("The export button stays visible.", "The delete button asks 4 times."):
            remember(workspace, text)
        assert "export" in workspace.find("Export buttons").text
        with pytest.raises(TiersError, match="fits 2 notes"):
            workspace.find("button")
        for name in ("the", "export dialog", "0000"):
            with pytest.raises(TiersError, match="No memory"):
                workspace.find(name)


def test_a_note_keeps_its_id_through_every_scope(shop):
    shop.note("prod.md", "---\nowner: platform\n---\nNever apply against prod.\n")
    with shop.open() as workspace:
        name = workspace.find("prod").id
        for scope in ("local", "user", "shared"):
            note, _ = adjust(workspace, name, scope, True, ["infra/**"])
            assert (note.id, note.scope, note.pinned) == (name, scope, True)
    shop.run("edit", "against prod", "--unpin", "--path", "")
    (text,) = (path.read_text() for path in shop.store.rglob("prod.md"))
    assert "owner: platform" in text
    assert "pinned" not in text
    assert "paths" not in text


def test_a_proposal_goes_by_its_notes_id_or_words_and_a_mistyped_path_is_noticed(shop):
    for text in ("a apples", "b pears"):
        shop.note(f"local/{text[0]}.md", f"---\nid: n{text[0]}\norigin: stated\n---\n{text}\n")
    assert "own flag" in shop.run("optimize", "--share", "na", "0c3dc6", code=2).stderr
    said = shop.run("optimize", "--share=na", "--keep=pears", "--path=pears=scr/**").stderr
    assert "`scr/**` matches no file" in said
    assert "1 shared, 1 kept for you, 0 open" in said


def test_an_export_says_when_the_teams_host_will_not_read_it(shop):
    shop.note("a.md", "Prices are integer cents.\n")
    shop.write("CLAUDE.md", "Be brief.\n")
    assert "--to CLAUDE.md" in shop.run("export", "--to", "AGENTS.md").stderr
    assert "warning" not in shop.run("export", "--to", "CLAUDE.md").stderr
