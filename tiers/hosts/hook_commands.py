"""The line that a host runs for a hook: writing it, recognising it and trying it."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from importlib.resources import files
from typing import get_args

from tiers.hosts import NAMES
from tiers.hosts.config import Diagnosis
from tiers.hosts.hook_events import ECHO_KEY
from tiers.system.processes import git, run_bounded
from tiers.system.shells import Shell, Syntax, hook_shell, unfailing_line, words_of
from tiers.text.width import shorten

_OURS = re.compile(rf"""hooks[/\\]run\.py['"]? (?:{"|".join(NAMES)})\b""")
_PATIENCE = 20
# A shell that recodes its input would spoil every prompt that is not ASCII.
_ECHOED = "é記"


def hook_words(host: str) -> list[str]:
    """Return the program and arguments of a hook, for a host that needs no shell."""
    script = str(files("tiers.hooks").joinpath("run.py"))
    return [sys.executable, "-I", "-S", script, host]


def hook_command(host: str, shell: Shell | None = None) -> str:
    """Return the line for a shell, by default the one that most hosts pick on this machine."""
    # If Tiers is gone Python exits 2, and on that the host would discard the user's prompt.
    return unfailing_line(hook_words(host), (shell or hook_shell()).syntax)


def is_hook_command(command: str) -> bool:
    """Return whether any release of Tiers wrote this, for any shell."""
    return bool(_OURS.search(command))


def try_command(command: str, settings: str, shell: Shell, remedy: str) -> Diagnosis | None:
    """Run a command from a settings file as its host would, and say what is wrong, if anything."""
    for path in filter(os.path.isabs, words_of(command)):
        if not os.path.exists(path):
            return Diagnosis("problem", f"They run {path}, which is gone.", remedy)
    if not _is_this_installation(command) and _is_committed(settings):
        detail = f"{settings} is in git and has another installation's command, so it was not run."
        return Diagnosis("note", detail, remedy)
    payload = json.dumps({ECHO_KEY: _ECHOED}, ensure_ascii=False)
    try:
        done = run_bounded(shell.invocation(command), tempfile.gettempdir(), _PATIENCE, payload)
    except (OSError, ValueError) as error:
        return Diagnosis("problem", f"They cannot be run in {shell.name}: {error}.", remedy)
    if done.code == 0 and done.stdout.strip() == json.dumps(_ECHOED):
        return None
    cause = done.stderr.strip() or done.stdout.strip()
    if done.code is None:
        cause = f"there was no answer in {_PATIENCE} seconds"
    cause = shorten(" ".join(cause.split()), 200).rstrip(".") or "Tiers did not answer"
    return Diagnosis("problem", f"They fail in {shell.name}: {cause}.", remedy)


def _is_this_installation(command: str) -> bool:
    lines = (unfailing_line(hook_words(host), each) for host in NAMES for each in get_args(Syntax))
    return command in lines


def _is_committed(path: str) -> bool:
    """Return whether a pull could have written the file, and so chosen what `doctor` runs."""
    folder, name = os.path.split(os.path.realpath(path))
    return bool(git(folder, "ls-files", "--", name))
