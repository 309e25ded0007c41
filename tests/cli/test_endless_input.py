"""Input past a limit is refused before it is all read."""

import os
import shlex
import subprocess
import time

import pytest
from records import assistant, user
from shop import TIERS

from tiers.worker.reflect_command import reflect


def within_limits(shop, line):
    line = f"ulimit -v 900000; ulimit -f 20000; {line}".replace("TIERS", shlex.quote(TIERS))
    return subprocess.run(line, shell=True, cwd=shop.root, capture_output=True, timeout=60)


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("yes | TIERS remember -", "over 10,000 characters"),
        ("TIERS search - </dev/zero", "over 1,000,000 characters"),
        ("yes | TIERS reflect --transcript t.jsonl --apply -", "over 1,000,000 characters"),
        ("TIERS reflexion match </dev/zero", "over 1,000,000,000 bytes"),
        ("TIERS history --transcript /dev/zero", "not a file"),
        ("TIERS remember - <&-", "closed"),
    ],
)
def test_endless_input_is_refused(shop, line, refusal):
    assert refusal in within_limits(shop, line).stderr.decode()


def test_a_huge_export_is_refused_unread(shop):
    os.truncate(shop.write("all.jsonl", ""), 10**10)
    assert b"over the limit" in within_limits(shop, "TIERS import all.jsonl").stderr


def test_the_end_of_a_long_log_is_matched(shop):
    shop.add_lesson()
    log = (
        "(yes 'compiling é' | head -n 900000; echo \"ModuleNotFoundError: No module named 'yaml'\")"
    )
    assert b"pyyaml" in within_limits(shop, f"{log} | TIERS reflexion match").stdout


def test_a_hook_gives_up_on_endless_input(shop):
    done = within_limits(shop, f"yes | {shop.hook_command()}")
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)])
def test_settings_that_never_end_stop_nothing(shop, make):
    make(shop.history / "settings.toml")
    assert within_limits(shop, "TIERS list").returncode == 0


@pytest.mark.parametrize("filler", [".\n", "\n", " \n", "todo\n\n"])
def test_wordless_lines_take_linear_time(shop, filler):
    reply = f"Todo\n{filler * (90_000 // len(filler))}Hm.\nNext steps:\n\n- Ship the grid"
    path = shop.transcript(user("Print the grid."), assistant(reply))
    began = time.process_time()
    with shop.open() as workspace:
        assert "- Ship the grid" in reflect(workspace, [str(path)], "").record.text
    assert time.process_time() - began < 2


def test_a_chatty_check_keeps_only_its_end(shop):
    done = within_limits(
        shop, "TIERS validate --run 'yes | head -c 50000000; echo $((6*7)); false'"
    )
    assert b" 42\n" in done.stdout
