"""Checks that a store is whole before it is used.

Each check raises `StoreError` with advice for the operator, and changes nothing. `layout.py`
explains the files.
"""

import sqlite3
import time
from pathlib import Path

from gamed.store.errors import StoreError, damage_error
from gamed.store.layout import RESCUE_COPIES, Inodes, SqliteHeader, StoreFiles
from gamed.store.locks import OwnerLocation, find_owner
from gamed.util.text import plural

# A command waits this long for a daemon to open or repair its files, which takes a second or two.
_DAEMON_TIMEOUT = 10.0


def check_files_belong_together(files: StoreFiles) -> None:
    """Check that the main file and the WAL belong together, before SQLite applies one to the other.

    Call it only while this process has no connection to the store, because closing any descriptor
    of the main file drops all of SQLite's locks on it.
    """
    state, main = files.read_state(), files.main
    if not main.exists():
        if files.wal_size() or state.stored or state.closed:
            raise StoreError(
                f"{main} is missing, and its other files are still there. Put it back; or "
                f"{_how_to_restore(files)}; or delete {main.name}-* to start with no results"
            )
        return
    if main.stat().st_size == 0:
        raise damage_error(main, "it has 0 bytes, so something truncated it or a copy of it failed")
    with main.open("rb") as file:
        header = SqliteHeader.read(file.fileno())
    if not header.is_sqlite:
        raise damage_error(main, "it is not a database")
    is_backup_or_older = not header.in_wal_mode or header.match_count < state.checkpointed
    if files.wal_size() and is_backup_or_older:
        raise StoreError(
            f"{main} doesn't belong with {files.wal.name}: it is a backup or an older copy, and "
            "that log would damage it. Move it out of the folder, and run: gamed restore FILE"
        )


def count_matches(db: sqlite3.Connection) -> int:
    count: int = db.execute("SELECT coalesce(max(sequence), 0) FROM matches").fetchone()[0]
    return count


def check_no_match_missing(files: StoreFiles, db: sqlite3.Connection) -> None:
    """Check that the store has every match that its daemon committed."""
    # The state is read before the count, because a running daemon may add matches in between.
    stored = files.read_state().stored
    missing = stored - count_matches(db)
    if missing > 0:
        raise StoreError(
            f"{files.main} lacks the last {plural(missing, 'result')} of {stored}, because it or "
            f"{files.wal.name} was deleted or replaced. Put that file back; or "
            f"{_how_to_restore(files)}; or delete {files.state.name} to go on without them"
        )


def _how_to_restore(files: StoreFiles) -> str:
    if newest_copy := max(files.folder.glob(RESCUE_COPIES), default=None):
        return f"restore the copy that the daemon saved, with: gamed restore {newest_copy}"
    return "restore a backup with: gamed restore FILE"


def check_pages(path: Path, db: sqlite3.Connection) -> None:
    """Read every page, and compare the indexes with their tables."""
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise damage_error(path, verdict.splitlines()[-1])


def check_daemon_has_same_files(files: StoreFiles) -> OwnerLocation:
    """Wait until a running daemon has open the same files that a command would open.

    Otherwise the command would miss results, and its writes could damage the store. Returns where
    the daemon is, if there is one.
    """
    deadline = time.monotonic() + _DAEMON_TIMEOUT
    while (owner := find_owner(files.folder)) is OwnerLocation.THIS_HOST:
        inodes = files.inodes()
        if all(inodes) and files.read_state().inodes in (None, inodes):
            break
        if time.monotonic() > deadline:
            raise StoreError(
                f"the gamed that is using {files.folder} doesn't have the store's files open: it "
                "is still starting, or one of them was deleted or replaced. See its log"
            )
        time.sleep(0.05)
    if owner is OwnerLocation.OTHER_HOST:
        raise StoreError(
            f"{files.folder} is in use by a gamed on another host, and SQLite can't share a "
            "database between hosts; run this command there"
        )
    return owner


def check_files_not_replaced(
    files: StoreFiles, inodes: Inodes, fingerprint: list[int] | None = None
) -> None:
    """Check that a command's files are still the store, and that no other host has taken it.

    `inodes` are those from when the command opened the files. A reader that took no locks also
    gives the fingerprint from then, because any write since may have made it read wrong data.
    """
    pairs = zip(inodes, files.inodes(), strict=True)
    replaced = any(old and old != new for old, new in pairs)
    written_to = fingerprint is not None and fingerprint != files.fingerprint()
    if replaced or written_to or find_owner(files.folder) is OwnerLocation.OTHER_HOST:
        raise StoreError(
            f"{files.main} was replaced or taken over while this command ran; run it again"
        )
