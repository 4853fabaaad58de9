"""The matches that viewers asked for last, kept in memory so that all viewers share the work.

Whatever is not in memory yet is read or replayed at the expense of the address that asked for it.
"""

import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from twisted.internet.defer import Deferred, DeferredLock

from gamed import games
from gamed.core.cpu_budget import CpuBudget
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.steps import Steps
from gamed.net.limits import ConnectionLimiter
from gamed.web.call import HttpError
from gamed.web.reels import Reel

FindRecord = Callable[[str], Awaitable[Record | None]]
"""Reads the stored record of a match, with its moves."""

KEPT_BYTES = 48 * 2**20
_KEPT_REELS = 200

# A stored record can change, as when it is pruned. A small one is simply read again. One that takes
# more memory than this is read at most once in so many seconds, however many ask for it.
_LARGE = 2**19
REREAD_AFTER = 5.0


@dataclass
class _Cached:
    reel: Reel
    read_at: float = -math.inf


class Reels(Listener):
    """The reels that were last asked for, and those of exhibitions, which no store has.

    A `caller` is the address to charge, or None for the daemon's own host.
    """

    def __init__(
        self, scheduler: Scheduler, limiter: ConnectionLimiter, find_record: FindRecord
    ) -> None:
        self._scheduler, self._limiter, self._find_record = scheduler, limiter, find_record
        self._cache: dict[str, _Cached] = {}
        """The one that was used longest ago comes first."""
        self._reading = DeferredLock()

    def match_started(self, match: Match) -> None:
        if not match.options.stored:
            self._keep(match.id, _Cached(Reel(match.public_record(), match)))

    async def find(self, match_id: str, caller: str | None, *, fresh: bool = False) -> Reel | None:
        """With `fresh`, its record is as the store has it now, and not as it was first read."""
        if reel := self._in_memory(match_id, fresh):
            return reel
        budget = self._budget(caller)
        async with budget.exclusive():
            await self._reading.acquire()
            # A read in a thread can't be stopped. So if this request is cancelled, the read keeps
            # the lock until it ends, and is still charged.
            found: Deferred[Reel | None] = Deferred()
            Deferred.fromCoroutine(self._read(match_id, fresh, budget)).chainDeferred(found)
            return await found

    async def frames(self, reel: Reel, turns: range, caller: str | None = None) -> bytes:
        record = reel.record
        if record.pruned:
            raise HttpError(410, "the moves of this match were pruned")
        if record.game not in games.names():
            raise HttpError(410, "the game of this match is no longer installed")
        turns = range(turns.start, min(turns.stop, record.turns + 1))
        try:
            return await self.make(reel, reel.frames(turns), caller)
        except ValueError as error:
            self._cache.pop(record.id, None)
            raise HttpError(500, f"the record is damaged: {error}") from None

    async def whole(self, reel: Reel, caller: str | None) -> bytes:
        return await self.make(reel, reel.whole(), caller)

    async def make(self, reel: Reel, work: Steps[bytes], caller: str | None) -> bytes:
        """Do some work on a reel in the background, after any that others have begun on it."""
        budget = self._budget(caller)
        async with budget.exclusive(), reel.lock:
            try:
                return await self._scheduler.run_in_background(budget.measured(work))
            finally:
                self._trim()

    def _budget(self, caller: str | None) -> CpuBudget:
        return self._limiter.cpu_budget(caller, self._scheduler.reactor)

    def _in_memory(self, match_id: str, fresh: bool) -> Reel | None:
        cached = self._cache.get(match_id)
        if match := self._scheduler.matches.get(match_id):
            return self._keep(match_id, cached or _Cached(Reel(match.public_record(), match)))
        if not cached:
            return None
        recent = self._scheduler.timekeeper.now() - cached.read_at < REREAD_AFTER
        if fresh and not (recent and cached.reel.size > _LARGE):
            return None
        return self._keep(match_id, cached)

    async def _read(self, match_id: str, fresh: bool, budget: CpuBudget) -> Reel | None:
        """Read from the store, and then release `_reading`."""
        start = time.perf_counter()
        try:
            if reel := self._in_memory(match_id, fresh):  # Another viewer has just had it read.
                return reel
            record = await self._find_record(match_id)
            cached = self._cache.get(match_id)
            if record and not (cached and cached.reel.record == record):
                cached = _Cached(Reel(record, None))
            if not cached:
                return None
            cached.read_at = self._scheduler.timekeeper.now()
            return self._keep(match_id, cached)
        finally:
            budget.charge(time.perf_counter() - start)
            # Releasing it at once would nest the calls of all who wait, too deep for Python.
            self._scheduler.reactor.callLater(0, self._reading.release)

    def _keep(self, match_id: str, cached: _Cached) -> Reel:
        is_new = self._cache.pop(match_id, None) is not cached
        self._cache[match_id] = cached
        if is_new:
            self._trim()
        return cached.reel

    def _trim(self) -> None:
        """Drop the oldest until the rest fit. The newest stays whatever its size: it is in use."""
        cache = self._cache
        size = sum(cached.reel.size for cached in cache.values())
        while len(cache) > 1 and (size > KEPT_BYTES or len(cache) > _KEPT_REELS):
            size -= cache.pop(next(iter(cache))).reel.size
