"""Starts `reaper_script.py`, which kills what engines leave behind, and tells it of each engine."""

import atexit
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

MARK = "GAMED_ENGINE"
"""The name of the environment variable that holds an engine's mark."""


@cache
def start() -> IO[bytes]:
    """Start the reaper if it isn't running, and return its stdin."""
    child = subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("reaper_script.py"), MARK],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        bufsize=0,
    )
    atexit.register(child.communicate)
    assert child.stdin
    return child.stdin


def watch(mark: str, group: int) -> None:
    """Say that an engine has started."""
    _send(f"+ {mark} {group}")


def forget(mark: str) -> None:
    """Say that an engine has ended."""
    _send(f"- {mark}")


def watch_cgroup(path: Path) -> None:
    """Have this cgroup removed when gamed ends."""
    _send(f"cgroup {path}")


def _send(line: str) -> None:
    # A reactor in a thread can outlast the exit handler that closes the pipe.
    with suppress(OSError, ValueError):
        start().write(f"{line}\n".encode())
