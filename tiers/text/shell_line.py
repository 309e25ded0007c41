"""The commands that a line of shell would run."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from tiers.text.shell_syntax import Parser, Script, TooComplexError, decode, descendants, expand
from tiers.text.shell_wrappers import ASSIGNMENT, run_by

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tree_sitter import Node

MAX_CHARACTERS = 200_000
MAX_COMMANDS = 2_000
MAX_DEPTH = 40
# Keeps the reading of a long pipeline linear.
_MOST_READERS = 8

_CHAINS = ("list", "pipeline", "redirected_statement", "negated_command")
_SIMPLE = (
    "command",
    "declaration_command",
    "unset_command",
    "variable_assignment",
    "variable_assignments",
)
_BLOCKS = ("program", "subshell", "compound_statement", "do_group")
_BRANCHES = (
    "if_statement",
    "elif_clause",
    "else_clause",
    "while_statement",
    "for_statement",
    "c_style_for_statement",
    "case_statement",
    "case_item",
    "ERROR",
)
_WORDS = ("word", "string", "raw_string", "concatenation", "command_name", "number")
_KEYWORDS = (
    "{",
    "}",
    "!",
    "if",
    "then",
    "elif",
    "else",
    "fi",
    "do",
    "done",
    "while",
    "until",
    "esac",
)
_PIPES = ("|", "|&")
_REDIRECTION = re.compile(rb"(\d*)(<<<|&>>?|[<>]&-?|>[>|]?|<)")


class Command:
    """One program with its arguments, without quotes or redirections.

    `program` has no folder, though it was given one if it `has_folder`.
    `prefix` are the words that wrap it or set its environment, and `stdin`
    is the text of its heredoc. It `decides_status` if the line cannot pass unless it does, and
    `hides_errors` if its error output is thrown away. `follows` is the `|`, `||` or `&&` before it,
    if any. `readers` are the programs that its output is piped through, with "" for wherever else
    it is sent, such as a file. It `is_wrapper` if it only runs the next, as `sudo` does.
    """

    def __init__(
        self,
        program: str,
        arguments: list[str],
        *,
        prefix: list[str],
        stdin: str = "",
        decides_status: bool = True,
        hides_errors: bool = False,
        follows: str = "",
        readers: frozenset[str] = frozenset(),
    ) -> None:
        self.program = program.rpartition("/")[2]
        self.has_folder = "/" in program
        self.arguments = arguments
        self.prefix = prefix
        self.stdin = stdin
        self.decides_status = decides_status
        self.hides_errors = hides_errors
        self.follows = follows
        self.readers = readers
        self.is_wrapper = False

    def inner(self, at: int) -> Command:
        """Return the command that its arguments are, from an index on."""
        prefix = [*self.prefix, self.program, *self.arguments[:at]]
        return Command(
            self.arguments[at], self.arguments[at + 1 :], prefix=prefix, stdin=self.stdin
        )


def commands_in(line: str) -> list[Command]:
    """Return every command that a line would run, in order.

    Every branch counts, a substitution comes before the command that holds it, and a wrapper before
    the command that it wraps. A line that is broken, or past the limits, gives what could be read.
    """
    return _read(line)[0]


def is_past_limits(line: str) -> bool:
    """Return whether a line may run commands that were not read."""
    return _read(line)[1]


# Many questions are asked of one line, and agents run the same lines many times over.
@lru_cache(maxsize=4096)
def _read(line: str) -> tuple[list[Command], bool]:
    reader = _Reader()
    reader.script(line[:MAX_CHARACTERS].encode(errors="replace"), _Context(prefix=[]))
    is_cut = reader.is_cut or len(line) > MAX_CHARACTERS or reader.parser.is_out_of_time()
    return reader.commands, is_cut


def steps_in(line: str) -> list[str]:
    """Return the text of each part of a line between one `&&` and the next."""
    if "&&" not in line:
        return [line[:MAX_CHARACTERS].strip()]
    source = line[:MAX_CHARACTERS].encode(errors="replace")
    statements = Script(source, Parser()).root.children
    stages = [stage for statement in statements for stage in _stages(statement)]
    starts = [
        stage.node.start_byte for before, stage in pairwise(stages) if before.operator == "&&"
    ]
    parts = (decode(source[start:end]) for start, end in pairwise([0, *starts, len(source)]))
    return [part.strip().removesuffix("&&").strip() for part in parts]


class _Context(NamedTuple):
    """What a command inherits. `prefix` grows with each `export`, so a subshell takes a copy."""

    prefix: list[str]
    stdin: str = ""
    decides_status: bool = True
    hides_output: bool = False
    hides_errors: bool = False
    follows: str = ""
    readers: frozenset[str] = frozenset()
    depth: int = 0

    def forked(self) -> _Context:
        return self._replace(prefix=list(self.prefix))

    def read_by(self, *readers: str) -> _Context:
        return self._replace(readers=self.readers.union(readers))


class _Stage:
    """One member of a pipeline or list, with its redirections and the operator after it."""

    def __init__(self, node: Node, *, negated: bool) -> None:
        self.node = node
        self.negated = negated
        self.redirections: list[Node] = []
        self.operator = ""


def _stages(statement: Node) -> list[_Stage]:
    """Flatten a statement, because the grammar gives `a && b >x | c` the wrong precedence."""
    stages: list[_Stage] = []
    negated = False
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        if node.type in _CHAINS:
            waiting.extend(reversed(node.children))
        elif node.type == "!":
            negated = True
        elif node.type in ("&&", "||", *_PIPES) and stages:
            stages[-1].operator = node.type
            negated = negated and node.type in _PIPES
        elif node.type == "file_redirect" and stages and not stages[-1].operator:
            stages[-1].redirections.append(node)
        elif node.is_named and node.type != "comment":
            stages.append(_Stage(node, negated=negated))
    return stages


def _readers(script: Script, stages: list[_Stage], at: int) -> Iterator[str]:
    """Yield the programs that come after one stage of a pipeline."""
    for before, stage in pairwise(stages[at : at + _MOST_READERS + 1]):
        if before.operator not in _PIPES:
            return
        name = None if stage.redirections else stage.node.child_by_field_name("name")
        yield script.word(name.start_byte, name.end_byte)[0] if name else ""


def _spans(script: Script, nodes: list[Node]) -> list[tuple[int, int]]:
    """Return where each word starts and ends. The grammar splits some words into several nodes."""
    spans: list[tuple[int, int]] = []
    for node in nodes:
        start = node.start_byte
        if node.type == "comment" or start == node.end_byte:
            continue
        if spans and not script.source[spans[-1][1] : start].replace(b"\\\n", b""):
            start = spans.pop()[0]
        spans.append((start, node.end_byte))
    return spans


def _printed(command: Command) -> str:
    """Return what a command writes to a pipe, where its words tell."""
    if command.program == "cat" and command.arguments in ([], ["-"]):
        return command.stdin
    if command.program == "echo":
        return " ".join(word for word in command.arguments if word not in ("-n", "-e"))
    if command.program == "printf":
        lines = [word for word in command.arguments if word not in ("%s", r"%s\n")]
        return "\n".join(lines).replace(r"\n", "\n")
    return ""


class _Reader:
    """Walks the scripts of one line, and gathers their commands."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.parser = Parser()
        self.is_cut = False

    def _is_too_much(self, context: _Context) -> bool:
        is_too_much = context.depth > MAX_DEPTH or len(self.commands) >= MAX_COMMANDS
        self.is_cut |= is_too_much
        return is_too_much

    def script(self, source: bytes, context: _Context) -> None:
        if not source.strip() or self._is_too_much(context):
            return
        with suppress(TooComplexError):
            script = Script(source, self.parser)
            self._block(script, script.root, context)

    def _block(self, script: Script, block: Node, context: _Context) -> None:
        children = [child for child in block.children if child.type != "comment"]
        last = max((index for index, child in enumerate(children) if child.is_named), default=0)
        loose: list[Node] = []
        for index, child in enumerate(children):
            if block.type == "ERROR" and child.type in _WORDS:
                loose.append(child)
                continue
            self._simple(script, loose, context)
            loose = []
            background = index + 1 < len(children) and children[index + 1].type == "&"
            decides = context.decides_status and index == last and not background
            inner = context._replace(decides_status=decides, depth=context.depth + 1)
            self._statement(script, child, inner.read_by("") if background else inner)
        self._simple(script, loose, context)

    def _statement(self, script: Script, statement: Node, context: _Context) -> None:
        if self._is_too_much(context):
            return
        stages = _stages(statement)
        # All that comes before the last `||`, and the pipeline after it, may fail or be skipped.
        last_or = max((at for at, stage in enumerate(stages) if stage.operator == "||"), default=-1)
        needed = last_or < 0
        piped: str | None = None
        for index, stage in enumerate(stages):
            pipes = stage.operator in _PIPES
            decides = context.decides_status and needed and not pipes and not stage.negated
            follows = stages[index - 1].operator if index else context.follows
            inner = context._replace(decides_status=decides, follows=follows.replace("|&", "|"))
            if pipes:
                inner = inner.forked()._replace(hides_output=False)
                inner = inner.read_by(*_readers(script, stages, index))
            if piped is not None:
                inner = inner.forked()._replace(stdin="")
            command = self._stage(script, stage, inner, piped or "")
            piped = None
            if pipes:
                piped = _printed(command) if command else ""
            if stage.operator == "&&" and index > last_or:
                needed = True

    def _stage(
        self, script: Script, stage: _Stage, context: _Context, piped: str
    ) -> Command | None:
        node = stage.node
        if node.type in _SIMPLE:
            if node.type == "variable_assignment":
                parts = [node]
            else:
                parts = node.children
            return self._simple(script, [*parts, *stage.redirections], context, piped)
        if node.type == "file_redirect":
            return self._simple(script, [node, *stage.redirections], context, piped)
        for redirection in stage.redirections:
            context, _ = self._redirect(script, redirection, context)
        if node.type == "subshell":
            self._block(script, node, context.forked())
        elif node.type in _BLOCKS and node.children and node.children[0].type != "((":
            self._block(script, node, context)
        elif node.type in _BRANCHES:
            self._block(script, node, context._replace(decides_status=False))
        elif node.type == "function_definition":
            if _is_used(script, node):
                self._block(script, node, context._replace(decides_status=False))
        else:
            self._word(script, (node.start_byte, node.end_byte), context)
            if node.type == "test_command":
                self._test(script, node, context)
        return None

    def _test(self, script: Script, node: Node, context: _Context) -> None:
        leaves = [leaf for leaf in descendants(node) if not leaf.children]
        words = [script.word(*span)[0] for span in _spans(script, leaves)]
        self._run(words, context, "")

    def _simple(
        self, script: Script, parts: list[Node], context: _Context, piped: str = ""
    ) -> Command | None:
        spans: list[tuple[int, int]] = []
        redirected = context
        for part in parts:
            if part.type == "subshell":
                self._block(script, part, context.forked())
            elif part.type == "file_redirect":
                redirected, arguments = self._redirect(script, part, redirected)
                spans.extend(arguments)
        plain = [part for part in parts if part.type not in ("file_redirect", "subshell")]
        for start, end in _spans(script, plain):
            # The grammar takes the descriptor of `0<file` for an argument.
            if script.source[start : end + 1] not in (b"0<", b"0>"):
                spans.append((start, end))
        words = [self._word(script, span, context) for span in sorted(spans)]
        if words and words[0] in _KEYWORDS:
            words = words[1:]
        return self._run(words, redirected, piped)

    def _redirect(
        self, script: Script, node: Node, context: _Context
    ) -> tuple[_Context, list[tuple[int, int]]]:
        """Apply a redirection, and return the arguments that follow its target."""
        spans = _spans(script, node.children_by_field_name("destination"))
        found = _REDIRECTION.match(script.source, node.start_byte)
        if not found or not spans or found[2].endswith(b"-"):
            return context, spans
        if found.start(2) in script.heredocs:
            body, expands = script.heredocs[found.start(2)]
            text = decode(body)
            if expands:
                text, scripts = expand(body, self.parser, known={}, heredoc=True)
                self._substitute(scripts, context)
            return context._replace(stdin=text), spans[1:]
        target = self._word(script, spans[0], context)
        return _redirected(context, decode(found[1]), decode(found[2]), target), spans[1:]

    def _word(self, script: Script, span: tuple[int, int], context: _Context) -> str:
        value, scripts = script.word(*span)
        self._substitute(scripts, context)
        return value

    def _substitute(self, scripts: list[bytes], context: _Context) -> None:
        for source in scripts:
            inner = context.forked()._replace(stdin="", decides_status=False, hides_output=False)
            self.script(source, inner.read_by(""))

    def _run(self, words: list[str], context: _Context, piped: str) -> Command | None:
        """Record a command, and all that it runs in its turn."""
        at = 0
        while at < len(words) and ASSIGNMENT.match(words[at]):
            at += 1
        if at == len(words) or self._is_too_much(context):
            if self.is_cut and len(self.commands) >= MAX_COMMANDS:
                raise TooComplexError
            return None
        command = Command(
            words[at],
            words[at + 1 :],
            prefix=[*context.prefix, *words[:at]],
            stdin=context.stdin,
            decides_status=context.decides_status,
            hides_errors=context.hides_errors,
            follows=context.follows,
            readers=context.readers,
        )
        self.commands.append(command)
        if command.program in ("export", "source", "."):
            context.prefix.extend(words[at:])
        self._run_inner(command, context, piped)
        command.is_wrapper = self.commands[-1] is not command and command.program != "find"
        return command

    def _run_inner(self, command: Command, context: _Context, piped: str) -> None:
        context = context._replace(depth=context.depth + 1)
        if command.program in ("find", "watch", "trap", "coproc"):
            context = context._replace(decides_status=False)
        if command.program == "xargs":
            context, piped = context._replace(stdin=""), ""
        for inner in run_by(command.program, command.arguments, context.stdin or piped):
            wrapped = context._replace(prefix=[*command.prefix, command.program, *inner.own])
            self._run(inner.words, wrapped, piped)
            if inner.script == context.stdin:
                wrapped = wrapped._replace(stdin="")
            self.script(inner.script.encode(), wrapped)


def _is_used(script: Script, function: Node) -> bool:
    """Return whether a function's name occurs outside its definition."""
    name = function.child_by_field_name("name") or function
    text = re.escape(script.source[name.start_byte : name.end_byte])
    outside = script.source[: function.start_byte] + b" " + script.source[function.end_byte :]
    return bool(re.search(rb"(?<![\w-])" + text + rb"(?![\w-])", outside))


def _redirected(context: _Context, descriptor: str, operator: str, target: str) -> _Context:
    if operator == "<<<":
        return context._replace(stdin=target + "\n")
    if operator.startswith("<"):
        return context
    hidden = target == "/dev/null"
    if operator == ">&" and target.isdigit():
        hidden = {"1": context.hides_output, "2": context.hides_errors}.get(target, False)
    elif operator.startswith("&") or (operator == ">&" and not descriptor):
        return context._replace(hides_output=hidden, hides_errors=hidden).read_by("")
    if descriptor == "2":
        return context._replace(hides_errors=hidden)
    if descriptor in ("", "1"):
        return context._replace(hides_output=hidden).read_by("")
    return context
