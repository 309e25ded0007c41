"""Which symbolic links Tiers follows. On the hook path, but git is asked only if there is a link.

A link that git tracks came with the clone, so anyone may have made it: it can show what the clone
shows anyway, and no more. One that git does not track is the user's own. Each function returns why
a path is refused, to follow its name, or nothing.
"""

from __future__ import annotations

import os

from tiers.project.paths import LOCAL_FOLDERS, STORE_FILE, Project, user_store
from tiers.system.files import is_within

_OUTSIDE = "links out of the project"
_DOCUMENTS = (".md", ".markdown", ".mdc")
_MOST_LINKS = 40


def may_read(project: Project, path: str) -> bool:
    return not read_refusal(project, path)


def read_refusal(project: Project, path: str) -> str:
    # Links in the user's own folder, as into a dotfiles repository, are the user's doing.
    if is_within(os.path.abspath(path), user_store()):
        return ""
    real = os.path.realpath(path)
    if real == path:
        is_stored = is_within(path, project.store) or is_within(path, project.local_store)
        if (is_stored and f"{os.sep}.git" not in path) or is_inside(project, real):
            return ""
        return _OUTSIDE
    store = _store_of(project, path)
    if store and (cause := _store_refusal(project, store)):
        return cause
    base = os.path.realpath(store) if store else project.root
    if not is_inside(project, real) and not (store and _is_under(real, base)):
        return _OUTSIDE
    links = _links_below(path, store)
    if not links:
        return ""
    is_cloned = _any_cloned(project, links)
    if is_cloned and _is_local(path, store):
        return "is behind a committed link, where only your own files belong"
    if not os.path.isfile(real):
        return ""
    if is_cloned and not project.tracked.has(real):
        return "is a committed link to a file that git does not track"
    if not is_cloned and os.path.basename(real).startswith("."):
        return "is a link to a hidden file"
    # Without git, a link may have come in an archive.
    if not project.git_dir and not real.lower().endswith((*_DOCUMENTS, ".toml")):
        return "is a link to a file that is not Markdown"
    return ""


def write_refusal(project: Project, path: str) -> str:
    cause = read_refusal(project, path)
    real = os.path.realpath(path)
    if cause or real == path or is_within(os.path.abspath(path), user_store()):
        return cause
    store = _store_of(project, path)
    # An instruction file is edited only with consent, and is often a link to another.
    is_guide = not store and real.lower().endswith(_DOCUMENTS)
    if not is_guide and _any_cloned(project, _links_below(path, store)):
        return f"leads to {project.shown(real)} through a committed link"
    if _is_local(path, store) and project.git_dir and is_inside(project, real):
        from tiers.system.processes import git

        if is_within(real, project.main):
            folder = project.main
        else:
            folder = project.root
        if not git(folder, "check-ignore", "--", real):
            return f"is private, but leads to {project.shown(real)}, which git does not ignore"
    return ""


def removal_refusal(project: Project, path: str) -> str:
    """Removing a link leaves its target alone, so only the way to it counts."""
    if os.path.islink(path):
        return write_refusal(project, os.path.join(os.path.dirname(path), ".absent"))
    return write_refusal(project, path)


def setup_refusal(project: Project, path: str) -> str:
    """For a host's file, which holds this machine's paths."""
    real, links = os.path.realpath(path), _links_below(path, "")
    if not links:
        return ""
    if not is_inside(project, real):
        if _are_own(project, links):
            return ""
        return _OUTSIDE
    is_planted = os.path.islink(path) and _any_cloned(project, links[-1:])
    if is_planted or (_any_cloned(project, links) and project.tracked.has(real)):
        return f"leads to {project.shown(real)} through a committed link"
    return ""


def import_refusal(project: Project, path: str) -> str:
    """The user may import from anywhere, but a clone may not choose what."""
    links = _links_below(os.path.abspath(path), "")
    real = os.path.realpath(path)
    if _any_cloned(project, links) and not (is_inside(project, real) and project.tracked.has(real)):
        return "is a committed link to a file that git does not track"
    return ""


def withheld(project: Project, folder: str, names: list[str]) -> set[str]:
    """Return the files of a shared folder that a committed link to it must not expose."""
    real, store = os.path.realpath(folder), _store_of(project, folder)
    if _any_cloned(project, _links_below(folder, store)):
        return set(names) - (project.tracked.names_in(real) or set())
    if _any_cloned(project, _links_below(store, "")):
        # A note that was just shared is not tracked yet.
        ignored = project.tracked.ignored_in(real)
        if ignored is None:
            return set(names)
        return set(names) & ignored
    return set()


def is_inside(project: Project, real: str) -> bool:
    return _is_under(real, project.root) or _is_under(real, project.main)


def _is_under(real: str, folder: str) -> bool:
    return is_within(real, folder) and ".git" not in real[len(folder) :].lower().split(os.sep)


def _store_refusal(project: Project, store: str) -> str:
    real, links = os.path.realpath(store), _links_below(store, "")
    if not links or _are_own(project, links):
        return ""
    if not is_inside(project, real):
        return _OUTSIDE
    is_store = os.path.isfile(os.path.join(real, STORE_FILE))
    if real in (project.root, project.main) or (project.git_dir and not is_store):
        return f"leads through a committed link to a folder that is not a store with {STORE_FILE}"
    return ""


def _store_of(project: Project, path: str) -> str:
    stores = [store for store in (project.store, project.local_store) if is_within(path, store)]
    return max(stores, key=len, default="")


def _is_local(path: str, store: str) -> bool:
    folders = (os.path.join(store, *name.split("/")) for name in LOCAL_FOLDERS)
    return bool(store) and any(is_within(path, folder) for folder in folders)


def _any_cloned(project: Project, links: list[str]) -> bool:
    """If git cannot say, as in a repository that it distrusts, a link counts as the clone's."""
    for link in links:
        if project.git_dir and is_inside(project, link):
            folder, name = os.path.split(link)
            names = project.tracked.names_in(folder)
            # Some file systems ignore case.
            if names is None or name.lower() in map(str.lower, names):
                return True
    return False


def _are_own(project: Project, links: list[str]) -> bool:
    return bool(project.git_dir) and not _any_cloned(project, links)


def _links_below(path: str, store: str) -> list[str]:
    """Return every link that is passed on the way to a path, after the store if one is given."""
    if store:
        path = os.path.realpath(store) + path[len(store) :]
    links: list[str] = []
    reached, parts = "", _parts(path)
    while parts and len(links) < _MOST_LINKS:
        step = os.path.normpath(os.path.join(reached, parts.pop()))
        if os.path.islink(step):
            links.append(step)
            parts += _parts(os.readlink(step))
        else:
            reached = step
    return links


def _parts(path: str) -> list[str]:
    """Return the names in a path, last first. An absolute one ends with its root."""
    parts = []
    while (split := os.path.split(path))[0] != path:
        path = split[0]
        parts.append(split[1])
    if path:
        return [*parts, path]
    return parts
