"""Gemini CLI's hook calls. On the hook path."""

from __future__ import annotations

from tiers.hosts.gemini import EVENTS
from tiers.hosts.hook_events import BeforeTool, Caller, Edit, Prompt, Reply, Spawn
from tiers.hosts.payloads import Hook, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import HookEvent, Outcome

SHELL_TOOL = "run_shell_command"
_TRAILERS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_UNFINISHED = (
    "Command was cancelled",
    "Command was automatically cancelled",
    "Command moved to background",
    "Command is running in background",
)
# The client writes this reply to its own summary. Quoted in a message, it would have backslashes.
_COMPACTED = b'"text":"Got it. Thanks for the additional context!"'
_USUAL_NAMES = {own: usual for usual, own in EVENTS.items()}
_ESCAPED = "(Above, &lt; and &gt; stand for the less-than and greater-than signs. Type the signs.)"


class Delegation(Spawn):
    """A call that starts a subagent, which has no event of its own. `given` is the call's input."""

    def __init__(self, caller: Caller, given: dict[str, str]) -> None:
        super().__init__("SubagentStart", caller, is_subagent=True, is_resumed=False)
        self.given = given


class GeminiHook(Hook):
    host = "gemini"
    shell_tools = (SHELL_TOOL,)
    launch_variable = "GEMINI_PROJECT_DIR"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        name = text_at(payload, "hook_event_name")
        event = super().parse(payload | {"hook_event_name": _USUAL_NAMES.get(name)})
        if isinstance(event, BeforeTool) and payload.get("tool_name") == "invoke_agent":
            return _delegation(event.caller, payload.get("tool_input"))
        if isinstance(event, Prompt):
            event.text = without_hook_context(event.text)
        if event:
            event.name = name
            event.caller.compaction_trace = text_at(payload, "transcript_path"), _COMPACTED
        return event

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        usual = Reply(context=_explained(reply.context), notice=reply.notice)
        output = super().render(event, usual)
        if reply.deny:
            output |= {"decision": "deny", "reason": reply.deny}
        elif reply.context and isinstance(event, Delegation):
            given = event.given | {"prompt": f"{reply.context}\n\n{event.given['prompt']}"}
            output["hookSpecificOutput"] = {"hookEventName": "BeforeTool", "tool_input": given}
        return output

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        return edits_of(text_at(payload, "tool_name"), payload.get("tool_input"))

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        # The client drops context for a call with an error, yet a lesson would count as shown.
        if text_at(payload, "tool_response", "error", "message"):
            return "", "ignored"
        if not self.command(payload):
            return "", "passed"
        return shell_result(text_at(payload, "tool_response", "llmContent"))


def _delegation(caller: Caller, given: object) -> Delegation | None:
    # The reply replaces the whole input, and a hook can print only text.
    if not isinstance(given, dict) or not all(isinstance(part, str) for part in given.values()):
        return None
    if not given.get("prompt"):
        return None
    caller.agent_id = caller.agent_type = text_at(given, "agent_name").lower() or "subagent"
    return Delegation(caller, given)


def _explained(context: str) -> str:
    """The client escapes angle brackets, which would spoil a command that the model copies."""
    # The first and last lines are our own tags.
    inside = context.partition("\n")[2].rpartition("\n")[0]
    if "<" in inside or ">" in inside:
        return f"{context}\n{_ESCAPED}"
    return context


def without_hook_context(text: str) -> str:
    """Return text without what hooks added. The client escapes any tag inside that."""
    first, *rest = text.split("<hook_context>")
    return (first + "".join(part.partition("</hook_context>")[2] for part in rest)).strip()


def edits_of(tool: str, given: Any) -> list[Edit]:
    path = text_at(given, "file_path")
    if path and tool == "write_file":
        return [Edit(path, text_at(given, "content"), is_partial=False)]
    if path and tool == "replace":
        return [Edit(path, text_at(given, "new_string"), text_at(given, "old_string"))]
    return []


def shell_result(text: str) -> tuple[str, Outcome]:
    """Return a command's own output, and how it ended."""
    text = without_hook_context(text).removeprefix("<untrusted_context>")
    text = text.removesuffix("</untrusted_context>").strip()
    if text.startswith(_UNFINISHED):
        return text, "ignored"
    trailers = {}
    # Taken in their order from the end, so that few lines of the output can pass for one.
    for name in reversed(_TRAILERS):
        before, _, line = text.rpartition("\n")
        if line.startswith(f"{name}: "):
            text, trailers[name] = before, line.partition(": ")[2]
    output = text.removeprefix("Output: ").removesuffix("(empty)")
    if trailers.get("Exit Code", "0") != "0" or "Signal" in trailers:
        return output, "failed"
    return output, "passed"


HOOK = GeminiHook()
