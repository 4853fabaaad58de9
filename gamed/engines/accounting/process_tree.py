"""An engine's processes as Linux shows them in /proc, for when it has no cgroup.

/proc forgets a thread's wait for a core when the thread ends, and forgets a process's CPU time too
if nobody waits for that process. So the tree is sampled while the engine thinks, and only what two
samples show is given back.

- Between samples with the same processes, the CPU time is known exactly, and the rest of the
  interval was either waiting or sleeping. The threads' own counters say how much was waiting.
- If processes began or ended in between, their waits are lost. The rest of the interval counts as
  waiting only if the engine wanted a core, other programs were crowding the host, and each ended
  process was waited for, which adds its CPU time to its parent's. Otherwise it is charged in full.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from twisted.internet.interfaces import IDelayedCall

from gamed.core.clock import MoveClock
from gamed.engines.accounting.process_group import (
    ProcessGroup,
    charge_without_wait,
    is_recent,
    signal_group,
)
from gamed.util.reactor import cancel_timer

_SAMPLE_EVERY = 0.01
# Engines are sampled less often if it would take more than this share of the reactor's time.
_SAMPLING_SHARE = 0.2
_MOST_OPEN_FILES = 10
_MOST_WAKINGS = 5
# The fields of /proc/PID/stat, counted from the one after the program's name.
_STATE, _GROUP, _PAGE_FAULTS, _CHILDREN_PAGE_FAULTS, _USER_TICKS = 0, 2, 7, 8, 11
_CHILDREN_USER_TICKS, _CHILDREN_SYSTEM_TICKS, _THREADS, _STARTED = 13, 14, 17, 19
_TICK = 1 / os.sysconf("SC_CLK_TCK")


@dataclass
class _Sample:
    """What /proc showed of an engine at one moment. The keys are process ids, unless noted."""

    at: float = 0.0
    started: dict[int, bytes] = field(default_factory=dict)
    """When each process started, which tells it from a later one with the same number."""
    cpu: dict[int, float] = field(default_factory=dict)
    waited: dict[int, float] = field(default_factory=dict)
    """The seconds that each thread has waited for a core, by the thread's id."""
    groups: set[int] = field(default_factory=set)
    user_ticks: int = 0
    runnable: int = 0
    """How many threads have a core, or want one."""
    children_cpu: float = 0.0
    """The CPU time of the ended children that were waited for."""
    page_faults: dict[int, int] = field(default_factory=dict)
    """Each process's page faults, with those of its ended children."""
    children_page_faults: dict[int, int] = field(default_factory=dict)
    """The page faults of each process's ended children.

    Every process makes some, so a rise here shows for certain that a child was waited for.
    """

    @property
    def total_cpu(self) -> float:
        return sum(self.cpu.values()) + self.children_cpu


