"""The thinker for OpenAI's Chat Completions API, which Ollama, llama.cpp and vLLM also serve."""

from __future__ import annotations

from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.chat.chat_completion import Choice

from tiers.learning.thinkers.endpoint import (
    Maker,
    check_prompt_was_read,
    find_endpoint,
    reply_tokens,
)
from tiers.learning.thinkers.exchange import WRONG_SERVER, exchange, reported_failure
from tiers.learning.thinkers.model import (
    CUT_OFF,
    REFUSED,
    BriefFailed,
    Request,
    ThinkerFailed,
    Usage,
    as_object,
    parse_json,
    token_count,
)
from tiers.project.settings import Settings

_MAKER = Maker(
    name="openai",
    url="https://api.openai.com/v1",
    url_variable="OPENAI_BASE_URL",
    key_variables=("OPENAI_API_KEY",),
)
_AZURE_DOMAINS = (
    ".openai.azure.com",
    ".openai.azure.us",
    ".cognitiveservices.azure.com",
    ".api.cognitive.microsoft.com",
    ".services.ai.azure.com",
)


def ask(settings: Settings, request: Request, usage: Usage) -> Any:
    if not settings.model:
        raise ThinkerFailed("The openai thinker has no model; set `model` in your settings.")
    endpoint = find_endpoint(settings, _MAKER)
    limit = reply_tokens(settings, endpoint, request)
    # Ollama ignores max_completion_tokens. OpenAI's reasoning models refuse these two.
    older = {"max_tokens": limit, "temperature": 0}

    def send(http_client: httpx2.Client) -> ChatCompletion:
        if not (endpoint.is_makers or endpoint.host.endswith(_AZURE_DOMAINS)):
            try:
                return create(http_client, **older)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                # A gateway may have passed them on to such a model.
                if not any(name in str(error.body) for name in older):
                    raise
        return create(http_client, max_completion_tokens=limit)

    def create(http_client: httpx2.Client, **options: Any) -> ChatCompletion:
        client = openai.OpenAI(api_key=endpoint.key, base_url=endpoint.url, http_client=http_client)
        completion: ChatCompletion = client.chat.completions.create(
            model=settings.model,
            messages=[
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": request.brief},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            },
            **options,
        )
        return completion

    key_headers = {"Authorization": f"Bearer {endpoint.key}"}
    completion = exchange(openai, endpoint, key_headers, send, settings.model_timeout)
    if isinstance(completion.usage, openai.types.CompletionUsage):
        usage.input_tokens = token_count(dict(completion.usage), "prompt_tokens")
        usage.output_tokens = token_count(dict(completion.usage), "completion_tokens")
    check_prompt_was_read(endpoint, request, usage.input_tokens)
    match completion.choices:
        case [Choice(model_extra={"error": error}), *_] if error:
            raise reported_failure(endpoint, 200, error)
        case [Choice(finish_reason="content_filter"), *_]:
            raise BriefFailed(REFUSED)
        case [Choice(finish_reason="length"), *_]:
            raise BriefFailed(CUT_OFF)
        case [Choice(message=ChatCompletionMessage() as message), *_]:
            return parse_json(_text(message))
    raise ThinkerFailed(WRONG_SERVER)


def _text(message: ChatCompletionMessage) -> str:
    if message.refusal:
        raise BriefFailed(REFUSED)
    # Some compatible servers send a list of parts, with the model's thinking among them.
    if isinstance(message.content, list):
        parts = map(as_object, message.content)
        return "".join(str(part.get("text")) for part in parts if part.get("type") == "text")
    return str(message.content or "")
