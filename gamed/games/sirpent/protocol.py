"""Sirpent's connections: a client registers, and then plays or watches match after match."""

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.record import TICKS_PER_SECOND, Fault, Kind
from gamed.core.rules import Move
from gamed.core.seat import NOT_ASKED, Seat
from gamed.games.sirpent import messages
from gamed.games.sirpent.messages import MOVE, REGISTER, Registration, round_line
from gamed.games.sirpent.settings import MOVE_TIME
from gamed.games.sirpent.spectators import Spectators
from gamed.games.sirpent.stale import StaleMoves
from gamed.games.snakes.board import letter
from gamed.games.snakes.grid import Grid
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer
from gamed.util.text import NAME_RULE, clean_name, excerpt


class SirpentPlayer(LinePlayer):
    HELP = f"""
Sirpent: steer your snake to food, and be the last one alive. Each line is JSON.
First register, as a player or as a spectator:
{REGISTER}
{REGISTER.replace("player", "spectator")}
You get welcome, and for each match: game, a round for each move, and outcome.
Answer each round in time, while your snake lives:
{MOVE}
On hexagons: north, northeast, southeast, south, southwest, northwest.
On squares: north, east, south, west.
To try it, send /practice and then register. After /practice or /verbose,
a direction alone is a move, and so are its initials: n, ne, se...
"""

    def __init__(self, arena: Arena, limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self._registered = False
        self._told_time: float | None = None
        self._spectators: Spectators | None = None
        self._stale = StaleMoves(self.timekeeper)
        self._use(arena.settings.grid.build())

    def greet(self) -> None:
        self.await_handshake("register message")
        self.send(messages.VERSION)

    def refuse(self, message: str) -> None:
        self.send(json_codec.error_line(message))

    def hear(self, line: str) -> None:
        move = self._usual.get(line) or self._read(line)
        if not move:
            return
        seat = self.seat
        if seat and seat.asked:
            seat.play(move)
        elif self._stale.owed:
            self._hear_stale()
        elif self._registered:
            self.tell(f"Ignored: {NOT_ASKED}.")
        else:
            self.refuse(f"register first, as in {REGISTER}")

    def begin(self, seat: Seat) -> None:
        self._stale.forget()
        self._use(seat.match.rules.grid)
        as_told = seat.match.settings.move_time == self._told_time
        self.send(seat.match.cached(messages.game_line if as_told else messages.timed_game_line))
        if self.verbose:
            ways = ", ".join(f"{way} ({_initials(way)})" for way in self._directions)
            self.comment(f"You are {letter(seat.index)}. To move, type one of: {ways}.")
        seat.ready()

    def prompt(self, seat: Seat, asked: bool) -> None:
        match = seat.match
        if not asked:
            if match.rules.over:
                return
            self._stale.sent_round()
        self.send(match.cached(round_line))

    def missed(self, seat: Seat, fault: Fault) -> None:
        self.warn(f"You are out: {fault.detail}.")
        self.close(fault)

    def ended(self, seat: Seat) -> None:
        self.send(seat.match.cached(messages.outcome_line))
        if self._stale.owed:
            self._stale.allow_for(seat.match.cached(_slowest_answers)[seat.index])
        if self.plays_again:
            self.enqueue()
        else:
            self.close()

    def enqueue(self) -> None:
        if self._stale.expected:
            if self.table:
                self.table.remove(self)
            self._stale.await_silence(self.arena.settings.move_time or MOVE_TIME, self.enqueue)
        else:
            super().enqueue()

    def table_chosen(self) -> None:
        if self._spectators:
            self.comment("A spectator is never seated. Connect again as a player.")
        elif not self._registered:
            self.tell(f"Now register:\n{REGISTER}")

    def input_ended(self) -> None:
        if self._spectators:
            # It may have gone for good, which shows only when it is next sent something.
            self.arena.release_name(self)
        else:
            super().input_ended()

    def disconnected(self, fault: Fault) -> None:
        self._stale.forget()
        if self._spectators:
            self._spectators.remove(self)
        super().disconnected(fault)

    def _use(self, grid: Grid) -> None:
        self._directions = tuple(grid.steps)
        self._usual = messages.usual_moves(self._directions)

    def _read(self, line: str) -> Move | None:
        """Return the legal move in an unusual line, or else deal with the line."""
        try:
            if self.verbose and line.isalpha():
                word = line.lower()
                said: Registration | Move = next(
                    (way for way in self._directions if _initials(way) == word), word
                )
            else:
                said = messages.read(line, self.limits.json_depth)
        except ValueError as error:
            self._reject(line, str(error))
            return None
        if isinstance(said, Registration):
            self._register(line, said)
        elif said in self._directions:
            return said
        else:
            ways = ", ".join(self._directions)
            self._reject(line, f"'{excerpt(said, 40)}' is no direction here; use one of {ways}")
        return None

    def _reject(self, line: str, why: str) -> None:
        if self.seat and self.seat.asked:
            self.seat.reject(line, why)
        self.refuse(why)

    def _register(self, line: str, wish: Registration) -> None:
        if self._registered:
            self._reject(line, f"you are already registered, as {self.name}")
        elif wish.spectator:
            self._watch_as(clean_name(wish.name))
        elif self.take_name(wish.name):
            self._welcome()
            self.enqueue()

    def _watch_as(self, name: str) -> None:
        """Watching needs no account, and never takes an account's place from its player."""
        if not name:
            self.refuse(NAME_RULE)
            return
        self.kind = Kind.GUEST
        self.arena.claim_name(self, name)
        self.end_handshake()
        self._welcome()
        self._spectators = Spectators.of(self.arena)
        self._spectators.add(self)

    def _welcome(self) -> None:
        self._registered, self._told_time = True, self.arena.settings.move_time
        self.send(messages.welcome_line(self.name, self.arena.settings))

    def _hear_stale(self) -> None:
        self._stale.answered()
        if not self.seat and (self._stale.expected or not self.table):
            self.enqueue()


def _slowest_answers(match: Match) -> list[float]:
    """For each seat, the most seconds that it took for a move."""
    slowest = [0.0] * len(match.seats)
    for index, ticks in match.record.log.ticks_by_seat():
        slowest[index] = max(slowest[index], ticks / TICKS_PER_SECOND)
    return slowest


def _initials(direction: str) -> str:
    """n for north, and ne for northeast."""
    return direction[0] + direction[5:6]
