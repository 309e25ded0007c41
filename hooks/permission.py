"""Recognising the few Tiers commands that an agent may run with no permission prompt.

This is far stricter than a shell: a line that it cannot read exactly gets the usual prompt.
"""

from __future__ import annotations

_GUARDING = (
    "--guard",
    "--guard-before",
    "--unless",
    "--guard-path",
    "--guard-text",
    "--needs",
    "--needs-path",
)
# For each command: the options that take a value, and the one that it cannot do without.
_ALLOWED = {
    "search": (("--tier", "--tag", "--agent", "--since", "--until", "--limit"), ""),
    "remember": (("--quote", "--path", "--symbol", *_GUARDING), "--quote"),
    "forget": (("--quote",), "--quote"),
}
_HARMLESS = "-_.,:/=+@%"


def is_preapproved(line: str) -> bool:
    if not line.startswith("tiers "):
        return False
    words = _words(line.strip().removesuffix(" 2>&1").replace(" \\\n", " "))
    if len(words) < 3 or words[1] not in _ALLOWED:
        return False
    options, required = _ALLOWED[words[1]]
    given, rest = {""}, iter(words[2:])
    for word in rest:
        name, has_value, _ = word.partition("=")
        if name in options:
            given.add(name)
            if not has_value and next(rest, None) is None:
                return False
        elif word.startswith("-") and word != "--json":
            return False
    return required in given


def _words(line: str) -> list[str]:
    """Return the words of one plain command, or none if the shell would do anything more."""
    words: list[str] = []
    word, quote, is_begun = "", "", False
    chars = iter(f"{line} ")
    for char in chars:
        if char == quote:
            quote = ""
        elif char == "\\" and quote != "'":
            escaped = next(chars, "")
            if escaped not in ('"', "`", "$") and (quote or escaped != "'"):
                return []
            word, is_begun = word + escaped, True
        elif quote:
            if quote == '"' and char in "$`!":
                return []
            word += char
        elif char in "'\"":
            quote, is_begun = char, True
        elif char == " ":
            if is_begun:
                words.append(word)
            word, is_begun = "", False
        elif char.isalnum() or char in _HARMLESS:
            word, is_begun = word + char, True
        else:
            return []
    if quote:
        return []
    return words
