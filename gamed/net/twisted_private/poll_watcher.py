"""Watching the reactor's poll, to learn when input arrived and when the daemon was frozen.

`core/timekeeper.py` has the rules that need these facts. Nothing public in Twisted says when the
reactor last looked at its files, so this replaces the epoll reactor's private `_poller` with a
wrapper. It also replaces the reactor's `seconds`, so that timers follow the monotonic clock.

Input that a poll finds was not there at the previous poll, so it arrived after that. This bound is
too loose when one pass of the reactor takes long. So during a long pass the wrapper makes extra
polls that read nothing, and notes for each file the last poll that found it empty.

Each file's time must be set just before that file is read. So the wrapper itself passes each event
to the reactor's `_doReadOrWrite`, with the transport from its `_selectables`. That also leaves out
the legacy logging context that Twisted builds for each event, which is a sixth of a move's cost.
"""

import os
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from twisted.logger import Logger

from gamed.core.timekeeper import Timekeeper
from gamed.util.reactor import Reactor

log = Logger()

_PollEvent = tuple[int, int]
"""A file's number, and the flags that say what it is ready for."""

# While matches run, no poll waits longer than this. Otherwise a freeze would pass for waiting.
_LONGEST_WAIT = 0.01
# If the last poll was this recent, one more that doesn't wait would tell nothing new.
_JUST_POLLED = 0.0002
# A poll that returns this much after its timeout was held up, and was not just waiting.
_LATE_WAKE = 0.003
_SHORTEST_FREEZE = 0.005
# With a longer gap than this between two polls, `Timekeeper.poll_was_late` is set.
_LATE_POLL = 0.01
_EXTRA_POLL_EVERY = 0.03


def install_timekeeper(reactor: Reactor) -> Timekeeper:
    """Return the reactor's timekeeper. The first call must come before any timer is set."""
    setattr(reactor, "seconds", time.monotonic)  # noqa: B010 (the interface declares a method)
    poller = getattr(reactor, "_poller", None)
    if isinstance(poller, _WatchedPoll):
        return poller.timekeeper
    timekeeper = Timekeeper(reactor)
    if sys.platform == "linux" and isinstance(poller, select.epoll):
        setattr(reactor, "_poller", _WatchedPoll(reactor, poller, timekeeper))  # noqa: B010
    return timekeeper


def warn_if_timing_is_unfair(reactor: Reactor) -> None:
    """Say in the log if the poll can't be watched. Call this once logging has begun."""
    if not isinstance(getattr(reactor, "_poller", None), _WatchedPoll):
        cure = "start twistd without --reactor" if sys.platform == "linux" else "it needs Linux"
        log.warn(
            "fair timing is off, because the reactor is {reactor} and not epoll. Players are "
            "charged for time in which gamed is busy or frozen; {cure}",
            reactor=type(reactor).__name__,
            cure=cure,
        )


