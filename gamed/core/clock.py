"""One player's clock in a match: how much time it has, and how much it has used.

It gets the length of each reply from the `Timekeeper`, and its timeouts from `deadlines.py`.
"""

from __future__ import annotations

import math
from typing import Protocol

from gamed.core.deadlines import Alarm
from gamed.core.settings import TimeControl, show_duration
from gamed.core.timekeeper import Timekeeper

# Reading a meter costs more than refereeing a move. So a charge is not corrected if it is under
# this many seconds, or under a thousandth of the time allowed.
_SHORTEST_METERED = 0.001
# When a silent engine turns out to have time left, it is checked again after a delay in this range.
_SHORTEST_RECHECK, _LONGEST_RECHECK = 0.002, 0.1


class WaitMeter(Protocol):
    """Measures how long a local engine waited for a core, so that it isn't charged for that."""

    def start_move(self, clock: MoveClock) -> None:
        """The engine is about to be asked for a move, which this clock will time."""

    def fair_charge(self, charged: float, silent: bool = False) -> float:
        """Subtract the engine's wait from `charged`, but never go below the CPU time it used.

        `silent` says that the engine has not answered yet.
        """


class MoveClock:
    """Times a player's moves against a limit for each move and a total for the match.

    It runs from when the player is asked for a move until the move is accepted or missed.
    """

    __slots__ = (
        "_meter",
        "_prompted_at",
        "allowed",
        "control",
        "remaining",
        "replied_late",
        "running",
        "timekeeper",
        "used",
    )

    def __init__(
        self, timekeeper: Timekeeper, control: TimeControl, meter: WaitMeter | None
    ) -> None:
        self.timekeeper = timekeeper
        self.control = control
        self.running = False
        self.remaining = control.total
        """What was left of the total when the current move was asked for."""
        self.allowed = 0.0
        """The limit for the current move, with the grace."""
        self.used = 0.0
        """What has been charged for the current move so far, or else for the last move."""
        self.replied_late = False
        """A reply to the current move has come, but after the limit."""
        self._meter = meter
        self._prompted_at = 0.0

    def begin_move(self) -> None:
        """Call this before sending the prompt. No time is charged until `prompt_sent`."""
        self.running, self.used, self.replied_late = True, 0.0, False
        limit = self.remaining if self.remaining < self.control.move else self.control.move
        self.allowed = limit + self.control.grace
        self._prompted_at = math.inf
        if self._meter:
            self._meter.start_move(self)

    def prompt_sent(self) -> float:
        """Start charging, and return the time at which the move will be overdue."""
        self._prompted_at = self.timekeeper.now()
        return self._prompted_at + self.allowed

    def time_reply(self) -> float | None:
        """The seconds to charge for the reply now being handled, or None if it came too late."""
        used = self.used + self.timekeeper.reply_time(self._prompted_at)
        if self._meter and used > _SHORTEST_METERED and used * 1000 > self.allowed:
            used = self._meter.fair_charge(used)
        if used > self.allowed:
            self.replied_late = True
            return None
        return used

    def charge_move(self, seconds: float) -> None:
        """Take an accepted move's time off the total, and add the increment."""
        self.used = seconds
        self.remaining += self.control.increment - seconds

    def lap(self) -> None:
        """Charge for the reply that has just come, and time the next exchange from now.

        Call this on sending the next prompt of a move that takes several exchanges. The time
        between the player's reply and that prompt was the daemon's, so it isn't charged.
        """
        if self.running:
            self.used += self.timekeeper.reply_time(self._prompted_at)
            self._prompted_at = self.timekeeper.now()

    def restart(self) -> None:
        """Time the move afresh, because the prompt was repeated through no fault of the player."""
        if self.running:
            self.used, self._prompted_at = 0.0, self.timekeeper.now()

    def left_for_move(self) -> float:
        """The time that the player may be told it has for this move, which excludes the grace."""
        return max(0.0, min(self.control.move, self.remaining) - self._spent_on_move())

    def left_in_total(self) -> float:
        return max(0.0, self.remaining - self._spent_on_move())

    def check_overdue(self, alarm: Alarm) -> bool:
        """Say whether the time for this move is up. If not, set the alarm for when it will be."""
        if not alarm.check_deadline(self._prompted_at, self.allowed - self.used):
            return False
        used = self.used + self.timekeeper.silent_time(self._prompted_at)
        if self._meter and not self.replied_late:
            used = self._meter.fair_charge(used, silent=True)
            if used < self.allowed:
                delay = min(max(self.allowed - used, _SHORTEST_RECHECK), _LONGEST_RECHECK)
                alarm.set(self.timekeeper.now() + delay)
                return False
        self.used = used
        return True

    def describe_limit(self) -> str:
        """The limit of the current move in words, to follow "no move within"."""
        limit = show_duration(min(self.control.move, max(0.0, self.remaining)))
        by_total = self.remaining < self.control.move
        return f"{limit}, all that was left on the clock" if by_total else limit

    def _spent_on_move(self) -> float:
        return self.used + self.timekeeper.reply_time(self._prompted_at) if self.running else 0.0
