import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest
from shop import MISSING_YAML, TIERS, eventually

from tiers import __version__
from tiers.api import Tiers, TiersError


def heed_ctrl_c():
    """A shell starts a background job with SIGINT ignored, and every child inherits that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def in_terminal(shop, *args, **environment):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(
        [TIERS, *args], cwd=shop.root, env=os.environ | environment, **streams
    )
    os.close(theirs)
    output = b""
    with process, suppress(OSError):
        while chunk := os.read(ours, 4096):
            output += chunk
    return output.decode()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["reflect", "--transcript", "gone.jsonl"], "gone.jsonl (No such file"),
        (["history", "--transcript", "."], "which is not a file"),
        (["reflect", "--transcript", ".memory/tiers.toml"], "is not a transcript"),
        (["reflect"], "no transcript yet"),
        (["show", "nope"], "No memory has the id or the words `nope`"),
        (["history", "nope"], "No message has"),
        (["undo"], "nothing to undo"),
        (["remember", " "], "nothing to remember"),
        (["remember", "x" * 20_000], "over 10,000"),
        (["report", "-o", ".memory/tiers.toml"], "is not a report"),
        (["import", "gone"], "does not exist"),
        (["optimize", "--accept", "zz"], "No single open proposal"),
    ],
)
def test_bad_input_gets_one_sentence_with_its_cause_and_remedy(shop, args, cause):
    done = shop.run(*args, code=1)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n"), ";" in done.stderr) == ("", 1, True)


def test_without_init_a_command_says_so_but_a_brief_does_not_abort_its_skill(bare):
    assert "run `tiers init`" in bare.run("list", code=1).stderr
    for name in ("reflect", "reflexion", "optimize"):
        assert "tiers init" in bare.run(name, "--brief").stdout


@pytest.mark.cold
def test_help_version_and_did_you_mean(shop):
    assert "Every day:" in shop.run("--help").stdout
    assert shop.run("--version").stdout == f"tiers {__version__}\n"
    assert "not a number" in shop.run("prune", "--older-than", "nan", code=2).stderr
    assert "Did you mean 'search'?" in shop.run("serach", code=2).stderr
    known = shop.json("remember", "Use tabs.")["id"]
    assert "`tiers list` shows the ids" in shop.run("show", "z" + known[1:], code=1).stderr
    assert shop.json("show", known[:3])["text"] == "Use tabs."


def test_the_shell_completes_commands_and_ids(shop):
    known = shop.json("remember", "Use tabs.")["id"]

    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return shop.run(_TIERS_COMPLETE="bash_complete", **words).stdout.split()

    assert completions("tiers refl") == ["plain,reflect", "plain,reflexion"]
    assert completions("tiers why ") == [f"plain,{known}"]


def test_colour_and_progress_are_for_terminals_only(shop):
    shop.run("remember", "Use tabs.")
    assert "\x1b[" in in_terminal(shop, "status")
    assert "\x1b[" not in in_terminal(shop, "status", NO_COLOR="1") + shop.run("status").stdout
    assert len(shop.run("status").stdout.splitlines()) < 24
    for run, expected in ((in_terminal, True), (lambda s, *a, **e: s.run(*a, **e).stderr, False)):
        shop.transcript()
        shop.transcript()
        assert ("Reading transcripts" in run(shop, "upkeep", TERM="xterm")) == expected


def test_lines_are_cut_to_the_width_that_columns_gives(shop):
    rule = "Run the linter, the type checker and the whole of the test suite before every push."
    shop.run("remember", rule)
    assert rule in in_terminal(shop, "list", COLUMNS="160")
    assert rule not in in_terminal(shop, "list", COLUMNS="60")


def test_a_broken_pipe_and_ctrl_c_are_quiet(shop):
    shop.note("a.md", "Use tabs.")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        piped = subprocess.run([TIERS, "list"], cwd=shop.root, stdout=pipe, stderr=subprocess.PIPE)
    assert piped.returncode != 0
    assert piped.stderr == b""
    command = [TIERS, "validate", "--run", "touch started; sleep 60"]
    with subprocess.Popen(
        command, cwd=shop.root, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c
    ) as process:
        assert eventually((shop.root / "started").exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")


def test_edit_can_be_undone_and_keeps_your_version_if_the_file_changed(shop):
    known = shop.json("remember", "Use tabs.")["id"]
    shop.run("edit", known, EDITOR="sed -i s/tabs/spaces/")
    assert shop.knowledge() == ["Use spaces."]
    shop.run("undo")
    racing = shop.write(
        "editor", '#!/bin/sh\necho mine >> "$1"; echo theirs >> .memory/knowledge/local/*.md'
    )
    racing.write_text(
        racing.read_text().replace(
            ".memory/knowledge/local/*.md", f'"{shop.memories()[0]["path"]}"'
        )
    )
    kept = shop.run("edit", known, EDITOR=f"sh '{racing}'", code=1).stderr.partition(
        "Your version is in "
    )[2]
    assert shop.knowledge() == ["Use tabs.\ntheirs"]
    assert (shop.root / kept.strip().removesuffix(".")).read_text().endswith("mine\n")


def test_the_python_api(shop, tmp_path):
    memory = Tiers(shop.root)
    saved = memory.remember("Use tabs.")
    assert (saved.op, memory.remember("use tabs").op) == ("ADD", "NOOP")
    assert [hit.id for hit in memory.search("tabs", tier="semantic")] == [saved.id]
    assert "Use tabs." in memory.load(agent="Explore")
    lesson = memory.add_lesson(issue="No yaml", solution="Install it", error=MISSING_YAML)
    assert (memory.match_lesson(MISSING_YAML), memory.match_lesson("other")) == (lesson, None)
    memory.forget(saved.id)
    assert memory.memories() == [lesson]
    with pytest.raises(TiersError, match="tiers init"):
        Tiers(tmp_path)


@pytest.mark.parametrize("args", [["forget", "tabs"], ["undo"], ["prune"], ["optimize", "--yes"]])
def test_a_dry_run_says_so_in_place_of_the_next_step_and_json_comes_alone(shop, args):
    shop.run("remember", "Use tabs.")
    said = shop.run(*args, "--dry-run").stderr
    assert said.endswith("Dry run: no memory was changed.\n")
    assert "tiers undo" not in said
    done = shop.run(*args, "--dry-run", "--json")
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
    assert shop.knowledge() == ["Use tabs."]
