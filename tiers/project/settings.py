"""Every tunable number, named once, and reading the three settings files."""

from __future__ import annotations

import json
import re
import tomllib
from dataclasses import Field, dataclass, field, fields
from typing import Any

from tiers.project.links import may_read
from tiers.project.paths import Project
from tiers.system.atomic import read_if_present, write_atomically
from tiers.system.errors import NewerFormat
from tiers.text.clean import clean
from tiers.text.decode import decode_config

STORE_FORMAT = 1
_UNBOUNDED = 1e12
THINKERS = ("rules", "claude", "codex", "anthropic", "openai")


def _setting(default: Any, about: str, *, team: bool = True, most: float = _UNBOUNDED) -> Any:
    """Declare a setting.

    `team` is whether a committed file may set it: never for what runs, calls or spends unasked.
    """
    metadata = {"about": about, "team": team, "most": most}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def _personal(default: Any, about: str) -> Any:
    return _setting(default, about, team=False)


def _share(default: float, about: str) -> Any:
    return _setting(default, about, most=1)


@dataclass(frozen=True)
class Settings:
    budget: int = _setting(8000, "UTF-16 units of knowledge loaded at a spawn", most=9500)
    agent_budgets: dict[str, int] = _setting({}, "The budget by agent type; 0 loads nothing")
    recall_limit: int = _setting(3, "Memories recalled for one prompt; 0 turns recall off", most=10)
    resume_pointer: bool = _setting(True, "Whether a new session is told of unfinished work")

    learn_from_sdk: bool = _personal(True, "Whether print-mode and SDK prompts are the user's")
    keep_conversations: bool = _personal(True, "Whether a redacted copy is kept for search")
    conversation_days: int = _personal(0, "Days that the copy is kept; 0 is for ever")

    same_cosine: float = _share(0.85, "Cosine at which a statement may be a repeat")
    agree_cosine: float = _share(0.80, "Cosine at which two candidates may be merged")
    neighbours: int = _setting(10, "Similar memories that a statement is compared with")
    reinforce_step: float = _share(0.2, "Strength that a repeat adds")
    consolidate_step: float = _share(0.1, "Importance that a merge adds")
    promote_mentions: int = _setting(3, "Mentions that make a candidate knowledge")
    promote_importance: float = _share(0.8, "Least importance of a promoted candidate")
    decay: float = _share(0.95, "What strength is multiplied by at each decay")
    prune_strength: float = _share(0.2, "Strength under which an old candidate is pruned")
    prune_days: int = _personal(30, "Age at which records and weak candidates are pruned")
    prune_records: int = _personal(100, "Records kept at most")
    decay_turns: int = _setting(5, "Human turns between decays")
    consolidate_turns: int = _setting(10, "Human turns between merges and promotions")
    prune_turns: int = _setting(25, "Human turns between prunings")

    lesson_failures: int = _setting(3, "Failed retries in a row after which a lesson is hidden")
    lesson_recurrences: int = _setting(3, "Recurrences after which prevention is proposed")

    thinker: str = _personal("rules", "Who learns: rules, claude, codex, anthropic or openai")
    model: str = _personal("", "The thinker's model, which `init` sets; if empty, a small one")
    base_url: str = _personal("", "The endpoint of the anthropic or openai thinker")
    api_key_env: str = _personal("", "The environment variable that holds the key for base_url")
    claude_account: str = _personal("auto", "Who pays for the claude thinker: login, key or auto")
    claude_command: str = _personal("claude", "The program that the claude thinker runs")
    codex_command: str = _personal("codex", "The program that the codex thinker runs")
    model_timeout: int = _personal(300, "Seconds that one model call may take")
    daily_calls: int = _personal(40, "Model calls a day at most, for each project")
    batch_turns: int = _personal(5, "Ordinary turns gathered for one background call")
    context_messages: int = _personal(10, "Earlier messages that a brief includes")
    learn_from_commits: bool = _personal(True, "Whether the model reads commit messages")
    window_tokens: int = _personal(32_000, "Tokens in one brief and its reply, at most")
    window_trim: float = _share(0.2, "Share of the oldest turns dropped from a full window")
    embed_model: str = _personal("", "The ONNX sentence model, by name or folder; empty is off")

    checks: dict[str, str] = _setting({}, "Commands for `validate` by name; a team's need approval")
    check_timeout: int = _personal(600, "Seconds that one check may take")


