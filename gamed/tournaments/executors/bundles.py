"""Packing a version's files into bytes, to send them to a cluster's workers."""

import io
import shutil
import tarfile
import tempfile
from pathlib import Path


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
    target.parent.mkdir(mode=0o700, exist_ok=True)
    scratch = tempfile.mkdtemp(dir=target.parent)
    try:
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            # The coordinator packed this itself, and Python 3.11.2 has no filters.
            tar.extraction_filter = lambda member, path: member
            tar.extractall(scratch)
        Path(scratch).rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
