"""Why a rule of the user's may not be one for the whole team. A doubt only makes Tiers ask."""

from __future__ import annotations

import re

from tiers.language.meaning import claim_of
from tiers.language.relation import Relation, relate
from tiers.notes.note import Note
from tiers.review.survey import Survey
from tiers.text.markdown import statements_in
from tiers.text.width import shorten

_PERSONAL = re.compile(
    r"(?i)\b(?:me|my|mine|i am|i'm|i(?:'d| would)? (?:prefer|like|hate|rather)|personally"
    r"|the user|conmigo|mi|tôi)\b|나한테|我的|給我|给我|私[のに]"
    # How an agent is to talk is one person's taste.
    r"|\b(?:answer|reply|respond|speak|talk|explain)(?: \w+)? (?:in|briefly|less|more)\b"
    r"|\b(?:your|short|brief|long) (?:answers|replies|responses)\b|\bbe (?:brief|concise|terse)\b"
)


def doubt_about(survey: Survey, note: Note) -> str:
    if _PERSONAL.search(f"{note.text} {note.quote}"):
        return "It may be about you, and not the project."
    others = [*map(survey.by_id.get, (*note.overrides, *note.conflicts)), *survey.rivals[note.id]]
    if other := next(filter(None, others), None):
        if other.scope == "shared":
            whose = "the team's note"
        else:
            whose = "the note"
        return f"It is at odds with {whose} “{shorten(other.text, 120)}”."
    for said in survey.said_since(note):
        if dispute := next((s for s in statements_in(said) if _disputes(note.text, s)), None):
            return f"You have since said: “{shorten(dispute, 160)}”"
    return ""


def _disputes(rule: str, remark: str) -> bool:
    own, later = claim_of(rule), claim_of(remark)
    common = own.words & later.words
    if len(common) < min(2, len(own.words)) or len(common) * 3 < len(own.words):
        return False
    is_turned = common & own.denied != common & later.denied
    return (is_turned or later.withdraws or later.changes) and relate(
        rule, remark
    ) is not Relation.SAME