class _WatchedPoll:
    """Stands in for the reactor's epoll object: it polls, dates each event and dispatches it."""

    def __init__(self, reactor: Reactor, epoll: "select.epoll", timekeeper: Timekeeper) -> None:
        self.timekeeper = timekeeper
        self._transports: dict[int, object] = vars(reactor)["_selectables"]
        self._handle: Callable[[object, int, int], None] = getattr(reactor, "_doReadOrWrite")  # noqa: B009
        self.register, self.modify = epoll.register, epoll.modify
        self.unregister, self._poll = epoll.unregister, epoll.poll
        self._freezes = _FreezeDetector(timekeeper)
        self._polling = threading.Lock()
        """This is held during every poll, whether it is the reactor's or an extra one."""
        self._reactor_polled_at = 0.0
        self._anyone_polled_at = 0.0
        self._most_extra_events = 1
        self._last_empty_at: dict[int, float] = {}
        """For each file that an extra poll found ready, the time of the poll before that."""
        self._thread: threading.Thread | None = None

    def poll(self, timeout: float, most: int) -> list[_PollEvent]:
        """Poll as epoll does, but handle the events here, and leave none for the reactor."""
        timekeeper = self.timekeeper
        with self._polling:
            # Whatever this poll finds arrived after the reactor's previous poll, at `since`. Unless
            # an extra poll has found it already, it also arrived after the latest poll of any kind.
            since, latest_poll_at = self._reactor_polled_at, self._anyone_polled_at
            last_empty_at, self._last_empty_at = self._last_empty_at, {}
            # `most` is the number of files now. More may be opened before an extra poll.
            self._most_extra_events = 2 * most + 1
            now = polled_at = time.monotonic()
            # First poll without waiting, to tell input that is already there from new input.
            events = [] if timeout and now - since < _JUST_POLLED else self._poll(0, most)
            if timeout and not events:
                if timekeeper.running_matches and not 0 < timeout < _LONGEST_WAIT:
                    timeout = _LONGEST_WAIT
                events = self._poll(timeout, most)
                now = time.monotonic()
                woke_in_time = timeout < 0 or now - polled_at < timeout + _LATE_WAKE
                self._freezes.idle += now - polled_at if woke_in_time else timeout
                since = polled_at = now if woke_in_time else polled_at
            self._reactor_polled_at = self._anyone_polled_at = polled_at
            timekeeper.input_handled_until = polled_at
        if not self._thread:  # It is started only now, because twistd may have forked.
            self._thread = threading.Thread(target=self._poll_in_thread, daemon=True)
            self._thread.start()
        if now - self._freezes.checked_at > _LONGEST_WAIT:
            self._freezes.check(now)
        timekeeper.input_arrived_at, timekeeper.poll_was_late = since, now - since > _LATE_POLL
        self._handle_events(events, since, last_empty_at, latest_poll_at)
        return []

    def _handle_events(
        self,
        events: list[_PollEvent],
        since: float,
        last_empty_at: dict[int, float],
        latest_poll_at: float,
    ) -> None:
        """Have each transport read or write, after telling the timekeeper when its input came."""
        timekeeper = self.timekeeper
        for file, flags in events:
            arrived_at = last_empty_at.get(file, latest_poll_at)
            timekeeper.input_arrived_at = arrived_at if arrived_at > since else since
            if time.monotonic() - self._anyone_polled_at > _EXTRA_POLL_EVERY:
                self._extra_poll()
            transport = self._transports.get(file)
            if transport is not None:  # Handling an earlier event may have closed it.
                try:
                    self._handle(transport, file, flags)
                except Exception:
                    log.failure("handling a connection hit a bug")
        timekeeper.input_arrived_at = since

    def _extra_poll(self) -> None:
        with self._polling:
            now = time.monotonic()
            if now - self._anyone_polled_at > _EXTRA_POLL_EVERY / 2:
                for file, _ in self._poll(0, self._most_extra_events):
                    self._last_empty_at.setdefault(file, self._anyone_polled_at)
                self._anyone_polled_at = now

    def _poll_in_thread(self) -> None:
        """Make the extra polls while one long callback keeps the reactor from making them."""
        with suppress(OSError, ValueError):  # The epoll object has been closed.
            while True:
                time.sleep(_EXTRA_POLL_EVERY / 2)
                overdue = time.monotonic() - self._anyone_polled_at > _EXTRA_POLL_EVERY / 2
                if overdue and self.timekeeper.running_matches:
                    self._extra_poll()


class _FreezeDetector:
    """Reports as frozen any time not spent waiting for input, working or waiting for a core."""

    def __init__(self, timekeeper: Timekeeper) -> None:
        self.checked_at = 0.0
        self.idle = 0.0
        """The seconds spent waiting in the poll since the last check."""
        self._timekeeper = timekeeper
        self._schedstat: int | None = None
        self._runnable = 0.0

    def check(self, now: float) -> None:
        if not self.checked_at:  # It must be opened by the reactor's thread, after any fork.
            with suppress(OSError):
                self._schedstat = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        runnable = time.process_time()
        if self._schedstat is not None:  # Its second field is nanoseconds spent waiting for a core.
            runnable += int(os.pread(self._schedstat, 100, 0).split()[1]) / 1e9
        frozen = now - self.checked_at - self.idle - (runnable - self._runnable)
        if self.checked_at and frozen > _SHORTEST_FREEZE:
            self._timekeeper.record_freeze(self.checked_at, now, frozen)
        self.checked_at, self._runnable, self.idle = now, runnable, 0.0
