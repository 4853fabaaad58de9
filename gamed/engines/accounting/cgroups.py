"""A cgroup (version 2) for each engine, which covers every thread and process that it ever starts.

gamed makes one group beneath the one that it was started in, and the engines' groups beneath that.
It needs no controller, moves only its own children, and removes what it made.
"""

from __future__ import annotations

import itertools
import os
import secrets
import shlex
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from gamed.core.clock import MoveClock
from gamed.engines import reaper
from gamed.engines.accounting.process_group import ProcessGroup, charge_without_wait, is_recent

_CLOCK_MONOTONIC_COARSE = 6
_group_numbers = itertools.count(1)
_not_yet_empty: list[Path] = []


class NoCgroup(Exception):
    """Says why engines can't have cgroups here."""


def current_folder(controller: str = "") -> Path | None:
    """This process's cgroup: in the unified tree, or in the version 1 tree of a controller."""
    try:
        memberships = Path("/proc/self/cgroup").read_text().splitlines()
        mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    except OSError:
        return None
    for _, controllers, group in (line.split(":", 2) for line in memberships):
        if controller not in controllers.split(","):
            continue
        for fields in map(str.split, mounts):
            root, mount_point, kind, options = fields[3], fields[4], fields[-3], fields[-1]
            if controller:
                is_its_tree = kind == "cgroup" and controller in options.split(",")
            else:
                is_its_tree = kind == "cgroup2"
            if is_its_tree and Path(group).is_relative_to(root):
                return Path(mount_point, Path(group).relative_to(root))
    return None


@cache
def parent_of_engines() -> Path | NoCgroup:
    """The parent of the engines' groups, or why there is none. The first call makes it."""
    current = current_folder()
    if not current:
        return NoCgroup("no cgroup2 file system is mounted")
    parent = current / f"gamed-{os.getpid()}-{secrets.token_hex(4)}"
    try:
        parent.mkdir()
    except OSError as error:
        return NoCgroup(f"it can't make one in {current}: {error.strerror}")
    reaper.watch_cgroup(parent)
    if why := _why_unusable(parent):
        with suppress(OSError):
            parent.rmdir()
        return NoCgroup(why)
    return parent


def _why_unusable(group: Path) -> str | None:
    if not (group / "cgroup.kill").exists():
        return "it needs Linux 5.14"
    try:
        (group / "cpu.pressure").read_text()
    except OSError:
        return "the kernel doesn't count waiting for a core; boot it with psi=1"
    if subprocess.run(["/bin/sh", "-c", _join_command(group)], capture_output=True).returncode:
        return f"it can't move a process out of {group.parent}"
    return None


def _join_command(group: Path) -> str:
    return f"echo 0 >{shlex.quote(str(group / 'cgroup.procs'))}"


class Cgroup(ProcessGroup):
    """Measures, pauses and kills one engine through its cgroup.

    The engine's first process must run `join_command` before anything else.

    The kernel averages the `full` line of cpu.pressure over the cores that the group has used. So
    it is the true wait only for an engine that is pinned to one core, and less for any other.
    """

    def __init__(self, parent: Path) -> None:
        super().__init__()
        _remove_empty_groups()
        self._folder = parent / str(next(_group_numbers))
        self._folder.mkdir()
        self.join_command = _join_command(self._folder)
        """A shell command that moves the shell into the group."""
        self._descriptors: list[int] = []
        try:
            self._cpu_stat = self._open("cpu.stat", os.O_RDONLY)
            self._cpu_pressure = self._open("cpu.pressure", os.O_RDONLY)
            self._freeze_file = self._open("cgroup.freeze", os.O_WRONLY)
            self._kill_file = self._open("cgroup.kill", os.O_WRONLY)
        except OSError:
            self.close()
            raise
        self._at_move_start = self._latest = (0.0, 0.0)
        self._read_at = 0.0
        self._tick = time.clock_getres(_CLOCK_MONOTONIC_COARSE)

    @property
    def joined(self) -> bool:
        """Whether any process has run in it."""
        return self._read()[0] > 0

    def pids(self) -> list[int]:
        return self._read_ids("cgroup.procs")

    def thread_ids(self) -> list[int]:
        return self._read_ids("cgroup.threads")

    def pause(self) -> None:
        os.write(self._freeze_file, b"1")

    def resume(self) -> None:
        os.write(self._freeze_file, b"0")

    def kill(self) -> None:
        os.write(self._kill_file, b"1")

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())
        _not_yet_empty.append(self._folder)
        _remove_empty_groups()

    def start_move(self, clock: MoveClock) -> None:
        recent = is_recent(time.monotonic() - self._read_at, clock.allowed)
        self._at_move_start = self._latest if recent else self._read()

    def fair_charge(self, charged: float, silent: bool = False) -> float:
        cpu, waited = self._read()
        cpu_before, waited_before = self._at_move_start
        waited -= waited_before
        # The kernel drops a wait if the group wanted a core for less than one tick in all.
        if not waited and charged < 2 * self._tick:
            waited = self._tick
        return charge_without_wait(charged, cpu - cpu_before, waited)

    def _open(self, name: str, mode: int) -> int:
        self._descriptors.append(os.open(self._folder / name, mode))
        return self._descriptors[-1]

    def _read(self) -> tuple[float, float]:
        """Its seconds of CPU time, and the seconds in which it wanted a core and had none."""
        if self._descriptors:
            cpu = os.pread(self._cpu_stat, 64, 0).split()[1]
            waited = os.pread(self._cpu_pressure, 256, 0).rpartition(b"total=")[2]
            self._latest, self._read_at = (int(cpu) / 1e6, int(waited) / 1e6), time.monotonic()
        return self._latest

    def _read_ids(self, name: str) -> list[int]:
        try:
            return list(map(int, (self._folder / name).read_bytes().split()))
        except OSError:
            return []


def _remove_empty_groups() -> None:
    """Try again to remove closed groups. One can't go until its killed processes have ended."""
    for folder in _not_yet_empty[:]:
        with suppress(OSError):
            folder.rmdir()
            _not_yet_empty.remove(folder)
