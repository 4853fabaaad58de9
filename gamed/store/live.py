"""A daemon's connections to its store, and what it does when the files are lost under it.

SQLite goes on writing to a file that was deleted or replaced, and all of that is lost when the
process ends. So the files are checked before and after each commit, and by `maintain` in between.
The connections stay open throughout, because a deleted file can be read only through them:

- If the log or its index is gone, a checkpoint moves every commit into the main file, and the
  store is opened anew.
- If the main file is gone, or the checkpoint fails, the store is copied to a file that the
  operator can restore. Every write then fails until the files are right again.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Semaphore
from typing import TypeVar

from sqlalchemy import Connection
from twisted.logger import Logger

from gamed.core.record_json import timestamp
from gamed.store import checks, database, locks
from gamed.store.errors import FAILURES, cause, explained, is_damage
from gamed.store.layout import FILE_NAME, RESCUED, Header, State, StoreFiles
from gamed.util.files import replacing

log = Logger()
T = TypeVar("T")

READERS = 2

# A store up to this many bytes is checked in full at every start, which takes under a second. A
# larger one is checked unless it is just as a clean stop left it.
_SMALL = 32 * 2**20


class LiveDatabase:
    """All of its methods block. `read` is for any thread, and the others for one at a time."""

    def __init__(self, folder: Path) -> None:
        self.files = StoreFiles(folder / FILE_NAME)
        self.repairs: list[str] = []
        """When and why the store had to be opened anew."""
        self._held = ExitStack()
        self._reader = database.connect(self.files.main)
        self._reader_slots = Semaphore(READERS)
        self._connections = ExitStack()
        self._writer: Connection | None = None
        self._checked: list[int] | None = None
        self._inodes: list[int | None] = []
        self._least_log_size = self._stored = self._checkpointed = 0
        self._checkpoint_due = True
        self._rescued: Path | None = None
        self._met_damage = False

    def check(self) -> None:
        """Raise `StoreError` for a store that is damaged, incomplete or not ours to use."""
        files = self.files
        with explained(files.main):
            checks.check_files_match(files)
            if not database.version(files.main):
                return
            fingerprint, small = files.fingerprint(), files.main.stat().st_size <= _SMALL
            if fingerprint == self._checked:
                return
            with database.inspect(files.main) as db:
                if small or fingerprint != files.read_state().closed:
                    checks.check_pages(files.main, db)
                checks.check_none_missing(files, db)
            self._checked = fingerprint

    def open(self) -> None:
        """Own the folder, check the store and migrate it. Raises `StoreError`."""
        files = self.files
        with ExitStack() as held:
            with explained(files.folder):
                held.enter_context(locks.owning(files.folder))
            self.check()
            with explained(files.main):
                database.migrate(files.main)
                # Closing this would drop SQLite's locks, so it outlives the connections.
                self._main_file = os.open(files.main, os.O_RDWR)
                held.callback(os.close, self._main_file)
                held.callback(self._disconnect)
                self._connect()
                self.maintain()
                files.give_to_owner(files.state)
            held.callback(self._finish)
            self._held = held.pop_all()

    def close(self) -> None:
        self._held.close()

    def read(self, ask: Callable[[Connection], T]) -> T:
        with self._reader_slots, self._noting_damage(), self._reader.connect() as db:
            return ask(db)

    def write(self, change: Callable[[Connection], T]) -> T:
        """Make a change. Once this returns, it is in files that a restart will find."""
        db = self._secure()
        with self._noting_damage(), database.transaction(db, self.files):
            result = change(db)
            stored = checks.count_matches(database.driver(db))
            if stored != self._stored:
                db.exec_driver_sql(f"PRAGMA user_version = {stored}")
        self._stored, self._checkpoint_due = stored, True
        self._secure()
        self._write_state()
        return result

    def maintain(self) -> None:
        """Check the files, and checkpoint, so that little is ever in the log alone."""
        db = self._secure()
        if self._checkpoint_due:
            # After a failure the log still has everything, and the next call tries again.
            with suppress(*FAILURES), locks.commit_lock(self.files.log):
                self._checkpoint(db, "PASSIVE")

    def _connect(self) -> Connection:
        engine = database.connect(self.files.main, write=True, patience=1.0)
        self._connections.callback(engine.dispose)
        db = self._connections.enter_context(engine.connect())
        self._stored = checks.count_matches(database.driver(db))
        # A reader that first connected after the log was deleted would see no commits in it.
        with ExitStack() as readers:
            for _ in range(READERS):
                checks.count_matches(database.driver(readers.enter_context(self._reader.connect())))
        self._inodes, self._least_log_size = self.files.inodes(), 0
        self._write_state()
        self._writer = db
        return db

    def _disconnect(self) -> None:
        self._writer = None
        self._reader.dispose()
        self._connections.close()

    def _finish(self) -> None:
        """Record a clean stop, if that is what this is."""
        try:
            self._secure()
            self._disconnect()
            if not (self.files.log_size() or self._met_damage):
                self.files.write_state(State(closed=self.files.fingerprint()))
        except FAILURES as error:
            log.critical("the store was not closed cleanly: {why}", why=cause(error))

    def _write_state(self) -> None:
        self.files.write_state(State(self._stored, self._checkpointed, self._inodes))

    def _checkpoint(self, db: Connection, mode: str) -> bool:
        """Returns whether the main file now holds everything."""
        statement = database.driver(db).execute(f"PRAGMA wal_checkpoint({mode})")
        busy, in_log, copied = statement.fetchone()
        if busy or copied < in_log:
            return False
        self._checkpointed, self._checkpoint_due = Header.read(self._main_file).matches, False
        self._write_state()
        return True

    def _secure(self) -> Connection:
        """The writer, once its files are the ones in the folder. Raises `OSError` otherwise."""
        files, header = self.files, Header.read(self._main_file)
        inodes, log_size = files.inodes(), files.log_size()
        if not header.uses_log or header.matches < self._checkpointed:
            self._met_damage = True
            raise OSError(
                f"{FILE_NAME} was overwritten while in use; stop gamed, and run: gamed restore FILE"
            )
        if inodes[0] != self._inodes[0]:
            raise self._rescue(f"{FILE_NAME} was moved, deleted or replaced while in use")
        if not self._writer:  # A repair got no further than closing it.
            self._disconnect()
            return self._connect()
        if inodes[1] != self._inodes[1] or log_size < self._least_log_size:
            return self._repair(self._writer, files.log)
        if inodes[2] != self._inodes[2]:
            return self._repair(self._writer, files.index)
        self._least_log_size = min(log_size, database.LOG_LIMIT)
        self._drop_rescued()
        return self._writer

    def _repair(self, db: Connection, lost: Path) -> Connection:
        what = f"{lost.name} was deleted or replaced while in use"
        with self._without_readers():
            try:
                # This mode keeps other writers out by itself, so it needs no commit lock.
                if not self._checkpoint(db, "TRUNCATE"):
                    raise OSError("another program is still reading the store")
            except FAILURES as error:
                why = f"{what}, and that can't be repaired yet ({cause(error)})"
            else:
                self._disconnect()
                for path in (self.files.log, self.files.index):
                    path.unlink(missing_ok=True)
                log.error("{what}; the store is repaired, and no result was lost", what=what)
                self.repairs.append(f"{timestamp(time.time())}: {what}; no result was lost")
                self._drop_rescued()
                return self._connect()
        raise self._rescue(why)

    def _rescue(self, why: str) -> OSError:
        """Copy the store if that hasn't been done, and return the error to raise."""
        if self._writer and not (self._rescued and self._rescued.exists()):
            target = self.files.folder / time.strftime(RESCUED.replace("*", "%Y%m%d-%H%M%S"))
            try:
                with replacing(target) as scratch:
                    database.copy(database.driver(self._writer), scratch)
                    self._write_state()  # It may be gone too, and it stops an empty start.
            except FAILURES as error:
                return OSError(f"{why}, and no copy can be saved in its folder: {cause(error)}")
            self._rescued = target
        if self._rescued:
            why += f"; every result is saved in {self._rescued.name}, for gamed restore"
        return OSError(why)

    def _drop_rescued(self) -> None:
        """The store is whole again, so the copy would only go out of date."""
        if self._rescued:
            self._rescued.unlink(missing_ok=True)
            self._rescued = None

    @contextmanager
    def _without_readers(self) -> Iterator[None]:
        """A process shares one index among its connections, so all must close to get a new one."""
        with ExitStack() as slots:
            for _ in range(READERS):
                slots.enter_context(self._reader_slots)
            yield

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        """Damage that shows while the daemon runs makes the next start check every page."""
        try:
            yield
        except FAILURES as error:
            self._met_damage |= is_damage(error)
            raise
