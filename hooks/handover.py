"""Finishing, outside the sandbox, a `tiers` command that could not write inside it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from tempfile import TemporaryFile

from tiers.hosts.hook_events import AfterTool
from tiers.project.handover import SESSION_VARIABLE, take_requests
from tiers.system import IS_WINDOWS
from tiers.text.markup import escape_tags, framed
from tiers.text.powershell import as_posix
from tiers.text.shell_line import commands_in

from .agent import Agent

# The host allows a hook ten seconds.
_PATIENCE = 8
_MOST_BYTES = 4000


def on_handover(agent: Agent, event: AfterTool) -> str:
    commands = commands_in(as_posix(event.command) if IS_WINDOWS else event.command)
    typed = [c.arguments for c in commands if c.program in ("tiers", "tiers.exe")]
    if not typed or not (requests := take_requests(agent.project, event.output)):
        return ""
    order = {"requests": requests, "typed": typed, "is_reviewing": agent.is_reviewing()}
    with TemporaryFile() as given, TemporaryFile() as printed:
        given.write(json.dumps(order).encode())
        given.seek(0)
        # -P keeps a repository's own files off the import path.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tiers.cli.handover"],
            cwd=agent.project.root,
            env=os.environ | {SESSION_VARIABLE: event.caller.session},
            stdin=given,
            stdout=printed,
            stderr=printed,
            start_new_session=True,
        )
        try:
            process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            return framed(["Tiers is still making that change; `tiers log` will show it."])
        printed.seek(0)
        text = printed.read(_MOST_BYTES).decode("utf-8", "replace").strip()
    return framed(["The result of that `tiers` command:", escape_tags(text)])
