"""Which changes an agent may hand to the hook when its sandbox refuses them, and making them.

Only what an agent is trusted with anyway is on the list. Nothing on it runs a command, calls a
model, names a file or counts as the user's words without being found in the host's transcript.
"""

from __future__ import annotations

import io
import os
import re
import sys
from contextlib import redirect_stdout
from typing import Annotated

import click
import msgspec
from click.core import ParameterSource

from tiers.project.handover import leave_request
from tiers.redaction.redact import safe_text
from tiers.session.locate import running_session
from tiers.system import limits
from tiers.system.errors import ReadOnly, TiersError
from tiers.transient import validate

from . import commands as boundary
from .common import project, workspace
from .output import say
from .piped import piped_output, piped_text

# For each command: the parameters that may be given, and those of which one must be.
_ALLOWED = {
    "remember": (
        "words globs symbols commands before unless paths text needs needs_paths",
        "quote",
    ),
    "forget": ("ids", "quote"),
    "reflect": ("focus session", "answer"),
    "reflexion default": ("session", ""),
    "reflexion add": ("issue cause solution prevention command error pattern severity tags", ""),
    "optimize": ("focus reconsider", "accept reject share keep delete path propose"),
}
_EXPANDED = re.compile(r"[$`]|^~")
_HANDED_OVER = (
    "The sandbox keeps Tiers' memory read-only, so its hook makes this change and reports next. "
    "Do not run it again. If no report follows, nothing was saved."
)


class _Rerun(msgspec.Struct, tag=True):
    arguments: Annotated[list[str], msgspec.Meta(min_length=1)]
    stdin: str


class _Validated(msgspec.Struct, tag=True):
    """Checks run in the sandbox, so only their results cross."""

    arguments: list[str]
    level: str
    focus: str
    findings: list[validate.CheckResult]


class _Order(msgspec.Struct):
    """What the hook knows: `typed` are the arguments of each `tiers` in the agent's own command."""

    requests: list[str]
    typed: list[list[str]]
    is_reviewing: bool


def hand_over_command(arguments: list[str], refusal: ReadOnly) -> None:
    """Leave a refused command for the hook, or raise the reason why it cannot be."""
    if not running_session():
        raise refusal
    name, context = _parsed(arguments)
    if not _is_allowed(name, context):
        remedy = "Ask the user to run it in a terminal."
        if name == "remember":
            remedy = "With --quote 'THEIR EXACT WORDS' it works here too."
        raise TiersError(f"{refusal} {remedy}")
    if not (notice := _leave(_Rerun(arguments, _stdin_used(context)))):
        raise refusal
    say(notice)


def hand_over_validation(
    request: validate.ValidationRequest, findings: list[validate.CheckResult]
) -> str:
    """Leave the results for the hook to record if that can be done, and return what to say."""
    results = _Validated(sys.argv[1:], request.level, request.focus, findings)
    notice = _leave(results) if running_session() else ""
    return notice or "No record was kept, since the memory is read-only here."


def _leave(request: _Rerun | _Validated) -> str:
    # A hook that has never run here, as before the user trusts it, will not run now.
    if not os.path.isdir(project().state_file("agents")):
        return ""
    try:
        return f"{_HANDED_OVER}\n{leave_request(msgspec.json.encode(request).decode())}"
    except OSError:
        return ""


def _parsed(arguments: list[str]) -> tuple[str, click.Context]:
    """Return a command's whole name, and its parameters as it would read them."""
    name, *rest = arguments
    context = click.Context(boundary.tiers)
    command = boundary.tiers.get_command(context, name)
    if isinstance(command, click.Group):
        if rest[:1] not in (["add"], ["match"]):
            rest.insert(0, "default")
        name, command = f"{name} {rest[0]}", command.get_command(context, rest.pop(0))
    if not command:
        raise TiersError(f"`{name}` is not a command.")
    return name, command.make_context(name, rest)


def _is_allowed(name: str, context: click.Context) -> bool:
    if name not in _ALLOWED:
        return False
    optional, needed = (set(names.split()) for names in _ALLOWED[name])
    sources = {key: context.get_parameter_source(key) for key in context.params}
    given = {key for key, source in sources.items() if source is ParameterSource.COMMANDLINE}
    return given <= optional | needed and bool(given & needed or not needed)


def _stdin_used(context: click.Context) -> str:
    if context.params.get("words") == ("-",):
        return piped_text(limits.STATEMENT_CHARS)
    if context.params.get("answer") == "-":
        return piped_text(limits.ANSWER_CHARS)
    if context.params.get("error") == "-":
        return piped_output()
    return ""


def _rerun(request: _Rerun, order: _Order) -> None:
    name, context = _parsed(request.arguments)
    if not _is_allowed(name, context):
        raise TiersError("That cannot be done from a sandbox; ask the user to run it.")
    if name == "optimize" and not order.is_reviewing:
        raise TiersError("Nothing was changed: from a sandbox, the user must start the review.")
    if name == "reflect":
        # The sandbox could not note which messages its brief held.
        session = [f"--session={context.params['session'] or ''}"]
        with redirect_stdout(io.StringIO()):
            boundary.tiers.main(["reflect", "--brief", *session], standalone_mode=False)
    sys.stdin = io.TextIOWrapper(io.BytesIO(request.stdin.encode()), "utf-8")
    piped_text.cache_clear()
    piped_output.cache_clear()
    boundary.tiers.main(request.arguments, "tiers", standalone_mode=False)


def _record(request: _Validated) -> None:
    if request.arguments[:1] != ["validate"]:
        raise TiersError("Nothing was recorded: the command did not run `tiers validate` itself.")
    findings = [
        validate.CheckResult(**{key: safe_text(text) for key, text in vars(finding).items()})
        for finding in request.findings
    ]
    asked = validate.ValidationRequest(
        level=safe_text(request.level), focus=safe_text(request.focus)
    )
    with workspace() as memory:
        path = validate.record(memory, asked, findings).path
        if not path:
            raise ReadOnly(memory.project.local_store)
        say(f"The record is {memory.project.shown(path)}")


def _check_typed(arguments: list[str], order: _Order) -> None:
    """Refuse a request that something else printed, such as a file that the agent showed.

    Each command that was typed answers for one request, with the very same arguments.
    """
    typed = next((words for words in order.typed if _expands_to(words, arguments)), None)
    if typed is None:
        raise TiersError("A printed request was ignored: this call did not run that command.")
    order.typed.remove(typed)


def _expands_to(typed: list[str], arguments: list[str]) -> bool:
    """Whether some words are these arguments, once the shell has filled in their variables."""
    if len(typed) != len(arguments):
        return False
    return all(
        word == given or (_EXPANDED.search(word) and given.startswith(_EXPANDED.split(word)[0]))
        for word, given in zip(typed, arguments, strict=True)
    )


def _carry_out() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=_Order)
    for text in order.requests:
        try:
            request = msgspec.json.decode(text, type=_Rerun | _Validated)
            _check_typed(request.arguments, order)
            if isinstance(request, _Rerun):
                _rerun(request, order)
            else:
                _record(request)
        except (TiersError, msgspec.DecodeError) as error:
            say(f"Failed: {safe_text(str(error))}")


if __name__ == "__main__":
    boundary.run_guarded(_carry_out)
