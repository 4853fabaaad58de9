"""Measuring how long a player took, without charging it for the daemon's own delays.

One reactor serves every player, so a reply may wait in the kernel while the daemon does other work.
The daemon may also be frozen, as when its virtual machine is suspended. Three rules keep those
delays off the players' clocks:

1. A reply is charged from when its prompt was written until the earliest moment at which the reply
   can have arrived. It is not charged until the moment at which the daemon read it.
2. A silent player is charged only up to the last poll of the sockets whose input has all been
   handled. So nobody times out while their reply is waiting to be read.
3. Time in which the daemon was frozen is subtracted, because local players may have been frozen
   with it. Time in which it was only busy is not subtracted, so a player gains nothing by keeping
   the daemon busy.

`net/twisted_private/poll_watcher.py` supplies the facts that these rules need. Without it, as in
tests on `task.Clock`, players are charged plain reactor time.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, ParamSpec

from gamed.util.reactor import Reactor

P = ParamSpec("P")


class _Freeze(NamedTuple):
    start: float
    end: float
    seconds: float


class Timekeeper:
    """The source of time for all clocks and deadlines. There is one for each reactor."""

    def __init__(self, reactor: Reactor) -> None:
        self.reactor = reactor
        self.now: Callable[[], float] = reactor.seconds
        self.input_arrived_at: float | None = None
        """The input that is now being handled arrived no earlier than this."""
        self.input_handled_until: float | None = None
        """All input that arrived before this has been handled by the time that timers run."""
        self.poll_was_late = False
        """The last poll was so long after the one before that `input_arrived_at` is only rough.

        A protocol should then ask the kernel when its input came, and use `handle_as_of`.
        """
        self.running_matches = 0
        """While this is above 0, the poll watcher wakes often enough to measure freezes."""
        self._freezes: deque[_Freeze] = deque(maxlen=4096)
        self._last_freeze_ended = -math.inf

    def record_freeze(self, start: float, end: float, seconds: float) -> None:
        """Note that the daemon didn't run for `seconds`, somewhere between `start` and `end`."""
        self._freezes.append(_Freeze(start, end, seconds))
        self._last_freeze_ended = end

    def handle_as_of(
        self, arrival: float, handle: Callable[P, object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Call `handle` for input that is known to have come no earlier than `arrival`."""
        estimate = self.input_arrived_at
        self.input_arrived_at = max(estimate or 0.0, arrival) or None
        try:
            handle(*args, **kwargs)
        finally:
            self.input_arrived_at = estimate

    def reply_time(self, prompted_at: float) -> float:
        """The seconds to charge for the reply that is now being handled."""
        until = self.input_arrived_at or self.now()
        if self._last_freeze_ended > prompted_at:
            return self._without_freezes(prompted_at, until)
        return until - prompted_at if until > prompted_at else 0.0

    def silent_time(self, prompted_at: float) -> float:
        """The seconds for which a player has certainly not replied. Call this only from a timer."""
        return self._without_freezes(prompted_at, self.input_handled_until or self.now())

    def _without_freezes(self, since: float, until: float) -> float:
        taken = until - since
        for start, end, seconds in reversed(self._freezes):
            if end <= since:
                break
            taken -= max(0.0, min(seconds, min(end, until) - max(start, since)))
        return max(0.0, taken)
