"""The syntax tree of a shell script, and the values of its words.

The grammar misreads some valid shell. It is therefore given a copy in which those parts are masked
byte for byte, and all text is taken from the original at the same offsets.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from tiers.system.libraries import enable_libraries

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

# Of processor time, so that a busy machine reads as much as an idle one.
MAX_SECONDS = 0.5

_CHUNK = 256
# An escape, a lone `$`, a `-` before `2>`, and whatever is not ASCII.
_MISREAD = re.compile(rb"\\[^\n']|(?<!\$)\$(?=[\s/.,:%=^~+\]}])|-(?=\s+\d+[<>])(?<!&-)|[\x80-\xff]")
_HEREDOC = re.compile(rb"""<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)""")
_BACKTICKS = re.compile(rb"`((?:\\.|[^`\\])*)`", re.DOTALL)
_ANSI_STRING = re.compile(rb"\$'((?:\\.|[^'\\])*)'", re.DOTALL)
_PLAIN = re.compile(rb""".[^\\'"`$<>]*""", re.DOTALL)
_TIMED_BLOCK = re.compile(rb"(?:time|coproc)[ \t]+(?:\(|(?:\{|!|for|while|until|if|case)\s)")
_OPENING = re.compile(rb"[$<>]\(")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


class TooComplexError(Exception):
    """A line needs more work than a hook can wait for."""


class Parser:
    """A parser with one allowance of work for a line and all the scripts inside it."""

    def __init__(self) -> None:
        self._parser = _bash_parser()
        self._deadline = time.thread_time() + MAX_SECONDS

    def is_out_of_time(self) -> bool:
        return time.thread_time() > self._deadline

    def check_time(self) -> None:
        if self.is_out_of_time():
            raise TooComplexError

    def parse(self, source: bytes) -> Node:
        """Return the tree of a script, or of as much of it as there was time for."""
        self.check_time()
        source += b"\n"

        def read(offset: int, _point: object) -> bytes:
            if time.thread_time() > self._deadline:
                return b""
            return source[offset : offset + _CHUNK]

        return self._parser.parse(read).root_node


def _bash_parser() -> tree_sitter.Parser:
    enable_libraries()
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def descendants(root: Node) -> Iterator[Node]:
    """Yield a node and all below it, in the order of the text."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(node.children))


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


class Script:
    """A parsed script.

    `heredocs` has each body, and whether it expands, by the offset of its `<<`.
    """

    def __init__(self, source: bytes, parser: Parser) -> None:
        self.source = source
        self.parser = parser
        self.heredocs: dict[int, tuple[bytes, bool]] = {}
        self._bodies: dict[int, int] = {}
        masked = _MISREAD.sub(lambda found: b"_" * len(found[0]), source)
        self._masked = bytearray(masked.replace(b"<<<", b"<  "))
        self.root = parser.parse(bytes(self._masked))
        # If time runs out, the last whole tree is right as far as the masking got.
        with suppress(TooComplexError):
            while self._mask_next():
                root = parser.parse(bytes(self._masked))
                parser.check_time()
                self.root = root
        self._substitutions = {
            source.find(b"(", node.start_byte) - 1: node.end_byte
            for node in (descendants(self.root) if b"(" in source else ())
            if node.type in _SUBSTITUTIONS and node.children[0].type != "`"
        }

    def _mask_next(self) -> bool:
        """Mask the first thing that the grammar may misread: the tree after it is in doubt."""
        ends: list[int] = []
        for node in descendants(self.root):
            if ends and node.start_byte >= min(ends):
                break
            if node.type in ("<<", "<<-") and self._mask_heredoc(node):
                return True
            if node.type in ("`", "``", "$`") and self._mask_backticks(node):
                return True
            if (
                node.type in ("==", "=~")
                and node.parent
                and node.parent.type in ("command", "ERROR")
            ):
                self._masked[node.start_byte : node.end_byte] = b"%" * (
                    node.end_byte - node.start_byte
                )
                return True
            if node.type in ("command", "file_redirect", "redirected_statement"):
                ends.extend(self._missed_ends(node))
        if not ends:
            return False
        self._masked[min(ends)] = ord(";")
        return True

    def _missed_ends(self, node: Node) -> Iterator[int]:
        """Yield the offsets where a command ends although the grammar read on."""
        parts = [child for child in node.children if child.type != "comment"]
        for index, part in enumerate(parts[:-1]):
            end = part.end_byte
            gap = self._masked[end : parts[index + 1].start_byte]
            if (b"\n" in gap.replace(b"\\\n", b"") and gap[:1].isspace()) or (
                part.type == "command_name" and _TIMED_BLOCK.match(self._masked, part.start_byte)
            ):
                yield end

    def _mask_backticks(self, node: Node) -> bool:
        found = _BACKTICKS.match(self.source, self.source.find(b"`", node.start_byte))
        if node.is_missing or not found:
            return False
        self._masked[found.start() : found.end()] = b"%" * len(found[0])
        return True

    def _mask_heredoc(self, node: Node) -> bool:
        """Turn a heredoc into a plain redirection, and keep its body."""
        found = _HEREDOC.match(self.source, self.source.find(b"<<", node.start_byte))
        if not found or (node.parent and node.parent.type == "binary_expression"):
            return False
        delimiter = re.sub(rb"""['"\\]""", b"", found[2])
        line_end = self._line_end(found.end())
        start = self._bodies.get(line_end, line_end)
        indent = rb"\t*" if found[1] else b""
        closing = re.compile(b"\n" + indent + re.escape(delimiter) + rb"(?=\n|\)|\Z)")
        body_end = end = len(self.source)
        if last := closing.search(self.source, start):
            body_end, end = last.start() + 1, last.end()
        body = self.source[start + 1 : body_end]
        if found[1]:
            body = re.sub(rb"(?m)^\t+", b"", body)
        self.heredocs[found.start()] = (body, delimiter == found[2])
        self._bodies[line_end] = end
        self._masked[found.start() : found.end()] = b"<".ljust(len(found[0]), b"%")
        self._masked[start:end] = b"\n".ljust(end - start)[: end - start]
        return True

    def _line_end(self, start: int) -> int:
        rest = re.compile(rb"""(?:[ \t]#[^\n]*|\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\n])*""", re.DOTALL)
        found = rest.match(self.source, start)
        if found:
            return found.end()
        return start

    def word(self, start: int, end: int) -> tuple[str, list[bytes]]:
        """Return a word without its quotes, and the scripts that are substituted into it."""
        known = {}
        for found in _OPENING.finditer(self.source, start, end):
            if closing := self._substitutions.get(found.start()):
                known[found.start() - start] = closing - start
        return expand(self.source[start:end], self.parser, known=known)


def expand(
    text: bytes, parser: Parser, *, known: dict[int, int], heredoc: bool = False
) -> tuple[str, list[bytes]]:
    """Unquote a word or a heredoc's body. Substitutions keep their text, and are also returned.

    `known` has the ends of the substitutions that are already parsed, by their starts.
    """
    value: list[bytes] = []
    scripts: list[bytes] = []
    quoted = heredoc
    at = 0
    while at < len(text):
        pair = text[at : at + 2]
        if pair.startswith(b"\\"):
            value.append(_unescape(pair, quoted=quoted, heredoc=heredoc))
            end = at + 2
        elif at in known or (pair == b"$(" and not text.startswith(b"$((", at)):
            end = known.get(at) or at + _substitution_length(text[at:], parser)
            value.append(text[at:end])
            scripts.append(text[at + 2 : end].removesuffix(b")"))
        elif found := _BACKTICKS.match(text, at):
            value.append(found[0])
            scripts.append(re.sub(rb"\\([`$\\])", rb"\1", found[1]))
            end = found.end()
        elif pair.startswith(b'"') and not heredoc:
            quoted = not quoted
            end = at + 1
        elif pair == b'$"' and not quoted:
            end = at + 1
        elif not quoted and (found := _ANSI_STRING.match(text, at)):
            value.append(found[1].replace(rb"\n", b"\n").replace(rb"\'", b"'"))
            end = found.end()
        elif pair.startswith(b"'") and not quoted:
            value.append(text[at + 1 :].partition(b"'")[0])
            end = at + len(value[-1]) + 2
        else:
            found = _PLAIN.match(text, at)
            end = found.end() if found else len(text)
            value.append(text[at:end])
        at = end
    return decode(b"".join(value)), scripts


def _unescape(pair: bytes, *, quoted: bool, heredoc: bool) -> bytes:
    if pair == b"\\\n":
        return b""
    if pair == b'\\"' and not heredoc:
        return b'"'
    if quoted and pair[1:] not in b"$`\\":
        return pair
    return pair[1:] or pair


def _substitution_length(text: bytes, parser: Parser) -> int:
    """Return the length of the `$(…)` that starts a text, of which the rest need not be shell."""
    end = text.find(b")") + 1
    with suppress(TooComplexError):
        while end:
            if not Script(text[:end], parser).root.has_error:
                return end
            end = text.find(b")", end) + 1
    return len(text)
