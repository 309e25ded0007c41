"""The files that a shell command prints. On the hook path."""

from __future__ import annotations

import os

_READERS = frozenset("cat sed head tail nl bat less awk rg grep Get-Content gc type".split())
_OPERATORS = ";&|()\n"
_MOST_FILES = 20


def shown_files(line: str, folder: str) -> list[str]:
    # Most lines name no reader, and are spared the parser.
    words = line.translate(dict.fromkeys(map(ord, ";&|(/'\""), " ")).split()
    first = next((at for at, word in enumerate(words) if word in _READERS), len(words))
    # In `make | tail -n 9`, it is given no file.
    if all(word in _READERS or word[0] == "-" or word.isdigit() for word in words[first:]):
        return []
    # Many commands read a file, and the real parser would double the hook's time.
    # A wrong guess costs one note, given early or late.
    from shlex import shlex

    lexer = shlex(line[:4000], posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split = " \t<", True
    lexer.escape = lexer.commenters = ""
    found, program = [], ""
    try:
        for word in filter(None, lexer):
            if not word.strip(_OPERATORS):
                program = ""
            elif not program:
                program = os.path.basename(word)
            elif program == "cd":
                folder = os.path.join(folder, word)
            elif program in _READERS and os.path.isfile(path := os.path.join(folder, word)):
                found.append(path)
    except ValueError:
        # A quote was left open, as in a heredoc of prose.
        pass
    return list(dict.fromkeys(found))[:_MOST_FILES]
