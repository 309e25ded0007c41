"""Gemini CLI."""

from __future__ import annotations

import os

from tiers.project.paths import user_folder

VARIABLES = ("GEMINI_CLI_HOME",)


def gemini_folder() -> str:
    return os.path.join(user_folder("GEMINI_CLI_HOME"), ".gemini")
