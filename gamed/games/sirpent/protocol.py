"""Sirpent's connections: a client registers, and then plays or watches match after match."""

from gamed.core.arena import Arena
from gamed.core.record import TICKS_PER_SECOND, Fault, Kind
from gamed.core.rules import Move
from gamed.core.seat import NOT_ASKED, Seat
from gamed.games.sirpent import messages
from gamed.games.sirpent.messages import (
    MOVE_EXAMPLE,
    REGISTER_EXAMPLE,
    Registration,
    SirpentMatch,
    round_line,
)
from gamed.games.sirpent.rules import Sirpent
from gamed.games.sirpent.settings import DEFAULT_MOVE_TIME, SirpentSettings
from gamed.games.sirpent.spectators import SirpentSpectators
from gamed.games.sirpent.stale_moves import StaleMoves
from gamed.games.snakes.board import letter
from gamed.games.snakes.grid import Grid
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer
from gamed.util.text import NAME_RULE, clean_name, excerpt

SirpentSeat = Seat[SirpentSettings, Sirpent]


class SirpentPlayer(LinePlayer[SirpentSettings, Sirpent]):
    """Translates between the JSON lines of one connection and its seat, or lets it watch."""

    HELP = f"""
Sirpent: steer your snake to food, and be the last one alive. Each line is JSON.
First register, as a player or as a spectator:
{REGISTER_EXAMPLE}
{REGISTER_EXAMPLE.replace("player", "spectator")}
You get welcome, and for each match: game, a round for each move, and outcome.
Answer each round in time, while your snake lives:
{MOVE_EXAMPLE}
On hexagons: north, northeast, southeast, south, southwest, northwest.
On squares: north, east, south, west.
To try it, send /practice and then register. After /practice or /verbose,
a direction alone is a move, and so are its initials: n, ne, se...
"""

    def __init__(self, arena: Arena[SirpentSettings, Sirpent], limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self._registered = False
        self._welcomed_move_time: float | None = None
        """The time limit that its `welcome` gave. A later match may have a different one."""
        self._spectators: SirpentSpectators | None = None
        """The group that it belongs to, if it registered as a spectator."""
        self._stale_moves = StaleMoves(self.timekeeper)
        self._use_directions_of(arena.settings.grid.build())

    def greet(self) -> None:
        self.await_handshake("register message")
        self.send(messages.VERSION_LINE)

    def refuse(self, message: str) -> None:
        self.send(json_codec.error_line(message))

    def hear(self, line: str) -> None:
        move = self._common_move_lines.get(line) or self._handle_uncommon_line(line)
        if not move:
            return
        seat = self.seat
        if seat and seat.asked:
            seat.play(move)
        elif self._stale_moves.unanswered:
            self._discard_stale_move()
        elif self._registered:
            self.tell(f"Ignored: {NOT_ASKED}.")
        else:
            self.refuse(f"register first, as in {REGISTER_EXAMPLE}")

    def begin(self, seat: SirpentSeat) -> None:
        self._stale_moves.forget()
        self._use_directions_of(seat.match.rules.grid)
        if seat.match.settings.move_time == self._welcomed_move_time:
            self.send(seat.match.cached(messages.game_line))
        else:
            self.send(seat.match.cached(messages.game_line_with_timeout))
        if self.verbose:
            choices = ", ".join(f"{name} ({_initials(name)})" for name in self._directions)
            self.comment(f"You are {letter(seat.index)}. To move, type one of: {choices}.")
        seat.ready()

    def prompt(self, seat: SirpentSeat, asked: bool) -> None:
        match = seat.match
        if not asked:
            if match.rules.over:  # The last position is sent as part of the outcome.
                return
            self._stale_moves.round_sent()
        self.send(match.cached(round_line))

    def missed(self, seat: SirpentSeat, fault: Fault) -> None:
        self.warn(f"You are out: {fault.detail}.")
        self.close(fault)

    def ended(self, seat: SirpentSeat) -> None:
        self.send(seat.match.cached(messages.outcome_line))
        if self._stale_moves.unanswered:
            slowest_answer = seat.match.cached(_slowest_answers)[seat.index]
            self._stale_moves.set_first_answer_wait(slowest_answer)
        if self.plays_again:
            self.enqueue()
        else:
            self.close()

    def enqueue(self) -> None:
        """Wait for a match, but not while moves that answer the last match may still come."""
        if self._stale_moves.expected:
            if self.table:
                self.table.remove(self)
            move_time = self.arena.settings.move_time or DEFAULT_MOVE_TIME
            self._stale_moves.await_silence(move_time, self.enqueue)
        else:
            super().enqueue()

    def table_chosen(self) -> None:
        if self._spectators:
            self.comment("A spectator is never seated. Connect again as a player.")
        elif not self._registered:
            self.tell(f"Now register:\n{REGISTER_EXAMPLE}")

    def input_ended(self) -> None:
        if self._spectators:
            # A spectator may have stopped sending, or have gone. We find out which only when it is
            # next sent something, so keep the connection but free its name.
            self.arena.release_name(self)
        else:
            super().input_ended()

    def disconnected(self, fault: Fault) -> None:
        self._stale_moves.forget()
        if self._spectators:
            self._spectators.remove(self)
        super().disconnected(fault)

    def _use_directions_of(self, grid: Grid) -> None:
        self._directions = tuple(grid.steps)
        self._common_move_lines = messages.common_move_lines(self._directions)

    def _handle_uncommon_line(self, line: str) -> Move | None:
        """Return the line's move if it has a legal one. Otherwise act on it, and return None."""
        message: Registration | Move
        try:
            if self.verbose and line.isalpha():
                message = self._expand_initials(line.lower())
            else:
                message = messages.parse_line(line, self.limits.json_depth)
        except ValueError as error:
            self._reject(line, str(error))
            return None
        if isinstance(message, Registration):
            self._register(line, message)
        elif message in self._directions:
            return message
        else:
            choices = ", ".join(self._directions)
            why = f"'{excerpt(message, 40)}' is no direction here; use one of {choices}"
            self._reject(line, why)
        return None

    def _expand_initials(self, word: str) -> str:
        """The direction that has these initials, or else the word itself."""
        for direction in self._directions:
            if _initials(direction) == word:
                return direction
        return word

    def _reject(self, line: str, why: str) -> None:
        if self.seat and self.seat.asked:
            self.seat.reject(line, why)
        self.refuse(why)

    def _register(self, line: str, registration: Registration) -> None:
        if self._registered:
            self._reject(line, f"you are already registered, as {self.name}")
        elif registration.spectator:
            self._register_spectator(clean_name(registration.name))
        elif self.take_name(registration.name):
            self._send_welcome()
            self.enqueue()

    def _register_spectator(self, name: str) -> None:
        """A spectator is always a guest, so it needs no account and never replaces a login."""
        if not name:
            self.refuse(NAME_RULE)
            return
        self.kind = Kind.GUEST
        self.arena.claim_name(self, name)
        self.end_handshake()
        self._send_welcome()
        self._spectators = SirpentSpectators.for_arena(self.arena)
        self._spectators.add(self)

    def _send_welcome(self) -> None:
        self._registered = True
        self._welcomed_move_time = self.arena.settings.move_time
        self.send(messages.welcome_line(self.name, self.arena.settings))

    def _discard_stale_move(self) -> None:
        self._stale_moves.move_received()
        # Leave the queue if more stale moves are expected, or join it if that was the last.
        if not self.seat and (self._stale_moves.expected or not self.table):
            self.enqueue()


def _slowest_answers(match: SirpentMatch) -> list[float]:
    """For each seat, the most seconds that it took for a move."""
    slowest = [0.0] * len(match.seats)
    for index, ticks in match.record.log.ticks_by_seat():
        slowest[index] = max(slowest[index], ticks / TICKS_PER_SECOND)
    return slowest


def _initials(direction: str) -> str:
    """The short form that a person may type, such as n for north and ne for northeast."""
    east_or_west = direction[5:]  # "north" and "south" both have five letters.
    return direction[0] + east_or_west[:1]
