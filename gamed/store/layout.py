"""The names of the files that make up a store, and what can be learned from them without SQLite.

SQLite appends each commit to a write-ahead log, or WAL (`-wal`). It looks pages up in the WAL
through an index that all connections share (`-shm`). A checkpoint later copies the commits into
the main file. SQLite trusts that the three files belong together, and can't tell when one was
deleted or swapped. So gamed keeps a fourth file (`-state`), which says what the others must hold.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

FILE_NAME = "gamed.sqlite3"
RESCUE_COPIES = "rescued-*.sqlite3"
"""The copies that a daemon saves when it loses its store's files. The star stands for the time."""

_STATE_FILE_SIZE = 512


class Inodes(NamedTuple):
    """Identifies SQLite's three files, to notice when one is replaced. A missing file has None."""

    main: int | None = None
    wal: int | None = None
    wal_index: int | None = None


class StateFile(msgspec.Struct, frozen=True):
    """The contents of the `-state` file, which is what the daemon last knew about its store.

    The counts are written after the commit or the checkpoint, so a crash may leave them too low.
    """

    stored: int = 0
    """How many matches were committed."""
    checkpointed: int = 0
    """How many of those matches had reached the main file."""
    inodes: Inodes | None = None
    """The files that the daemon has open."""
    closed: list[int] | None = None
    """After a clean stop, the fingerprint of the store. The other fields are then empty."""


class SqliteHeader(NamedTuple):
    """The facts that gamed needs from the first bytes of a main file."""

    is_sqlite: bool
    in_wal_mode: bool
    """This is true of a store that a daemon has ever opened, and false of a backup."""
    match_count: int
    """This is SQLite's `user_version`, which the daemon sets at each commit."""

    @classmethod
    def read(cls, descriptor: int) -> Self:
        data = os.pread(descriptor, 100, 0)
        return cls(
            is_sqlite=data.startswith(b"SQLite format 3\0"),
            in_wal_mode=data[18:20] == b"\2\2",
            match_count=int.from_bytes(data[60:64]),
        )


class StoreFiles:
    """The paths of one store's files, and ways to look at those files from outside SQLite."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        # SQLite follows a link, and puts its other files beside the target.
        self.main = Path(os.path.realpath(path)) if path.is_symlink() else path
        self.wal = Path(f"{self.main}-wal")
        self.wal_index = Path(f"{self.main}-shm")
        self.state = Path(f"{self.main}-state")
        self.side_files = self.wal, self.wal_index, Path(f"{self.main}-journal"), self.state
        """Every file that may belong with the main file."""

    def inodes(self) -> Inodes:
        return Inodes(_inode(self.main), _inode(self.wal), _inode(self.wal_index))

    def wal_size(self) -> int:
        wal = _stat(self.wal)
        return wal.st_size if wal else 0

    def fingerprint(self) -> list[int]:
        """Numbers that change whenever the main file or the WAL is written to."""
        main, wal = self.main.stat(), _stat(self.wal)
        numbers = [main.st_ino, main.st_size, main.st_mtime_ns, main.st_ctime_ns]
        if wal and wal.st_size:
            numbers += [wal.st_size, wal.st_mtime_ns]
        return numbers

    def writable(self) -> bool:
        return os.access(self.main, os.W_OK) and os.access(self.main.parent, os.W_OK)

    def chown_like_store(self, path: Path) -> None:
        """Give a new file to the store's user, so that the daemon can use one that root made."""
        store = _stat(self.main) or self.folder.stat()
        with suppress(OSError):  # Only root may do this, and only root needs to.
            os.chown(path, store.st_uid, store.st_gid, follow_symlinks=False)

    def read_state(self) -> StateFile:
        """A state file that is missing or can't be read counts as an empty one."""
        try:
            return msgspec.json.decode(self.state.read_bytes(), type=StateFile)
        except (OSError, msgspec.DecodeError):
            return StateFile()

    def write_state(self, state: StateFile) -> None:
        """Overwrite the file in place at a fixed size, which is quick and needs no free space."""
        descriptor = os.open(self.state, os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            os.write(descriptor, msgspec.json.encode(state).ljust(_STATE_FILE_SIZE))
        finally:
            os.close(descriptor)


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _inode(path: Path) -> int | None:
    status = _stat(path)
    return status.st_ino if status else None
