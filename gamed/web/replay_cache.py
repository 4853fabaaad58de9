"""Keeps the matches that viewers asked for last in memory, so that all viewers share the work.

Reading a record and replaying it cost far more than asking for them. So whatever is not in memory
yet is charged to the CPU budget of the address that asked.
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
from gamed.web.replay_frames import ReplayFrames
from gamed.web.response import HttpError

FindRecord = Callable[[str], Awaitable[Record | None]]
"""Reads the stored record of the match with this id, including its moves."""

MOST_BYTES = 48 * 2**20
_MOST_MATCHES = 200

# A stored record can change, as when it is pruned. A small one is simply read again. One that takes
# more than `_LARGE_BYTES` is read at most once in `REREAD_AFTER` seconds, however many ask for it.
_LARGE_BYTES = 2**19
REREAD_AFTER = 5.0


@dataclass
class _Cached:
    replay: ReplayFrames
    read_at: float = -math.inf
    """When the store was last asked for its record."""


class ReplayCache(Listener):
    """Finds a match's `ReplayFrames`, and runs the work of encoding from them.

    It also keeps each exhibition from its start, because the store never has those. In every
    method, `caller` is the address to charge, or None for the daemon's own host.
    """

    def __init__(
        self, scheduler: Scheduler, limiter: ConnectionLimiter, find_record: FindRecord
    ) -> None:
        self._scheduler = scheduler
        self._limiter = limiter
        self._find_record = find_record
        self._cache: dict[str, _Cached] = {}
        """By match id. The one that was used longest ago comes first."""
        self._read_lock = DeferredLock()

    def match_started(self, match: Match) -> None:
        if not match.options.stored:
            self._put(match.id, _Cached(ReplayFrames(match.public_record(), match)))

    async def find(
        self, match_id: str, caller: str | None, *, fresh: bool = False
    ) -> ReplayFrames | None:
        """Find a live or stored match. With `fresh`, check the store for changes to its record."""
        if replay := self.find_in_memory(match_id, fresh=fresh):
            return replay
        budget = self._budget(caller)
        async with budget.exclusive():
            await self._read_lock.acquire()
            # A read in a thread can't be stopped. This request waits on a Deferred of its own, so
            # if it is cancelled, the read keeps the lock until it ends, and is still charged.
            found: Deferred[ReplayFrames | None] = Deferred()
            reading = Deferred.fromCoroutine(self._read_and_unlock(match_id, fresh, budget))
            reading.chainDeferred(found)
            return await found

    async def frames(self, replay: ReplayFrames, turns: range, caller: str | None = None) -> bytes:
        """The frames of as many of these turns as have been played, as a JSON list."""
        record = replay.record
        if record.pruned:
            raise HttpError(410, "the moves of this match were pruned")
        if record.game not in games.names():
            raise HttpError(410, "the game of this match is no longer installed")
        played = range(turns.start, min(turns.stop, record.turns + 1))
        try:
            return await self.run(replay, replay.frames(played), caller)
        except ValueError as error:
            self._cache.pop(record.id, None)
            raise HttpError(500, f"the record is damaged: {error}") from None

    async def with_moves(self, replay: ReplayFrames, caller: str | None) -> bytes:
        """The match and all its moves, as JSON."""
        return await self.run(replay, replay.with_moves(), caller)

    async def run(self, replay: ReplayFrames, work: Steps[bytes], caller: str | None) -> bytes:
        """Do some work on a match in the background, after any that others have begun on it."""
        budget = self._budget(caller)
        async with budget.exclusive(), replay.lock:
            try:
                return await self._scheduler.run_in_background(budget.measured(work))
            finally:
                self._evict()

    def _budget(self, caller: str | None) -> CpuBudget:
        return self._limiter.cpu_budget(caller, self._scheduler.reactor)

    def find_in_memory(self, match_id: str, *, fresh: bool = False) -> ReplayFrames | None:
        """Like `find`, but for a match that needs no reading."""
        cached = self._cache.get(match_id)
        if match := self._scheduler.matches.get(match_id):
            cached = cached or _Cached(ReplayFrames(match.public_record(), match))
        elif not cached or (fresh and self._should_reread(cached)):
            return None
        self._put(match_id, cached)
        return cached.replay

    def _should_reread(self, cached: _Cached) -> bool:
        age = self._scheduler.timekeeper.now() - cached.read_at
        return age >= REREAD_AFTER or cached.replay.size <= _LARGE_BYTES

    async def _read_and_unlock(
        self, match_id: str, fresh: bool, budget: CpuBudget
    ) -> ReplayFrames | None:
        start = time.perf_counter()
        try:
            # Another viewer may have had it read while this one waited for the lock.
            return self.find_in_memory(match_id, fresh=fresh) or await self._read(match_id)
        finally:
            budget.charge(time.perf_counter() - start)
            # Releasing it at once would nest the calls of all who wait, too deep for Python.
            self._scheduler.reactor.callLater(0, self._read_lock.release)

    async def _read(self, match_id: str) -> ReplayFrames | None:
        """Ask the store. What is cached is kept, unless the store has a different record."""
        record = await self._find_record(match_id)
        cached = self._cache.get(match_id)
        if record and (not cached or cached.replay.record != record):
            cached = _Cached(ReplayFrames(record))
        if not cached:
            return None
        cached.read_at = self._scheduler.timekeeper.now()
        self._put(match_id, cached)
        return cached.replay

    def _put(self, match_id: str, cached: _Cached) -> None:
        """Cache it as the most recently used."""
        previous = self._cache.pop(match_id, None)
        self._cache[match_id] = cached
        if cached is not previous:
            self._evict()

    def _evict(self) -> None:
        """Drop the oldest until the rest fit. The newest stays whatever its size: it is in use."""
        cache = self._cache
        size = sum(cached.replay.size for cached in cache.values())
        while len(cache) > 1 and (size > MOST_BYTES or len(cache) > _MOST_MATCHES):
            oldest = next(iter(cache))
            size -= cache.pop(oldest).replay.size
