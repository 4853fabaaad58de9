"""Finds the one program that a makefile, CMake or Cargo has made."""

import filecmp
import os
from collections.abc import Iterator
from pathlib import Path, PurePath

from gamed.engines.hand_ins import file_kinds
from gamed.engines.hand_ins.limits import BadHandIn
from gamed.engines.hand_ins.sources import UNUSABLE, has_usual_name, is_not_test, prefer, the_only
from gamed.engines.program import BUILT_PROGRAM

# Build tools leave programs of their own in these.
_TOOLS_FOLDERS = ("CMakeFiles", "deps", "_deps", "incremental", "node_modules", ".venv", "venv")


def command_after_build(before: Path, after: Path, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    """The command that runs what a build has added or changed. Raises `BadHandIn`."""
    made = [file for file in _programs(after) if _was_made(before / file, after / file)]
    if not made:
        if otherwise == BUILT_PROGRAM:
            raise BadHandIn("its build made no program; add a bot.yaml with its command")
        return otherwise
    made = prefer(sorted(made, key=lambda file: (len(file.parts), file)), is_not_test)
    # A makefile often copies its program to the top, and the two are then no real choice.
    first, *others = prefer(made, has_usual_name)
    different = (file for file in others if not filecmp.cmp(after / first, after / file, False))
    program = the_only([first, *different])
    return ("java", "-jar", f"./{program}") if program.suffix == ".jar" else (f"./{program}",)


def _programs(folder: Path) -> Iterator[PurePath]:
    for parent, folders, names in os.walk(folder):
        is_cargos = ".fingerprint" in folders
        folders[:] = [name for name in folders if not (is_cargos or name in _TOOLS_FOLDERS)]
        for path in (Path(parent, name) for name in names):
            is_inside = Path(os.path.realpath(path)).is_relative_to(folder.resolve())
            if not (is_inside and path.is_file()) or UNUSABLE.search(str(path.relative_to(folder))):
                continue
            if path.suffix == ".jar" or (os.access(path, os.X_OK) and file_kinds.is_runnable(path)):
                yield path.relative_to(folder)


def _was_made(before: Path, after: Path) -> bool:
    """A copy keeps each file's time, so a new time shows that the build wrote it."""
    if not os.path.lexists(before):
        return True
    return not after.is_symlink() and before.lstat().st_mtime_ns != after.lstat().st_mtime_ns
