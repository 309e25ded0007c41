"""Finding note files, and noticing that one changed. Most hooks run this, so it is lean."""

from __future__ import annotations

import os

from tiers.project.links import read_refusal
from tiers.project.paths import Project, user_store
from tiers.system import limits
from tiers.system.files import stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.notes.kinds import Scope, Tier

TIERS: tuple[Tier, ...] = ("semantic", "reflexion", "transient")
_NOTE_ENDINGS = (".md", ".markdown")
_KIND, _FOLDER, _FILE, _LINK = 0o170000, 0o040000, 0o100000, 0o120000
_RELATIVE_STAT = os.stat in os.supports_dir_fd


class Listing:
    """The notes of one folder, each with a number that changes when the file does."""

    def __init__(self, folder: str, scope: Scope) -> None:
        self.folder = folder
        self.scope = scope
        self.stamp = stamp_of(folder)
        self.names: list[str] = []
        self.stamps: list[int] = []
        self.refused: dict[str, str] = {}


def roots(project: Project, tier: Tier) -> list[tuple[str, Scope]]:
    """The folders of a tier, with their scopes."""
    if tier == "transient":
        names = ("reflection", "validation")
        folders = [os.path.join(project.local_store, name) for name in names]
        return [(folder, "local") for folder in (*folders, *project.older_reflections())]
    if tier == "semantic":
        # Serena keeps its notes at the top of the store, so all of that is knowledge.
        kind, shared = "knowledge", project.store
    else:
        kind, shared = "reflexion", project.folder("reflexion", "shared")
    local, user = project.folder(kind, "local"), os.path.join(user_store(), kind)
    return [(shared, "shared"), (local, "local"), (user, "user")]


def scan(project: Project, tier: Tier) -> list[Listing]:
    others = ("reflexion", "reflection", "validation", "knowledge/local", "reflexion/local")
    skipped = {os.path.join(project.store, *name.split("/")) for name in others}
    skipped.update(project.older_reflections())
    listings: list[Listing] = []
    for folder, scope in roots(project, tier):
        if not os.path.isdir(folder):
            continue
        if cause := read_refusal(project, folder):
            listings.append(Listing(os.path.dirname(folder), scope))
            listings[-1].refused[os.path.basename(folder)] = f"{cause}; not read"
            continue
        first = len(listings)
        _walk(project, Listing(folder, scope), skipped, listings, depth=0)
        if scope == "shared" and os.path.realpath(folder) != folder:
            for listing in listings[first:]:
                _withhold(project, listing)
    return listings


def fingerprint(listings: list[Listing]) -> str:
    parts = (f"{x.folder}:{len(x.stamps)}:{sum(x.stamps)}:{sorted(x.refused)}" for x in listings)
    return ascii("|".join(parts))


def note_stamps(listings: list[Listing]) -> dict[str, int]:
    """Return each note's stamp by its path, wrapped as `stamp_of` does, to fit a database."""
    return {
        os.path.join(listing.folder, name): stamp % 2**62
        for listing in listings
        for name, stamp in zip(listing.names, listing.stamps, strict=True)
    }


def every_note(project: Project) -> dict[str, int]:
    """Return the stamp of each note of any tier, by its path."""
    return note_stamps([listing for tier in TIERS for listing in scan(project, tier)])


def folder_stamps(project: Project, tier: Tier, listings: list[Listing]) -> dict[str, int]:
    """Return the stamps that change when a note comes or goes. A missing folder's is 0."""
    stamps = {f: stamp_of(f) if read_refusal(project, f) else 0 for f, _ in roots(project, tier)}
    return stamps | {listing.folder: listing.stamp for listing in listings}


def _walk(
    project: Project, listing: Listing, skipped: set[str], listings: list[Listing], depth: int
) -> None:
    listings.append(listing)
    try:
        subfolders = _list(project, listing)
    except OSError as error:
        listing.refused[""] = f"cannot be read: {error.strerror}"
        return
    for name in sorted(subfolders):
        path = os.path.join(listing.folder, name)
        if depth >= limits.FOLDER_DEPTH:
            listing.refused[name] = f"is more than {limits.FOLDER_DEPTH} folders deep; not read"
        elif path not in skipped:
            _walk(project, Listing(path, listing.scope), skipped, listings, depth + 1)


def _list(project: Project, listing: Listing) -> list[str]:
    """Fill a listing and return its subfolders."""
    subfolders = []
    names, stamps, lstat = listing.names, listing.stamps, os.lstat
    descriptor, prefix = None, listing.folder + os.sep
    if _RELATIVE_STAT:
        # Looking up names in an open folder spares the kernel walking the whole path each time.
        descriptor, prefix = os.open(listing.folder, os.O_RDONLY), ""
    try:
        for name in os.listdir(listing.folder):
            if name[0] in ".~#":
                continue
            try:
                status = lstat(prefix + name, dir_fd=descriptor)
            except FileNotFoundError:
                continue
            kind = status.st_mode & _KIND
            if kind == _FILE:
                if name.endswith(".md") or name.lower().endswith(_NOTE_ENDINGS):
                    names.append(name)
                    stamps.append(status.st_mtime_ns + status.st_ctime_ns + status.st_size)
            elif kind == _FOLDER:
                subfolders.append(name)
            elif kind == _LINK:
                _follow(project, listing, name)
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return subfolders


def _withhold(project: Project, listing: Listing) -> None:
    from tiers.project.links import withheld

    for name in withheld(project, listing.folder, listing.names) if listing.names else ():
        del listing.stamps[listing.names.index(name)]
        listing.names.remove(name)
        listing.refused[name] = "is behind a committed link, and git does not track it; not read"


def _follow(project: Project, listing: Listing, name: str) -> None:
    path = os.path.join(listing.folder, name)
    if cause := read_refusal(project, path):
        listing.refused[name] = f"{cause}; not read"
    elif os.path.isdir(path):
        listing.refused[name] = "is a link to a folder; not read"
    elif not os.path.isfile(path):
        listing.refused[name] = "is a link to nothing"
    elif name.lower().endswith(_NOTE_ENDINGS):
        listing.names.append(name)
        listing.stamps.append(stamp_of(path))
