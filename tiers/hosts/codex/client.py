"""Running Codex for a thinker, and asking it about its log-in and models."""

from __future__ import annotations

import json
import os
import tomllib
from collections.abc import Mapping
from typing import Any

from tiers.hosts.clients import QUESTION_SECONDS, ClientFailed, printed_object, run_apart
from tiers.hosts.codex import codex_folder
from tiers.project.settings import Settings
from tiers.system.files import read_text
from tiers.system.processes import Finished
from tiers.text.width import shorten

# The client prefers these to its log-in, so a stray one would be billed.
_KEY_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY")
# What the log-in needs of the user's settings, which are otherwise ignored.
_LOGIN_SETTINGS = ("cli_auth_credentials_store", "chatgpt_base_url", "openai_base_url")
_MID_MODELS, _SMALL_MODELS = ("-sol",), ("-luna", "-mini")
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def run_client(
    settings: Settings,
    arguments: list[str],
    overrides: Mapping[str, object],
    seconds: float,
    stdin: str = "",
) -> Finished:
    command = [settings.codex_command, *arguments]
    for key, value in {**_login_settings(), **overrides}.items():
        command += ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"]
    environment = {name: value for name, value in os.environ.items() if name not in _KEY_VARIABLES}
    return run_apart(command, environment, seconds, stdin, "install Codex or set codex_command")


def payer(settings: Settings) -> str:
    """Return who pays for a call, in words."""
    done = run_client(settings, ["login", "status"], {}, QUESTION_SECONDS)
    said = done.stdout + done.stderr
    if "Not logged in" in said:
        raise ClientFailed("Codex is not logged in; run `codex login`.")
    if done.code != 0:
        raise ClientFailed(
            f"`codex login status` failed ({shorten(said[-200:], 200)}); check codex_command."
        )
    if "API key" in said:
        return "the API key that Codex is logged in with"
    return "your Codex log-in"


def sizes(settings: Settings) -> tuple[str, str]:
    """Return the names of the client's current mid-sized model, and of its small one."""
    models = _models(settings)
    return _first(models, _MID_MODELS)["slug"], _first(models, _SMALL_MODELS)["slug"]


def bare_model(settings: Settings) -> dict[str, Any]:
    """Return the client's entry for the model, without the tools that no setting turns off."""
    models = _models(settings)
    entry = next((m for m in models if m["slug"] == settings.model), _first(models, _SMALL_MODELS))
    return entry | _NO_TOOLS | {"slug": settings.model or entry["slug"]}


def _models(settings: Settings) -> list[dict[str, Any]]:
    """Return the client's catalogue: the models that it lists first, and the newest before all."""
    done = run_client(settings, ["debug", "models"], {}, QUESTION_SECONDS)
    try:
        models: list[dict[str, Any]] = printed_object(done.stdout, "models")["models"]
        models.sort(
            key=lambda model: (model["visibility"] != "list", model["priority"], model["slug"])
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        models = []
    if not models:
        raise ClientFailed("`codex debug models` listed no model; update Codex.")
    return models


def _first(models: list[dict[str, Any]], endings: tuple[str, ...]) -> dict[str, Any]:
    fitting = (m for m in models if m["visibility"] == "list" and m["slug"].endswith(endings))
    return next(fitting, models[0])


def _login_settings() -> dict[str, str]:
    try:
        found = tomllib.loads(read_text(os.path.join(codex_folder(), "config.toml")))
    except tomllib.TOMLDecodeError:
        return {}
    return {key: found[key] for key in _LOGIN_SETTINGS if isinstance(found.get(key), str)}
