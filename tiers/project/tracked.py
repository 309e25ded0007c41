"""What git says of a folder's files. On the hook path, so each answer is kept while it holds."""

from __future__ import annotations

import marshal
import os

from tiers.system.files import open_private, stamp_of

_MOST_ANSWERS = 500


class Tracked:
    """An answer holds until the folder or git's index changes. None means that git cannot say."""

    def __init__(self, git_dir: str | None, kept_in: str) -> None:
        self._git_dir = git_dir
        self._file = kept_in
        self._answers: dict[tuple[str, ...], tuple[int, frozenset[str]]] = {}
        try:
            with open(self._file, "rb") as file:
                self._answers.update(marshal.loads(file.read()))
        except (OSError, EOFError, ValueError, TypeError):
            pass

    def names_in(self, folder: str) -> frozenset[str] | None:
        """Return the files and links that git tracks directly in a folder."""
        return self._ask(folder, "--", ":(glob)*")

    def ignored_in(self, folder: str) -> frozenset[str] | None:
        return self._ask(folder, "-oi", "--exclude-standard", "--", ":(glob)*")

    def has(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return name in (self.names_in(folder) or ())

    def has_any_under(self, folder: str) -> bool:
        return bool(self._ask(folder))

    def _ask(self, folder: str, *options: str) -> frozenset[str] | None:
        if not self._git_dir:
            return None
        key = (folder, *options)
        stamp = stamp_of(folder) + stamp_of(os.path.join(self._git_dir, "index"))
        if key in self._answers and self._answers[key][0] == stamp:
            return self._answers[key][1]
        from tiers.system.processes import git

        # Asked in the folder itself, so that a submodule answers for its own files.
        listed = git(folder, "ls-files", "-z", *options)
        if listed is None:
            return None
        names = frozenset(name.partition("/")[0] for name in listed.split("\0") if name)
        if len(self._answers) >= _MOST_ANSWERS:
            self._answers.clear()
        self._answers[key] = (stamp, names)
        if self._file:
            self._save()
        return names

    def _save(self) -> None:
        draft = f"{self._file}-{os.getpid()}"
        try:
            with open(open_private(draft, os.O_WRONLY | os.O_TRUNC), "wb") as file:
                file.write(marshal.dumps(self._answers))
            os.replace(draft, self._file)
        except OSError:
            pass
