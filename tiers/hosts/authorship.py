"""Telling a person's words from the text that clients put in their place."""

from __future__ import annotations

import re

from tiers.text.commands import TYPED_COMMAND

_NOT_A_PERSON = (
    "<local-command-",
    "<task-notification",
    "<teammate-message",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<hook_prompt",
    "<turn_aborted>",
    "<skill>",
    "# AGENTS.md instructions",
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Implement the following plan:",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "This session is being continued",
    "Base directory for this skill:",
    "The user wants to clarify these questions",
    "Tool loaded.",
)
_WRAPPER = re.compile(
    r"<(ide_opened_file|ide_selection|ide_diagnostics|system[_-]instructions?|system-reminder"
    r"|tiers-memory)\b[^>]*>.*?(?:</\1>|\Z)",
    re.S,
)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.S)
_FEEDBACK = re.compile(r"(?:the user said|following reason for the rejection):\s*(.*)", re.S)
# These commands work the client or Tiers, and say nothing about how to work on the project.
_OURS = frozenset("reflect reflexion validate optimize".split())
_BUILT_IN = frozenset(
    """add-dir agents bashes bug chrome clear color compact config context copy cost desktop diff
    doctor effort exit export extra-usage fast feedback fork help hooks ide init insights
    install-github-app keybindings login logout mcp memory mobile model new output-style
    permissions plugin plugins privacy-settings quit rate-limit-options release-notes
    reload-plugins remote-control remote-env rename reset resume rewind sandbox settings skills
    stats status statusline tasks teleport terminal-setup theme todos upgrade usage vim
    voice""".split()
)
# Built-in too, but what follows the name is a prompt.
_TAKES_PROMPT = frozenset("plan btw loop schedule".split())
_TIMER = re.compile(
    r"/(?:loop|schedule)\s|<(?:scheduled-task|heartbeat)\b|Automation:.*\nAutomation ID:"
)
_CASTS_A_ROLE = re.compile(
    r"(?m)(?:^\W*|[.:>] )(?:You(?: are|['’]re) (?:an? |the |now |acting |running |[A-Z])"
    r"|(?i:(?:you will )?act as |your (?:only )?(?:role|job|task) is ))|^你是一"
)
_OFF_THE_RECORD = re.compile(
    r"""(?imx)\boff[\ -]the[\ -]record\b|\bbetween\ (?:you\ and\ me|us)[,:]
    |\b(?:this|that)\ (?:out\ of|from)\ (?:your\ )?(?:memory|notes)\b
    |(?:^\W*|[.,;:!(—–-]\ ?|\b(?:please|but|and)\ )(?:don['’]?t|do\ not|never|no\ need\ to)
      \ (?:(?:remember|memori[sz]e|learn\ from)\ (?:any\ of\ )?(?:this|that|it|what\ i)\b
      |(?:save|store|record|keep|note|write|put|add)\ (?:any\ of\ )?(?:this|that)
        (?:(?:\ down|\ anywhere)?(?:[.,;:!)]|$)|(?:\ \w+)?\ (?:to|in|into|as)\ (?:\w+\ )?memor))
    |\bno\ (?:lo\ recuerdes|(?:recuerdes|guardes)\ es[to]+)\b|đừng\ (?:ghi\ )?nhớ|기억하지\ ?[마말]
    |(?:不要|别|別)[记記](?:住|[录錄][这這])|(?:覚え|記憶し)ないで|オフレコ"""
)
# Every form has one of these. Most prompts have none, and are spared the slow search.
_HINTS = (
    "record|between|memor|notes|don't|don’t|dont|do not|never|no need|recuerdes|guardes"
    "|đừng|기억하지|不要|别|別|ないで|オフレコ"
).split("|")
# A role is given at the start of a prompt.
_OPENING_CHARS = 300


def persons_words(text: str) -> str:
    """Return what a person typed in a prompt, or nothing. A slash command keeps its name."""
    if "<" in text:
        text = _WRAPPER.sub("", text)
    text = text.strip()
    if text.startswith(("<command-name>", "<command-message>")):
        name, arguments = _COMMAND.search(text), _ARGUMENTS.search(text)
        if not name:
            return ""
        text = f"/{name[1].strip()}"
        if arguments:
            text = f"{text} {arguments[1].strip()}".strip()
    if text.startswith(_NOT_A_PERSON) or _is_housekeeping(text):
        return ""
    return text


def withheld_context(text: str, scripted: bool) -> str:
    """Return `private` or `automated` for a prompt not to be learned from, or else nothing."""
    if any(map(text.lower().__contains__, _HINTS)) and _OFF_THE_RECORD.search(text):
        return "private"
    if _TIMER.match(text) or (scripted and _CASTS_A_ROLE.search(text[:_OPENING_CHARS])):
        return "automated"
    return ""


def _is_housekeeping(text: str) -> bool:
    command = TYPED_COMMAND.match(text)
    if not command:
        return False
    name = command[1]
    # Codex calls a skill with "$", which also starts a variable's name.
    if text.startswith("$"):
        return name in _OURS
    if name in _TAKES_PROMPT:
        return command.end() == len(text)
    return name in _BUILT_IN or name.removeprefix("tiers:") in _OURS


def rejection_words(result: str) -> str:
    found = _FEEDBACK.search(result)
    if not found:
        return ""
    return persons_words(found[1].partition("\n\nNote: The user's next message")[0])
