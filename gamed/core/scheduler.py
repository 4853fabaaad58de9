"""The one scheduler, which every match of every arena goes through.

It starts a match, has the record stored when the match is over, and only then announces the
result. It also shares the reactor's spare time among long computations. It doesn't choose who plays
whom: a `Table` does that.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.task import Cooperator
from twisted.logger import Logger

from gamed.core.accounts import Accounts
from gamed.core.match import Match
from gamed.core.player import Player
from gamed.core.record import Record
from gamed.core.steps import Steps
from gamed.core.timekeeper import Timekeeper

log = Logger()
T = TypeVar("T")

SaveRecord = Callable[[Record, Callable[[], None]], None]
"""Stores a record, and then calls its second argument."""

# Background work gets this many seconds of each pass of the reactor.
_BACKGROUND_SLICE = 0.002


class Obstacle(NamedTuple):
    """Why a player can't be seated yet, and after how many seconds to check again."""

    why: str
    retry_after: float


class Listener:
    """Is told about matches. To follow one turn by turn, add to its `watchers` when it starts.

    An exception in a listener is logged, and doesn't affect the match.
    """

    def player_named(self, player: Player) -> None:
        """A player has been given its name in an arena."""

    def match_started(self, match: Match) -> None:
        """The match has been made, and its players are about to be seated."""

    def match_ended(self, match: Match) -> None:
        """The match is finished or aborted, and its record is stored."""

    def arena_emptied(self, why: str) -> None:
        """The arena is closed, and its last match is over."""


class Scheduler:
    """Holds the running matches, and everything that all arenas share."""

    def __init__(self, timekeeper: Timekeeper, startup_time: float = 60.0) -> None:
        self.timekeeper = timekeeper
        self.reactor = timekeeper.reactor
        self.startup_time = startup_time
        """How long a player may take to be ready for a match."""
        self.matches: dict[str, Match] = {}
        """The matches that are being played or stored, by id, the oldest first."""
        self.listeners: list[Listener] = []
        self.holds: dict[str, str] = {}
        """The reasons why no match may start now, each under the name of whoever gave it."""
        self.accounts = Accounts()
        self.save_record: SaveRecord | None = None
        """`Store.open` sets this to `Store.save_record`. With no store, nothing is saved."""
        self.check_admission: Callable[[Player], Obstacle | None] = lambda player: None
        """The daemon sets this, to limit who may start a match that will be stored."""
        self.last_number = 0
        """The `number` of the newest record."""
        self.background = Cooperator(_time_slice, lambda work: self.reactor.callLater(0, work))
        """Runs long computations, such as house bots, a little at a time."""
        self._after_holds: dict[Callable[[], None], None] = {}

    # The life of a match. An arena calls these three in order, with its own listeners.

    def start(self, match: Match, arena_listeners: Sequence[Listener]) -> None:
        self.last_number = match.record.number = self.last_number + 1
        self.matches[match.id] = match
        self.timekeeper.running_matches += 1
        self.notify(arena_listeners, lambda listener: listener.match_started(match))
        match.start()

    def store(self, match: Match, then: Callable[[], None]) -> None:
        """Store the record of a match that is over, and call `then` in a later pass."""
        self.timekeeper.running_matches -= 1
        if self.save_record and match.options.stored:
            if match.options.on_early_release:
                self.reactor.callLater(0, match.release_players)
            self.save_record(match.record, then)
        else:
            # Wait for the next pass, so that a player is never told from inside its own move.
            self.reactor.callLater(0, then)

    def announce(self, match: Match, arena_listeners: Sequence[Listener]) -> None:
        del self.matches[match.id]
        match.announce()
        self.notify(arena_listeners, lambda listener: listener.match_ended(match))

    def notify(self, arena_listeners: Sequence[Listener], call: Callable[[Listener], None]) -> None:
        """Make a call on the scheduler's listeners, and then on those of one arena."""
        for listener in (*self.listeners, *arena_listeners):
            try:
                call(listener)
            except Exception:
                log.failure("the listener {kind} failed", kind=type(listener).__name__)

    # Holds

    def hold(self, holder: str, why: str) -> None:
        """Keep tables from starting matches until `holder` calls `release_hold`."""
        self.holds[holder] = why

    def release_hold(self, holder: str) -> None:
        if self.holds.pop(holder, None):
            callbacks, self._after_holds = self._after_holds, {}
            for callback in callbacks:
                callback()

    def call_when_released(self, callback: Callable[[], None]) -> None:
        """Call this once, when a hold is next released."""
        self._after_holds[callback] = None

    # Background work

    def run_in_background(self, work: Steps[T]) -> Deferred[T]:
        """Run a generator a little at a time, and fire with its result. This can be cancelled."""
        done: Deferred[T] = Deferred(lambda _: task.stop())

        def steps() -> Iterator[None]:
            try:
                result = yield from work
            except Exception:
                done.errback()
            else:
                done.callback(result)

        task = self.background.cooperate(steps())
        return done


def _time_slice() -> Callable[[], bool]:
    end = time.perf_counter() + _BACKGROUND_SLICE
    return lambda: time.perf_counter() >= end