class ProcessTree(ProcessGroup):
    """Follows an engine's descendants, into whatever groups and sessions they move."""

    _sampling_count = 0
    """How many engines are being sampled now."""

    def __init__(self, *, sandboxed: bool = False) -> None:
        """If `sandboxed`, the first process is the sandbox's, and needn't be paused."""
        super().__init__()
        self._sandboxed = sandboxed
        self._leader_start: dict[int, bytes] = {}
        self._descriptors: dict[str, int] = {}
        self._latest = self._last_counted = _Sample()
        self._ended = self._paused = False
        self._wakings = 0
        self._cpu = self._waited = self._not_running = 0.0
        self._uncollected_page_faults = 0.0
        """This is above 0 if a process ended in this move, and its parent hasn't waited for it."""
        self._clock: MoveClock | None = None
        self._sample_timer: IDelayedCall | None = None

    def started(self, leader: int) -> None:
        super().started(leader)
        with suppress(OSError):
            self._leader_start = {leader: self._stat(str(leader))[_STARTED]}

    def pids(self) -> list[int]:
        return list(self._read_tree().started)

    def thread_ids(self) -> list[int]:
        return list(self._read_tree().waited)

    def pause(self) -> None:
        self._paused = True
        self._signal_all(signal.SIGSTOP)

    def resume(self) -> None:
        self._paused = False
        if not self._sandboxed:
            super().resume()
        for group in self._latest.groups:
            signal_group(group, signal.SIGCONT)
        for pid in self._latest.started:  # It may have changed its group as it was stopped.
            with suppress(OSError):
                os.kill(pid, signal.SIGCONT)

    def kill(self) -> None:
        self._signal_all(signal.SIGKILL)
        super().kill()

    def keeps_waking(self) -> bool:
        """A stopped process can be woken by a timer that it set, so look whether it has run."""
        before = self._latest.user_ticks
        if self._paused and self._read_tree().user_ticks > before + 1:
            self._wakings += 1
            self.pause()
        return self._wakings >= _MOST_WAKINGS

    def close(self) -> None:
        self._ended = True
        self._stop_sampling()
        self._close_files()

    def start_move(self, clock: MoveClock) -> None:
        now = time.monotonic()
        if not (self._paused or is_recent(now - self._latest.at, clock.allowed)):
            self._read_tree()
        self._latest.at = now
        self._last_counted = self._latest
        self._cpu = self._waited = self._not_running = self._uncollected_page_faults = 0.0
        self._clock = clock
        if not self._sample_timer and not self._ended:
            ProcessTree._sampling_count += 1
            self._sample_timer = clock.timekeeper.reactor.callLater(_SAMPLE_EVERY, self._sample)

    def fair_charge(self, charged: float, silent: bool = False) -> float:
        self._add_to_totals()
        # The kernel counts a wait only when it ends, so a runnable engine may be in a long one.
        waited = charged if silent and self._latest.runnable else self._waited
        return charge_without_wait(charged, self._cpu, min(waited, self._not_running))

    def _sample(self) -> None:
        if not (self._clock and self._clock.running):
            self._stop_sampling()
            return
        start = time.thread_time()
        self._add_to_totals()
        affordable_gap = (
            (time.thread_time() - start) * ProcessTree._sampling_count / _SAMPLING_SHARE
        )
        call_later = self._clock.timekeeper.reactor.callLater
        self._sample_timer = call_later(max(_SAMPLE_EVERY, affordable_gap), self._sample)

    def _stop_sampling(self) -> None:
        if self._sample_timer:
            cancel_timer(self._sample_timer)
            ProcessTree._sampling_count -= 1
        self._sample_timer = self._clock = None

    def _add_to_totals(self) -> None:
        """Add the time since the last counted sample to this move's totals."""
        before, after = self._last_counted, self._read_tree()
        self._last_counted = after
        self._cpu += _growth(before.cpu, after.cpu)
        self._waited += _growth(before.waited, after.waited)
        cpu = after.total_cpu - before.total_cpu
        not_running = after.at - before.at - cpu
        ended = sum(
            page_faults
            for pid, page_faults in before.page_faults.items()
            if pid not in after.page_faults
        )
        collected = _growth(before.children_page_faults, after.children_page_faults)
        self._uncollected_page_faults = max(0.0, self._uncollected_page_faults + ended - collected)
        if before.started == after.started and not collected:
            self._not_running += not_running
        elif not self._uncollected_page_faults and self._host_is_crowded(after):
            self._not_running += not_running
            if before.runnable or after.runnable:
                self._waited += not_running

    def _host_is_crowded(self, sample: _Sample) -> bool:
        """Whether more of other programs' threads want a core than gamed has cores."""
        with suppress(OSError):
            runnable = int(self._read("loadavg").split()[3].partition(b"/")[0])
            return runnable - sample.runnable > len(os.sched_getaffinity(0))
        return False

    def _signal_all(self, number: signal.Signals) -> None:
        """Signal each of its groups. That also reaches a child which is just being forked."""
        signalled: set[int] = set()
        groups = self._latest.groups if is_recent(time.monotonic() - self._latest.at, 0) else set()
        for _ in range(10):  # A process that isn't signalled yet may move to a new group.
            for group in groups - signalled:
                signal_group(group, number)
            signalled |= groups
            groups = self._read_tree().groups
            if groups <= signalled:
                return

    def _read_tree(self) -> _Sample:
        if self._ended:
            self._latest.runnable = 0
            return self._latest
        known, sample = self._leader_start | self._latest.started, _Sample(time.monotonic())
        # Start from every process seen before, since an orphan can't be reached from the leader.
        pending = list(known)
        for pid in pending:
            if pid not in sample.started:
                try:
                    pending += self._add_process(sample, pid, known.get(pid))
                except (OSError, IndexError):  # It has ended.
                    self._close_files()
        if self._sandboxed:
            sample.groups.discard(self.leader)
        self._latest = sample
        return sample

    def _add_process(self, sample: _Sample, pid: int, started: bytes | None) -> list[int]:
        """Add a process to the sample, and return its children."""
        stat = self._stat(str(pid))
        if started not in (None, stat[_STARTED]):
            return []
        sample.started[pid] = stat[_STARTED]
        sample.groups.add(int(stat[_GROUP]))
        sample.user_ticks += int(stat[_USER_TICKS])
        ticks = int(stat[_CHILDREN_USER_TICKS]) + int(stat[_CHILDREN_SYSTEM_TICKS])
        sample.children_cpu += ticks * _TICK
        sample.children_page_faults[pid] = int(stat[_CHILDREN_PAGE_FAULTS])
        sample.page_faults[pid] = int(stat[_PAGE_FAULTS]) + sample.children_page_faults[pid]
        # This is the id of the process's CPU clock, which is exact and counts ended threads.
        sample.cpu[pid] = time.clock_gettime(~pid << 3 | 2)
        single_threaded = stat[_THREADS] == b"1"
        threads = (pid,) if single_threaded else map(int, os.listdir(f"/proc/{pid}/task"))
        children: list[int] = []
        for thread in threads:
            task = f"{pid}/task/{thread}"
            try:
                children += map(int, self._read(f"{task}/children").split())
                sample.waited[thread] = int(self._read(f"{task}/schedstat").split()[1]) / 1e9
                thread_stat = stat if single_threaded else self._stat(task)
                if thread_stat[_STATE] == b"R":
                    sample.runnable += 1
            except (OSError, IndexError):  # The thread has ended, and the others still count.
                self._close_files()
        return children

    def _stat(self, task: str) -> list[bytes]:
        return self._read(f"{task}/stat").rpartition(b")")[2].split()

    def _read(self, name: str) -> bytes:
        """Read a file in /proc. The first few stay open, as opening costs ten times as much."""
        file = self._descriptors.get(name) or os.open(f"/proc/{name}", os.O_RDONLY)
        kept = len(self._descriptors) < _MOST_OPEN_FILES or name in self._descriptors
        if kept:
            self._descriptors[name] = file
        try:
            return os.pread(file, 8192, 0)
        finally:
            if not kept:
                os.close(file)

    def _close_files(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])


def _growth(before: Mapping[int, float], after: Mapping[int, float]) -> float:
    """How much these counters have risen in all. A new one has risen from 0."""
    return sum(max(0.0, value - before.get(key, 0.0)) for key, value in after.items())


def without_cgroup(*, sandboxed: bool = False) -> ProcessGroup:
    """The best `ProcessGroup` that this system offers without a cgroup."""
    return ProcessTree(sandboxed=sandboxed) if os.path.exists("/proc/self/task") else ProcessGroup()
