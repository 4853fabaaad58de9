"""The games. Each is a folder whose `game` module has a `GAME`, imported only when it is wanted.

Another package adds one by an entry point in the group `gamed.games`.
"""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Importing a game's rules runs this file, and must not load Twisted.
    from gamed.hosted import HostedGame


def folders_with(file_name: str) -> list[str]:
    """The names of gamed's own games that have this file."""
    return sorted(path.parent.name for path in Path(__file__).parent.glob(f"*/{file_name}"))


@cache
def _own() -> dict[str, str]:
    return {name: f"{__name__}.{name}.game:GAME" for name in folders_with("game.py")}


@cache
def _all() -> dict[str, str]:
    """Other packages' too. They can't replace a game that comes with gamed."""
    from importlib.metadata import entry_points  # It is slow to import.

    found = {point.name: point.value for point in entry_points(group="gamed.games")}
    return _own() | {name: found[name] for name in sorted(found) if name not in _own()}


def names() -> list[str]:
    return list(_all())


def is_installed(name: str) -> bool:
    return name in _own() or name in _all()


def folder_of(name: str) -> Path:
    """Where a game's files are. One of gamed's own isn't loaded to find that out."""
    return Path(__file__).with_name(name) if name in _own() else load(name).folder


@cache
def load(name: str) -> "HostedGame":
    """Raises KeyError for a game that isn't installed."""
    game: HostedGame = resolve_name(_own().get(name) or _all()[name])
    return game
