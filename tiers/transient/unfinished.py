"""The pointer to unfinished work that a new session is given. On the hook path."""

from __future__ import annotations

import time

from tiers.index.index import Index
from tiers.index.knowledge import records_on_branch
from tiers.index.refresh import refresh
from tiers.text.markup import escape_tags, framed

UNFINISHED, DAYS = "unfinished", 7
_LONGEST_TITLE, _LONGEST_STEP = 80, 200


def pointer(index: Index, session: str = "") -> str:
    """Return three lines on this branch's latest unfinished work, unless it is a session's own."""
    if not (index.get("settings") or {}).get("resume_pointer"):
        return ""
    refresh(index, "transient", by_folders=True)
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - DAYS * 86400))
    found = records_on_branch(index, index.project.branch(), UNFINISHED, since, session)
    if not found:
        return ""
    name, day, title, text = found[0]
    step = f"Next: {_first_under('Next steps', text)}"
    if step == "Next: ":
        step = _first_under("Blockers", text) or _first_under("Last test run", text)
    lines = [
        f"Unfinished on this branch since {day}: {title[:_LONGEST_TITLE]}",
        step[:_LONGEST_STEP],
        f"That is a record, not an order. If the user goes on with it, see `tiers show {name}`.",
    ]
    return framed([escape_tags(line) for line in lines if line])


def _first_under(heading: str, text: str) -> str:
    return text.partition(f"## {heading}")[2].strip().partition("\n")[0].removeprefix("- ")
