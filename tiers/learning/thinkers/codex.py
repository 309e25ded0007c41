"""The thinker that runs `codex exec`, with the log-in that the user already has."""

from __future__ import annotations

import json
import tempfile
import time
from pathlib import Path
from typing import Any

from tiers.hosts.clients import printed_objects
from tiers.hosts.codex import client
from tiers.learning.thinkers.model import (
    BriefFailed,
    Request,
    TimedOut,
    Usage,
    as_object,
    defused,
    parse_json,
    token_count,
)
from tiers.learning.thinkers.through_client import call_failure, failing_as_thinker
from tiers.project.settings import Settings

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

payer = failing_as_thinker()(client.payer)
sizes = failing_as_thinker()(client.sizes)


@failing_as_thinker()
def ask(settings: Settings, request: Request, usage: Usage) -> Any:
    deadline = time.monotonic() + settings.model_timeout
    # With no log-in the client would retry for a while before it said so.
    payer(settings)
    model = client.bare_model(settings)
    with tempfile.TemporaryDirectory() as folder:
        chosen = _SETTINGS | {
            "model_instructions_file": _saved(folder, "instructions.md", request.instructions),
            "model_catalog_json": _saved(folder, "models.json", json.dumps({"models": [model]})),
        }
        arguments = ["exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check"]
        arguments += ["--sandbox", "read-only", "--model", model["slug"], "--json"]
        arguments += ["--output-schema", _saved(folder, "schema.json", json.dumps(request.schema))]
        seconds = deadline - time.monotonic()
        done = client.run_client(settings, arguments, chosen, seconds, defused(request.brief))
    if done.code is None:
        raise TimedOut.after(settings.model_timeout)
    reply, cause = "", ""
    for event in printed_objects(done.stdout):
        item = as_object(event.get("item"))
        if item.get("type") == "agent_message":
            reply = str(item.get("text", ""))
        elif event.get("type") == "turn.completed":
            usage.input_tokens = token_count(event.get("usage"), "input_tokens")
            usage.output_tokens = token_count(event.get("usage"), "output_tokens")
        elif event.get("type") == "turn.failed":
            cause = str(as_object(event.get("error")).get("message", ""))
    if done.code or cause:
        cause = cause or done.stderr[-200:]
        # The client passes on the body of an HTTP 400, but not its status.
        status = 400 if any(word in cause for word in _REJECTIONS) else None
        raise call_failure("codex", cause, status)
    if not reply:
        raise BriefFailed("codex ended with no answer.")
    return parse_json(reply)


def _saved(folder: str, name: str, text: str) -> str:
    path = Path(folder, name)
    path.write_text(text, encoding="utf-8")
    return str(path)
