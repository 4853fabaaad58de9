"""The store as the reactor uses it: one thread that writes in groups, and others that read."""

import sys
from collections import deque
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec
from sqlalchemy import Connection
from twisted.internet.defer import Deferred, succeed
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThreadPool
from twisted.logger import Logger
from twisted.python.failure import Failure
from twisted.python.threadpool import ThreadPool

from gamed.core import record_text
from gamed.core.arena import Arena
from gamed.core.record import Kind, Log, Record
from gamed.core.scheduler import Scheduler
from gamed.store import locks, reads, writes
from gamed.store.errors import StoreError, cause, explained
from gamed.store.layout import FILE_NAME
from gamed.store.live import READERS, LiveDatabase
from gamed.store.ratings import Figures
from gamed.util.reactor import cancel_timer

log = Logger()
P = ParamSpec("P")
T = TypeVar("T")

HOLD = "store"

_GROUP = 200
_GATHER = 0.02
_RETRY = 0.5
_MAINTAIN_EVERY = 1.0
_UNFIT = "it held data that can't be stored, which is in the daemon's log"
_RECENT_PLAYERS = 5000


class Store:
    """Is the scheduler's vault. While it can't write, results wait here and no match starts."""

    def __init__(
        self, folder: Path, scheduler: Scheduler, arenas: Mapping[str, Arena] | None = None
    ) -> None:
        self._arenas = {} if arenas is None else arenas
        self.folder = folder
        self.path = folder / FILE_NAME
        self.builds = folder.absolute() / "builds"
        """Where local engines are built."""
        self.versions = folder.absolute() / "versions"
        """Where their files are frozen."""
        self.waiting: deque[tuple[Record, Callable[[], None]]] = deque()
        self.trouble: str | None = None
        self._scheduler = scheduler
        self._reactor: Any = scheduler.reactor
        with explained(folder):
            self._database = LiveDatabase(folder)
        self.repairs = self._database.repairs
        """When and why the store's files had to be repaired since the start."""
        self._closing = False
        self._maintenance: Any = None
        self._writing = False
        self._retry: Any = None
        self._written_at = 0.0
        self._memory = writes.Memory()
        self._flushes: list[Deferred[None]] = []

    def probe(self) -> None:
        """Raise the `StoreError` that `open` would for data that isn't ours to use."""
        if locks.find_owner(self.folder) is not locks.Owner.NOBODY:
            raise locks.in_use(self.folder)
        self._database.check()

    def open(self) -> None:
        """Raises `StoreError`, having changed nothing."""
        scheduler = self._scheduler
        # The reactor waits this long for each system call that it makes while a thread is busy.
        sys.setswitchinterval(0.0005)
        self._database.open()
        scheduler.last_number = self.read_at_start(reads.last_number)
        scheduler.accounts.load(self.read_at_start(reads.token_hashes))
        self._write_thread = ThreadPool(0, 1, "store")
        self._read_threads = ThreadPool(0, READERS, "store-read")
        for pool in (self._write_thread, self._read_threads):
            pool.start()
        scheduler.save_record = self.keep
        self._maintenance = self._reactor.callLater(_MAINTAIN_EVERY, self._maintain)

    def read_at_start(self, ask: Callable[[Connection], T]) -> T:
        """This blocks, so it is only for the time before anything is served."""
        with explained(self.path):
            return self._database.read(ask)

    def keep(self, record: Record, stored: Callable[[], None]) -> None:
        self.waiting.append((record, stored))
        if not self._writing:
            self._writing = True
            self._retry = self._reactor.callLater(self._gather_for(), self._write_group)
        elif not (self._gather_for() or self.trouble) and self._retry.active():
            self._retry.reset(0)

    def _gather_for(self) -> float:
        """A commit costs as much as a hundred moves, so while others are playing, share it."""
        scheduler = self._scheduler
        newest = scheduler.matches.get(self.waiting[-1][0].id)
        more_coming = scheduler.timekeeper.running_matches or (
            newest and newest.options.on_early_release
        )
        if not more_coming or len(self.waiting) >= _GROUP:
            return 0.0
        return max(0.0, self._written_at + _GATHER - scheduler.timekeeper.now())

    def read(
        self, ask: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> Deferred[T]:
        def work() -> T:
            with explained(self.path):
                return self._database.read(lambda db: ask(db, *args, **kwargs))

        return deferToThreadPool(self._reactor, self._read_threads, work)

    def write(self, change: Callable[[Connection], T]) -> Deferred[T]:
        """Make a change in a transaction of its own."""

        def work() -> T:
            with explained(self.path):
                return self._database.write(change)

        return deferToThreadPool(self._reactor, self._write_thread, work)

    async def insist(self, change: Callable[[Connection], T]) -> T:
        """Make a change, trying for as long as it takes."""
        while True:
            try:
                return await self.write(change)
            except StoreError as error:
                log.warn("{why}; trying again", why=error)
                await deferLater(self._reactor, 4 * _RETRY)

    async def find(self, match_id: str) -> Record | None:
        """A live match as far as it may be known, or a stored one."""
        if match := self._scheduler.matches.get(match_id):
            return match.public_record()
        return await self.read(reads.one, match_id)

    async def recall(self, arena: Arena) -> None:
        """Tell an arena's queue the ratings of its recent players."""
        for kind, name, rating in await self.read(
            reads.recent_ratings, arena.name, _RECENT_PLAYERS
        ):
            if arena.matchmaker.rating(Kind(kind), name) is None:
                arena.matchmaker.set_rating(Kind(kind), name, rating)

    def flush(self) -> Deferred[None]:
        """Fires when nothing waits any more, or the next write has failed."""
        if not self.waiting:
            return succeed(None)
        self._flushes.append(Deferred())
        return self._flushes[-1]

    async def close(self) -> None:
        """Try once more, and log each result that is still not stored, as the last place for it."""
        await self.flush()
        self._closing = True
        cancel_timer(self._retry)
        cancel_timer(self._maintenance)
        for pool in (self._read_threads, self._write_thread):
            pool.stop()
        for record, _ in self.waiting:
            log.critical(
                "match {match} was not stored: {result}; its record is {record}",
                match=record.id,
                result=record_text.result_line(record),
                record=msgspec.json.encode(record).decode(),
            )
        self._database.close()

    def _maintain(self) -> None:
        """Look after the files even while no result is written, so that trouble shows early."""

        def done(outcome: Failure | None) -> None:
            if self._closing:
                return
            if outcome:
                self._hold_matches(outcome)
            elif not self.waiting:  # Otherwise, the next write shows whether the trouble is over.
                self._release_matches()
            self._maintenance = self._reactor.callLater(_MAINTAIN_EVERY, self._maintain)

        deferToThreadPool(self._reactor, self._write_thread, self._database.maintain).addBoth(done)

    def _hold_matches(self, failure: Failure) -> None:
        why = f"the store can't be written: {cause(failure.value or OSError())}"
        if why != self.trouble:
            log.error("{why}; results wait, and no match starts until it can", why=why)
        self.trouble = why
        self._scheduler.hold(HOLD, why)

    def _release_matches(self) -> None:
        if self.trouble:
            log.info("the store can be written again")
            self.trouble = None
            self._scheduler.release_hold(HOLD)

    def _write_group(self, size: int = _GROUP) -> None:
        records = [record for record, _ in islice(self.waiting, size)]
        again = self.trouble is not None

        def save(db: Connection) -> list[Figures]:
            new = writes.not_yet_stored(db, records) if again else records
            return writes.save(db, new, self._memory)

        def done(success: bool, result: Any) -> None:
            then = self._written if success else self._not_written
            self._reactor.callFromThread(then, result, records)

        self._write_thread.callInThreadWithCallback(done, self._database.write, save)

    def _written(self, changed: list[Figures], records: list[Record]) -> None:
        self._release_matches()
        for own in changed:
            if arena := self._arenas.get(own.arena):
                arena.matchmaker.set_rating(Kind(own.kind), own.name, own.rating)
        announcements = [self.waiting.popleft()[1] for _ in records]
        self._writing = bool(self.waiting)
        self._written_at = self._scheduler.timekeeper.now()
        if self._writing:
            self._retry = self._reactor.callLater(self._gather_for(), self._write_group)
        for announce in announcements:
            announce()
        if not self.waiting:
            self._flushed()

    def _not_written(self, failure: Failure, records: list[Record]) -> None:
        self._memory = writes.Memory()
        unfit = failure.check(UnicodeError, msgspec.EncodeError)
        if unfit and len(records) > 1:
            self._write_group(1)
        elif unfit and records[0].detail != _UNFIT:
            self._give_up_on(records[0], failure)
            self._write_group(1)
        else:
            self._hold_matches(failure)
            self._retry = self._reactor.callLater(_RETRY, self._write_group)
            self._flushed()

    def _give_up_on(self, record: Record, failure: Failure) -> None:
        """A record that can never be encoded must not hold up all the others."""
        log.failure(
            "match {match} can't be stored: {was}", failure, match=record.id, was=repr(record)
        )
        record.abort(_UNFIT)
        record.log, record.turns = Log(), 0
        for player in record.players:
            player.entry = None

    def _flushed(self) -> None:
        flushes, self._flushes = self._flushes, []
        for flush in flushes:
            flush.callback(None)
