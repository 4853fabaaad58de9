"""Packing a version's files into bytes, to send them to a cluster's workers."""

import io
import tarfile
from pathlib import Path

from gamed.util.files import scratch_folder


def pack(folder: Path) -> bytes:
    buffer = io.BytesIO()

    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.add(folder, ".", filter=without_owner)
    return buffer.getvalue()


def unpack(data: bytes, target: Path) -> None:
    """Unpack into a new folder, which appears whole or not at all."""
    with scratch_folder(target.parent) as scratch:
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            # The coordinator packed this itself, and Python 3.11.2 has no filters.
            tar.extraction_filter = lambda member, path: member
            tar.extractall(scratch)
        scratch.rename(target)
