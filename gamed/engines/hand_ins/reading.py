"""Takes a hand-in from its author's files to a folder with its keys, ready to be frozen."""

import fnmatch
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gamed.engines import toolchains
from gamed.engines.entrant_keys import DefaultKeys
from gamed.engines.hand_ins import recipes, repairs, wrappers
from gamed.engines.hand_ins.limits import BadHandIn, HandInLimits
from gamed.engines.hand_ins.listing import HandIn
from gamed.engines.hand_ins.sources import Sources, name_some
from gamed.engines.hand_ins.unpacking import Unpacker

KeyReader = Callable[[Path], DefaultKeys]
"""Gives the keys that apply to a folder: the organiser's, and those of any `bot.yaml` in it."""

# These programs look for files that their command doesn't name.
_LOOKS_FOR = {
    "make": "*[Mm]akefile",
    "cmake": "CMakeLists.txt",
    "cargo": "Cargo.toml",
    "npm": "package.json",
    "find": "*",
}


class Contents(NamedTuple):
    """What a hand-in turned out to hold."""

    folder: Path
    """Its own folder, or a copy in the scratch folder."""
    shown_at_own_path: bool
    """Otherwise it runs at `HOME_OF_UNPACKED`."""
    keys: DefaultKeys
    """They have a `command` or a `team`."""
    runs_what_is_built: bool = False
    tools: tuple[str, ...] = ()
    passed_over: str = ""
    """The last three fields are as for a `Program`."""


def read(hand_in: HandIn, scratch: Path, limits: HandInLimits, read_keys: KeyReader) -> Contents:
    """Read a hand-in, using the folder `scratch`. Raises `BadHandIn`, or as `read_keys` does.

    A folder that has a command is taken as it is, unless the files that the command names turn out
    to be further inside.
    """
    if hand_in.folder:
        folder = hand_in.folder.resolve()
        keys = read_keys(folder)
        if keys.command or keys.team:
            if not (_names_a_file_in(folder, keys) or wrappers.holds_program(folder)):
                with suppress(BadHandIn):
                    unpacked = _unpack(hand_in, scratch, limits, read_keys)
                    if _names_a_file_in(unpacked.folder, unpacked.keys):
                        return unpacked
            has_rust = (folder / "Cargo.toml").exists()
            return Contents(folder, True, keys, tools=toolchains.RUST if has_rust else ())
    if not hand_in.paths:
        raise BadHandIn("it is only text that was typed into the platform; hand in the bot's files")
    return _unpack(hand_in, scratch, limits, read_keys)


def _unpack(hand_in: HandIn, scratch: Path, limits: HandInLimits, read_keys: KeyReader) -> Contents:
    unpacker = Unpacker(limits)
    unpacker.write(hand_in.members(), scratch, hand_in.name)
    for folder in wrappers.layers(scratch, unpacker, unpack_top=bool(hand_in.student_id)):
        keys = read_keys(folder)
        if (keys.command or keys.team) and _names_a_file_in(folder, keys):
            break
    repairs.repair(folder, _words(keys))
    sources = Sources(folder)
    tools = recipes.tools_for(sources)
    if keys.command or keys.team:
        return Contents(folder, False, keys, tools=tools)
    recipe = (
        recipes.recipe_with_build(sources, keys.build)
        if keys.build
        else recipes.recipe_for(sources)
    )
    # This skips the check of a command's length, since `recipes` has its own.
    keys = keys.model_copy(update={"command": recipe.command, "build": recipe.build})
    passed_over = name_some(recipe.passed_over, "or") if recipe.passed_over else ""
    return Contents(folder, False, keys, recipe.runs_what_is_built, tools, passed_over)


def _names_a_file_in(folder: Path, keys: DefaultKeys) -> bool:
    """Whether the command, the build or the team refers to something that is in this folder."""
    names = os.listdir(folder)
    # A folder may share its name with the program that the build is to make, as `bot` often does.
    program = os.path.normpath(keys.command[0]) if keys.command else None
    for word in _words(keys):
        # A name such as `bot.py` or `*.c`, or what a program such as `make` looks for.
        is_there = fnmatch.filter(names, _LOOKS_FOR.get(word, word))
        if is_there and (word != program or word in _LOOKS_FOR or os.path.isfile(folder / word)):
            return True
        # A module or a class, as in `-m src.bot` or `java edu.Bot`.
        module = word.replace(".", "/")
        if any(os.path.isfile(folder / f"{module}{suffix}") for suffix in (".py", ".class")):
            return True
        # A path into a sub-folder, as in `build/bot`, whose file may not exist yet.
        if "/" in word and word.partition("/")[0] in names:
            return True
    return False


def _words(keys: DefaultKeys) -> list[str]:
    """Every relative path that the keys might name, even inside a line for the shell."""
    whole = [*(keys.command or ()), *(keys.build or ()), keys.team or ""]
    pieces = re.findall(r"[\w./*+-]+", " ".join(whole))
    paths = (os.path.normpath(word) for word in (*whole, *pieces) if word.count("*") < 3)
    return [path for path in paths if path != "." and not path.startswith(("/", ".."))]
