"""The one scheduler, which starts every match of every arena and tells listeners about them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.task import Cooperator
from twisted.logger import Logger

from gamed.core.accounts import Accounts
from gamed.core.arena import Arena
from gamed.core.chance import generator, new_seed
from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.player import Player
from gamed.core.record import Record
from gamed.core.settings import Settings
from gamed.core.steps import Steps
from gamed.core.terms import Terms
from gamed.core.timekeeper import Timekeeper

log = Logger()
T = TypeVar("T")

Vault = Callable[[Record, Callable[[], None]], None]
"""Stores a record, and then calls back."""

# Background work gets this much of each pass of the reactor.
_SLICE = 0.002
_SEATING_TRIES = 32


class Listener:
    """Hears of matches. To follow one turn by turn, add to its `watchers` when it starts."""

    def player_named(self, arena: Arena, player: Player) -> None: ...

    def arena_emptied(self, why: str) -> None:
        """The arena is closed, and its last match is over."""

    def match_started(self, match: Match) -> None: ...

    def match_ended(self, match: Match) -> None:
        """The match is finished or aborted, and its record is stored."""


class Scheduler:
    def __init__(self, keeper: Timekeeper, startup_time: float = 60.0) -> None:
        self.keeper = keeper
        self.reactor = keeper.reactor
        self.startup_time = startup_time
        self.arenas: dict[str, Arena] = {}
        self.matches: dict[str, Match] = {}
        """Those that are being played or stored, the oldest first."""
        self.listeners: list[Listener] = []
        self.holds: dict[str, str] = {}
        """Why no match may start, by who says so."""
        self.accounts = Accounts()
        self.vault: Vault | None = None
        self.admission: Callable[[Player], tuple[str, float] | None] = lambda player: None
        """Says why a player may not start a stored match yet, and how soon to ask again."""
        self.last_number = 0
        self.background = Cooperator(_time_slice, lambda work: self.reactor.callLater(0, work))
        """Runs long computations, such as house bots, a little at a time."""

    def add_arena(self, name: str, game: Game, settings: Settings) -> Arena:
        arena = self.arenas[name] = Arena(self, name, game, settings)
        return arena

    def hold(self, holder: str, why: str) -> None:
        self.holds[holder] = why

    def release(self, holder: str) -> None:
        if self.holds.pop(holder, None):
            for arena in self.arenas.values():
                arena.review()

    def compute(self, work: Steps[T]) -> Deferred[T]:
        """Run a generator in the background, for what it returns. Cancelling stops it."""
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

    def start(
        self,
        arena: Arena,
        players: Sequence[Player],
        terms: Terms,
        match_id: str | None = None,
        started: Callable[[Match], None] | None = None,
    ) -> Match:
        """Start a match at once. Go through a table to respect holds."""
        seed, seated = _seat(arena, players, terms)
        match = Match(arena, match_id or arena.game.new_id(), seated, terms, seed)
        self.last_number = match.record.number = self.last_number + 1
        self.matches[match.id] = arena.matches[match.id] = match
        self.keeper.matches += 1
        if terms.rated:
            arena.forms.met(match.record)
        if started:
            started(match)
        self.tell(match.arena, lambda listener: listener.match_started(match))
        match.start()
        return match

    def play(
        self, arena: Arena, players: Sequence[Player], terms: Terms, match_id: str | None = None
    ) -> Deferred[Match]:
        """Start a match, and fire when it is over and stored."""
        done: Deferred[Match] = Deferred()
        self.start(arena, players, terms, match_id).ended = done.callback
        return done

    def conclude(self, match: Match) -> None:
        def announce() -> None:
            del self.matches[match.id], match.arena.matches[match.id]
            match.announce()
            self.tell(match.arena, lambda listener: listener.match_ended(match))
            if match.arena.closed and not match.arena.matches:
                match.arena.close(match.arena.closed)
            if match.ended:
                match.ended(match)

        self.keeper.matches -= 1
        if self.vault and match.terms.stored:
            if match.terms.released:
                self.reactor.callLater(0, match.release_players)
            self.vault(match.record, announce)
        else:
            # Never from inside a player's own call, whether or not there is a store.
            self.reactor.callLater(0, announce)

    def tell(self, arena: Arena, event: Callable[[Listener], None]) -> None:
        for listener in (*self.listeners, *arena.listeners):
            try:
                event(listener)
            except Exception:
                log.failure("a listener failed in {arena}", arena=arena.name)


def _time_slice() -> Callable[[], bool]:
    end = time.perf_counter() + _SLICE
    return lambda: time.perf_counter() >= end


def _seat(arena: Arena, players: Sequence[Player], terms: Terms) -> tuple[int, list[Player]]:
    """Choose the seed, and seat the players by it.

    On a ladder, seeds are drawn until one gives the first move to a player who is owed it, so the
    seed still fixes the seats.
    """
    even_out = terms.rated and terms.seed is None and arena.game.in_turns
    due = arena.forms.due_first(players) if even_out else players
    for _ in range(_SEATING_TRIES):
        seed = new_seed() if terms.seed is None else terms.seed
        if terms.seated:
            return seed, list(players)
        by_name = sorted(players, key=lambda player: (player.name, player.kind))
        seated = arena.game.seating(by_name, generator(seed, "seats"))
        if seated[0] in due:
            break
    return seed, seated
