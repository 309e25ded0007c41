"""Failures grouped by their error across sessions, as a model or an agent is shown them."""

from __future__ import annotations

from dataclasses import dataclass, field

from tiers.redaction.redact import safe_text
from tiers.reflexion.align import is_same_error
from tiers.reflexion.key_lines import key_lines
from tiers.reflexion.mine import Fix
from tiers.reflexion.one_offs import generalised, portable
from tiers.state.fixes import StoredFix
from tiers.state.sources import Source
from tiers.text.width import shorten

_MOST_EXAMPLES = 3


@dataclass
class Recurrence:
    """The failures with one error, oldest first. `unjudged` are those that no model has read."""

    fixes: list[Fix] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    unjudged: list[Fix] = field(default_factory=list)

    @property
    def error(self) -> str:
        return self.fixes[-1].error

    @property
    def sessions(self) -> int:
        return len({fix.session for fix in self.fixes})

    def account(self, checkouts: list[str]) -> str:
        """Return the error, and the most telling of the times that it happened."""
        ranked = sorted(self.fixes, key=lambda f: (not f.passed, not f.advice, len(f.commands)))
        examples = list(dict.fromkeys(what_followed(fix) for fix in ranked))
        shown = examples[: min(_MOST_EXAMPLES, self.sessions)]
        error = " ⏎ ".join(shorten(line, 200) for line in key_lines(self.error)[:3])
        return portable("\n".join([f"Error: {safe_text(error)}", *shown]), checkouts)


def recurrences(stored: list[StoredFix]) -> list[Recurrence]:
    groups: dict[str, Recurrence] = {}
    for one in stored:
        fix = Fix.stored(one.data)
        error = generalised(fix.error)
        if error not in groups:
            error = next((known for known in groups if is_same_error(known, error)), error)
        group = groups.setdefault(error, Recurrence())
        group.fixes.append(fix)
        group.sources.append(fix.source(one.transcript))
        if not one.is_judged:
            group.unjudged.append(fix)
    return list(groups.values())


def what_followed(fix: Fix) -> str:
    """Return a failed call and what was said and done next. Each part is one indented line."""
    parts = [("Failed", fix.command), ("Agent", fix.cause), ("User", fix.advice)]
    parts += [("Ran", command) for command in fix.commands[:3]]
    parts += [("Edited", f"{path}: {change}") for path, change in list(fix.edits.items())[:2]]
    parts.append(("Passed", "the same" if fix.passed == fix.command else fix.passed))
    lines = (f"{name}: {shorten(safe_text(text), 240)}" for name, text in parts if text)
    return "- " + "\n  ".join(lines)
