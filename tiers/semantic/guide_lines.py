"""The statements in the team's instruction files, each with the file that it is in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tiers.hosts.instruction_files import instruction_globs
from tiers.notes.block import own_text
from tiers.notes.read import Unreadable, read_bytes
from tiers.project.links import may_read
from tiers.project.paths import Project
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.redact import redact
from tiers.text.sentences import statements_in

_MOST_CHECKABLE = 100


def guide_lines(project: Project, globs: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in (str(p) for glob in globs for p in Path(project.root).glob(glob)):
        if may_read(project, path):
            with suppress(Unreadable):
                text = own_text(clean(decode(read_bytes(path)).text))
                yield from ((path, statement) for statement in statements_in(text))


def lines_for_every_agent(project: Project) -> dict[str, str]:
    """Return the first lines of CLAUDE.md and its like, redacted, with the path of each."""
    found = {redact(line): path for path, line in guide_lines(project, instruction_globs("main"))}
    # A line that names a command or a file is the likeliest to be checkable.
    ranked = sorted(found, key=lambda line: "`" not in line)
    return {line: found[line] for line in ranked[:_MOST_CHECKABLE]}
