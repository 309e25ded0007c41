"""Setting Tiers up in a project, and taking it out."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import filterfalse

from tiers import hosts
from tiers.hosts.hooks_file import mentions_our_hook
from tiers.hosts.installer import is_linked_skill
from tiers.index.sqlite_support import require_sqlite
from tiers.project.links import is_inside, read_refusal, setup_refusal
from tiers.project.paths import (
    LOCAL_FOLDERS,
    STORE_FILE,
    TRACKED_ONLY,
    Project,
    find_project,
    state_folder_of,
)
from tiers.project.settings import STORE_FORMAT, load_settings
from tiers.setup.exclude import add_lines, exclude, include_again
from tiers.state.database import open_state
from tiers.system.atomic import TEMPORARY_GLOB, write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import remove, write_text

_ADVICE = "replace the link with a copy of what it leads to"
_STORE_FILE = f"""# Settings that the whole team shares go here.
format = {STORE_FORMAT}
"""


@dataclass
class Installed:
    project: Project
    settings: list[str] = field(default_factory=list)
    kept_skills: list[str] = field(default_factory=list)
    next_steps: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def install(project: Project, names: Sequence[str], for_user: bool) -> Installed:
    """Create the store and register some hosts. Nothing is written if anything is refused.

    A host whose files have nowhere to go is passed over, as long as another is left.
    """
    require_sqlite()
    load_settings(project)
    root = None if for_user else project.root
    blocked = {name: cause for name in names if (cause := _obstacle(name, root))}
    setups = {name: hosts.setup(name) for name in names if name not in blocked}
    if blocked and not setups:
        raise TiersError(" ".join(blocked.values()))
    own = [path for setup in setups.values() for path in setup.files(root)] if root else []
    if cause := read_refusal(project, project.store):
        raise TiersError(f"{project.store} {cause}, so nothing was set up; {_ADVICE}.")
    for name in setups:
        check_host(project, name, for_user)
    _create_store(project)
    earlier = state_folder_of(project.root, None)
    if not os.path.exists(project.state_folder) and os.path.isdir(earlier):
        # The project has become a git repository since it was set up.
        shutil.move(earlier, project.state_folder)
    result = Installed(project, passed_over=list(blocked.values()))
    with closing(open_state(project)) as state:
        # What an older install is told once, `init` says itself.
        state.meta.set("told:model", "1")
        state.meta.set("told:before_tool", "1")
        for name, setup in setups.items():
            registered = setup.install(root)
            if registered.is_created:
                state.meta.set(f"created:{name}:{for_user}", "1")
            state.meta.set(f"host:{name}", "1")
            result.settings.append(registered.settings)
            result.kept_skills += [p for p in registered.kept_skills if p not in result.kept_skills]
            if setup.next_step:
                result.next_steps.append(setup.next_step)
        added = exclude(project, [path for path in own if path not in result.kept_skills])
        state.meta.set("excluded", "\n".join([*state.meta.get("excluded").splitlines(), *added]))
    if project.is_home_repository() and not project.initialised:
        write_text(project.state_file(TRACKED_ONLY), "")
    write_text(project.state_file("store"), project.store_name + "\n")
    remove(project.state_file("uninstalled"))
    result.project = find_project(project.root)
    return result


def uninstall(project: Project, for_user: bool) -> list[str]:
    """Remove hooks and skills, and return their paths. Memories and history stay."""
    roots: list[str | None] = [*project.checkouts()]
    if for_user:
        roots.append(None)
    places = [(name, root) for name in hosts.NAMES for root in roots if _is_reachable(name, root)]
    for name, root in places:
        # Nothing is removed if any of them is broken.
        hosts.setup(name).files_with_our_hooks(root)
    removed = []
    with closing(open_state(project)) as state:
        hidden = state.meta.get("excluded").splitlines()
        for name, root in places:
            was_created = bool(state.meta.get(f"created:{name}:{root is None}"))
            removed += hosts.setup(name).uninstall(root, was_created)
            if root and was_created:
                # What a host or the user has added to a file that `init` made is still personal.
                left = filter(os.path.exists, hosts.setup(name).files(root))
                kept = {f"/{os.path.relpath(path, root)}".replace(os.sep, "/") for path in left}
                hidden = [line for line in hidden if line not in kept]
        include_again(project, hidden)
        state.meta.set("excluded", "")
    # Hooks in the user's settings, or the plugin's, go on serving other projects.
    write_text(project.state_file("uninstalled"), "")
    return removed


def _is_reachable(host: str, root: str | None) -> bool:
    """Whether a host's files are this checkout's, and not others that a committed link leads to."""
    if root is None:
        return True
    checkout = find_project(root, for_setup=True)
    return not any(
        setup_refusal(checkout, path) and not is_inside(checkout, os.path.realpath(path))
        for path in filterfalse(is_linked_skill, hosts.setup(host).files(root))
    )


def check_host(project: Project, name: str, for_user: bool) -> None:
    """Raise a TiersError if a host cannot be set up."""
    setup = hosts.setup(name)
    if cause := _obstacle(name, None if for_user else project.root):
        raise TiersError(cause)
    if for_user:
        return setup.check(None)
    for path in filterfalse(is_linked_skill, setup.files(project.root)):
        # Skills that were committed by mistake are still Tiers' own to bring up to date.
        is_skill_inside = path.endswith("SKILL.md") and is_inside(project, os.path.realpath(path))
        if not is_skill_inside and (cause := setup_refusal(project, path)):
            advice = f"{_ADVICE}, or use --user"
            raise TiersError(f"{path} {cause}, so nothing was set up for {name}; {advice}.")
    return setup.check(project.root)


def _obstacle(name: str, root: str | None) -> str:
    """Say why a file that a host still needs cannot be written, or nothing."""
    setup = hosts.setup(name)
    folders: list[str] = []
    if root and (needed := setup.spec.worktree_folder):
        folders += filterfalse(os.path.isdir, [os.path.join(root, needed)])
    for path in filterfalse(is_linked_skill, setup.files(root)):
        is_settings = path.endswith(".json")
        if is_settings and os.path.isdir(path):
            return f"{path} is a folder, so {name} has no hooks; move it and run init again."
        if not os.path.exists(path) or (is_settings and not mentions_our_hook(path)):
            folders.append(os.path.dirname(os.path.realpath(path)))
    for folder in map(os.path.realpath, folders):
        while not os.path.lexists(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if not os.path.isdir(folder):
            return f"{folder} is not a folder, so {name} has no hooks; move it and run init again."
        if not os.access(folder, os.W_OK):
            return f"{folder} is read-only, so {name} has no hooks; change that and run init again."
    return ""


def _create_store(project: Project) -> None:
    for folder in (project.folder(kind, "shared") for kind in ("knowledge", "reflexion")):
        if not os.path.islink(folder):
            os.makedirs(os.path.realpath(folder), exist_ok=True)
    marker = os.path.join(project.store, STORE_FILE)
    if not os.path.lexists(marker):
        write_atomically(marker, _STORE_FILE.encode())
    # Git does not read a .gitignore that is a link, and `exclude` does the same job.
    if not os.path.islink(ignore := os.path.join(project.store, ".gitignore")):
        add_lines(ignore, [*(f"/{name}/" for name in LOCAL_FOLDERS), TEMPORARY_GLOB])
