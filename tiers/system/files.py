"""Small files that only their owner may read. On the hook path."""

from __future__ import annotations

import os

from tiers.system import IS_MACOS, IS_WINDOWS
from tiers.system.limits import FILE_BYTES

_BINARY = getattr(os, "O_BINARY", 0)
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)

# An edit of such a file changes nothing that a test would see.
PROSE = (".md", ".mdx", ".txt", ".rst")


def open_private(path: str, flags: int, mode: int = 0o600) -> int:
    """Open a file, creating it and its folder if need be."""
    flags |= os.O_CREAT | _BINARY
    try:
        return os.open(path, flags, mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), 0o700 if mode == 0o600 else 0o777, exist_ok=True)
        return os.open(path, flags, mode)


def write_text(path: str, text: str, append: bool = False) -> None:
    flags = os.O_WRONLY | (os.O_APPEND if append else os.O_TRUNC)
    with open(open_private(path, flags), "wb") as file:
        file.write(text.encode("utf-8", "replace"))


def try_to_write(path: str, text: str, append: bool = False) -> bool:
    """Write what is better lost, as on a full disk, than the cause of a failure."""
    try:
        write_text(path, text, append)
    except OSError:
        return False
    return True


def read_limited(path: str, most: int = FILE_BYTES, may_wait: bool = False) -> bytes:
    """Return a file's bytes, or raise `OSError` as soon as it is known to have over `most`.

    A named pipe reads as empty, unless the user named it and so we `may_wait` for its writer.
    """
    flags = os.O_RDONLY | _BINARY
    if not may_wait:
        flags |= _NO_WAIT
    descriptor = os.open(path, flags)
    try:
        chunks, size, stated = list[bytes](), 0, os.fstat(descriptor).st_size
        while max(size, stated) <= most:
            if not (chunk := os.read(descriptor, 1 << 16)):
                return b"".join(chunks)
            chunks.append(chunk)
            size += len(chunk)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(descriptor)
    from errno import EFBIG

    raise OSError(EFBIG, f"it is over the limit of {most:,} bytes", path)


def can_write(path: str) -> bool:
    """Return whether a file could be changed and replaced, or else created."""
    folder = os.path.dirname(path)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK) and (os.access(path, os.W_OK) or not os.path.exists(path))


def read_text(path: str) -> str:
    """The file's text, or nothing if it cannot be read."""
    try:
        # A power cut can leave zeros where the text was to go.
        return read_limited(path).replace(b"\0", b"").decode("utf-8", "replace")
    except OSError:
        return ""


def modified(path: str) -> float:
    """When a file last changed, or 0 if it is not there."""
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass


def stamp_of(path: str) -> int:
    """Return a number that changes when the file does, or 0 if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    # Wrapped, since a file time centuries away would not fit a database.
    return (status.st_mtime_ns + status.st_ctime_ns + status.st_size) % 2**62


def in_stored_case(root: str, name: str) -> str:
    """Return a name below a folder as the disk has it. macOS opens a file by any case."""
    if not IS_MACOS or os.path.isabs(name):
        return name
    parts: list[str] = []
    for part in name.split("/"):
        try:
            listed = os.listdir(os.path.join(root, *parts))
        except OSError:
            listed = []
        alike = (other for other in listed if other.casefold() == part.casefold())
        parts.append(part if part in listed else next(alike, part))
    return "/".join(parts)


def is_within(path: str, folder: str) -> bool:
    if IS_WINDOWS:
        # There a path may come in either case, and with either slash.
        path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def stamps(paths: list[str]) -> dict[str, int]:
    return {path: stamp_of(path) for path in paths}


def is_current(stamped: dict[str, int]) -> bool:
    return all(stamp_of(path) == stamp for path, stamp in stamped.items())
