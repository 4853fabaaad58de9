"""The timers behind every time limit. They are built on `callLater`, and use the fair clock."""

import math
from collections.abc import Callable

from twisted.internet.interfaces import IDelayedCall

from gamed.core.timekeeper import Timekeeper

EPSILON = 1e-9
"""Times that differ by less than this are equal, apart from rounding."""


class Alarm:
    """One timer that stands for many deadlines, and is only ever moved to an earlier time.

    Most deadlines are met, and this way meeting one needs no work on the reactor's timers. The
    price is that the alarm may fire when nothing is due. Its callback must work out what is really
    due, and set the alarm again for the rest.
    """

    __slots__ = ("_call", "_callback", "_due", "_timekeeper")

    def __init__(self, timekeeper: Timekeeper, callback: Callable[[], None]) -> None:
        self._timekeeper = timekeeper
        self._callback = callback
        self._call: IDelayedCall | None = None
        self._due = math.inf

    def set(self, due: float) -> None:
        """Fire no later than `due`."""
        if due < self._due:
            self.cancel()
            self._due = due
            delay = max(0, due - self._timekeeper.now())
            self._call = self._timekeeper.reactor.callLater(delay, self._fire)

    def check_deadline(self, since: float, allowed: float) -> bool:
        """Say whether a wait has used up its time. If not, set the alarm for when it will have."""
        timekeeper = self._timekeeper
        left = allowed - timekeeper.silent_time(since)
        if left > EPSILON:
            self.set(max(since, timekeeper.input_handled_until or timekeeper.now()) + left)
        return left <= EPSILON

    def cancel(self) -> None:
        if self._call:
            self._call.cancel()
        self._call, self._due = None, math.inf

    def _fire(self) -> None:
        self._call, self._due = None, math.inf
        self._callback()


class Deadline:
    """A single time limit outside a match, such as for a handshake. It starts when it is made."""

    __slots__ = ("_alarm", "_on_expiry", "_seconds", "_since")

    def __init__(
        self, timekeeper: Timekeeper, seconds: float, on_expiry: Callable[[], None]
    ) -> None:
        self._since, self._seconds, self._on_expiry = timekeeper.now(), seconds, on_expiry
        self._alarm = Alarm(timekeeper, self._check)
        self._alarm.set(self._since + seconds)

    def cancel(self) -> None:
        self._alarm.cancel()

    def _check(self) -> None:
        if self._alarm.check_deadline(self._since, self._seconds):
            self._on_expiry()
