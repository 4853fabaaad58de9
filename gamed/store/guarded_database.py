"""A daemon's connections to its store, guarded against the loss of the files under them.

SQLite goes on writing to a file that was deleted or replaced, and all of that is lost when the
process ends. So the files are checked before and after each commit, and by `maintain` in between.
The connections stay open throughout, because a deleted file can be read only through them.

- If the WAL or its index is gone, the store is *repaired*: a checkpoint moves every commit into
  the main file, and the connections are opened again.
- If the main file is gone, or the checkpoint fails, the store is *rescued*: it is copied to a file
  that the operator can restore. Every write then fails until the files are right again.

`layout.py` explains the files.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Semaphore
from typing import Literal, TypeVar

from sqlalchemy import Connection
from twisted.logger import Logger

from gamed.core.record_json import timestamp
from gamed.store import checks, database, locks
from gamed.store.errors import STORAGE_ERRORS, as_store_error, describe, is_damage
from gamed.store.layout import FILE_NAME, RESCUE_COPIES, Inodes, SqliteHeader, StateFile, StoreFiles
from gamed.util.files import replacing

log = Logger()
T = TypeVar("T")

READ_CONNECTIONS = 2

# A store of up to this many bytes is checked in full at every start, which takes under a second. A
# larger one is checked unless it is just as a clean stop left it.
_ALWAYS_CHECKED_SIZE = 32 * 2**20


class GuardedDatabase:
    """Reads and writes a store, and makes sure that each commit is in files that still exist.

    All of its methods block. Any thread may call `read` at any time. The other methods must be
    called one at a time.
    """

    def __init__(self, folder: Path) -> None:
        self.files = StoreFiles(folder / FILE_NAME)
        self.repairs: list[str] = []
        """When and why the store was repaired."""
        self._on_close = ExitStack()
        self._read_pool = database.connection_pool(self.files.main)
        self._read_slots = Semaphore(READ_CONNECTIONS)
        self._writer: Connection | None = None
        self._writer_cleanup = ExitStack()
        self._checked_fingerprint: list[int] | None = None
        """The store's fingerprint when `check` last passed, which saves checking it twice."""
        self._open_inodes = Inodes()
        self._least_wal_size = 0
        """SQLite never cuts the WAL below this, so a shorter one was cut by something else."""
        self._matches_stored = 0
        self._matches_checkpointed = 0
        self._checkpoint_due = True
        self._rescue_copy: Path | None = None
        self._damage_seen = False
        """If this is set, no clean stop is recorded, so the next start checks every page."""

    def check(self) -> None:
        """Raise `StoreError` if the store is damaged, incomplete or of an unknown format."""
        files = self.files
        with as_store_error(files.main):
            checks.check_files_belong_together(files)
            if not database.format_version(files.main):
                return
            fingerprint = files.fingerprint()
            if fingerprint == self._checked_fingerprint:
                return
            is_small = files.main.stat().st_size <= _ALWAYS_CHECKED_SIZE
            with database.open_read_only(files.main) as db:
                if is_small or fingerprint != files.read_state().closed:
                    checks.check_pages(files.main, db)
                checks.check_no_match_missing(files, db)
            self._checked_fingerprint = fingerprint

    def open(self) -> None:
        """Lock the folder, check the store, migrate it and connect. Raises `StoreError`."""
        files = self.files
        with ExitStack() as cleanup:
            with as_store_error(files.folder):
                cleanup.enter_context(locks.folder_lock(files.folder))
            self.check()
            with as_store_error(files.main):
                database.migrate(files.main)
                # Closing this would drop SQLite's locks, so it is closed after the connections.
                self._main_descriptor = os.open(files.main, os.O_RDWR)
                cleanup.callback(os.close, self._main_descriptor)
                cleanup.callback(self._disconnect)
                self._connect()
                self.maintain()
                files.chown_like_store(files.state)
            cleanup.callback(self._record_clean_stop)
            self._on_close = cleanup.pop_all()

    def close(self) -> None:
        self._on_close.close()

    def read(self, query: Callable[[Connection], T]) -> T:
        with self._read_slots, self._noting_damage(), self._read_pool.connect() as db:
            return query(db)

    def write(self, change: Callable[[Connection], T]) -> T:
        """Make a change. Once this returns, the change is in files that a restart will find."""
        db = self._checked_writer()
        with self._noting_damage(), database.transaction(db, self.files):
            result = change(db)
            count = checks.count_matches(database.sqlite_connection(db))
            if count != self._matches_stored:
                db.exec_driver_sql(f"PRAGMA user_version = {count}")
        self._matches_stored = count
        self._checkpoint_due = True
        self._checked_writer()  # A file may have been lost during the commit.
        self._write_state()
        return result

    def maintain(self) -> None:
        """Check the files, and checkpoint so that few commits are ever in the WAL alone."""
        db = self._checked_writer()
        if self._checkpoint_due:
            # After a failure the WAL still has everything, and the next call tries again.
            with suppress(*STORAGE_ERRORS), locks.commit_lock(self.files.wal):
                self._checkpoint(db, "PASSIVE")

    # The connections

    def _connect(self) -> Connection:
        """Open every connection, and return the one that writes."""
        pool = database.connection_pool(self.files.main, write=True, busy_timeout=1.0)
        self._writer_cleanup.callback(pool.dispose)
        writer = self._writer_cleanup.enter_context(pool.connect())
        self._matches_stored = checks.count_matches(database.sqlite_connection(writer))
        # Make each reader open the files now. One that first did so after the WAL was deleted
        # would not see the commits in it.
        with ExitStack() as readers:
            for _ in range(READ_CONNECTIONS):
                reader = readers.enter_context(self._read_pool.connect())
                checks.count_matches(database.sqlite_connection(reader))
        self._open_inodes = self.files.inodes()
        self._least_wal_size = 0
        self._write_state()
        self._writer = writer
        return writer

    def _disconnect(self) -> None:
        self._writer = None
        self._read_pool.dispose()
        self._writer_cleanup.close()

    def _record_clean_stop(self) -> None:
        """Disconnect. If all is well, note in the state file that the store was closed cleanly."""
        try:
            self._checked_writer()
            self._disconnect()
            if not self.files.wal_size() and not self._damage_seen:
                self.files.write_state(StateFile(closed=self.files.fingerprint()))
        except STORAGE_ERRORS as error:
            log.critical("the store was not closed cleanly: {why}", why=describe(error))

    def _write_state(self) -> None:
        state = StateFile(self._matches_stored, self._matches_checkpointed, self._open_inodes)
        self.files.write_state(state)

    def _checkpoint(self, db: Connection, mode: Literal["PASSIVE", "TRUNCATE"]) -> bool:
        """Copy the WAL into the main file, and return whether that now holds every commit."""
        cursor = database.sqlite_connection(db).execute(f"PRAGMA wal_checkpoint({mode})")
        busy, pages_in_wal, pages_copied = cursor.fetchone()
        if busy or pages_copied < pages_in_wal:
            return False
        self._matches_checkpointed = SqliteHeader.read(self._main_descriptor).match_count
        self._checkpoint_due = False
        self._write_state()
        return True

    # Lost files

    def _checked_writer(self) -> Connection:
        """Return the connection that writes, having made sure that its files are in the folder.

        This repairs the store if it needs that. If that can't be done, it raises `OSError`.
        """
        files = self.files
        header = SqliteHeader.read(self._main_descriptor)
        inodes, wal_size = files.inodes(), files.wal_size()
        if not header.in_wal_mode or header.match_count < self._matches_checkpointed:
            self._damage_seen = True
            raise OSError(
                f"{FILE_NAME} was overwritten while in use; stop gamed, and run: gamed restore FILE"
            )
        if inodes.main != self._open_inodes.main:
            raise self._rescue(f"{FILE_NAME} was moved, deleted or replaced while in use")
        if not self._writer:  # An earlier repair disconnected, and then failed.
            self._disconnect()
            return self._connect()
        if inodes.wal != self._open_inodes.wal or wal_size < self._least_wal_size:
            return self._repair(self._writer, files.wal)
        if inodes.wal_index != self._open_inodes.wal_index:
            return self._repair(self._writer, files.wal_index)
        self._least_wal_size = min(wal_size, database.WAL_SIZE_LIMIT)
        self._delete_rescue_copy()
        return self._writer

    def _repair(self, writer: Connection, lost_file: Path) -> Connection:
        """Move every commit into the main file, reconnect, and return the new writer."""
        problem = f"{lost_file.name} was deleted or replaced while in use"
        with self._readers_excluded():
            try:
                # This mode keeps other writers out by itself, so it needs no commit lock.
                if not self._checkpoint(writer, "TRUNCATE"):
                    raise OSError("another program is still reading the store")
            except STORAGE_ERRORS as error:
                why = f"{problem}, and that can't be repaired yet ({describe(error)})"
            else:
                self._disconnect()
                self.files.wal.unlink(missing_ok=True)
                self.files.wal_index.unlink(missing_ok=True)
                log.error("{what}; the store is repaired, and no result was lost", what=problem)
                self.repairs.append(f"{timestamp(time.time())}: {problem}; no result was lost")
                self._delete_rescue_copy()
                return self._connect()
        raise self._rescue(why)

    def _rescue(self, why: str) -> OSError:
        """Save a copy of the store unless there is one already, and return the error to raise."""
        has_copy = self._rescue_copy is not None and self._rescue_copy.exists()
        if self._writer and not has_copy:
            target = self.files.folder / RESCUE_COPIES.replace("*", time.strftime("%Y%m%d-%H%M%S"))
            try:
                with replacing(target) as scratch:
                    database.copy(database.sqlite_connection(self._writer), scratch)
                    # The state file may be gone too. Without it, a restart would take the folder
                    # for a new one and start with no results.
                    self._write_state()
            except STORAGE_ERRORS as error:
                return OSError(f"{why}, and no copy can be saved in its folder: {describe(error)}")
            self._rescue_copy = target
        if self._rescue_copy:
            why += f"; every result is saved in {self._rescue_copy.name}, for gamed restore"
        return OSError(why)

    def _delete_rescue_copy(self) -> None:
        """Call this when the store is whole again, because the copy would go out of date."""
        if self._rescue_copy:
            self._rescue_copy.unlink(missing_ok=True)
            self._rescue_copy = None

    @contextmanager
    def _readers_excluded(self) -> Iterator[None]:
        """Wait for the reads under way, and let no more begin, so that their connections can close.

        All the connections of a process share one WAL index, so all must close to get a new one.
        """
        with ExitStack() as slots:
            for _ in range(READ_CONNECTIONS):
                slots.enter_context(self._read_slots)
            yield

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except STORAGE_ERRORS as error:
            if is_damage(error):
                self._damage_seen = True
            raise
