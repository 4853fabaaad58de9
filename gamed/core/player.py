"""Whoever decides moves: a connection, a local process, a webhook or a house bot."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, Protocol

from gamed.core.clock import WaitMeter
from gamed.core.record import Fault, Kind, Reason
from gamed.core.rules import RulesT
from gamed.core.seat import Seat
from gamed.core.seat_log import LogRecorder
from gamed.core.settings import SettingsT
from gamed.util.json_types import JsonValue

Trace = Callable[[bool, str], None]
"""Is called for each line that passes, with whether the daemon sent it, and the line."""


class TableView(Protocol):
    """A table as the players who wait at it see it. `Table` is the implementation."""

    @property
    def name(self) -> str | None: ...

    @property
    def full(self) -> bool: ...

    def admit(self, player: Player) -> None: ...

    def remove(self, player: Player) -> None: ...


class Player(Generic[SettingsT, RulesT]):
    """The base class of all players, so that a match can't tell one kind from another.

    It ignores what the match tells it. So a plain `Player` also fills a seat that was given up.
    """

    name = ""
    kind = Kind.GUEST
    has_clock = True
    """Whether the time limits apply to it."""
    entry: JsonValue = None
    """Data that the player brings to the rules, such as a team."""
    version_hash: str | None = None
    """For a local engine, the version that it runs."""
    address: str | None = None
    """The address that a remote player calls from. It is None on the daemon's own host."""
    table: TableView | None = None
    """Where it is waiting for a match."""
    seat: Seat[SettingsT, RulesT] | None = None
    trace: Trace | None = None
    recorder: LogRecorder | None = None
    """If this is set, the match keeps the log that it collects."""
    meter: WaitMeter | None = None

    # A match calls these, in this order.

    def seated(self, seat: Seat[SettingsT, RulesT]) -> None:
        self.seat = seat

    def begin(self, seat: Seat[SettingsT, RulesT]) -> None:
        """The match is starting. It waits until the player calls `seat.ready()`."""
        seat.ready()

    def update(self, seat: Seat[SettingsT, RulesT], asked: bool) -> None:
        """There is a new position: the first one, or the one after a turn.

        If `asked`, the clock starts when this returns, and runs until `seat.play()`. The last
        position comes only once the result is stored, just before `finish`.
        """

    def explain(self, fault: Fault) -> Fault:
        """Add what the player's side knows, such as stderr, to a fault that is to be recorded."""
        return fault

    def missed(self, seat: Seat[SettingsT, RulesT], fault: Fault) -> None:
        """The player's time ran out, and the match has stopped waiting for it."""

    def finish(self, seat: Seat[SettingsT, RulesT]) -> None:
        """The match is finished or aborted. `self.seat` is already None again."""

    def unseated(self) -> None:
        """The player has left its match early, or has returned from `finish`."""

    # The arena, its tables and the operator call these.

    def kept_waiting(self, why: str) -> None:
        """The player is at a table, but can't be seated yet."""

    def call_from_practice(self) -> None:
        """End the player's practice match, because it is wanted for a tournament's."""
        if self.seat:
            self.seat.match.abort("the player's match in a tournament is due")

    def dismiss(self, why: str) -> None:
        """Send the player away."""
        self.withdraw(Fault(Reason.FORFEIT, why))

    def login_replaced(self) -> None:
        """Send the player away, because someone else has logged in to its account."""
        self.dismiss("a newer login took its place")

    def revoke(self) -> None:
        """Send the player away, because its token is no longer valid."""
        self.dismiss("the operator revoked its token")

    def withdraw(self, fault: Fault) -> None:
        """Leave the table or the match for good."""
        if self.table:
            self.table.remove(self)
        if self.seat:
            self.seat.leave(fault)


class AbsentPlayer(Player):
    """Takes the seat of a player who failed before the match, and loses for that fault."""

    def __init__(self, name: str, fault: Fault, kind: Kind = Kind.GUEST) -> None:
        self.name, self.fault, self.kind = name, fault, kind

    def begin(self, seat: Seat) -> None:
        seat.leave(self.fault)
