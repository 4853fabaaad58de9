"""Writes one hand-in's files to a scratch folder, within its limits and never outside the folder.

`tarfile`'s own filter isn't used, since zip files need the same rules and Python 3.11.2 has none.
"""

import errno
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from gamed.engines.hand_ins import file_kinds, members
from gamed.engines.hand_ins.limits import BadHandIn, HandInLimits
from gamed.engines.hand_ins.members import Member, MemberKind
from gamed.engines.hand_ins.reading_budget import ReadingBudget
from gamed.util.text import excerpt, unique_name

_LONGEST_PATH = 1024
_DRIVE = re.compile(r"[A-Za-z]:")
# These errors in writing come from an archive's names. Any other is a failure of the host.
_CAUSES = {
    errno.ENAMETOOLONG: "has too long a name",
    errno.EILSEQ: "has a name that this machine can't store",
    errno.EEXIST: "is there twice, as two kinds of file",
    errno.EISDIR: "is there twice, as two kinds of file",
    errno.ENOTDIR: "is inside something that isn't a folder",
}


class Unpacker:
    """Writes the files of one hand-in, and counts them all against the same limits.

    Its methods raise `BadHandIn`, or OSError if the host can't write.
    """

    def __init__(self, limits: HandInLimits) -> None:
        self.limits = limits
        self._budget = ReadingBudget(limits)
        self._size = 0
        self._written: set[Path] = set()

    def write(self, listed: Iterable[Member], target: Path, called: str) -> None:
        """Write members into a new folder. `called` is what an error calls their source."""
        accepted = [self._accept(member, target) for member in listed]
        target.mkdir()
        # Links are made last, so that no file is written through one.
        accepted.sort(key=lambda member: member.kind is MemberKind.LINK)
        for member in accepted:
            try:
                with members.reporting_damage(called):
                    _write_member(member, target)
            except OSError as error:
                if error.errno not in _CAUSES:
                    raise
                raise _refusal(member, _CAUSES[error.errno]) from None
        # One link can change where another leads, so they are checked once they all exist.
        for member in accepted:
            if member.kind is MemberKind.LINK and not _stays_inside(member, target):
                raise _refusal(member, "is a link that leads out of the hand-in; leave it out")

    def unpack(self, archive: Path) -> None:
        """Unpack an archive that was written earlier, into a new folder beside it."""
        self._size -= archive.stat().st_size  # Its contents are counted in its place.
        stem = file_kinds.without_suffix(archive.name).lstrip(".") or "files"
        name = unique_name(stem[:50], lambda name: os.path.lexists(archive.parent / name))
        with members.in_archive(archive, self._budget) as listed:
            self.write(listed, archive.parent / name, archive.name)

    def _accept(self, member: Member, target: Path) -> Member:
        """Count a member, or raise `BadHandIn`. Nothing is written until all are accepted."""
        parts = member.parts
        if parts[0] == "/" or ".." in parts or _DRIVE.fullmatch(parts[0]):
            raise _refusal(member, "would be outside the hand-in's folder; pack it again")
        path = target.joinpath(*parts)
        if len(parts) > members.DEEPEST or len(bytes(path)) > _LONGEST_PATH:
            raise _refusal(member, "is nested too deeply, or has too long a path")
        # An archive need not list the folders that its files are in, and those count too.
        while path != target and path not in self._written:
            self._written.add(path)
            path = path.parent
        self._size += max(member.size, 1)
        if len(self._written) > self.limits.files:
            raise self.limits.exceeded("files")
        if member.size > self.limits.packed and file_kinds.is_readable_archive(parts[-1]):
            raise self.limits.exceeded("packed")
        if self._size > self.limits.unpacked:
            raise self.limits.exceeded("unpacked")
        return member


def _write_member(member: Member, target: Path) -> None:
    path = target.joinpath(*member.parts)
    if member.kind is MemberKind.LINK:
        if any(map(Path.is_symlink, path.parents[: len(member.parts) - 1])):
            raise _refusal(member, _CAUSES[errno.ENOTDIR])
        path.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as content:
            path.symlink_to(os.fsdecode(content.read(_LONGEST_PATH)))
    elif member.kind is MemberKind.FOLDER:
        path.mkdir(parents=True, exist_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Neither kind of archive gives more bytes than the size that it declared.
        with member.open() as content, path.open("wb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if member.executable else 0o644)


def _stays_inside(link: Member, target: Path) -> bool:
    path = target.joinpath(*link.parts)
    try:
        destination = Path(os.path.realpath(path))
    except (OSError, RecursionError):
        return False
    return not path.readlink().is_absolute() and destination.is_relative_to(target.resolve())


def _refusal(member: Member, why: str) -> BadHandIn:
    return BadHandIn(f"{excerpt(os.path.join(*member.parts), 100)} {why}")