def load_settings(project: Project) -> tuple[Settings, list[tuple[str, str]]]:
    """The settings in force, and a path and a cause for each thing that was ignored."""
    known = {setting.name: setting for setting in fields(Settings)}
    chosen: dict[str, Any] = {}
    warnings: list[tuple[str, str]] = []
    committed = project.settings_files()[0]
    for path in project.settings_files():
        causes: list[str] = []
        if path == committed and not may_read(project, path):
            continue
        found = _read(path, causes)
        version = str(found.pop("format", STORE_FORMAT))
        if version.isdigit() and int(version) > STORE_FORMAT:
            raise NewerFormat(path, int(version), STORE_FORMAT)
        for key, value in found.items():
            if key not in known:
                causes.append(f"`{key}` is not a setting")
            elif path == committed and not known[key].metadata["team"]:
                causes.append(f"`{key}` is ignored here; it belongs in your own settings")
            else:
                try:
                    chosen[key] = _checked(known[key], value)
                except ValueError as error:
                    causes.append(f"`{key}` must be {error}; it is ignored")
        if path == committed:
            # These run only once approved, so they are read apart, by `team_checks`.
            chosen.pop("checks", None)
        warnings += [(path, cause) for cause in causes]
    return Settings(**chosen), warnings


def team_checks(project: Project) -> dict[str, str]:
    """Return the committed checks, approved or not. `load_settings` warns of malformed ones."""
    path = project.settings_files()[0]
    if not may_read(project, path):
        return {}
    checks = _read(path, []).get("checks")
    if isinstance(checks, dict) and all(isinstance(command, str) for command in checks.values()):
        return checks
    return {}


def save_setting(path: str, key: str, value: str) -> None:
    """Set a key. With no value it is taken out, so that another file may set it."""
    decoded = decode_config(read_if_present(path) or b"")
    line = f"{key} = {json.dumps(value)}" if value else ""
    text, found = re.subn(rf"(?im)^{key}[ \t]*=[^\r\n]*", lambda _: line, decoded.text, count=1)
    if value and not found:
        # A new key goes first, since one after a table would belong to that table.
        text = f"{line}\n{text}"
    write_atomically(path, decoded.encode(text), private=True)


def _read(path: str, causes: list[str]) -> dict[str, Any]:
    try:
        text = clean(decode_config(read_if_present(path) or b"").text)
    except OSError as error:
        causes.append(f"cannot be read: {error.strerror}")
        return {}
    try:
        found = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        found = _read_by_line(text, causes)
    return {key.lower().replace("-", "_"): value for key, value in found.items()}


def _read_by_line(text: str, causes: list[str]) -> dict[str, Any]:
    """Read invalid TOML line by line, so that one bad line does not undo the others."""
    found: dict[str, Any] = {}
    table = found
    for number, line in enumerate(text.split("\n"), 1):
        if heading := re.fullmatch(r"\s*\[\s*([\w-]+)\s*\]\s*(#.*)?", line):
            table = found[heading[1]] = {}
            continue
        try:
            table.update(tomllib.loads(line))
        except (tomllib.TOMLDecodeError, RecursionError):
            if loose := re.fullmatch(r"\s*([\w-]+)\s*[=:]\s*([^\[{#]+?)\s*(#.*)?", line):
                table[loose[1]] = loose[2].strip("\"'“”‘’")
            else:
                causes.append(f"line {number} is not `key = value`; it is ignored")
    return found


def _checked(setting: Field[Any], value: Any) -> Any:
    kind = str(setting.type)
    if kind.startswith("dict"):
        if not isinstance(value, dict):
            raise ValueError("a table")
        inner = "str"
        if "int" in kind:
            inner = "int"
        return {key: _converted(inner, item, 9500) for key, item in value.items()}
    if setting.name == "thinker":
        if (name := str(value).strip().lower()) not in THINKERS:
            raise ValueError(f"one of {', '.join(THINKERS)}")
        return name
    return _converted(kind, value, setting.metadata["most"])


def _converted(kind: str, value: Any, most: float) -> Any:
    word = str(value).lower()
    if kind == "str":
        if not isinstance(value, str):
            raise ValueError("text")
        return value
    if kind == "bool":
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise ValueError("true or false")
        return word in ("true", "yes", "on")
    if kind == "int":
        return int(_digits(word.replace(",", ""), r"\d+", most, "a whole number"))
    return float(_digits(word.replace(",", "."), r"\d*\.?\d+", most, "a number"))


def _digits(word: str, pattern: str, most: float, expected: str) -> str:
    """Return `word` if it is a number within bounds. The error says what it must be."""
    if re.fullmatch(pattern, word) and float(word) <= most:
        return word
    if most < _UNBOUNDED:
        raise ValueError(f"{expected} up to {most:g}")
    raise ValueError(expected)
