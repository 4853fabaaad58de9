"""Finding the program that a command line names, and saying why it can't run or how it ended."""

import errno
import os
import shlex
import shutil
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

TOKEN_VARIABLE = "GAMED_TOKEN"
"""The environment variable that may hold an account's token. No engine inherits it."""


class CannotStart(Exception):
    """A command can't be started. The text says why."""


class BadProgram(CannotStart):
    """The command's file exists, but isn't a program that can run."""


class HostRefused(CannotStart):
    """The host can't start the program, as when it is short of descriptors or memory."""


def without_token(variables: Mapping[str, str]) -> dict[str, str]:
    """A copy of these variables to give to a bot, which must never see its author's token."""
    return {name: value for name, value in variables.items() if name != TOKEN_VARIABLE}


def resolve(command: Sequence[str], folder: Path | None = None) -> list[str]:
    """The command with its program's full path, or an error that says why it can't run."""
    if not command:
        raise CannotStart("the command is empty")
    program = command[0]
    local = (folder or Path.cwd()) / program
    found = shutil.which(local if os.path.dirname(program) else program)
    if found:
        return [os.path.abspath(found), *command[1:]]
    if local.is_file() and os.access(local, os.X_OK):
        raise CannotStart(f"{program} is not on the PATH; did you mean ./{program}?")
    if local.is_file():
        raise CannotStart(f"{program} isn't executable: chmod +x it, or put its interpreter first")
    raise CannotStart(f"there is no program called {program}")


def check_script(path: str, name: str) -> None:
    """Raise `BadProgram` if the #! line ends in CR LF. A shell would only say "not found"."""
    with suppress(OSError), open(path, "rb") as file:
        line = file.readline(256)
        if line.startswith(b"#!") and line.endswith(b"\r\n"):
            raise BadProgram(f"{name} can't run: its #! line ends in a Windows CR LF")


def split_command(line: str) -> list[str]:
    """Split a command that was typed as one argument, unless it is a file's path with spaces."""
    if os.path.isfile(line):
        return [line]
    try:
        return shlex.split(line)
    except ValueError as error:
        raise CannotStart(f"can't read the command {line!r}: {str(error).lower()}") from None


def resolve_arguments(arguments: Sequence[str]) -> list[str]:
    """`resolve` a command that a user typed word by word, or as one argument in quotes."""
    return resolve(split_command(arguments[0]) if len(arguments) == 1 else arguments)


def describe_exit(status: int) -> str:
    """Words to follow "it", for a status as `Popen` gives it."""
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


def start_error(program: str, error: OSError) -> CannotStart:
    """The exception to raise when starting `program` failed with this error."""
    causes = {
        errno.ENOENT: "its #! line names no program, or ends in a Windows CR LF",
        errno.ENOEXEC: "it has no #! line, or was built for another system",
        errno.EACCES: "permission is denied",
    }
    if error.filename == program and error.errno in causes and os.path.exists(program):
        return BadProgram(f"{program} can't run: {causes[error.errno]}")
    return HostRefused(f"{program} can't be started: {error.strerror}")
