"""The one match loop.

A match waits for its players to start up. Then it asks the seats that the rules name, gathers
their answers, plays them as one turn and asks again, until the rules say that it is over. Players
drive it by calling their seats, and one lazy alarm stands for all the deadlines. The last position
and the result go out only once the record is stored.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace
from twisted.logger import Logger

from gamed.core import replay
from gamed.core.player import Player
from gamed.core.record import (
    SECRET,
    TICKS_PER_SECOND,
    Fault,
    Participant,
    Reason,
    Record,
    Status,
)
from gamed.core.rules import ABSENT, Move
from gamed.core.seat import Seat
from gamed.core.settings import TimeControl, show_duration
from gamed.core.terms import Terms
from gamed.core.timekeeper import Alarm

if TYPE_CHECKING:
    from gamed.core.arena import Arena

log = Logger()
T = TypeVar("T")

NOBODY_STARTED = "no player could start"
"""How the reason begins when a match is aborted for the faults of all its players."""

# Turns that wait for nobody are played this many at a time, to let the reactor run.
_TURNS_IN_A_ROW = 20


class Phase(Enum):
    PREPARING = auto()
    PLAYING = auto()
    STORING = auto()
    DONE = auto()


def _participant(player: Player | Participant) -> Participant:
    """Who has a seat, with nothing of how it went."""
    return Participant(player.name, player.kind, player.entry, version_hash=player.version_hash)


class Match:
    def __init__(
        self, arena: Arena, match_id: str, players: Sequence[Player], terms: Terms, seed: int
    ) -> None:
        self.id = match_id
        self.arena = arena
        self.game = arena.game
        self.terms = terms
        self.settings: Any = terms.settings
        self.keeper = arena.scheduler.keeper
        self.record = Record(
            id=match_id,
            arena=arena.name,
            game=self.game.name,
            settings=terms.settings.model_dump(mode="json"),
            seed=seed,
            rated=terms.rated,
            started=time.time(),
            origin=terms.origin,
            fixture=terms.fixture,
            players=[_participant(player) for player in players],
        )
        self.names = self.record.names
        self.rules = replay.start(self.game, terms.settings, self.record, self.record.log.draws)
        control = TimeControl() if terms.practice else terms.settings.time_control()
        self.seats = [
            Seat(self, index, player, control if player.clocked else TimeControl())
            for index, player in enumerate(players)
        ]
        self.phase = Phase.PREPARING
        self.turn = 0
        """How many turns have been played."""
        self.last_moves: dict[int, Move | None] = {}
        self.watchers: list[Callable[[Match], None]] = []
        """Called with each new position, after the players. The last comes once it is stored."""
        self.ended: Callable[[Match], None] | None = None
        """Called last of all, by whoever started it."""
        self._moves: dict[int, Move | None] = {}
        self._owed = 0
        self._released = False
        self._startup_time = arena.startup_time or arena.scheduler.startup_time
        self._running = False
        self._next_turn_at = 0.0
        self._shared: dict[Callable[[Match], Any], Any] = {}
        self._alarm = Alarm(self.keeper, self._ring)

    @property
    def playing(self) -> bool:
        """Its result is still open."""
        return self.phase in (Phase.PREPARING, Phase.PLAYING)

    def shared(self, make: Callable[[Match], T]) -> T:
        """`make(self)`, worked out once for each position, however many are sent it."""
        try:
            made: T = self._shared[make]
        except KeyError:
            made = self._shared[make] = make(self)
        return made

    def public_record(self) -> Record:
        """The record as far as it may be known: with no result or last turn until it is stored."""
        record = self.record
        if self.phase is Phase.DONE:
            return record
        return replace(
            record,
            status=Status.LIVE,
            detail=None,
            ended=None,
            seed=SECRET,
            turns=self.turn - bool(self.rules.over),
            players=[_participant(player) for player in record.players],
        )

    def start(self) -> None:
        self._step(self._begin)

    def abort(self, why: str) -> None:
        if self.playing:
            self.record.abort(why)
            self._close()

    def crash(self) -> None:
        """Call while handling an exception: a bug costs this match and no player."""
        log.failure("match {match} hit a bug", match=self.id)
        self.abort("the daemon hit a bug, which is in its log")

    # What seats report

    def prepared(self) -> None:
        self._step()

    def answered(self, seat: Seat, move: Move | None) -> None:
        moves = self.record.log
        if seat.note and move:
            moves.notes[len(moves.seats)] = seat.note
        moves.seats.append(seat.index)
        moves.moves.append(move)
        moves.ticks.append(int(seat.used * TICKS_PER_SECOND + 0.5) if seat.asked else 0)
        self._moves[seat.index] = move
        if seat.asked:
            seat.asked = False
            self._owed -= 1
        if not self._owed or move is None:
            self._step()

    def failed(self, seat: Seat, fault: Fault, for_good: bool) -> None:
        if seat.out or not self.playing:
            return
        if for_good or self.phase is Phase.PREPARING:
            seat.out = fault
        if self.phase is Phase.PREPARING:
            seat.ready()
        elif seat.asked or (self.game.in_turns and seat.index not in self._moves):
            self._miss(seat, fault)

    # The loop

    def _step(self, first: Callable[[], None] | None = None) -> None:
        """Play on until someone must be waited for. Every way into the loop comes through here."""
        if self._running:
            return
        self._running = True
        try:
            if first:
                first()
            if self.phase is Phase.PREPARING and not any(seat.preparing for seat in self.seats):
                self._open()
            turns = 0
            while self.phase is Phase.PLAYING and (
                not self._owed or (self._moves and self.game.in_turns)
            ):
                if turns == _TURNS_IN_A_ROW or (
                    self._next_turn_at and self._next_turn_at > self.keeper.now()
                ):
                    self._alarm.set(self._next_turn_at)
                    break
                turns += 1
                self._play()
        except Exception:
            self.crash()
        finally:
            self._running = False

    def _begin(self) -> None:
        limit = self._startup_time
        for seat in self.seats:
            seat.player.seated(seat)
        for seat in self.seats:
            seat.player.begin(seat)
            if seat.preparing:
                if not self.game.must_be_ready:
                    limit = self.settings.move_time or limit
                elif self.terms.practice:
                    limit = math.inf
                seat.since, seat.allowed = self.keeper.now(), limit + seat.control.grace
                self._alarm.set(seat.since + seat.allowed)

    def _open(self) -> None:
        if self.game.in_turns and all(seat.out for seat in self.seats):
            faults = (f"{seat.name}: {seat.out.detail}" for seat in self.seats if seat.out)
            self.abort(f"{NOBODY_STARTED} ({'; '.join(faults)})")
            return
        self.phase = Phase.PLAYING
        if self.game.in_turns:
            for seat in self.seats:
                if seat.out:
                    self._miss(seat, seat.out)
        if not self._moves:
            self._ask()

    def _miss(self, seat: Seat, fault: Fault) -> None:
        seat.miss = fault
        self.record.log.faults[len(self.record.log.seats)] = fault.reason
        self.answered(seat, None)

    def _play(self) -> None:
        self.last_moves, self._moves = self._moves, {}
        moves = self.record.log
        self.rules.play(self.last_moves)
        moves.ends.append(len(moves.seats))
        self.turn += 1
        self._shared.clear()
        if self.rules.over:
            self._finish()
        else:
            self._ask()

    def _ask(self) -> None:
        movers = self.rules.movers()
        now, alarm = self.keeper.now, self._alarm
        if self.terms.pace:
            self._next_turn_at = now() + self.terms.pace
        for seat in self.seats:
            if seat.index not in movers:
                if seat.asked:  # Someone's dropping out has passed the turn on.
                    seat.asked = False
                    self._owed -= 1
                seat.player.update(seat, False)
            elif seat.asked or seat.out:
                if seat.out:
                    self._miss(seat, seat.out)
                seat.player.update(seat, False)
            else:
                control = seat.control
                limit = seat.clock if seat.clock < control.move else control.move
                seat.asked, seat.used, seat.rejected = True, 0.0, None
                seat.allowed, seat.since = limit + control.grace, math.inf
                self._owed += 1
                if seat.meter:
                    seat.too_late = False
                    seat.meter.mark(seat)
                seat.player.update(seat, True)
                seat.since = since = now()
                if since + seat.allowed < alarm.at and seat.asked:
                    alarm.set(since + seat.allowed)
        if self.watchers:
            self._show()

    def _ring(self) -> None:
        self._step(self._time_out)

    def _time_out(self) -> None:
        for seat in self.seats:
            if seat.preparing:
                if not self._alarm.expired(seat.since, seat.allowed):
                    continue
                if not self.game.must_be_ready:
                    seat.ready()
                    continue
                limit = show_duration(self._startup_time)
                fault = Fault(Reason.TIMEOUT, f"not ready to start within {limit}")
            elif seat.asked and (late := seat.overdue(self._alarm)):
                fault = late
            else:
                continue
            seat.fail(fault)
            seat.player.missed(seat, fault)

    def _show(self) -> None:
        for watcher in self.watchers[:]:
            try:
                watcher(self)
            except Exception:
                log.failure("a watcher of match {match} failed and is dropped", match=self.id)
                self.watchers.remove(watcher)

    # The end

    def _finish(self) -> None:
        standings = replay.standings(self.rules, self.record)
        for seat, player, standing in zip(self.seats, self.record.players, standings, strict=True):
            player.rank, player.reason, player.detail = standing
            if standing.reason == ABSENT and seat.miss:
                player.fault = seat.miss
                player.reason, player.detail = seat.miss.reason.value, seat.miss.detail
            elif seat.miss and standing.rank > 1:  # In some games a missed move is survived.
                player.detail += f"; its last missed move: {seat.miss.detail}"
        self.record.status = Status.FINISHED
        self._close()

    def _close(self) -> None:
        self.phase = Phase.STORING
        self._alarm.cancel()
        self.record.ended, self.record.turns = time.time(), self.turn
        if self.record.fixture:
            self.record.fixture = replace(self.record.fixture, course=self.record.course())
        for seat in self.seats:
            seat.asked = seat.preparing = False
        self.arena.scheduler.conclude(self)

    def announce(self) -> None:
        """The record is stored: tell everyone."""
        self.phase = Phase.DONE
        self.release_players()
        if self.record.status is Status.FINISHED:
            self._show()
        self.watchers.clear()

    def release_players(self) -> None:
        if self._released:
            return
        self._released = True
        finished = self.record.status is Status.FINISHED
        for seat in self.seats:
            try:
                if finished:
                    seat.player.update(seat, False)
                seat.player.seat = None
                seat.player.finish(seat)
                seat.player.unseated(self.arena)
            except Exception:
                log.failure("could not tell a player the result of {match}", match=self.id)
        if self.terms.released:
            self.terms.released()
