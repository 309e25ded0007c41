"""Reading a large backlog on two cores.

A helper process reads the same list from the other end, and then indexes what was read. Reading is
idempotent, so the two need not agree on where they meet, and the helper's failure costs only time.
"""

from __future__ import annotations

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile

from tiers.project.paths import require_project
from tiers.reflexion.mine import Miner
from tiers.session.ingest import ingest, is_read
from tiers.workspace import Workspace, opened

_WORTHWHILE_BYTES = 20_000_000


@contextmanager
def helped(workspace: Workspace, transcripts: list[str]) -> Iterator[None]:
    can_split = len(transcripts) >= 4 and (os.cpu_count() or 1) > 1 and not workspace.is_rehearsal
    if not can_split or _size(transcripts) < _WORTHWHILE_BYTES:
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, workspace.project.root]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as helper:
        assert helper.stdin
        try:
            with suppress(BrokenPipeError), helper.stdin:
                helper.stdin.write(json.dumps(transcripts).encode())
            yield
        except BaseException:
            helper.kill()
            raise


def _size(paths: list[str]) -> int:
    return sum(os.path.getsize(path) for path in paths if os.path.isfile(path))


def main() -> None:
    gc.set_threshold(100_000)
    parent = os.getppid()
    with opened(require_project(sys.argv[1])) as workspace:

        def is_left(path: str) -> bool:
            return os.getppid() == parent and not is_read(workspace.state, path)

        ingest(workspace, takewhile(is_left, reversed(json.load(sys.stdin))), Miner)
        if workspace.settings.keep_conversations and os.getppid() == parent:
            workspace.conversation.refresh()


if __name__ == "__main__":
    main()
