"""The base of every game's line protocol: names, tables, and explanations for people."""

from collections.abc import Callable
from typing import Any, ClassVar

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.narration import result_text, shown_names
from gamed.core.player import Player
from gamed.core.record import Fault, Reason, Status
from gamed.core.seat import Seat
from gamed.core.settings import show_duration
from gamed.core.table import Table
from gamed.core.text import NAME_RULE, clean_name
from gamed.core.timekeeper import Deadline
from gamed.net import words
from gamed.net.limits import Gate
from gamed.net.lines import Lines


class LinePlayer(Lines, Player):
    """A game's protocol subclasses this, and only translates between lines and its seat.

    Lines come to `hear`, and the match's calls to `begin`, `prompt` and `finish`. A subclass calls
    `take_name` when it knows the player's name, and `enqueue` whenever the player can be seated.
    """

    HELP: ClassVar[str]
    """The game's part of /help: its protocol, with lines to copy."""

    may_refuse_more: ClassVar[bool] = False
    """The protocol doesn't require a program to play a second match."""

    verbose = False
    hears_results = False
    """Without being `verbose`, it is told each result and what it did wrong."""
    one_match = False
    """The connection closes after its next match, whatever the game would do."""
    patient = False
    """Its handshake has no limit."""
    token: str | None = None
    """What it logged in with."""
    names_matches = False
    """Say each match's id and the seat, so that a web page can draw the board."""
    seated_by: Callable[["LinePlayer"], None] | None = None
    """Set by whoever brought this player, to take it on `enqueue` in place of the arena's queue."""
    again: bool | None = None
    """Set by whoever brought this player, to say whether it stays, in place of `requeue`."""
    gone: Callable[[Fault], None] | None = None
    """Called when the connection closes."""

    farewell: Fault | None = None
    """Why the connection closed."""

    _next_table: Callable[[], Table] | None = None
    _handshake: Deadline | None = None

    def __init__(self, arena: Arena, gate: Gate) -> None:
        super().__init__(arena.scheduler.keeper, gate)
        self.arena = arena

    # For a game's protocol to implement, beside `greet`, `refuse`, `begin` and `missed`

    def hear(self, line: str) -> None:
        """A line of the game's own has come."""
        raise NotImplementedError

    def prompt(self, seat: Seat, asked: bool) -> None:
        """Send what the game sends for a new position. See `Player.update`."""
        raise NotImplementedError

    def ended(self, seat: Seat) -> None:
        """The match is finished and stored. Send its result, and then queue, wait or close."""
        raise NotImplementedError

    def chose_table(self) -> None:
        """/join or /practice was said. A game whose players can sit idle queues them here."""

    # For a game's protocol to call

    @property
    def stays(self) -> bool:
        """Whether to `enqueue` again after a match."""
        return bool(self.arena.settings.requeue if self.again is None else self.again)

    def await_handshake(self, wanted: str) -> None:
        """Close unless the player is named in time. `wanted` says what it has to send."""

        def expire() -> None:
            why = f"no {wanted} within {show_duration(self.limits.handshake)}"
            self.refuse(why)
            self.close(Fault(Reason.TIMEOUT, why))

        self.end_handshake()
        if not self.patient:
            self._handshake = Deadline(self.keeper, self.limits.handshake, expire)

    def end_handshake(self) -> None:
        if self._handshake:
            self._handshake.cancel()
            self._handshake = None

    def take_name(self, wish: str) -> bool:
        """Name the player, unless it has a name. On False it was refused, and told why."""
        if not self.name:
            account = self.token and self.arena.scheduler.accounts.owner(self.token)
            if self.token and not account:
                self.revoke()
                return False
            if not account and not self.arena.settings.guests:
                self.expel(f"{words.ACCOUNTS_ONLY}: send /auth TOKEN first")
                return False
            name = account or clean_name(wish)
            if not name:
                self.refuse(NAME_RULE)
                return False
            self.arena.claim(self, name)
        self.end_handshake()
        return True

    def enqueue(self) -> None:
        """Wait for a match: where /join or /practice said, or else in the public queue."""
        if self.closed or self.seat:
            return
        if self.seated_by:
            self.seated_by(self)
            return
        if self.arena.closed:
            self.dismiss(self.arena.closed)
            return
        table = self.arena.table_for(self, self._next_table)
        if table is not self.table:
            if not table.terms.practice:
                self.tell(f"Waiting for opponents{f' at {table.name}' if table.name else ''}.")
            table.add(self)

    def go_next(self, table: Callable[[], Table] | None) -> None:
        """Choose the table for the next match, and move there now if already waiting."""
        self._next_table = table
        if self.table:
            self.enqueue()

    def comment(self, text: str) -> None:
        """Send lines that are no part of the game's protocol."""
        self.send("".join(f"# {line}\n" for line in text.split("\n")).encode())

    def tell(self, text: str) -> None:
        """Explain something to a person who asked for that with /verbose."""
        if self.verbose:
            self.comment(text)

    def warn(self, text: str) -> None:
        """Like `tell`, for what went wrong."""
        if self.verbose or self.hears_results:
            self.comment(text)

    def name_match(self, match: Match, seat: int | None = None) -> None:
        if self.names_matches:
            self.comment(f"match {match.id}" + ("" if seat is None else f" seat {seat}"))

    def show_board(self, match: Match) -> None:
        if self.verbose:
            self.comment(match.shared(_board))

    def show_result(self, match: Match) -> None:
        if self.verbose or self.hears_results:
            you = f"\nYou were {self.name}." * (self.name in match.names)
            self.comment(result_text(match.record) + you)

    def show_position(self, seat: Seat, asked: bool) -> None:
        self.show_board(seat.match)
        if asked:
            self.show_clock(seat)

    def show_clock(self, seat: Seat) -> None:
        self.tell(f"Your move. Time: {show_duration(seat.time_left())}.")

    # From the match

    def update(self, seat: Seat, asked: bool) -> None:
        if self.verbose:
            self.show_position(seat, asked)
        self.prompt(seat, asked)

    def seated(self, seat: Seat) -> None:
        super().seated(seat)
        self._next_table = None
        self.name_match(seat.match, seat.index)
        if self.farewell:  # It went while a match was being made up for it.
            seat.leave(self.farewell)

    def explain(self, fault: Fault) -> Fault:
        return self.link.explain(fault)

    def finish(self, seat: Seat) -> None:
        self.show_result(seat.match)
        if seat.match.record.status is Status.ABORTED:
            self.close()
        else:
            self.ended(seat)
            if self.one_match:
                self.close()

    def unseated(self, arena: Arena) -> None:
        self.arena.unseated(self)  # A tournament's match is in an arena of its own.

    def dismiss(self, why: str) -> None:
        self.warn(why)
        self.close(Fault(Reason.FORFEIT, why))

    def replaced(self) -> None:
        self.comment(words.REPLACED)
        self.close()

    def revoke(self) -> None:
        self.comment(words.REVOKED)
        self.close(Fault(Reason.FORFEIT, "the operator revoked its token"))

    def waits(self, why: str) -> None:
        self.warn(why)

    # From the connection

    def makeConnection(self, transport: Any) -> None:
        self.meter = getattr(transport, "meter", None)
        super().makeConnection(transport)
        self.address = self.link.address

    def receive(self, line: str) -> None:
        if line[0] != "/" or self.link.engine or not words.obey(self, line):
            self.hear(line)

    def interrupted(self) -> None:
        self.comment("Type /quit or press Ctrl-D to leave.")

    def left(self, fault: Fault) -> None:
        self.farewell = fault
        self.end_handshake()
        self.arena.release(self)
        self.withdraw(fault)
        if self.gone:
            self.gone(fault)

    def broke(self) -> None:
        if self.seat:
            self.seat.match.crash()
        else:
            super().broke()


def _board(match: Match) -> str:
    return match.game.draw(match.rules, shown_names(match.record))
