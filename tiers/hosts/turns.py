"""What every host's reader does alike: placing messages in their conversation, and edits."""

from __future__ import annotations

from typing import Any

import msgspec

from tiers.hosts.authorship import persons_words, withheld_context
from tiers.hosts.events import Call, Event, Message, Origin, change_of
from tiers.hosts.hook_events import Edit

JsonObject = dict[str, Any]

# What reading a record of the wrong shape raises.
MALFORMED = (KeyError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
# How many prompts back a rewind is noticed.
MOST_PROMPTS = 200
_LONGEST_CHANGE = 2000


class Carried(msgspec.Struct, omit_defaults=True):
    """What a reader must know of earlier records. Cursors store it under these names."""

    # From a transcript's header. The miner and a search read `agent_type` too.
    session: str = ""
    agent: str = ""
    agent_type: str = ""
    scripted: bool = False
    # The latest branch, and the tokens that the host reports having used so far.
    branch: str = ""
    tokens: int = 0
    # For the next message: what it follows, why a reply is withheld, and the prompt it replaces.
    context: str = "start"
    withheld: str = ""
    rewound: str = ""
    # Where things are written twice: the ids last seen, and a digest of the last message.
    recent: list[str] = []
    last: str = ""
    # Claude Code's version, its questions' ids, and a digest of each prompt's parent.
    version: str = ""
    asked: list[str] = []
    # The last reply whose tokens were counted; a plan that awaits approval, after its call's id.
    counted: str = ""
    plan: tuple[str, str] = ("", "")
    prompts: dict[str, str] = {}
    # Its messages still in the queue, by line; digests of those read there, and of timers' prompts.
    waiting: list[tuple[int, str]] = []
    queued: list[str] = []
    timed: list[str] = []
    # The latest prompts, which OpenCode's `/undo` deletes and Codex's rollback counts.
    prompt_ids: list[str] = []

    @classmethod
    def load(cls, stored: JsonObject) -> Carried:
        if isinstance(stored.get("prompts"), list):
            # These are the names in a cursor that 1.1.0 wrote for OpenCode.
            stored = {**stored, "prompt_ids": stored["prompts"], "prompts": {}}
            stored["rewound"] = stored.get("undone", "")
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError:
            return cls()

    def save(self, stored: JsonObject) -> None:
        """Write into a cursor's `carried`, and leave what others keep there."""
        for name in (*self.__struct_fields__, "undone"):
            stored.pop(name, None)
        stored |= msgspec.to_builtins(self)


class TurnReader:
    """The base of each host's reader, which turns one conversation's records into events."""

    remembered_ids = 200

    def __init__(self, carried: Carried) -> None:
        self.carried = carried

    def events(self, line: int, record: Any) -> list[Event]:
        raise NotImplementedError

    def said(self, origin: Origin, text: str, context: str = "", scripted: bool = False) -> Message:
        """Return words that are known to be the person's."""
        carried = self.carried
        carried.withheld = self.withheld(text, scripted)
        context = carried.withheld or context or carried.context
        message = Message(origin, "user", text, context, scripted, replaces=carried.rewound)
        carried.context, carried.rewound = "unanswered", ""
        return message

    def withheld(self, text: str, scripted: bool) -> str:
        return withheld_context(text, scripted)

    def prompt(self, origin: Origin, text: str) -> list[Event]:
        """Return a prompt from a host that does not say whether a script ran the session."""
        # A subagent's prompt is a model's.
        if origin.agent or not (text := persons_words(text)):
            return []
        # Any session may be a script's, whose first prompt gives the model a role.
        message = self.said(origin, text, scripted=self.carried.context == "start")
        message.scripted = False
        return [message]

    def reply(self, origin: Origin, text: str) -> list[Event]:
        if not origin.agent:
            self.carried.context = "turn"
        if not (text := text.strip()):
            return []
        return [Message(origin, "assistant", text, self.carried.withheld, self.carried.scripted)]

    def count_tokens(self, reply: object, *counts: object) -> None:
        """Add what a host reports for a reply. It says so again with each part of the reply."""
        if str(reply) != self.carried.counted:
            self.carried.counted = str(reply)
            self.carried.tokens += sum(count for count in counts if type(count) is int)

    def is_new(self, key: str) -> bool:
        if key in self.carried.recent:
            return False
        keep_latest(self.carried.recent, key, self.remembered_ids)
        return True


def keep_latest(items: list[Any], item: object, earlier: int) -> None:
    """Add an item, and keep only so many of the `earlier` ones."""
    del items[:-earlier]
    items.append(item)


def edit_call(origin: Origin, call: str, tool: str, edits: list[Edit]) -> Call:
    """Return a call that makes some edits, with the new lines of the first if it is a small one."""
    first, change = edits[0], ""
    if first.is_partial and len(first.added) < _LONGEST_CHANGE:
        old = first.removed.split("\n")
        change = change_of(first.path, [new for new in first.added.split("\n") if new not in old])
    return Call(origin, call, tool, ", ".join(edit.path for edit in edits), change)
