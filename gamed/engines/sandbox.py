"""bubblewrap's command line for an engine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from glob import glob
from pathlib import Path

from gamed.engines.program import Allowance, Program
from gamed.engines.reach import SYSTEM, beyond_system, environment, is_system, locate
from gamed.net.commands import CannotStart

_FROM_ETC = "alternatives ld.so.* localtime java* python3* mono ssl/openssl.cnf crypto-policies"
_OPEN_FILES = 1024
_BUILT_FILE = 2**30


@cache
def _walls() -> list[str]:
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise CannotStart("bubblewrap isn't installed")
    words = [bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"]
    words += ["--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    for folder in SYSTEM:
        if os.path.islink(folder):
            words += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            words += ["--ro-bind", folder, folder]
    for pattern in _FROM_ETC.split():
        words += [
            word for path in glob(f"/etc/{pattern}") for word in ("--ro-bind-try", path, path)
        ]
    return words


def confine(program: Program, command: Sequence[str], *, building: bool = False) -> list[str]:
    """The sandbox's command line, without its status file, for a command that `locate` gave."""
    allowance, home = Allowance.model_validate(program.allowance), Path(program.home)
    words = list(_walls())
    for folder in ("/tmp", "/dev/shm"):
        words += ["--size", f"{allowance.scratch:d}", "--tmpfs", folder]
    executable = Path(command[0])
    own = program.whole and executable.is_relative_to(home)
    shown = beyond_system(program, executable)
    for path in shown:
        words += ["--ro-bind", str(path), str(path)]
    masked = [secret for secret in map(Path, program.secrets) if secret.exists()]
    for secret in masked:
        words += (
            ["--tmpfs", str(secret)] if secret.is_dir() else ["--ro-bind", os.devnull, str(secret)]
        )
    if program.whole:
        words += ["--bind" if building else "--ro-bind", program.files or str(home), str(home)]
    else:
        words += ["--dir", str(home)]
    named = [] if program.whole else program.named_files()
    for file in dict.fromkeys([*named, *[executable] * (not own)]):
        if not is_system(file) and not any(map(file.is_relative_to, shown)):
            words += ["--ro-bind", str(file), str(file)]
    for folder in (*(str(secret) for secret in masked if secret.is_dir()), "/dev", "/"):
        words += ["--remount-ro", folder]
    largest = _BUILT_FILE if building else allowance.scratch
    limits = [f"--nproc={allowance.processes + 2}", f"--fsize={largest:d}", "--core=0"]
    limits.append(f"--nofile={_OPEN_FILES}")
    return [*words, "--chdir", str(home), "--", "prlimit", *limits, "--", *command]


def trouble() -> str | None:
    """Why the sandbox can't work here, if it can't."""
    program = Program(command=("true",), home="/tmp", whole=False)
    try:
        done = subprocess.run(
            confine(program, locate(program, program.command)),
            env=environment(program),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
        )
    except (CannotStart, OSError, subprocess.TimeoutExpired) as error:
        why = str(error)
    else:
        if not done.returncode:
            return None
        why = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (
        f"the sandbox can't run here ({why}). It needs bubblewrap 0.8 or later and user "
        "namespaces. For programs that you trust, write sandbox: false"
    )
