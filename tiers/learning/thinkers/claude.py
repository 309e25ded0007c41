"""The thinker that runs `claude -p`, with the log-in that the user already has."""

from __future__ import annotations

import json
import time
from typing import Any

from tiers.hosts.claude import client
from tiers.hosts.clients import printed_objects
from tiers.learning.thinkers.model import (
    CUT_OFF,
    OFF_SCHEMA,
    REFUSED,
    SIZES,
    BriefFailed,
    Request,
    TimedOut,
    Usage,
    defused,
    record_anthropic_usage,
)
from tiers.learning.thinkers.through_client import call_failure, failing_as_thinker
from tiers.project.settings import Settings
from tiers.system.processes import Finished

account = failing_as_thinker()(client.account)


@failing_as_thinker()
def ask(settings: Settings, request: Request, usage: Usage) -> Any:
    deadline = time.monotonic() + settings.model_timeout
    with_key = client.keeps_key(settings)
    arguments = ["-p", "--tools", "", "--no-session-persistence"]
    arguments += [
        "--model",
        settings.model or SIZES["claude"][1],
        "--system-prompt",
        request.instructions,
    ]
    arguments += ["--output-format", "json", "--json-schema", json.dumps(request.schema)]
    seconds = deadline - time.monotonic()
    brief = defused(request.brief)
    done = client.run_client(settings, arguments, with_key=with_key, seconds=seconds, stdin=brief)
    if done.code is None:
        raise TimedOut.after(settings.model_timeout)
    # With the user's `verbose` setting on, every event is printed.
    events = printed_objects(done.stdout)
    result = next((e for e in events if e.get("type") == "result" or "structured_output" in e), {})
    record_anthropic_usage(result.get("usage"), usage)
    if isinstance(result.get("total_cost_usd"), int | float):
        usage.dollars = result["total_cost_usd"]
    if result.get("stop_reason") == "refusal":
        raise BriefFailed(REFUSED)
    if done.code or result.get("is_error") or not result:
        raise _failure(done, result, with_key=with_key)
    if result.get("structured_output") is None:
        raise BriefFailed("claude ended with no structured output.")
    return result["structured_output"]


def _failure(done: Finished, result: dict[str, Any], *, with_key: bool) -> Exception:
    cause = str(result.get("result") or result.get("subtype") or done.stderr or done.stdout)
    # Older clients give only the text, and none of the codes.
    if result.get("api_error") == "no_credential" or cause.startswith("Not logged in"):
        return client.not_logged_in(with_key=with_key)
    if result.get("terminal_reason") == "prompt_too_long" or cause.startswith("Prompt is too long"):
        return BriefFailed("The prompt is too long for the model; lower window_tokens.")
    # A full window can come with this code too.
    if result.get("api_error") == "max_output_tokens" and "context window" not in cause:
        return BriefFailed(CUT_OFF)
    if result.get("subtype") == "error_max_structured_output_retries":
        return BriefFailed(OFF_SCHEMA)
    return call_failure("claude", cause, result.get("api_error_status"))
