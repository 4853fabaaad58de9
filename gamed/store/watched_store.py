"""A store that is only read, while another gamed may be writing results to it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, select
from twisted.internet.defer import Deferred, fail
from twisted.internet.task import LoopingCall

from gamed.core.scheduler import Scheduler
from gamed.store import database, locks, reads
from gamed.store.errors import StoreError
from gamed.store.schema import tournaments
from gamed.store.store import Store

T = TypeVar("T")

_LOOK_EVERY = 1.0


class WatchedStore(Store):
    """Takes no lock, and reads as a command does. It calls `on_change` when there is news."""

    def __init__(self, folder: Path, scheduler: Scheduler) -> None:
        super().__init__(folder, scheduler)
        self.on_change: Callable[[], None] = lambda: None
        self._last_seen: object = None
        self._looking = LoopingCall(lambda: Deferred.fromCoroutine(self._look_for_changes()))
        self._looking.clock = scheduler.reactor

    def open(self) -> None:
        self.has_other_writer, self._last_seen = self.read_blocking(self._situation)
        self._load_accounts()
        self._read_threads.start()
        self._looking.start(_LOOK_EVERY, now=False)

    async def close(self) -> None:
        self._looking.stop()
        self._read_threads.stop()

    def read_blocking(self, query: Callable[[Connection], T]) -> T:
        with database.open_for_command(self.folder) as db:
            return query(db)

    def write(self, change: Callable[[Connection], T]) -> Deferred[T]:
        return fail(StoreError(f"{self.folder} is open only for reading"))

    def _situation(self, db: Connection) -> tuple[bool, object]:
        """Whether another gamed has the folder, and a value that changes with what it stores."""
        has_owner = locks.find_owner(self.folder) is not locks.OwnerLocation.NOBODY
        return has_owner, (reads.match_count(db), db.execute(select(tournaments)).all())

    async def _look_for_changes(self) -> None:
        try:
            situation = await self.read(self._situation)
        except StoreError:  # Each request that needs the store will report it.
            return
        if situation != (self.has_other_writer, self._last_seen):
            self.has_other_writer, self._last_seen = situation
            self.on_change()
