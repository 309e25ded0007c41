"""One change to memory, in terms of notes. Every writer goes through this to the journal."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

from tiers.index.catalog import ids_mentioning, note_by_id
from tiers.notes import serena
from tiers.notes.compose import compose, file_name, patch_fields, patch_text
from tiers.notes.folders import candidates_folder, is_sharing_ignored, place_of
from tiers.notes.kinds import Fate, Verb
from tiers.notes.note import Note, parse_note
from tiers.project.activity import report_health
from tiers.project.inbox import tell_user, withdraw_notices
from tiers.redaction.redact import redact
from tiers.state.journal import Change, journalled
from tiers.state.memories import Memory
from tiers.state.sources import Source
from tiers.system import limits
from tiers.system.clock import is_later
from tiers.system.errors import TiersError
from tiers.text.decode import Unwritable
from tiers.text.digests import digest
from tiers.text.width import shorten
from tiers.workspace import Workspace

Fields = Mapping[str, object]


class Revision:
    """`written` and `retired` are what this change has done so far, which the index lacks.

    Once the change is made, `notices` go to whoever gave the command, and `for_user` to the user's
    next prompt.
    """

    def __init__(self, workspace: Workspace, change: Change) -> None:
        self.workspace = workspace
        self.project = workspace.project
        self.state = workspace.state
        self.settings = workspace.settings
        self.change = change
        self.written: dict[str, Note] = {}
        self.retired: set[str] = set()
        self.notices: list[str] = []
        self.for_user: list[str] = []
        self._is_ignored = cache(partial(is_sharing_ignored, self.project))

    def get(self, note_id: str) -> Note | None:
        if note_id in self.retired:
            return None
        return self.written.get(note_id) or note_by_id(self.workspace.index, note_id)

    def hold_user_store(self) -> bool:
        """Keep other projects from the user's notes, and read what they did, if not yet done."""
        if is_first := self.change.user_store.hold():
            self.workspace.refresh("semantic", "reflexion")
        return is_first

    def allow_relearning(self, memory_id: str) -> None:
        """Let what a removed memory said be learned again."""
        if memory := self.workspace.memory(memory_id):
            self.state.memories.copy_in(memory)
            self.state.memories.set_fate(memory_id, "superseded")
            if memory.scope == "user":
                # The step is what tells the other projects.
                self.change.record(memory_id, "superseded", shorten(memory.text, 300))

    def attempt(self, action: Callable[..., object], *arguments: object) -> bool:
        """Do one part of an automatic change. If it is refused, the other parts still go ahead."""
        files, steps = dict(self.change.files), len(self.change.steps)
        written, retired = dict(self.written), set(self.retired)
        try:
            with self.state.savepoint():
                action(*arguments)
        except TiersError as error:
            self.change.files, self.written, self.retired = files, written, retired
            del self.change.steps[steps:]
            report_health(self.project, "learning", str(error))
            return False
        return True

    def create(
        self, folder: str, name: str, fields: Fields, text: str, verb: Verb, source: Source | None
    ) -> Note:
        note_id = str(fields.get("id") or os.urandom(4).hex())
        folder = self._within_reach(folder, name)
        path = os.path.join(folder, file_name(redact(name), note_id))
        return self.place(path, compose({"id": note_id, **fields}, text), verb, source)

    def place(self, path: str, data: bytes, verb: Verb, source: Source | None = None) -> Note:
        """Write a new file, and begin its history."""
        note = self._write(serena.with_ending(self.project, path), data, expected="")
        self.state.memories.add(note, source.at if source else None, self.change.id)
        if source:
            self.state.sources.add(note.id, source, self.change.id)
        self.log(note, verb)
        return note

    def bring_back(self, memory: Memory) -> Note:
        """Write a retired memory again, as the journal last had it."""
        self.retired.discard(memory.id)
        note = self.place(*self._last_file(memory), "restored")
        self.state.memories.restore(memory)
        return note

    def regenerate(self, note: Note, data: bytes, verb: Verb) -> Note:
        """Give a note new text that is Tiers' own, as against a person's edit."""
        note = self.rewrite(note, data)
        self.state.memories.set_text(note)
        self.log(note, verb)
        return note

    def rewrite(self, note: Note, data: bytes) -> Note:
        self.refuse_if_read_only(note)
        return self._write(note.path, data, note.digest, note.id)

    def set_fields(self, note: Note, fields: Fields) -> Note:
        with self.naming(note):
            return self.rewrite(note, patch_fields(self.bytes_of(note), fields))

    def replace_text(self, note: Note, old: str, new: str) -> Note:
        with self.naming(note):
            return self.rewrite(note, patch_text(self.bytes_of(note), old, new))

    @contextmanager
    def naming(self, note: Note) -> Iterator[None]:
        """Say which file it is, if an edit is refused for its encoding."""
        try:
            yield
        except Unwritable as error:
            raise TiersError(f"{self.project.shown(note.path)}: {error}") from None

    def move(self, note: Note, folder: str, fields: Fields, verb: Verb) -> Note:
        self.refuse_if_read_only(note)
        asked, folder = folder, self._within_reach(folder, note.title)
        if folder != asked and (note.scope, note.status) == ("local", "active"):
            return self.set_fields(note, fields)
        if note.origin and place_of(self.project, os.path.join(folder, "a.md")).scope == "shared":
            # What the user typed stays in this clone's history, and out of the pull request.
            fields = {**fields, **dict.fromkeys(("quote", "task", "branch"))}
        with self.naming(note):
            data = patch_fields(self.bytes_of(note), {"id": note.id, **fields})
        path = serena.with_ending(self.project, os.path.join(folder, os.path.basename(note.path)))
        if self.change.read(path) is not None:
            path = os.path.join(folder, file_name(note.title, note.id))
        self.change.write(note.path, None, note.digest)
        moved = self._write(path, data, expected="")
        self.state.memories.set_place(moved)
        self._redirect_links(note, moved)
        self.log(moved, verb)
        return moved

    def retire(self, note: Note, fate: Fate, verb: Verb, successor: Note | None = None) -> None:
        """Delete a note. One whose `fate` is `rejected` is not learned again."""
        self.refuse_if_read_only(note)
        self.change.write(note.path, None, note.digest)
        self.written.pop(note.id, None)
        self.retired.add(note.id)
        self.state.memories.adopt(note)
        self.state.memories.retire(note, fate, successor.id if successor else None)
        if successor:
            self._redirect_links(note, successor)
        self.log(note, verb)

    def reinforce(self, note: Note, source: Source) -> None:
        if note.scope == "user":
            self.hold_user_store()
        self.state.memories.adopt(note)
        is_new = not self.state.sources.has_mention(note.id, source)
        self.state.sources.add(note.id, source, self.change.id)
        if is_new:
            self.state.memories.strengthen(note.id, self.settings.reinforce_step, source.at)
            self.log(note, "reinforced")

    def absorb(self, keeper: Note, other: Note) -> None:
        """Retire a duplicate, handing its sources and links to the note that stays."""
        for source in self.state.sources.of(other.id):
            self.state.sources.add(keeper.id, source, self.change.id)
        self.retire(other, "merged", "merged", keeper)

    def was_learned_from(self, note_id: str, source: Source) -> bool:
        """Whether a message is one of a memory's sources, or older than the last of them."""
        known = self.workspace.memory(note_id)
        is_older = bool(known and is_later(known.said or "", source.at))
        return is_older or self.state.sources.has_mention(note_id, source)

    def was_undone(self, note: Note, verb: Verb) -> bool:
        return self.state.changes.was_undone(note.id, verb)

    def refuse_if_read_only(self, note: Note) -> None:
        if self.workspace.is_read_only(note):
            raise TiersError(
                f"{self.project.shown(note.path)} matches Serena's read_only_memory_patterns; "
                "change the pattern, or edit the file yourself."
            )

    def bytes_of(self, note: Note) -> bytes:
        return self.change.read(note.path) or b""

    def log(self, note: Note, verb: Verb) -> None:
        self.change.record(note.id, verb, shorten(note.text if note.is_fact else note.title, 300))

    def _within_reach(self, folder: str, title: str) -> str:
        """Keep local what git would ignore if shared, since other worktrees would lose it."""
        kind = os.path.basename(folder)
        can_be_shared = kind in ("knowledge", "reflexion")
        if (
            not can_be_shared
            or folder != self.project.folder(kind, "shared")
            or not self._is_ignored(kind)
        ):
            return folder
        self.notices.append(
            f"“{shorten(redact(title), 60)}” stays local, because git ignores "
            f"{self.project.shown(folder)}; to share, remove the rule that "
            "`git check-ignore -v` names."
        )
        return self.project.folder(kind, "local")

    def _write(self, path: str, data: bytes, expected: str, note_id: str = "") -> Note:
        if len(data) > limits.NOTE_BYTES:
            raise TiersError(f"A note may hold {limits.NOTE_BYTES:,} bytes; shorten or split it.")
        place = place_of(self.project, path)
        note = parse_note(data, path, place, time.time())
        if not note:
            raise TiersError("That would leave the note empty; use `tiers forget` to remove it.")
        self.change.write(path, data, expected, private=place.scope != "shared")
        note = self.written[note_id or note.id] = replace(note, id=note_id or note.id)
        return note

    def _last_file(self, memory: Memory) -> tuple[str, bytes]:
        for file in self.state.changes.deleted_with(memory.id):
            path = os.path.join(self.project.main, file.path)
            note = parse_note(file.before or b"", path, place_of(self.project, path), time.time())
            if note and file.before and note.id == memory.id:
                return path, file.before
        # A note that was learned and retired in one change never had a file.
        folder, origin = self.project.folder("knowledge", memory.scope), "stated"
        if memory.tier == "transient":
            folder, origin = candidates_folder(self.project), "mentioned"
        path = os.path.join(folder, file_name(memory.text, memory.id))
        return path, compose({"id": memory.id, "origin": origin}, memory.text)

    def _redirect_links(self, old: Note, new: Note) -> None:
        was, to = (serena.memory_name(self.project, note.path) for note in (old, new))
        for note_id in ids_mentioning(self.workspace.index, f"mem:{was}"):
            note = self.get(note_id)
            # A shared note must not come to point at a file that teammates lack.
            if (
                note
                and not self.workspace.is_read_only(note)
                and (note.scope != "shared" or new.scope == "shared")
            ):
                data = serena.relink(self.bytes_of(note), was, to)
                if digest(data) != note.digest:
                    self.rewrite(note, data)


@contextmanager
def revising(workspace: Workspace, actor: str, dry_run: bool = False) -> Iterator[Revision]:
    with journalled(workspace.project, workspace.state, actor, dry_run) as change:
        workspace.refresh()
        yield (revision := Revision(workspace, change))
    if dry_run:
        return
    for line in revision.notices:
        logging.getLogger("tiers").warning(line)
    for step in change.steps:
        if step.verb in ("promoted", "confirmed", "forgot"):
            withdraw_notices(workspace.project, f"tiers edit {step.memory} ")
    for line in dict.fromkeys(revision.for_user):
        tell_user(workspace.project, line)
