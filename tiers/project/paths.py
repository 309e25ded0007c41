"""Where a project's files are. On the hook path, so paths are strings and git is seldom run."""

from __future__ import annotations

import os

from tiers import __version__
from tiers.system import IS_WINDOWS
from tiers.system.errors import TiersError
from tiers.system.files import in_stored_case, is_within, read_text, try_to_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.project.tracked import Tracked

OWN_STORE = ".memory"
SERENA_STORE = ".serena/memories"
STORE_FILE = "tiers.toml"
LOCAL_FOLDERS = ("knowledge/local", "reflexion/local", "reflection", "validation")
# Marks a repository at home whose memory serves only the folders that it tracks.
TRACKED_ONLY = "tracked-only"
WORKER_LOCK = "worker.lock"
# Seconds that a command waits for a running worker.
LONG_WAIT = 3600


def user_folder(variable: str, *fallback: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *fallback)


def user_store() -> str:
    return os.path.join(user_folder("XDG_DATA_HOME", ".local", "share"), "tiers")


def user_history(name: str) -> str:
    """A file of what all projects know together about the user's notes."""
    return os.path.join(user_store(), "history", name)


def user_settings() -> str:
    return os.path.join(user_folder("XDG_CONFIG_HOME", ".config"), "tiers", "settings.toml")


class Project:
    """One checkout of a project.

    `root` is this checkout, and `main` the one whose local files serve all worktrees.
    `worktree` is git's name for this checkout, which is empty for the main one.
    `former_store` is where worktrees kept local notes while their main checkout was unknown.
    """

    def __init__(self, root: str, git_dir: str | None = None) -> None:
        self.root = self.main = root
        self.git_dir = self.common_dir = git_dir
        self.worktree = self.former_store = ""
        self._tracked: Tracked | None = None
        index_name = "index.db"
        if git_dir and (common := _first_line(os.path.join(git_dir, "commondir"))):
            self.common_dir = os.path.realpath(os.path.join(git_dir, common))
            self.worktree = os.path.basename(git_dir)
            index_name = f"index-{self.worktree}.db"
            self.main = _main_checkout(self.common_dir)
        self.state_folder = state_folder_of(root, self.common_dir)
        # Each release indexes afresh, so that its parser and terms may change freely.
        self.cache_folder = os.path.join(self.state_folder, "cache", __version__)
        self.index = os.path.join(self.cache_folder, index_name)
        recorded = _first_line(self.state_file("store"))
        if not recorded and os.path.exists(self.state_file("store")):
            # A power cut emptied it.
            recorded = _choose_store(self.main)
        self.initialised = recorded in (OWN_STORE, SERENA_STORE)
        self.store_name = recorded
        if not self.initialised:
            self.store_name = _choose_store(root)
        self.store = os.path.join(root, *self.store_name.split("/"))
        self.local_store = os.path.join(self.main, *self.store_name.split("/"))
        if self.initialised and self.common_dir not in (None, os.path.join(root, ".git")):
            self._find_main(self.common_dir or "")

    def _find_main(self, common_dir: str) -> None:
        """Git's folder may lie apart from the main checkout, and then may not say where that is."""
        store = self.store_name.split("/")
        assumed = _main_checkout(common_dir)
        if os.path.exists(os.path.join(assumed, *store, STORE_FILE)):
            return
        main = _first_line(self.state_file("main"))
        if not main or _git_dir(main) != common_dir:
            if self.worktree:
                main = _configured_checkout(common_dir)
            else:
                main = self.root
            if not main or _git_dir(main) != common_dir:
                return
            try_to_write(self.state_file("main"), main)
        self.main, self.local_store = main, os.path.join(main, *store)
        if assumed != main:
            self.former_store = os.path.join(assumed, *store)

    @property
    def tracked(self) -> Tracked:
        if not self._tracked:
            from tiers.project.tracked import Tracked

            kept_in = f"{os.path.splitext(self.index)[0]}.tracked" if self.initialised else ""
            self._tracked = Tracked(self.git_dir, kept_in)
        return self._tracked

    def state_file(self, *names: str) -> str:
        return os.path.join(self.state_folder, *names)

    def settings_files(self) -> tuple[str, str, str]:
        """The committed, user and per-clone settings; later ones win."""
        committed = os.path.join(self.store, STORE_FILE)
        return committed, user_settings(), self.state_file("settings.toml")

    def folder(self, kind: str, scope: str) -> str:
        """Where `knowledge` or `reflexion` of a scope is kept."""
        if scope == "local":
            return os.path.join(self.local_store, kind, "local")
        if scope == "user":
            return os.path.join(user_store(), kind)
        return os.path.join(self.store, kind)

    def older_reflections(self) -> list[str]:
        """Return the folder in which Serena's users keep reflections, if the store is Serena's."""
        return [os.path.join(self.store, "reflect")] if self.store_name == SERENA_STORE else []

    def shown(self, path: str) -> str:
        """A path as a person in this checkout would write it."""
        if is_within(path, self.root):
            return os.path.relpath(path, self.root)
        return path

    def name_of(self, path: str) -> str:
        """A file as the repository names it, however a host spelled the way to it."""
        if IS_WINDOWS or (os.path.isabs(path) and not is_within(path, self.root)):
            path = os.path.realpath(path)
        name = in_stored_case(self.root, self.shown(path).replace(os.sep, "/"))
        return name.encode(errors="replace").decode()

    def branch(self) -> str:
        """Return the branch that is checked out, or nothing."""
        head = _first_line(os.path.join(self.git_dir, "HEAD")) if self.git_dir else ""
        return head.partition("ref: refs/heads/")[2].removeprefix(".invalid")

    def worktrees(self) -> dict[str, str]:
        """Return the folder of each linked worktree, by git's name for it."""
        folder = os.path.join(self.common_dir or self.state_folder, "worktrees")
        found = {}
        for name in os.listdir(folder) if os.path.isdir(folder) else []:
            if link := _first_line(os.path.join(folder, name, "gitdir")):
                # The link may be relative to the folder that holds it.
                found[name] = os.path.realpath(os.path.join(folder, name, os.path.dirname(link)))
        return found

    def checkouts(self) -> list[str]:
        return sorted({self.root, self.main, *self.worktrees().values()})

    def is_home_repository(self) -> bool:
        """Whether this is a repository of dotfiles, which has unrelated folders inside it."""
        return bool(self.git_dir) and is_within(
            os.path.realpath(os.path.expanduser("~")), self.root
        )


