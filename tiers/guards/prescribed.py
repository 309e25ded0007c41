"""What a rule says to do instead, which its own guard must not stop."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tiers.guards.matching import meets
from tiers.language.meaning import claim_of
from tiers.text.shell_line import commands_in

_ADVISED = re.compile(
    r"(?i)\b(?:use|using|run|call|prefer|through|via|with|instead:?|always) +"
    r"(?:(?:use|run|call|it|them|as|only|with|through|via) +)*"
    r"(?:`([^`\n]+)`|(\w[^,;`\n]*?)(?=[,;\n]|\. |\.?$))"
)
_STAND_IN = "advisedx"


def spared_words(rule: str, patterns: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return the words that set apart each command that a rule advises and a pattern meets.

    Those are its runner, its variables and its further flags: `uv run` of `uv run pytest`.
    """
    found = []
    for advised in _ADVISED.finditer(rule):
        group = advised.lastindex or 1
        masked = rule[: advised.start(group)] + _STAND_IN + rule[advised.end(group) :]
        if _STAND_IN in claim_of(masked).denied:
            continue
        for command in commands_in(advised[group]):
            for words in patterns:
                met = meets(command, words)
                if met and (own := _extras([*met.prefix, *met.arguments], met.prefix, words)):
                    found.append(own)
    return found


def _extras(said: list[str], prefix: list[str], pattern: Sequence[str]) -> list[str]:
    # With a runner in front, the flags are only an example.
    own = prefix[:1] or [word for word in said if word.startswith("--") or "=" in word]
    return [re.sub("=.*", "=*", word) for word in own if word not in pattern]
