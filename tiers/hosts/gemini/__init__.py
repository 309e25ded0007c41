"""Gemini CLI."""

from __future__ import annotations

import os

from tiers.project.paths import user_folder

VARIABLES = ("GEMINI_CLI_HOME",)
# Its names for the usual events. It has a PreCompress too, but that fires before every request.
EVENTS = {
    "SessionStart": "SessionStart",
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "SessionEnd": "SessionEnd",
}


def gemini_folder() -> str:
    return os.path.join(user_folder("GEMINI_CLI_HOME"), ".gemini")
