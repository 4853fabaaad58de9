"""Checks that a store is whole before it is used. Each raises `StoreError` and changes nothing."""

import sqlite3
import time
from pathlib import Path

from gamed.store.errors import StoreError, damaged
from gamed.store.layout import RESCUED, Header, StoreFiles
from gamed.store.locks import Owner, find_owner
from gamed.util.text import plural

# A daemon repairs its files within a second or two, and one that is starting opens them.
_DAEMON_PATIENCE = 10.0


def check_files_match(files: StoreFiles) -> None:
    """Check that the main file and the log belong together, before SQLite applies one to the other.

    Call it only while this process has no connection to the store, because closing any descriptor
    of the main file drops all of SQLite's locks on it.
    """
    state, main = files.read_state(), files.main
    if not main.exists():
        if files.log_size() or state.stored or state.closed:
            raise StoreError(
                f"{main} is missing, and its other files are still there. Put it back; or "
                f"{_how_to_restore(files)}; or delete {main.name}-* to start with no results"
            )
        return
    if main.stat().st_size == 0:
        raise damaged(main, "it has 0 bytes, so something truncated it or a copy of it failed")
    with main.open("rb") as file:
        header = Header.read(file.fileno())
    if not header.is_sqlite:
        raise damaged(main, "it is not a database")
    if files.log_size() and (not header.uses_log or header.matches < state.checkpointed):
        raise StoreError(
            f"{main} doesn't belong with {files.log.name}: it is a backup or an older copy, and "
            "that log would damage it. Move it out of the folder, and run: gamed restore FILE"
        )


def count_matches(db: sqlite3.Connection) -> int:
    count: int = db.execute("SELECT coalesce(max(sequence), 0) FROM matches").fetchone()[0]
    return count


def check_none_missing(files: StoreFiles, db: sqlite3.Connection) -> None:
    """Check that the store has every match that its daemon committed."""
    stored = files.read_state().stored  # Read first, since a running daemon goes on adding.
    if (missing := stored - count_matches(db)) > 0:
        raise StoreError(
            f"{files.main} lacks the last {plural(missing, 'result')} of {stored}, because it or "
            f"{files.log.name} was deleted or replaced. Put that file back; or "
            f"{_how_to_restore(files)}; or delete {files.state.name} to go on without them"
        )


def _how_to_restore(files: StoreFiles) -> str:
    if rescued := max(files.folder.glob(RESCUED), default=None):
        return f"restore the copy that the daemon saved, with: gamed restore {rescued}"
    return "restore a backup with: gamed restore FILE"


def check_pages(path: Path, db: sqlite3.Connection) -> None:
    """Read every page, and compare the indexes with their tables."""
    (found,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if found != "ok":
        raise damaged(path, found.splitlines()[-1])


def check_shared_with_owner(files: StoreFiles) -> Owner:
    """Check that a running daemon, if there is one, has open the files that a command would open.

    Otherwise the command would miss results, and its writes could damage the store.
    """
    deadline = time.monotonic() + _DAEMON_PATIENCE
    while (owner := find_owner(files.folder)) is Owner.THIS_HOST:
        inodes = files.inodes()
        if all(inodes) and files.read_state().inodes in (None, inodes):
            break
        if time.monotonic() > deadline:
            raise StoreError(
                f"the gamed that is using {files.folder} doesn't have the store's files open: it "
                "is still starting, or one of them was deleted or replaced. See its log"
            )
        time.sleep(0.05)
    if owner is Owner.OTHER_HOST:
        raise StoreError(
            f"{files.folder} is in use by a gamed on another host, and SQLite can't share a "
            "database between hosts; run this command there"
        )
    return owner


def check_same_files(
    files: StoreFiles, inodes: list[int | None], fingerprint: list[int] | None = None
) -> None:
    """Check that the files which a command opened are still the store, and still this host's.

    A reader that took no locks gives a fingerprint too, since any write may have misled it.
    """
    swapped = any(old and old != new for old, new in zip(inodes, files.inodes(), strict=True))
    if (
        swapped
        or (fingerprint and fingerprint != files.fingerprint())
        or find_owner(files.folder) is Owner.OTHER_HOST
    ):
        raise StoreError(
            f"{files.main} was replaced or taken over while this command ran; run it again"
        )
