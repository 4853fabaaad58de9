"""A limit on the CPU time that the daemon spends on one address's requests.

Some work costs far more to do than to ask for: a house bot's thinking, a forecast, a replay. It is
charged to the address that asked. Once that address has used its budget, its work is slowed to the
rate at which the budget refills. No work is dropped, and no result changes.
"""

import math
import time
from collections.abc import AsyncIterator, Generator
from contextlib import asynccontextmanager
from typing import TypeVar

from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.interfaces import IReactorTime
from twisted.internet.task import deferLater

from gamed.core.steps import Steps

T = TypeVar("T")

_MINUTE = 60.0
# A shorter pause would cost about as much as the work that it puts off.
_SHORTEST_PAUSE = 0.1


class CpuBudget:
    """Allows `seconds` of CPU time at once, and as much again in each minute."""

    def __init__(self, reactor: IReactorTime, seconds: float = math.inf) -> None:
        self._reactor, self._seconds = reactor, seconds
        self._full_at = -math.inf
        """When the budget will be whole again, if no more is charged."""
        self._lock = DeferredLock()

    def charge(self, seconds: float) -> None:
        start = max(self._full_at, self._reactor.seconds())
        self._full_at = start + _MINUTE * seconds / self._seconds

    def measured(self, work: Steps[T]) -> Steps[T]:
        """The same work, with each step charged to this budget."""
        while True:
            start = time.thread_time()
            try:
                next(work)
            except StopIteration as done:
                result: T = done.value
                return result
            finally:
                self.charge(time.thread_time() - start)
            yield

    def throttled(self, work: Steps[None]) -> Generator[Deferred[None] | None, None, None]:
        """The same work for a `Cooperator`, which pauses whenever the budget is used up."""
        yield from self._pause()
        for _ in self.measured(work):
            yield None
            yield from self._pause()

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Wait for this address's earlier jobs, and then for budget.

        This is for a job that can't be throttled, because it holds a lock that others need. Such
        jobs run one at a time, so that many which arrive together can't all spend the same budget.
        """
        async with self._lock:
            for pause in self._pause():
                await pause
            yield

    def _pause(self) -> list[Deferred[None]]:
        """A pause until there is budget again, or nothing if there is some now."""
        wait = self._full_at - _MINUTE - self._reactor.seconds()
        return [deferLater(self._reactor, max(wait, _SHORTEST_PAUSE))] if wait > 0 else []
