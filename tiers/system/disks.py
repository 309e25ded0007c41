"""Whether a folder is on storage that other machines or programs also write to."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from tiers.system.files import is_within

# A line of `mount`, as Linux and as macOS print it.
_MOUNT = re.compile(r"^.*? on (/.*?) (?:type (\S+) \(|\((\w+)[,)])", re.M)
_REMOTE = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|9p|drvfs|vboxsf|virtiofs|fakeowner|prl_fs|lustre|ceph"
    r"|fuse\.(?:sshfs|rclone|glusterfs|vmhgfs-fuse|grpcfuse|s3fs|gcsfuse)"
)
_SYNCED = ("Dropbox", "OneDrive", "Google Drive", "CloudStorage", "Mobile Documents", "Nextcloud")


def shared_storage(folder: str) -> str:
    """Return the kind of such storage that a folder is on, as a phrase, or nothing."""
    folder = os.path.realpath(folder)
    if folder.startswith("\\\\"):
        return "a network share"
    for part in Path(folder).parts:
        if part.startswith(_SYNCED):
            return f"a synced folder ({part})"
    mounts = {
        place: on_linux or on_macos
        for place, on_linux, on_macos in _MOUNT.findall(_mounts())
        if is_within(folder, place)
    }
    kind = mounts.get(max(mounts, key=len, default=""), "")
    return f"a shared file system ({kind})" if _REMOTE.fullmatch(kind) else ""


def _mounts() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return os.fsdecode(subprocess.check_output(["mount"], timeout=5))
    return ""
