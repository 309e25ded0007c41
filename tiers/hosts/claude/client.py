"""Running Claude Code for a thinker, and who pays for that.

`claude -p` uses ANTHROPIC_API_KEY whenever it is set, even over a log-in and even if the user
declined that key. The only way to keep it from doing so is to take the key away.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tiers.hosts.clients import QUESTION_SECONDS, ClientFailed, printed_object, run_apart
from tiers.project.settings import Settings
from tiers.system.files import read_limited
from tiers.system.processes import Finished
from tiers.text.width import shorten

KEY_VARIABLE = "ANTHROPIC_API_KEY"
_FIRST_WITH_SAFE_MODE = "2.1.169"
# Even in safe mode, the client attaches each file that a prompt mentions.
_SWITCHES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
# The client remembers a key by its end.
_REMEMBERED_CHARACTERS = 20
_CLOUDS = {
    "bedrock": "Amazon Bedrock",
    "vertex": "Google Vertex AI",
    "foundry": "Microsoft Foundry",
}

# Older clients kept every pasted image in this file.
_CONFIG_BYTES = 500_000_000


@dataclass(frozen=True)
class Account:
    """`setting` is the claude_account that keeps this choice; `payer` is a phrase for a person."""

    setting: Literal["login", "key"]
    payer: str


def run_client(
    settings: Settings, arguments: list[str], *, with_key: bool, seconds: float, stdin: str = ""
) -> Finished:
    """Run the client in safe mode, which turns off hooks, CLAUDE.md and auto memory."""
    command = [settings.claude_command, "--safe-mode", *arguments]
    environment = os.environ | _SWITCHES
    if not with_key:
        environment.pop(KEY_VARIABLE, None)
    remedy = "install Claude Code or set claude_command"
    done = run_apart(command, environment, seconds, stdin, remedy)
    if done.code and "unknown option '--safe-mode'" in done.stderr:
        raise ClientFailed(
            f"This Claude Code has no --safe-mode; run `claude update` to get "
            f"{_FIRST_WITH_SAFE_MODE} or later."
        )
    return done


def account(settings: Settings) -> Account:
    """The account that a call would be charged to now. No model is called."""
    with_key = keeps_key(settings)
    status = _status(settings, with_key=with_key)
    if not status["loggedIn"]:
        raise not_logged_in(with_key=with_key)
    return Account(setting="key" if with_key else "login", payer=_payer(status, with_key=with_key))


def keeps_key(settings: Settings) -> bool:
    """Whether the client is given ANTHROPIC_API_KEY."""
    if settings.claude_account in ("login", "key"):
        return settings.claude_account == "key"
    if settings.claude_account != "auto":
        raise ClientFailed("claude_account must be login, key or auto; correct your settings.")
    key = os.getenv(KEY_VARIABLE, "").strip()
    if not key or _was_declined(key):
        return False
    return not _status(settings, with_key=False)["loggedIn"]


def not_logged_in(*, with_key: bool) -> ClientFailed:
    """The failure for a client that has no credential."""
    remedy = "run `claude auth login`"
    if with_key:
        remedy += f", or set {KEY_VARIABLE}"
    elif os.getenv(KEY_VARIABLE):
        remedy += f', or set claude_account = "key" to pay with {KEY_VARIABLE}'
    return ClientFailed(f"Claude Code is not logged in; {remedy}.")


def _status(settings: Settings, *, with_key: bool) -> dict[str, Any]:
    seconds = min(QUESTION_SECONDS, settings.model_timeout)
    done = run_client(settings, ["auth", "status", "--json"], with_key=with_key, seconds=seconds)
    status = printed_object(done.stdout, "loggedIn")
    if not isinstance(status.get("loggedIn"), bool):
        cause = shorten(done.stderr or done.stdout, 200) or "no answer"
        raise ClientFailed(f"`claude auth status` failed ({cause}); check claude_command.")
    return status


def _was_declined(key: str) -> bool:
    """Whether the user said no when the client offered to use this key."""
    path = Path(os.getenv("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        config = json.loads(read_limited(str(path), _CONFIG_BYTES))
        return key[-_REMEMBERED_CHARACTERS:] in config["customApiKeyResponses"]["rejected"]
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _payer(status: dict[str, Any], *, with_key: bool) -> str:
    provider = str(status.get("apiProvider") or "firstParty")
    method, key_source = status.get("authMethod"), status.get("apiKeySource")
    if provider != "firstParty":
        return f"your {_CLOUDS.get(provider, provider)} account"
    if key_source == KEY_VARIABLE:
        if with_key and os.getenv(KEY_VARIABLE):
            return f"the API key in {KEY_VARIABLE}"
        return "the API key in Claude Code's settings"
    if method == "api_key_helper":
        return "the API key from Claude Code's apiKeyHelper"
    if key_source == "/login managed key":
        return "your Anthropic Console account, at API prices"
    if method == "claude.ai":
        return "your Claude subscription"
    if method == "oauth_token" and os.getenv("ANTHROPIC_AUTH_TOKEN"):
        return "the account of the token in ANTHROPIC_AUTH_TOKEN"
    if method == "oauth_token" and os.getenv("CLAUDE_CODE_OAUTH_TOKEN"):
        return "the Claude subscription of the token in CLAUDE_CODE_OAUTH_TOKEN"
    return "the account that Claude Code is logged in to"
