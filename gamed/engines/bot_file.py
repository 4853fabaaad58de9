"""Reads the `bot.yaml` in a hand-in's folder. Its author isn't trusted, unlike the organiser."""

import os
import re
from pathlib import Path

from gamed.engines.entrant_keys import BotFileKeys, DefaultKeys, with_engine_options
from gamed.engines.toolchains import SYSTEM_PATH
from gamed.hosted import HostedGame
from gamed.util.json_types import JsonObject
from gamed.util.user_file import UserFile

BOT_FILE = "bot.yaml"


def read_keys(
    folder: Path, game: HostedGame, defaults: JsonObject, entry: JsonObject
) -> DefaultKeys:
    """The organiser's defaults, overridden by the folder's `bot.yaml`, and then by its `entry`.

    An entry that has a command says everything, so the `bot.yaml` is then not read. Raises
    `BadFile` or ValueError for a problem in the hand-in, and OSError if it can't be read.
    """
    model = with_engine_options(DefaultKeys, game)
    organisers = model.model_validate(with_defaults(entry, defaults))
    if entry.get("command"):
        return organisers
    path = folder / BOT_FILE
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise ValueError(f"{BOT_FILE} should be a plain file")
    if not path.exists():
        if misnamed := _misnamed_bot_file(folder):
            raise ValueError(f"{misnamed} should be called {BOT_FILE}")
        return organisers
    file = UserFile(path)
    file.validate(with_engine_options(BotFileKeys, game), file.data)
    for key in game.engine_options.FOR_THE_ORGANISER:
        if key in file.data:
            file.add_problem((key,), "is for the organiser to set, in the tournament's file")
    file.check()
    keys = model.model_validate(with_defaults(file.data, defaults) | entry)
    for word in _paths_named(keys):
        if _leaves_folder(word, folder) and not _is_trusted(word, organisers):
            raise ValueError(f"{word} is outside its own folder")
    return keys


def with_defaults(data: JsonObject, defaults: JsonObject) -> JsonObject:
    """Fill in an entrant's missing keys. One that has its own command gets no default build."""
    if "command" in data:
        defaults = defaults | {"build": None}
    return defaults | data


def _misnamed_bot_file(folder: Path) -> str | None:
    for path in folder.iterdir():
        if re.fullmatch(r"(?i)bot\.ya?ml(\.txt)?", path.name):
            return path.name
    return None


def _paths_named(keys: BotFileKeys) -> list[str]:
    """The programs that the keys would run, and the team's file."""
    words = [command[0] for command in (keys.command, keys.build) if command]
    if keys.team:
        words.append(keys.team)
    return words


def _leaves_folder(word: str, folder: Path) -> bool:
    # A launch resolves .. in the path's text, and not through links, so .. is never allowed.
    return ".." in Path(word).parts or not (folder / word).resolve().is_relative_to(folder)


def _is_trusted(word: str, organisers: DefaultKeys) -> bool:
    """Whether this is a system program, or one that the organiser's own defaults run."""
    commands = filter(None, (organisers.command, organisers.build))
    is_system = os.path.dirname(word) in SYSTEM_PATH.split(":")
    return is_system or any(command[0] == word for command in commands)
