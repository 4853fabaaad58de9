"""The files that make up a store.

SQLite appends each commit to a write-ahead log (`-wal`), which it finds its way in by a shared
index (`-shm`). A checkpoint later copies the commits into the main file. SQLite trusts that the
three belong together, and can't tell when one was deleted or swapped. So gamed keeps a fourth file
(`-state`), which says what the other three must hold.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

FILE_NAME = "gamed.sqlite3"
RESCUED = "rescued-*.sqlite3"
"""The copies that a daemon saves when it loses its store's files. The star is the time."""

_STATE_SIZE = 512


class State(msgspec.Struct, frozen=True):
    """What the daemon last knew. The counts are written after the fact, so they may be low."""

    stored: int = 0
    """The matches that were committed."""
    checkpointed: int = 0
    """How many of them had reached the main file."""
    inodes: list[int | None] | None = None
    """Those of the three files that the daemon has open."""
    closed: list[int] | None = None
    """After a clean stop, the fingerprint of the store. The other fields are then empty."""


class Header(NamedTuple):
    """The facts that gamed needs from the first bytes of a main file."""

    is_sqlite: bool
    uses_log: bool
    """It is in WAL mode. A store that was ever served is, and a backup isn't."""
    matches: int
    """SQLite's `user_version`, which the daemon sets to the number of matches at each commit."""

    @classmethod
    def read(cls, file: int) -> "Header":
        data = os.pread(file, 100, 0)
        return cls(
            is_sqlite=data.startswith(b"SQLite format 3\0"),
            uses_log=data[18:20] == b"\2\2",
            matches=int.from_bytes(data[60:64]),
        )


class StoreFiles:
    """The paths of one store's files."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        # SQLite follows a link, and puts its other files beside the target.
        self.main = Path(os.path.realpath(path)) if path.is_symlink() else path
        self.log, self.index, self.journal, self.state = (
            Path(f"{self.main}-{suffix}") for suffix in ("wal", "shm", "journal", "state")
        )
        self.companions = self.log, self.index, self.journal, self.state

    def inodes(self) -> list[int | None]:
        """The identities of the main file, the log and the index. None is for a missing file."""
        return [found and found.st_ino for found in map(_stat, (self.main, self.log, self.index))]

    def log_size(self) -> int:
        found = _stat(self.log)
        return found.st_size if found else 0

    def fingerprint(self) -> list[int]:
        """Numbers that change whenever the main file or the log is written to."""
        main, log = self.main.stat(), _stat(self.log)
        of_log = [log.st_size, log.st_mtime_ns] if log and log.st_size else []
        return [main.st_ino, main.st_size, main.st_mtime_ns, main.st_ctime_ns, *of_log]

    def writable(self) -> bool:
        return os.access(self.main, os.W_OK) and os.access(self.main.parent, os.W_OK)

    def give_to_owner(self, path: Path) -> None:
        """What root makes in the data folder must stay usable by the daemon's user."""
        owner = _stat(self.main) or self.folder.stat()
        with suppress(OSError):  # Only root may, and only root needs to.
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def read_state(self) -> State:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self.state.read_bytes(), type=State)
        return State()

    def write_state(self, state: State) -> None:
        """Overwrite it in place and at one size, which is quick and needs no free space."""
        file = os.open(self.state, os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            os.write(file, msgspec.json.encode(state).ljust(_STATE_SIZE))
        finally:
            os.close(file)


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None
