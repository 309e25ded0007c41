"""The thinker for Anthropic's Messages API."""

from __future__ import annotations

from typing import Any

import anthropic
import httpx2
from anthropic.types import Message, TextBlock

from tiers.learning.thinkers.endpoint import (
    Maker,
    check_prompt_was_read,
    find_endpoint,
    reply_tokens,
)
from tiers.learning.thinkers.exchange import WRONG_SERVER, exchange
from tiers.learning.thinkers.model import (
    CUT_OFF,
    OFF_SCHEMA,
    REFUSED,
    SIZES,
    WINDOW_FULL,
    BriefFailed,
    Request,
    ThinkerFailed,
    Usage,
    parse_json,
    record_anthropic_usage,
)
from tiers.project.settings import Settings

_TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
_MAKER = Maker(
    name="anthropic",
    url="https://api.anthropic.com",
    url_variable="ANTHROPIC_BASE_URL",
    key_variables=("ANTHROPIC_API_KEY", _TOKEN_VARIABLE),
)
_BAD_STOPS = {
    "refusal": REFUSED,
    "max_tokens": CUT_OFF,
    "schema_enforcement_failed": OFF_SCHEMA,
    "model_context_window_exceeded": WINDOW_FULL,
}


def ask(settings: Settings, request: Request, usage: Usage) -> Any:
    endpoint = find_endpoint(settings, _MAKER)
    is_token = endpoint.key_variable == _TOKEN_VARIABLE

    def send(http_client: httpx2.Client) -> Message:
        client = anthropic.Anthropic(
            api_key=None if is_token else endpoint.key,
            auth_token=endpoint.key if is_token else None,
            base_url=endpoint.url,
            http_client=http_client,
        )
        return client.messages.create(
            model=settings.model or SIZES["anthropic"][1],
            max_tokens=reply_tokens(settings, endpoint, request),
            system=request.instructions,
            messages=[{"role": "user", "content": request.brief}],
            output_config={"format": {"type": "json_schema", "schema": request.schema}},
        )

    # Compatible servers differ in which of the two they read.
    key_headers = {"X-Api-Key": endpoint.key, "Authorization": f"Bearer {endpoint.key}"}
    message = exchange(anthropic, endpoint, key_headers, send, settings.model_timeout)
    if isinstance(message.usage, anthropic.types.Usage):
        record_anthropic_usage(dict(message.usage), usage)
    check_prompt_was_read(endpoint, request, usage.input_tokens)
    if cause := _BAD_STOPS.get(str(message.stop_reason)):
        raise BriefFailed(cause)
    if not isinstance(message.content, list):
        raise ThinkerFailed(WRONG_SERVER)
    texts = (block.text for block in message.content if isinstance(block, TextBlock))
    return parse_json("".join(str(text) for text in texts if text))
