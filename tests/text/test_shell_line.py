import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.text import shell_line
from tiers.text.shell_line import MAX_COMMANDS, commands_in

RUNS = [
    *("git push", "a && git push", "a || git push &", "echo y | git push", "(git push)"),
    *("{ git push; }", "! git push", "if a; then git push; fi", "while git push; do a; done"),
    *("for x in a; do git push; done <<<x", "case a in a) git push;; esac", "f() { git push; }; f"),
    *(
        "a $(git push)",
        'a "$(git push)"',
        "a `b` `git push`",
        r"a `b \`git push\``",
        "a <(git push)",
    ),
    *("A=$(git push)", "a ${b:-`git push`}", "a ${b#$(git push)}", "[[ $(git push) ]]"),
    *("a >$(git push)", "a $((1 + $(git push)))", "for x in $(git push); do a; done"),
    *(r'g\it "pu"sh', "gi\\\nt \\\n push", r"sh -c $'a\ngit push'", 'git $"push"', "a\n\\git push"),
    *("git >x push", ">x git push", "git 2>&1 push", "git 0<x push", "git <<E push\nx\nE"),
    *("a <<E\n  $(git push) it's\nE", "a <<E\n`git push`\nE", "a <<E; git push\nx\nE"),
    *("a <<A <<B\nx\nA\ny\nB\ngit push", "a <<-E\n\tx\n\tE\ngit push", "a | b | c\ngit push >x"),
    *("bash -c 'git push'", "zsh -lc 'git push'", "sh -eo pipefail -c 'git push'", "eval git push"),
    *("bash <<'E'\ngit push\nE", "sh <<<'git push'", "cat <<E | sudo sh\ngit push\nE"),
    *("echo git push | sh", r"find . -exec a {} + -exec git push \;", "trap 'git push' EXIT"),
    *("env -i -u A B=1 git push", "env -S 'git push'", "sudo -Eu app git push", "nohup git push"),
    *("xargs -n1 -I {} git push", "timeout -k 1 9 /usr/bin/git push", "time -p git push"),
    *("time { git push; }", "time (git push)", "nice -n 5 git push", "exec -a x git push"),
    *("command git push", "watch -n 1 'git push'", "stdbuf -oL git push", "npx -y -p a git push"),
    *(
        "bunx git push",
        "uv run --with a git push",
        "poetry run git push",
        "pnpm -F a exec git push",
    ),
    *("a == && git push", "a =~\ngit push", "a - 2>&1\ngit push", "[[ a =~ (b|c) ]] && git push"),
    *("git push # a", "git push\necho 'open", "git push; )", "if a; then git push"),
]
MENTIONS = [
    *("echo git push", "a # git push", "a '$(git push)'", r'a "\$(git push)"', "a '`git push`'"),
    *("a <<E\ngit push\nE", "a <<'E'\n$(git push)\nE", "a <<\\E\n`git push`\nE", "a <<<'git push'"),
    *("a <<A <<B\nA\ngit push\nB", "a <<E\n E\ngit push\nE", "command -v git push", "A='git push'"),
    *("bash a.sh git push", "bash -nc 'git push'", "bash a.sh <<<'git push'", "f() { git push; }"),
    *(
        "for a in git push; do b; done",
        "uv add git push",
        "echo time for git push",
        "a \\\ngit push",
    ),
]


def words_in(line):
    return [[command.program, *command.arguments] for command in commands_in(line)]


@pytest.mark.parametrize("line", RUNS)
def test_a_command_is_found_once_wherever_it_runs(line):
    assert words_in(line).count(["git", "push"]) == 1


@pytest.mark.parametrize("line", MENTIONS)
def test_a_mention_is_no_command(line):
    assert "git" not in [command.program for command in commands_in(line)]


@pytest.mark.parametrize(
    ("line", "prefix"),
    [
        ("A=1 sudo -u app timeout 9 x", "A=1 sudo -u app timeout 9"),
        ("export A='1'; source venv && x", "export A=1 source venv"),
        ("(export A=1); B=1 a; x", ""),
        ("env A=1 bash -c 'B=2 x'", "env A=1 bash -c B=2"),
    ],
)
def test_the_prefix_holds_wrappers_and_environment(line, prefix):
    assert commands_in(line)[-1].prefix == prefix.split()


@pytest.mark.parametrize(
    ("line", "deciding"),
    [
        *(("a && b", "ab"), ("a; b", "b"), ("a | b", "b"), ("a || b", ""), ("a || b && c", "c")),
        *(("a && b >x | c", "ac"), ("a &", ""), ("! a", ""), ("a $(b)", "a"), ("(a; b) # c", "b")),
    ],
)
def test_which_commands_decide_the_status(line, deciding):
    assert [each.program for each in commands_in(line) if each.decides_status] == list(deciding)


@pytest.mark.parametrize(
    ("line", "hiding"),
    [
        *(("a && b 2>/dev/null", "b"), ("a &>/dev/null", "a"), ("a >/dev/null 2>&1", "a")),
        *(("a 2>&1 >/dev/null", ""), ("{ a; b; } 2>/dev/null", "ab"), ("a 2>log", "")),
    ],
)
def test_which_commands_hide_errors(line, hiding):
    assert [each.program for each in commands_in(line) if each.hides_errors] == list(hiding)


def test_a_substitution_keeps_its_text():
    message = "$(cat <<'EOF'\nIt's \"done\" :)\n\nCo-Authored-By: `A`\nEOF\n)"
    cat, git = commands_in(f'git commit -m "{message}"')
    assert git.arguments == ["commit", "-m", message]
    assert cat.stdin == 'It\'s "done" :)\n\nCo-Authored-By: `A`\n'


@pytest.mark.parametrize("piece", ["$(", "(", "{ ", "sudo ", "eval ", "a;", "a&&", "`a` ", "<<a\n"])
def test_a_huge_line_is_bounded(piece):
    start = time.thread_time()
    assert len(commands_in(piece * 5000 + "a" + ")" * 5000)) <= MAX_COMMANDS
    assert time.thread_time() - start < 5


PIECES = [*"ab \n\t\\'\"`$(){}[]<>|&;#=!-é\0\ud800", "<<E", "\nE\n", "$(", "eval ", "sh -c ", "if "]


@given(st.lists(st.sampled_from(PIECES + RUNS), max_size=30).map("".join))
def test_no_line_raises(line):
    commands_in(line)


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=6))
def test_quoting_round_trips(arguments):
    line = shlex.join(["x", *arguments])
    assert words_in(line) == [["x", *arguments]]
    assert words_in(shlex.join(["sh", "-c", line]))[1:] == [["x", *arguments]]


def test_it_loads_the_way_a_hook_runs():
    root = str(Path(shell_line.__file__).parents[2])
    code = (
        f"import sys; sys.path.append({root!r}); from tiers.text.shell_line import commands_in;"
        "assert commands_in('a | b')[1].program == 'b'"
    )
    subprocess.run([sys.executable, "-I", "-S", "-c", code], check=True)
