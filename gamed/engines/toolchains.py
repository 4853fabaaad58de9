"""Finds compilers and interpreters that are installed outside the system's folders.

Rust is usually installed in a home folder, and Node and Java often are. The sandbox shows such an
installation to the hand-ins that need it.
"""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

RUST = ("cargo", "rustc")
KNOWN_TOOLS = (*RUST, "java", "javac", "node", "python3", "cmake")
"""Only these are looked for on gamed's own PATH."""


@cache
def outside_system(tool: str) -> Path | None:
    """The real path of a tool that gamed can run, and that the system's PATH doesn't give."""
    found = shutil.which(tool)
    if tool in RUST:
        found = _in_rust_toolchain(tool)
    elif shutil.which(tool, path=SYSTEM_PATH):
        return None
    elif tool == "python3":
        found = sys.executable  # What is on the PATH may be pyenv's script, and not a Python.
    path = Path(found).resolve() if found else None
    return path if path and str(path.parent) not in SYSTEM_PATH.split(":") else None


def _in_rust_toolchain(tool: str) -> str | None:
    """What rustup puts on the PATH only passes a call on, and needs its user's home folder."""
    try:
        asked = ["rustc", "--print", "sysroot"]
        done = subprocess.run(
            asked, cwd="/", capture_output=True, text=True, timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return shutil.which(tool, path=f"{done.stdout.strip()}/bin")
