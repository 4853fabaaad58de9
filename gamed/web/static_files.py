"""Reads the files that browsers are sent: those in `static`, and each game's own."""

import hashlib
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

from gamed import games


class StaticFile(NamedTuple):
    """A file's content, with the tag by which a browser can tell that its copy is current."""

    content: bytes
    etag: str


@cache
def read_page_file(name: str) -> StaticFile:
    """Read a file in `static`. Raises OSError."""
    return _read(files(__package__) / "static" / name)


@cache
def read_game_file(folder: str, name: str) -> StaticFile:
    """Read a file of a game, or of a folder that several games share. Raises OSError."""
    return _read(_game_folder(folder) / name)


@cache
def game_has_file(game: str, name: str) -> bool:
    return (_game_folder(game) / name).is_file()


def _game_folder(name: str) -> Traversable:
    if name in games.names():
        return games.load(name).folder
    return files(games) / name


def _read(file: Traversable) -> StaticFile:
    content = file.read_bytes()
    return StaticFile(content, f'"{hashlib.sha256(content).hexdigest()[:20]}"')
