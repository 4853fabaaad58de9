"""The games. Each is a folder whose `game` module has a `GAME`, imported only when it is wanted.

Another package adds one by an entry point in the group `gamed.games`.
"""

from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Importing a game's rules runs this file, and must not load Twisted.
    from gamed.hosted import HostedGame


@cache
def _own() -> dict[str, str]:
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/game.py"))
    return {name: f"{__name__}.{name}.game:GAME" for name in folders}


@cache
def _all() -> dict[str, str]:
    """Other packages' too. They can't replace a game that comes with gamed."""
    found = {point.name: point.value for point in entry_points(group="gamed.games")}
    return _own() | {name: found[name] for name in sorted(found) if name not in _own()}


def names() -> list[str]:
    return list(_all())


@cache
def load(name: str) -> "HostedGame":
    """Raises KeyError for a game that isn't installed."""
    game: HostedGame = resolve_name(_own().get(name) or _all()[name])
    return game
