"""Running another program so that nothing of it outlives the wait."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile

from tiers.system.process_tree import CREATION_FLAGS, ended_afterwards
from tiers.system.programs import startable

# Git sets these for its hooks, and they would override the folder that it is asked about.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_KEPT_BYTES = 2_000_000
# Seconds to wait for the pipe to close: a daemon that the program started may hold it for ever.
_PATIENCE = 1


@dataclass(frozen=True)
class Finished:
    """A program's result. `code` is None after a timeout; of very long output, the end is kept."""

    code: int | None
    stdout: str
    stderr: str


class _Tail:
    """A pipe to give a program as its output, of which the end is kept."""

    def __enter__(self) -> _Tail:
        self._kept = bytearray()
        source, self.descriptor = os.pipe()
        self._reader = threading.Thread(target=self._drain, args=(source,), daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
        self._reader.join(_PATIENCE)

    def text(self) -> str:
        """Return what was kept, which is whole once the block has ended."""
        return self._kept[-_KEPT_BYTES:].decode("utf-8", "replace")

    def _drain(self, source: int) -> None:
        while chunk := os.read(source, 1 << 16):
            self._kept += chunk
            if len(self._kept) > 2 * _KEPT_BYTES:
                del self._kept[:-_KEPT_BYTES]
        os.close(source)


def run_bounded(
    command: str | list[str],
    cwd: str,
    timeout: float,
    stdin: str = "",
    environment: Mapping[str, str] | None = None,
    merge_errors: bool = False,
) -> Finished:
    """Run a program, or a line of shell.

    Its input is a file, since Windows cannot time a write to a pipe.
    """
    if isinstance(command, list):
        command = startable(command)
    with TemporaryFile() as given, _Tail() as out, _Tail() as err:
        given.write(stdin.encode())
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=environment,
            stdin=given,
            stdout=out.descriptor,
            stderr=out.descriptor if merge_errors else err.descriptor,
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
        with ended_afterwards(process):
            try:
                code = process.wait(timeout)
            except subprocess.TimeoutExpired:
                code = None
    return Finished(code=code, stdout=out.text(), stderr=err.text())


def git(folder: str, *arguments: str, stdin: str = "") -> str | None:
    """Git's output, or None if it is missing or fails."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _GIT_PLACES},
            input=stdin.encode(),
            capture_output=True,
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    # 1 is how grep and check-ignore say that they found nothing.
    if done.returncode in (0, 1):
        return done.stdout.decode("utf-8", "replace")
    return None
