"""Tells the timekeeper when input arrived and when the daemon was frozen.

This is the one place that goes below Twisted's interfaces: nothing public says when the reactor
last looked at its sockets. It needs Linux. Elsewhere players are charged plain monotonic time.
"""

import os
import select
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from twisted.logger import Logger

from gamed.core.timekeeper import Timekeeper

log = Logger()

Event = tuple[int, int]

# While matches run, the poll wakes this often, so that a freeze during it is seen for what it is.
_HEARTBEAT = 0.01
_A_MOMENT = 0.0002
_LATE_WAKE = 0.003
_LEAST_FREEZE = 0.005
# Past this long between two looks, the kernel is asked when a reply arrived.
_BLUR = 0.01
_GLANCE_EVERY = 0.03
# A small read is quicker to allocate, and bounds what one flood adds to a pass of the reactor.
_READ = 16384


def keep_time(reactor: Any) -> Timekeeper:
    """Put the reactor on the monotonic clock, before it has any timers, and watch its poll."""
    reactor.seconds = time.monotonic
    poller = getattr(reactor, "_poller", None)
    if isinstance(poller, _WatchedPoll):
        return poller.keeper
    keeper = Timekeeper(reactor)
    if sys.platform == "linux" and isinstance(poller, select.epoll):
        reactor._poller = _WatchedPoll(poller, keeper)
    return keeper


def shortcut(reactor: Any, file: int, deliver: Callable[[bytes], None]) -> None:
    """Hand a file's input straight to `deliver`, until the reactor stops reading it.

    Twisted's way there, through a logging context and five calls, costs as much as refereeing a
    move. The end of input, errors and writing still take that way.
    """
    poller = getattr(reactor, "_poller", None)
    if isinstance(poller, _WatchedPoll):
        poller.shortcuts[file] = deliver


class _WatchedPoll:
    """Stands in for the reactor's epoll object.

    Neither a pipe nor a socket says when its oldest unread input came. So through a long pass of
    the reactor this keeps glancing at the poll, and notes for each file the last glance that found
    it empty. It glances between events, and a thread does while one callback keeps the reactor.
    """

    def __init__(self, epoll: Any, keeper: Timekeeper) -> None:
        self.keeper = keeper
        self.shortcuts: dict[int, Callable[[bytes], None]] = {}
        self.register, self.modify = epoll.register, epoll.modify
        self._poll, self._unregister = epoll.poll, epoll.unregister
        self._schedstat: int | None = None
        self._looked = self._sampled = 0.0
        self._idle = self._runnable = 0.0
        self._glancing = threading.Lock()
        """Held for each glance, and while the reactor is in the poll itself."""
        self._glanced = 0.0
        self._files = 1
        self._empty_at: dict[int, float] = {}

    def unregister(self, file: int) -> None:
        self.shortcuts.pop(file, None)
        self._unregister(file)

    def poll(self, timeout: float, most: int) -> Iterable[Event]:
        keeper = self.keeper
        with self._glancing:
            arrived, self._files = self._looked, 2 * most + 1
            # These files were found ready at a glance. All others were empty at the last one.
            known, unknown = self._empty_at, self._glanced
            self._empty_at = {}
            now = looked = time.monotonic()
            # Only a poll that doesn't wait tells input that came meanwhile from input that is new.
            just_looked = timeout and now - arrived < _A_MOMENT
            events: list[Event] = [] if just_looked else self._poll(0, most)
            if not events and timeout:
                if keeper.matches and not 0 < timeout < _HEARTBEAT:
                    timeout = _HEARTBEAT
                events = self._poll(timeout, most)
                now = time.monotonic()
                waited = now - looked
                if timeout < 0 or waited < timeout + _LATE_WAKE:
                    looked = now
                else:
                    waited = timeout
                self._idle += waited
                arrived = looked
            keeper.seen = self._looked = self._glanced = looked
        if now - self._sampled > _HEARTBEAT:
            self._sample(now)
        keeper.arrived, keeper.blurred = arrived, now - arrived > _BLUR
        return self._dispatch(events, arrived, known, unknown)

    def _dispatch(
        self, events: list[Event], arrived: float, known: dict[int, float], unknown: float
    ) -> Iterator[Event]:
        """Date each file's input. Deliver what has a shortcut, and yield the rest to Twisted."""
        keeper, shortcuts = self.keeper, self.shortcuts
        for event in events:
            file, what = event
            keeper.arrived = max(arrived, known.get(file, unknown))
            if time.monotonic() - self._glanced > _GLANCE_EVERY:
                self._glance()
            if what == select.EPOLLIN and file in shortcuts:
                try:
                    data = os.read(file, _READ)
                except OSError:
                    data = b""
                if data:
                    try:
                        shortcuts[file](data)
                    except Exception:
                        log.failure("handling input hit a bug")
                    continue
            yield event
        keeper.arrived = arrived

    def _glance(self) -> None:
        with self._glancing:
            now = time.monotonic()
            if now - self._glanced > _GLANCE_EVERY / 2:
                for ready, _ in self._poll(0, self._files):
                    self._empty_at.setdefault(ready, self._glanced)
                self._glanced = now

    def _keep_glancing(self) -> None:
        with suppress(OSError, ValueError):  # The poll has been closed.
            while True:
                time.sleep(_GLANCE_EVERY / 2)
                if self.keeper.matches and time.monotonic() - self._glanced > _GLANCE_EVERY / 2:
                    self._glance()

    def _sample(self, now: float) -> None:
        """Time that was not spent waiting for input, working or waiting for a core was frozen."""
        if not self._sampled:  # Only now, since twistd may have forked.
            threading.Thread(target=self._keep_glancing, name="glancing", daemon=True).start()
            with suppress(OSError):
                self._schedstat = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        runnable = time.process_time()
        if self._schedstat is not None:
            runnable += int(os.pread(self._schedstat, 100, 0).split()[1]) / 1e9
        frozen = now - self._sampled - self._idle - (runnable - self._runnable)
        if self._sampled and frozen > _LEAST_FREEZE:
            self.keeper.froze(self._sampled, now, frozen)
        self._sampled, self._runnable, self._idle = now, runnable, 0.0
