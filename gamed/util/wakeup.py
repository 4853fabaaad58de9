"""A way for a coroutine to sleep until other code wakes it."""

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime

from gamed.util.reactor import cancel_timer


class Wakeup:
    """Lets one coroutine `wait` until someone calls `wake`, or until a time limit."""

    def __init__(self, reactor: IReactorTime) -> None:
        self._reactor = reactor
        self._waiting: Deferred[None] | None = None
        self._woken_early = False

    def wake(self) -> None:
        """Resume the coroutine in the reactor's next pass, and so never in the middle of a move.

        If it isn't waiting, its next wait ends at once.
        """
        waiting, self._waiting = self._waiting, None
        self._woken_early = waiting is None
        if waiting:
            self._reactor.callLater(0, waiting.callback, None)

    async def wait(self, longest: float | None = None) -> None:
        waiting = self._waiting = Deferred[None]()
        if self._woken_early:
            self.wake()
        timer = None if longest is None else self._reactor.callLater(longest, self.wake)
        await waiting
        cancel_timer(timer)