def find_project(start: str, for_setup: bool = False) -> Project:
    """The project that holds a folder, whether or not `init` was run there.

    A submodule with no memory of its own belongs to the project around it, except `for_setup`.
    """
    start = folder = os.path.realpath(start)
    plain = None
    while not (git_dir := _git_dir(folder)):
        if not plain and _has_store(folder):
            plain = folder
        if (parent := os.path.dirname(folder)) == folder:
            return Project(plain or start)
        folder = parent
    project = Project(folder, git_dir)
    is_under_home = start != folder and project.is_home_repository()
    if is_under_home and (plain or not _belongs_to_home(project, start)):
        return Project(plain or start)
    if project.initialised or for_setup or _has_store(folder):
        return project
    return _superproject(folder) or project


def require_project(start: str) -> Project:
    project = find_project(start)
    if not project.initialised:
        raise TiersError(f"Tiers is not set up in {project.root}; run `tiers init` there.")
    return project


def _has_store(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, _choose_store(folder), STORE_FILE))


def _belongs_to_home(home: Project, folder: str) -> bool:
    """Whether a folder has files of the repository at home in it, or beside a folder above it."""
    # A set-up from 1.0.0 served every folder, and what was learned in them is kept there.
    if home.initialised and not os.path.exists(home.state_file(TRACKED_ONLY)):
        return True
    if is_within(folder, home.store) or home.tracked.has_any_under(folder):
        return True
    user_home = os.path.realpath(os.path.expanduser("~"))
    while not is_within(user_home, folder := os.path.dirname(folder)):
        if home.tracked.names_in(folder):
            return True
    return False


def _superproject(root: str) -> Project | None:
    """Return the project, if it is set up, of which a checkout is a submodule."""
    folder = os.path.dirname(root)
    while not _git_dir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    name = os.path.relpath(root, folder).replace(os.sep, "/")
    if folder == root or name not in _config_values(os.path.join(folder, ".gitmodules"), "path"):
        return None
    project = find_project(folder)
    return project if project.initialised else None


def _configured_checkout(common_dir: str) -> str:
    """A submodule's folder under `.git/modules` names its checkout."""
    for value in _config_values(os.path.join(common_dir, "config"), "worktree"):
        return os.path.realpath(os.path.join(common_dir, value))
    return ""


def _config_values(path: str, key: str) -> list[str]:
    pairs = (line.partition("=") for line in read_text(path).splitlines())
    return [value.strip().strip('"') for name, _, value in pairs if name.strip().lower() == key]


def _git_dir(folder: str) -> str | None:
    entry = os.path.join(folder, ".git")
    if os.path.isdir(entry):
        if os.path.islink(entry):
            return os.path.realpath(entry)
        return entry
    link = _first_line(entry)
    if link.startswith("gitdir:"):
        return os.path.realpath(os.path.join(folder, link[7:].strip()))
    return None


def _main_checkout(common_dir: str) -> str:
    if os.path.basename(common_dir) == ".git":
        return os.path.dirname(common_dir)
    # A bare repository has no main checkout, so its worktrees share a stand-in.
    return os.path.join(common_dir, "tiers", "checkout")


def state_folder_of(root: str, common_dir: str | None) -> str:
    if common_dir:
        return os.path.join(common_dir, "tiers")
    from zlib import crc32

    name = f"{os.path.basename(root)}-{crc32(os.fsencode(root)):08x}"
    return os.path.join(user_store(), "projects", name)


def _choose_store(root: str) -> str:
    if os.path.exists(os.path.join(root, OWN_STORE, STORE_FILE)):
        return OWN_STORE
    # Serena makes its folder of memories only when it has one to keep.
    if any(os.path.exists(os.path.join(root, n)) for n in (SERENA_STORE, ".serena/project.yml")):
        return SERENA_STORE
    return OWN_STORE


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).replace(b"\0", b"").strip())
    except OSError:
        return ""
