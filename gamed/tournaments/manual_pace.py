"""The key `pace: manual`, with which each table of a schedule waits for the operator."""

from collections.abc import Iterable

from twisted.internet.defer import DeferredLock
from twisted.internet.interfaces import IReactorTime

from gamed.tournaments.dispatcher import Dispatcher, OnDone
from gamed.tournaments.planned_match import PlannedMatch
from gamed.util.wakeup import Wakeup

# When a table has just ended, the next may take this many seconds to be drawn.
_LONGEST_DRAW = 2.0

Table = list[tuple[PlannedMatch, OnDone]]
"""The matches that the same entrants play in one round."""


class ManualPace:
    """Plays one table each time that `release` is called, and its matches one after another."""

    def __init__(self, reactor: IReactorTime, dispatcher: Dispatcher) -> None:
        self.waiting: list[str] = []
        """The entrants of the table that waits for the operator, if one does."""
        self.is_playing = False
        self._reactor, self._dispatcher = reactor, dispatcher
        self._released, self._table_drawn = Wakeup(reactor), Wakeup(reactor)
        self._releasing = DeferredLock()

    async def play(self, tables: Iterable[Table]) -> None:
        for table in tables:
            self.waiting = table[0][0].names
            self._table_drawn.wake()
            while self.waiting and not self._dispatcher.stopped:
                await self._released.wait()
            if self._dispatcher.stopped:
                self.waiting = []
                return
            for plan, on_done in table:
                on_done(await self._dispatcher.play(plan))
            self.is_playing = False

    async def release(self) -> list[str]:
        """Let the next table play, and return its entrants, or nobody if none is waiting."""
        async with self._releasing:
            give_up_at = self._reactor.seconds() + _LONGEST_DRAW
            while not self.waiting and (left := give_up_at - self._reactor.seconds()) > 0:
                await self._table_drawn.wait(left)
            names, self.waiting = self.waiting, []
            if names:
                self.is_playing = True
                self._released.wake()
            return names

    def stop(self) -> None:
        """Call this once the dispatcher has been stopped."""
        self._released.wake()
