"""The thinker that runs `codex exec`, with the log-in that the user already has."""

from __future__ import annotations

import json
import tempfile
import time
from pathlib import Path
from typing import Any

from tiers.learning.thinkers.codex_client import bare_model, payer, run_client
from tiers.learning.thinkers.model import (
    CUT_OFF,
    WINDOW_FULL,
    BriefFailed,
    Request,
    ThinkerFailed,
    TimedOut,
    Usage,
    as_object,
    defused,
    depends_on_brief,
    parse_json,
    token_count,
)
from tiers.project.settings import Settings
from tiers.text.width import shorten

__all__ = ["ask", "payer"]

# As settings and not flags, since a client refuses a flag for a feature that it does not know.
_FEATURES_OFF = """
    hooks shell_tool unified_exec apps plugins multi_agent goals view_image image_generation
    browser_use computer_use sleep_tool tool_suggest shell_snapshot memories daemon_auto_start
    unbounded_connection_retries
""".split()
_SETTINGS: dict[str, object] = {
    **{f"features.{name}": False for name in _FEATURES_OFF},
    "agents.enabled": False,
    "approval_policy": "never",
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "web_search": "disabled",
}
_REJECTIONS = ("invalid_request_error", "invalid_prompt", "content_filter", "flagged")


def ask(settings: Settings, request: Request, usage: Usage) -> Any:
    deadline = time.monotonic() + settings.model_timeout
    # With no log-in the client would retry for a while before it said so.
    payer(settings)
    model = bare_model(settings)
    with tempfile.TemporaryDirectory() as folder:
        chosen = _SETTINGS | {
            "model_instructions_file": _saved(folder, "instructions.md", request.instructions),
            "model_catalog_json": _saved(folder, "models.json", json.dumps({"models": [model]})),
        }
        arguments = ["exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check"]
        arguments += ["--sandbox", "read-only", "--model", model["slug"], "--json"]
        arguments += ["--output-schema", _saved(folder, "schema.json", json.dumps(request.schema))]
        seconds = deadline - time.monotonic()
        done = run_client(settings, arguments, chosen, seconds, defused(request.brief))
    if done.code is None:
        raise TimedOut.after(settings.model_timeout)
    reply, cause = "", ""
    for event in map(_event, done.stdout.split("\n")):
        item = as_object(event.get("item"))
        if item.get("type") == "agent_message":
            reply = str(item.get("text", ""))
        elif event.get("type") == "turn.completed":
            usage.input_tokens = token_count(event.get("usage"), "input_tokens")
            usage.output_tokens = token_count(event.get("usage"), "output_tokens")
        elif event.get("type") == "turn.failed":
            cause = str(as_object(event.get("error")).get("message", ""))
    if done.code or cause:
        raise _failure(cause or done.stderr[-200:])
    if not reply:
        raise BriefFailed("codex ended with no answer.")
    return parse_json(reply)


def _saved(folder: str, name: str, text: str) -> str:
    path = Path(folder, name)
    path.write_text(text, encoding="utf-8")
    return str(path)


def _event(line: str) -> dict[str, Any]:
    try:
        return as_object(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _failure(cause: str) -> ThinkerFailed:
    if "context window" in cause or "context_length_exceeded" in cause:
        return BriefFailed(WINDOW_FULL)
    if "max_output_tokens" in cause:
        return BriefFailed(CUT_OFF)
    message = f"codex failed: {shorten(cause, 200) or 'it printed nothing'}"
    # The client passes on the body of an HTTP 400, but not its status.
    if any(word in cause for word in _REJECTIONS) and depends_on_brief(400, cause):
        return BriefFailed(message)
    return ThinkerFailed(message)
