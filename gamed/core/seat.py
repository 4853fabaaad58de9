"""A player's place in one match, with its clock. A player acts on the match only through it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gamed.core.player import Player
from gamed.core.record import Fault, Reason
from gamed.core.rules import Move
from gamed.core.settings import TimeControl, show_duration
from gamed.core.text import excerpt
from gamed.core.timekeeper import Alarm

if TYPE_CHECKING:
    from gamed.core.match import Match

NOT_ASKED = "no move is wanted from you now"
TOO_LATE = "your time has run out"

# Less than this, or than a thousandth of the time allowed, isn't worth the cost of metering.
_WORTH_METERING = 0.001
_METER_AGAIN = 0.1
_NOBODY = Player()


class Seat:
    def __init__(self, match: Match, index: int, player: Player, control: TimeControl) -> None:
        self.match = match
        self.index = index
        self.player = player
        self.name = player.name
        self.control = control
        self.meter = player.meter
        self.clock = control.total
        """What is left on the Fischer clock, before the move now being waited for."""
        self.asked = False
        self.preparing = True
        self.too_late = False
        self.since = 0.0
        self.used = 0.0
        """The time charged so far for this move, or for the last one."""
        self.allowed = 0.0
        self.note = ""
        """What the player said with its last move."""
        self.out: Fault | None = None
        """Why the player will never move again."""
        self.miss: Fault | None = None
        """Why the player last made no move."""
        self.rejected: tuple[str, str] | None = None

    def ready(self) -> None:
        """Say that the player has started up."""
        if self.preparing:
            self.preparing = False
            self.match.prepared()

    def play(
        self, move: Move, note: str = "", accepted: Callable[[], None] | None = None
    ) -> str | None:
        """Make a move, or say why not, in which case the clock keeps running.

        `accepted` is called before anything that the move causes. A move that is `TOO_LATE` needs
        no more from the caller, since the match is about to notice.
        """
        if not self.asked:
            return NOT_ASKED
        match = self.match
        used = self.used + match.keeper.charge(self.since)
        if self.meter and used > _WORTH_METERING and used * 1000 > self.allowed:
            used = self.meter.fair(used)
        if used > self.allowed:
            self.too_late = True
            return TOO_LATE
        why: str | None = match.rules.check(self.index, move)
        if why:
            self.rejected = (move, why)
            return why
        self.used = used
        self.note = note
        self.clock += self.control.increment - used
        if accepted:
            accepted()
        match.answered(self, move)
        return None

    def reject(self, line: str, why: str) -> None:
        """Note a failed try, to explain the timeout if no good one follows."""
        self.rejected = (line, why)

    def lap(self) -> None:
        """Call on sending the next prompt of a move that takes several exchanges.

        The time between the player's reply and that prompt was the daemon's.
        """
        if self.asked:
            keeper = self.match.keeper
            self.used += keeper.charge(self.since)
            self.since = keeper.now()

    def restart(self) -> None:
        """Call on sending a prompt again, when the try before was no fault of the player's."""
        if self.asked:
            self.used, self.since = 0.0, self.match.keeper.now()

    def time_left(self) -> float:
        """The time that the player has for this move, as it may be told: without the grace."""
        return max(0.0, min(self.control.move, self.clock) - self._spent())

    def clock_left(self) -> float:
        return max(0.0, self.clock - self._spent())

    def _spent(self) -> float:
        return self.used + self.match.keeper.charge(self.since) if self.asked else 0.0

    def fail(self, fault: Fault) -> None:
        """Make no move. In a game of turns the player is then out, but is still told the rest."""
        self._fail(self.player.explain(fault), for_good=self.match.game.in_turns)

    def leave(self, fault: Fault) -> None:
        """Give up the seat. The player hears no more of this match."""
        fault = self.player.explain(fault)
        player, self.player = self.player, _NOBODY
        player.seat = None
        self._fail(fault, for_good=True)
        player.unseated(self.match.arena)

    def _fail(self, fault: Fault, for_good: bool) -> None:
        if self.asked and fault.time_used is None:
            self.used += self.match.keeper.charge(self.since)
            fault = replace(fault, time_used=round(self.used, 4))
        self.match.failed(self, fault, for_good)

    def overdue(self, alarm: Alarm) -> Fault | None:
        """The timeout, if the time for this move is up. If not, set the alarm for then."""
        if not alarm.expired(self.since, self.allowed - self.used):
            return None
        keeper = self.match.keeper
        used = self.used + keeper.silence(self.since)
        if self.meter and not self.too_late:
            used = self.meter.fair(used, silent=True)
            if used < self.allowed:
                alarm.set(keeper.now() + min(max(self.allowed - used, 0.002), _METER_AGAIN))
                return None
        self.used = used
        detail = f"no move within {show_duration(min(self.control.move, max(0.0, self.clock)))}"
        if self.clock < self.control.move:
            detail += ", all that was left on the clock"
        line = None
        if self.rejected:
            line = excerpt(self.rejected[0])
            detail += f"; its last try was rejected: {excerpt(self.rejected[1])}"
        return Fault(Reason.TIMEOUT, detail, line, round(self.used, 4))
