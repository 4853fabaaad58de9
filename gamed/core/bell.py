"""Lets a coroutine sleep until there is news."""

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime

from gamed.core.timekeeper import cancel


class Bell:
    def __init__(self, reactor: IReactorTime) -> None:
        self._reactor = reactor
        self._sleeper: Deferred[None] | None = None

    def ring(self, *_: object) -> None:
        """The sleeper wakes in the reactor's next pass, and so never in the middle of a move."""
        sleeper, self._sleeper = self._sleeper, None
        if sleeper:
            self._reactor.callLater(0, sleeper.callback, None)

    async def wait(self, longest: float | None = None) -> None:
        sleeper = self._sleeper = Deferred[None]()
        timer = None if longest is None else self._reactor.callLater(longest, self.ring)
        await sleeper
        cancel(timer)
