"""How long a player took, leaving out what was the daemon's fault.

A reply is charged from when its prompt was written to the earliest moment at which it can have
arrived, not to when the daemon got round to it. A silent player is charged only up to the last
look at the input that is wholly dealt with. Time in which the daemon was frozen is taken off
both, since its players may have been frozen with it. Time in which it was merely busy is not, so
keeping it busy buys nobody anything.

Whoever watches the reactor's poll supplies those facts. With no such watcher, this charges plain
reactor time.
"""

import math
from collections import deque
from collections.abc import Callable

from twisted.internet.interfaces import IDelayedCall, IReactorTime

EPSILON = 1e-9


class Timekeeper:
    def __init__(self, reactor: IReactorTime) -> None:
        self.reactor = reactor
        self.now: Callable[[], float] = reactor.seconds
        self.arrived: float | None = None
        """The input now being handled arrived no earlier than this."""
        self.seen: float | None = None
        """All input that arrived before this is handled by the time that timers run."""
        self.blurred = False
        """The daemon was busy for so long that `arrived` is worth improving on."""
        self.matches = 0
        """While any are running, freezes must be measured closely."""
        self._freezes: deque[tuple[float, float, float]] = deque(maxlen=4096)
        self._thawed = -math.inf

    def froze(self, start: float, end: float, seconds: float) -> None:
        """The daemon didn't run for this long, somewhere between `start` and `end`."""
        self._freezes.append((start, end, seconds))
        self._thawed = end

    def as_of(self, arrival: float, handle: Callable[..., object], *data: object) -> None:
        """Handle input that the daemon was slow to read, knowing better when it came."""
        roughly = self.arrived
        self.arrived = max(roughly or 0.0, arrival) or None
        try:
            handle(*data)
        finally:
            self.arrived = roughly

    def charge(self, since: float) -> float:
        """The time taken by the reply now being handled, to a prompt written at `since`."""
        until = self.arrived or self.now()
        if self._thawed > since:
            return self._unfrozen(since, until)
        return until - since if until > since else 0.0

    def silence(self, since: float) -> float:
        """How long a player has surely been silent. Only for use from a timer."""
        return self._unfrozen(since, self.seen or self.now())

    def _unfrozen(self, since: float, until: float) -> float:
        taken = until - since
        for start, end, seconds in reversed(self._freezes):
            if end <= since:
                break
            taken -= max(0.0, min(seconds, min(end, until) - max(start, since)))
        return max(0.0, taken)


def cancel(call: IDelayedCall | None) -> None:
    """Call off a timer, if there is one that has yet to run."""
    if call and call.active():
        call.cancel()


class Alarm:
    """A timer that is moved only to an earlier time, so a deadline that is met costs nothing.

    It may therefore ring early. `ring` works out what is really due, and sets it again.
    """

    __slots__ = ("_call", "_keeper", "_ring", "at")

    def __init__(self, keeper: Timekeeper, ring: Callable[[], None]) -> None:
        self._keeper = keeper
        self._ring = ring
        self._call: IDelayedCall | None = None
        self.at = math.inf

    def set(self, at: float) -> None:
        if at < self.at:
            self.cancel()
            self.at = at
            self._call = self._keeper.reactor.callLater(max(0, at - self._keeper.now()), self._fire)

    def expired(self, since: float, allowed: float) -> bool:
        """Whether a wait has used up its time. If not, ring again when it will have."""
        keeper = self._keeper
        left = allowed - keeper.silence(since)
        if left > EPSILON:
            self.set(max(since, keeper.seen or keeper.now()) + left)
        return left <= EPSILON

    def cancel(self) -> None:
        if self._call:
            self._call.cancel()
        self._call, self.at = None, math.inf

    def _fire(self) -> None:
        self._call, self.at = None, math.inf
        self._ring()


class Deadline:
    """A single fair wait outside a match, such as a handshake."""

    __slots__ = ("_alarm", "_expire", "_seconds", "_since")

    def __init__(self, keeper: Timekeeper, seconds: float, expire: Callable[[], None]) -> None:
        self._since, self._seconds, self._expire = keeper.now(), seconds, expire
        self._alarm = Alarm(keeper, self._check)
        self._alarm.set(self._since + seconds)

    def cancel(self) -> None:
        self._alarm.cancel()

    def _check(self) -> None:
        if self._alarm.expired(self._since, self._seconds):
            self._expire()
