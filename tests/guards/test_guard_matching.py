import pytest

from tiers.guards.armed import Armed
from tiers.guards.check import hits_for_command, hits_for_edits
from tiers.hosts.hook_events import Edit
from tiers.notes.guard import words_of


def meets(pattern, line, *unless):
    guard = Armed(id="g", note="", commands=[words_of(pattern)], unless=unless)
    return bool(hits_for_command([guard], line))


@pytest.mark.parametrize(
    "line",
    [
        "git push --force",
        "git push origin main --force",
        "echo y | git push --force",
        "cd web && (git push --force)",
        "out=$(git push --force 2>&1)",
        "sudo -u deploy env A=1 /usr/bin/git push --force",
        "echo main | xargs git push --force origin",
        "bash -c 'git push --force'",
        "g'it' push \\\n --force",
    ],
)
def test_a_command_is_met_however_it_is_run(line):
    assert meets("git push --force", line)


@pytest.mark.parametrize(
    "line",
    [
        "git push --force-with-lease",
        "echo 'git push --force'",
        "git commit -m 'never git push --force'",
        "ls # git push --force",
        "cat <<EOF\ngit push --force\nEOF",
        "git push && rm --force x",
    ],
)
def test_a_command_that_is_only_mentioned_is_not(line):
    assert not meets("git push --force", line)


def test_short_flags_may_be_bundled_or_apart():
    assert all(meets("rm -rf", line) for line in ("rm -fr x", "rm -r -f x", "rm -rfv x"))
    assert not meets("rm -rf", "rm -r x")


def test_unless_names_a_flag_a_wrapper_or_a_variable():
    assert meets("pytest", "pytest -q", "DB_URL=*")
    assert not meets("pytest", "DB_URL=x pytest -q", "DB_URL=*")
    assert not meets("npm publish", "npm publish --dry-run", "--dry-run")


def test_text_is_found_in_an_argument_or_a_heredoc():
    pattern = "git commit *Co-Authored-By*"
    assert meets(pattern, 'git commit -m "Fix\n\nCo-Authored-By: X"')
    assert meets(pattern, "git commit -F - <<EOF\nFix\n\nCo-Authored-By: X\nEOF")
    assert meets(pattern, "git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: X\nEOF\n)\"")
    assert not meets(pattern, "git commit -m Fix")


def test_a_path_guard_matches_as_gitignore_does(bare):
    guard = Armed(id="g", note="", paths=("CHANGELOG.md", "gen/**"))

    def is_met(path):
        return bool(hits_for_edits([guard], [Edit(path)], bare.project, str(bare.root)))

    assert all(map(is_met, ["CHANGELOG.md", "web/CHANGELOG.md", "src/../gen/a/b.py"]))
    assert not any(map(is_met, ["README.md", "src/gen.py", "/elsewhere/CHANGELOG.md"]))


@pytest.mark.parametrize("is_macos", [True, False])
def test_on_macos_a_file_is_the_same_in_any_case(bare, monkeypatch, is_macos):
    monkeypatch.setattr("tiers.system.files.IS_MACOS", is_macos)
    bare.write("Sources/Gen/Model.swift", "")
    guard, edit = Armed(id="g", note="", paths=("Sources/Gen/**",)), Edit("sources/gen/New.swift")
    assert bool(hits_for_edits([guard], [edit], bare.project, str(bare.root))) is is_macos
    named = bare.project.name_of(str(bare.root / "sources/gen/model.swift"))
    assert (named == "Sources/Gen/Model.swift") is is_macos
