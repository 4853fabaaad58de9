"""bubblewrap's command line for an engine."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from glob import glob
from pathlib import Path

from gamed.engines import syscall_filter
from gamed.engines.command_line import CannotStart
from gamed.engines.environment import SYSTEM, beyond_system, environment, is_system, locate
from gamed.engines.program import Allowance, Program

_FROM_ETC = "alternatives ld.so.* localtime java* python3* mono ssl/openssl.cnf crypto-policies"
_OPEN_FILES = 1024
# A build is stopped when a look finds it over its limit. This much more keeps the host's memory
# safe between two looks, and lets the look see that the limit was passed.
_BUILD_SLACK = 2**24

OUTPUT_FILE = 9
"""The descriptor on which the engine's stdout passes through bubblewrap.

bubblewrap's own two processes keep their stdout open, and close this. So when the engine closes
its output, the pipe ends.
"""
_RUN = f'exec "$@" >&{OUTPUT_FILE} {OUTPUT_FILE}>&-'
# A build says that its empty folder is there, and waits until gamed has put its files in.
_RUN_WHEN_FILLED = f'exec >&{OUTPUT_FILE} {OUTPUT_FILE}>&- && echo && read -r _ && exec "$@"'

_CURES = {
    "apparmor": (
        "AppArmor keeps bubblewrap from using user namespaces, as on Ubuntu 24.04. As root, save "
        "'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' as "
        "/etc/apparmor.d/bwrap, and run: systemctl reload apparmor"
    ),
    "container": (
        "In Docker, add --security-opt seccomp=unconfined --security-opt apparmor=unconfined "
        "--security-opt systempaths=unconfined; in Podman, --security-opt unmask=ALL. Outside a "
        "container, see that the sysctl user.max_user_namespaces is above 0"
    ),
    "packages": "It needs Linux, with bubblewrap 0.8 or later and libseccomp",
}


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
    """The sandbox's command line, without its options for files, for a command that `locate` gave.

    Whoever starts it must give it `OUTPUT_FILE`.
    """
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
    largest = allowance.disk + _BUILD_SLACK if building else allowance.scratch
    if building:
        words += ["--size", f"{largest:d}", "--tmpfs", str(home)]
    elif program.whole:
        words += ["--ro-bind", program.files or str(home), str(home)]
    else:
        words += ["--dir", str(home)]
    named = [] if program.whole else program.named_files()
    for file in dict.fromkeys([*named, *[executable] * (not own)]):
        visible = is_system(file) or any(map(file.is_relative_to, shown))
        if copy := program.copy_of(file):  # Nothing can be mounted on a link that is shown.
            words += ["--ro-bind", str(copy), str(file.resolve() if visible else file)]
        elif not visible:
            words += ["--ro-bind", str(file), str(file)]
    for folder in (*(str(secret) for secret in masked if secret.is_dir()), "/dev", "/"):
        words += ["--remount-ro", folder]
    limits = [f"--nproc={allowance.processes + 2}", f"--fsize={largest:d}", "--core=0"]
    limits.append(f"--nofile={_OPEN_FILES}")
    words += ["--chdir", str(home), "--", "/bin/sh", "-c", _RUN_WHEN_FILLED if building else _RUN]
    return [*words, "sh", "prlimit", *limits, "--", *command]


def trouble() -> str | None:
    """Why the sandbox can't work here, if it can't, and what would cure that."""
    program = Program(command=("true",), home="/tmp", whole=False)
    try:
        bwrap, *words = confine(program, locate(program, program.command))
        done = subprocess.run(
            ["/bin/sh", "-c", f'exec "$@" {OUTPUT_FILE}>&1', "sh", bwrap, "--seccomp", "0", *words],
            env=environment(program),
            input=syscall_filter.compiled(),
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
        f"the sandbox can't run here ({why}). {cure(why)}. Only for programs that you trust, "
        "write sandbox: false"
    )


def cure(complaint: str) -> str:
    """What lets the sandbox run, given what bubblewrap said."""
    if re.search("uid map|RTM_NEW", complaint):
        return _CURES["apparmor"]
    refused = re.search("namespace|not permitted|Permission denied", complaint)
    return _CURES["container" if refused else "packages"]
