"""Messages between hooks and the worker, as files, so that no hook waits for a database."""

from __future__ import annotations

import os
import time

from tiers.project.paths import Project
from tiers.system.files import read_text, remove, write_text


def post(project: Project, kind: str, *fields: str) -> None:
    """Leave a message for the worker. Fields hold no line breaks."""
    name = f"{time.time_ns()}-{os.getpid()}"
    draft = project.state_file("inbox", f".{name}")
    write_text(draft, "\n".join((kind, *fields)))
    os.replace(draft, project.state_file("inbox", name))


def waiting(project: Project) -> list[str]:
    try:
        names = os.listdir(project.state_file("inbox"))
    except OSError:
        return []
    return sorted(name for name in names if not name.startswith("."))


def read(project: Project, name: str) -> list[str]:
    return read_text(project.state_file("inbox", name)).split("\n")


def discard(project: Project, name: str) -> None:
    remove(project.state_file("inbox", name))


def tell_user(project: Project, line: str) -> None:
    write_text(project.state_file("notices"), line + "\n", append=True)


def take_notices(project: Project) -> list[str]:
    """What the user has yet to be told. Renaming first gives each line to one caller."""
    mine = project.state_file(f"notices.{os.getpid()}")
    try:
        os.replace(project.state_file("notices"), mine)
    except OSError:
        return []
    lines = read_text(mine).splitlines()
    remove(mine)
    return lines


def withdraw_notices(project: Project, words: str) -> None:
    """Drop what the user has yet to be told, if it has some words."""
    for line in take_notices(project):
        if words not in line:
            tell_user(project, line)


def read_all(project: Project) -> dict[str, list[str]]:
    return {name: read(project, name) for name in waiting(project)}
