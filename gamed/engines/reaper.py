"""A small process that kills what engines leave behind, even after gamed itself is killed.

It reads `+ MARK GROUP` when an engine starts and `- MARK` when it has ended. At the end of its
input every engine has ended. A process that left the engine's group is found by the mark in its
environment, which takes a look at every process, and is why this isn't done on the reactor.
After `cgroup PATH`, it also empties and removes that cgroup at the end.
"""

import atexit
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import psutil

MARK = "GAMED_ENGINE"


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


@cache
def start() -> IO[bytes]:
    child = subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        bufsize=0,
    )
    atexit.register(child.communicate)
    assert child.stdin
    return child.stdin


def watch(mark: str, group: int) -> None:
    _tell(f"+ {mark} {group}")


def forget(mark: str) -> None:
    _tell(f"- {mark}")


def watch_cgroup(path: Path) -> None:
    _tell(f"cgroup {path}")


def _tell(line: str) -> None:
    # A reactor in a thread can outlast the exit handler that closes the pipe.
    with suppress(OSError, ValueError):
        start().write(f"{line}\n".encode())


def _sweep(marks: set[str], born: float) -> None:
    for _ in range(10):  # A process may fork while it is being found.
        found = False
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.create_time() >= born and process.environ().get(MARK) in marks:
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
    born = psutil.Process().create_time() - 1
    groups: dict[str, int] = {}
    cgroups: list[Path] = []
    rest = b""
    while data := os.read(sys.stdin.fileno(), 1 << 20):
        *lines, rest = (rest + data).split(b"\n")
        ended = set()
        for word, subject in (line.decode().split(" ", 1) for line in lines):
            if word == "cgroup":
                cgroups.append(Path(subject))
            elif word == "+":
                mark, group = subject.split()
                groups[mark] = int(group)
            elif groups.pop(subject, None):
                ended.add(subject)
        if ended:
            started = time.process_time()
            _sweep(ended, born)
            # When matches end in quick succession, wait and sweep for many at once.
            hang_up = select.poll()
            hang_up.register(sys.stdin, 0)
            hang_up.poll(min(1000, 50_000 * (time.process_time() - started)))
    for leader in groups.values():
        _kill_group(leader)
    for cgroup in cgroups:
        _remove_cgroup(cgroup)
    if groups:
        _sweep(set(groups), born)


if __name__ == "__main__":
    main()
