"""A small process that kills what engines leave behind, even after gamed itself is killed.

gamed runs this file as a script. Its argument is the name of the environment variable that holds an
engine's mark, and it is sent these lines:

- `+ MARK GROUP`: an engine has started in this process group, with this mark in its environment.
- `- MARK`: that engine has ended, so any process that still has its mark is to be killed.
- `cgroup PATH`: this cgroup is to be emptied and removed at the end.

The end of the input means that gamed has gone, and then all the remaining engines are killed. The
mark finds a process that has left its engine's group. Looking for it means reading the environment
of every process, which is too slow for the reactor.
"""

import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _kill_marked(marks: set[str], not_before: float) -> None:
    for _ in range(10):  # A process may fork while it is being found.
        found = False
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if (
                    process.create_time() >= not_before
                    and process.environ().get(sys.argv[1]) in marks
                ):
                    process.kill()
                    found = True
        if not found:
            return


def _remove_cgroup(path: Path) -> None:
    for _ in range(1000):  # It can't be removed until its processes have finished ending.
        try:
            (path / "cgroup.kill").write_text("1")
            for folder, _, _ in os.walk(path, topdown=False):
                os.rmdir(folder)
            return
        except OSError:
            if not path.exists():
                return
            time.sleep(0.01)


def main() -> None:
    not_before = psutil.Process().create_time() - 1
    groups: dict[str, int] = {}
    cgroups: list[Path] = []
    unfinished = b""
    while data := os.read(sys.stdin.fileno(), 1 << 20):
        *lines, unfinished = (unfinished + data).split(b"\n")
        ended = set()
        for verb, argument in (line.decode().split(" ", 1) for line in lines):
            if verb == "cgroup":
                cgroups.append(Path(argument))
            elif verb == "+":
                mark, group = argument.split()
                groups[mark] = int(group)
            elif groups.pop(argument, None):
                ended.add(argument)
        if ended:
            started = time.process_time()
            _kill_marked(ended, not_before)
            # Rest for 50 times as long as that took, up to a second, or until the input closes.
            # When matches end in quick succession, one search then serves for many.
            input_closed = select.poll()
            input_closed.register(sys.stdin, 0)
            input_closed.poll(min(1000, 50_000 * (time.process_time() - started)))
    for leader in groups.values():
        _kill_group(leader)
    for cgroup in cgroups:
        _remove_cgroup(cgroup)
    if groups:
        _kill_marked(set(groups), not_before)


if __name__ == "__main__":
    main()
