"""Following transcripts and hand edits in the foreground."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from tiers import hosts
from tiers.hosts.reader import WatchedFolder
from tiers.project import inbox
from tiers.project.paths import Project, user_store
from tiers.worker.learn import Learned
from tiers.worker.run import work_off_inbox

_QUIET_SECONDS = 0.5
# A session that never stops writing must not put learning off for ever.
_LONGEST_DELAY = 5


class _Changes(FileSystemEventHandler):
    def __init__(self, transcripts: list[WatchedFolder]) -> None:
        self.happened = threading.Event()
        self._transcripts = transcripts

    def on_any_event(self, event: FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        is_transcript = any(watched.matters(path) for watched in self._transcripts)
        # Reading a file is an event too, and the worker's own reads would wake it again.
        is_write = event.event_type in ("created", "modified", "moved", "deleted")
        if is_write and (is_transcript or path.lower().endswith((".md", "tiers.toml"))):
            self.happened.set()


def watch(project: Project, stop: threading.Event, report: Callable[[Learned], None]) -> None:
    """Run the worker after each burst of changes, until `stop` is set."""
    transcripts = [hosts.transcripts(name).watch(project) for name in hosts.NAMES]
    changes, observer = _Changes(transcripts), Observer()
    folders = {project.store, project.local_store, os.path.join(user_store(), "knowledge")}
    folders.update(watched.folder for watched in transcripts)
    for folder in filter(os.path.isdir, folders):
        observer.schedule(changes, folder, recursive=True)
    observer.start()
    changes.happened.set()
    try:
        while not stop.is_set():
            if changes.happened.wait(0.1):
                _wait_for_quiet(changes.happened, stop)
                inbox.post(project, "sweep")
                for learned in work_off_inbox(project):
                    report(learned)
    finally:
        observer.stop()
        observer.join()


def _wait_for_quiet(happened: threading.Event, stop: threading.Event) -> None:
    deadline = time.monotonic() + _LONGEST_DELAY
    while happened.is_set() and time.monotonic() < deadline:
        happened.clear()
        stop.wait(_QUIET_SECONDS)
