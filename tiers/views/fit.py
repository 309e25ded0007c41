"""Which notes the main agent has at its start, and which the budget leaves out."""

from __future__ import annotations

from dataclasses import dataclass

from tiers import hosts
from tiers.index.catalog import overridden_passages
from tiers.index.knowledge import sections_for_spawn
from tiers.semantic.load import load
from tiers.semantic.render import is_for
from tiers.text.markup import utf16_length
from tiers.workspace import Workspace


@dataclass(frozen=True)
class Fit:
    """The ids of the notes that load `whole`, and of those that are `left_out`, if only `in_part`.

    A note for other agents or for certain paths is in none of them: it does not lack room.
    """

    whole: set[str]
    left_out: set[str]
    in_part: set[str]
    overridden: set[str]
    used: int

    def misfit(self, note_id: str) -> str:
        """Return the words that mark a note which lacks room, or nothing."""
        if note_id in self.in_part:
            return "fits only in part"
        if note_id in self.left_out:
            return "does not fit"
        return ""


def fit_of(workspace: Workspace) -> Fit:
    index = workspace.index
    text, keys = load(index, hosts.DEFAULT, "main")
    known = set(keys)
    wanted = [section for section in sections_for_spawn(index) if is_for(section.agents, "main")]
    given = {section.id for section in wanted if section.key in known}
    left_out = {section.id for section in wanted if section.key not in known}
    passages = overridden_passages(index)
    return Fit(
        whole=given - left_out,
        left_out=left_out,
        in_part=given & left_out,
        overridden={name for name in passages if not any(passages[name].values())} - given,
        used=utf16_length(text),
    )
