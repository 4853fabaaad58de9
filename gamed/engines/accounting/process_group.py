"""The base class for measuring, pausing and killing all the processes of one engine together."""

import os
import signal
from collections.abc import Collection
from contextlib import suppress

import psutil

from gamed.core.clock import MoveClock

# At most this many seconds of waiting are taken off a move's time, because an engine can make
# itself wait without end by asking for the lowest priority.
_LONGEST_EXCUSED_WAIT = 60.0
_ALWAYS_RECENT_AGE = 0.01


class ProcessGroup:
    """Controls an engine's processes through their process group, which works on any Unix.

    It can't measure their waiting for a core. On Linux, the subclasses `Cgroup` and `ProcessTree`
    can.
    """

    def __init__(self) -> None:
        self.leader = 0
        self._cores: Collection[int] = ()

    def started(self, leader: int) -> None:
        """The first process now exists, and leads a session of its own."""
        self.leader = leader

    def pids(self) -> list[int]:
        try:
            children = psutil.Process(self.leader).children(recursive=True)
        except psutil.Error:
            return []
        return [self.leader, *(child.pid for child in children)]

    def thread_ids(self) -> list[int]:
        """The ids of its threads. Where threads have no ids, these are just the processes'."""
        return self.pids()

    def busy(self) -> bool:
        """Whether any of its threads is running, or waiting for a core or the disk."""
        for thread in self.thread_ids():
            with suppress(OSError), open(f"/proc/{thread}/task/{thread}/stat", "rb") as stat:
                if stat.read().rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
        return False

    def start_move(self, clock: MoveClock) -> None:
        """This and `fair_charge` make it a `WaitMeter`. This base class can measure no wait."""

    def fair_charge(self, charged: float, silent: bool = False) -> float:
        return charged

    def pause(self) -> None:
        signal_group(self.leader, signal.SIGSTOP)

    def resume(self) -> None:
        signal_group(self.leader, signal.SIGCONT)

    def kill(self) -> None:
        signal_group(self.leader, signal.SIGKILL)

    def keeps_waking(self) -> bool:
        """Whether it keeps running while it should be paused. Call this regularly."""
        return False

    def pin(self, cores: Collection[int]) -> None:
        """Keep every thread, and all that they start, on these cores."""
        if cores == self._cores or not hasattr(os, "sched_setaffinity"):
            return
        self._cores = cores
        pinned: set[int] = set()
        for _ in range(10):  # A thread that isn't pinned yet may start another meanwhile.
            found = {self.leader, *self.thread_ids()} - pinned
            if not found:
                return
            for thread in found:
                with suppress(OSError):
                    os.sched_setaffinity(thread, cores)
            pinned |= found

    def close(self) -> None:
        """The engine has ended and been killed, so its process ids may be reused by others."""


def signal_group(group: int, number: signal.Signals) -> None:
    """Signal a process group, unless it has gone."""
    try:  # noqa: SIM105 (this runs for each move, and suppress is slow)
        os.killpg(group, number)
    except OSError:
        pass


def is_recent(age: float, allowed: float) -> bool:
    """Whether a reading this old can stand for the start of a move that has `allowed` seconds.

    Reading the counters costs more than refereeing a move. A longer time limit tolerates an older
    reading.
    """
    return age < _ALWAYS_RECENT_AGE or age * 100 < allowed


def charge_without_wait(charged: float, cpu: float, waited: float) -> float:
    """The charge less the wait for a core, but never less than the CPU time or more than it was."""
    return min(charged, max(cpu, charged - min(waited, _LONGEST_EXCUSED_WAIT), 0.0))
