"""Whoever decides moves. A match can't tell one kind from another."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gamed.core.record import Fault, Kind, Reason

if TYPE_CHECKING:
    from gamed.core.arena import Arena
    from gamed.core.seat import Seat
    from gamed.core.table import Table

Tap = Callable[[bool, str], None]
"""Hears each line that passes, after whether the daemon sent it."""


class Meter:
    """Knows how much of a local program's time went in waiting for a core. This base knows none."""

    def mark(self, seat: Seat) -> None:
        """The program is about to be asked for a move in this seat."""

    def fair(self, charged: float, silent: bool = False) -> float:
        """This charge for the move, less that wait, but never less than the CPU time it took."""
        return charged


class Player:
    """The calls that a match makes. This base ignores them, and so also fills a deserted seat."""

    name = ""
    kind = Kind.GUEST
    clocked = True
    entry: Any = None
    """JSON data that the player brings to the rules, such as a team."""
    version_hash: str | None = None
    """For a local engine, the version that it runs."""
    address: str | None = None
    """The host that a remote player calls from. None on the daemon's own host."""
    table: Table | None = None
    seat: Seat | None = None
    tap: Tap | None = None
    meter: Meter | None = None

    def seated(self, seat: Seat) -> None:
        self.seat = seat

    def begin(self, seat: Seat) -> None:
        """A match is starting. It waits for `seat.ready()`."""
        seat.ready()

    def update(self, seat: Seat, asked: bool) -> None:
        """There is a new position: the first, or the one after a turn.

        If `asked`, the clock starts when this returns, and runs until `seat.play()`. The last
        position comes only once the result is stored, just before `finish`.
        """

    def explain(self, fault: Fault) -> Fault:
        """Add what the player's side knows to a fault that is about to be recorded."""
        return fault

    def missed(self, seat: Seat, fault: Fault) -> None:
        """The match has stopped waiting for this player, whose time ran out."""

    def finish(self, seat: Seat) -> None:
        """The match is over, or aborted. `self.seat` is None again."""

    def unseated(self, arena: Arena) -> None:
        """It has left its match in this arena, or has been told the end."""
        arena.unseated(self)

    def dismiss(self, why: str) -> None:
        """The daemon sends the player away."""
        self.withdraw(Fault(Reason.FORFEIT, why))

    def replaced(self) -> None:
        """Someone else has logged in under this name."""
        self.dismiss("a newer login took its place")

    def revoke(self) -> None:
        """The token that this player logged in with is no longer valid."""
        self.dismiss("the operator revoked its token")

    def waits(self, why: str) -> None:
        """The player is at a table, but can't be seated yet."""

    def withdraw(self, fault: Fault) -> None:
        """Leave the table or the match for good."""
        if self.table:
            self.table.remove(self)
        if self.seat:
            self.seat.leave(fault)


class NoShow(Player):
    """Takes the seat of a player who failed before the match, and loses it for that fault."""

    def __init__(self, name: str, fault: Fault, kind: Kind = Kind.GUEST) -> None:
        self.name, self.fault, self.kind = name, fault, kind

    def begin(self, seat: Seat) -> None:
        seat.leave(self.fault)
