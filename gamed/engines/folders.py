"""Measuring, hashing and copying an entrant's files. All of it blocks, and follows no link."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ByteSize

from gamed.engines.failures import EntrantFailed

Keep = Callable[[Path], bool]
"""Says whether something inside a folder counts as part of it."""

_BLOCK = 4096
_DEEPEST, _LONGEST_PATH = 64, 2048


def everything(path: Path) -> bool:
    return True


def _walk(top: Path, keep: Keep) -> Iterator[tuple[Path, os.stat_result]]:
    """`top` and all beneath it, in a fixed order, but for what goes or can't be looked into."""
    pending = [top]
    while pending:
        path = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            facts = path.lstat()
            yield path, facts
            if stat.S_ISDIR(facts.st_mode):
                pending += sorted(filter(keep, path.iterdir()))


def check_size(tops: Iterable[Path], limit: int, keep: Keep = everything) -> None:
    """Raise `EntrantFailed` unless these can be copied, and fit in `limit` bytes."""
    size = 0
    for top in tops:
        for path, facts in _walk(top, keep):
            size += max(facts.st_size, _BLOCK)
            if size > limit:
                raise EntrantFailed(
                    f"its files take more than {ByteSize(limit).human_readable()} (disk)"
                )
            if len(path.parts) - len(top.parts) > _DEEPEST or len(bytes(path)) > _LONGEST_PATH:
                raise EntrantFailed(
                    f"its folders are nested more than {_DEEPEST} deep, or too long a path"
                )


def check_readable(top: Path, keep: Keep = everything) -> None:
    """Raise `EntrantFailed` unless all of it can be read. A failed copy is then the host's."""
    for path, facts in _walk(top, keep):
        wanted = os.R_OK | (os.X_OK if stat.S_ISDIR(facts.st_mode) else 0)
        if not stat.S_ISLNK(facts.st_mode) and not os.access(path, wanted):
            raise EntrantFailed(f"can't read {path.relative_to(top.parent)}: permission is denied")


def hash_of(top: Path, keep: Keep = everything) -> str:
    """A hash of the names, contents, links and run bits. Stored tournaments hold these."""
    digest = hashlib.sha256()
    for path, facts in _walk(top, keep):
        digest.update(os.fsencode(path.relative_to(top)) + b"\0")
        if stat.S_ISLNK(facts.st_mode):
            digest.update(os.fsencode(os.readlink(path)))
        elif stat.S_ISREG(facts.st_mode):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            digest.update(b"x" * bool(facts.st_mode & stat.S_IXUSR))
    return digest.hexdigest()[:32]


def copy(top: Path, target: Path, keep: Keep = everything, *, durably: bool = False) -> None:
    """Copy a file, a link or a folder, and stop at the first error.

    Times are kept, since make goes by them. Of the permissions, only the run bit is.
    """
    for path, facts in _walk(top, keep):
        made = target / path.relative_to(top)
        if stat.S_ISDIR(facts.st_mode):
            made.mkdir(exist_ok=True)
        elif stat.S_ISLNK(facts.st_mode):
            made.symlink_to(os.readlink(path))
        elif stat.S_ISREG(facts.st_mode):
            shutil.copyfile(path, made)
            made.chmod(0o755 if facts.st_mode & stat.S_IXUSR else 0o644)
            os.utime(made, ns=(facts.st_atime_ns, facts.st_mtime_ns))
            if durably:
                with made.open("rb") as file:
                    os.fsync(file)


def copy_contents(folder: Path, target: Path, *, durably: bool = False) -> None:
    """Copy what is in one folder into another. Either may be reached through a link."""
    target.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        copy(path, target / path.name, durably=durably)
