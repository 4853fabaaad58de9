"""The lines of protocol 0.4. Keys are in the original server's order, which a client may rely on.

Those that are made from a match are meant for `match.shared`, so each is encoded once.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec import Raw

from gamed.core.match import Match
from gamed.core.rules import Move
from gamed.games.sirpent.rules import Sirpent
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.grid import Cell, Grid
from gamed.net import json_codec
from gamed.util.text import excerpt

VERSION = json_codec.line({"version": {"sirpent": "0.1.1", "protocol": "0.4"}})
REGISTER = '{"register": {"desired_name": "your name", "kind": "player"}}'
MOVE = '{"move": {"direction": "north"}}'

_MOST_POINTS = 50_000


class Registration(NamedTuple):
    name: str
    spectator: bool


def read(line: str, depth: int) -> Registration | Move:
    """What a client's line says, or a ValueError that says what is wrong with it."""
    match json_codec.decode(line, depth):
        case {"move": {"direction": str(direction)}}:
            return direction.strip().lower()
        case {"register": {"desired_name": str(name), "kind": str(kind)}}:
            if kind.lower() not in ("player", "spectator"):
                raise ValueError(f"the kind should be player or spectator, not {excerpt(kind, 40)}")
            return Registration(name, kind.lower() == "spectator")
        case {"move": _}:
            raise ValueError(f"a move needs a direction, as in {MOVE}")
        case {"register": _}:
            raise ValueError(f"register needs a desired_name and a kind, as in {REGISTER}")
    raise ValueError("a message is an object with the key register or move; /help has examples")


@cache
def usual_moves(directions: tuple[str, ...]) -> dict[str, Move]:
    """Move lines as JSON libraries write them, which need no parsing."""
    forms = ('{"move":{"direction":"%s"}}', '{"move": {"direction": "%s"}}')
    return {form % way: way for form in forms for way in directions}


def welcome_line(name: str, settings: SirpentSettings) -> bytes:
    grid = settings.grid.build().describe()
    return json_codec.line({"welcome": {"name": name, "grid": grid, **_timeout(settings)}})


def game_line(match: Match, **more: Any) -> bytes:
    game = {"uuid": match.id, "grid": match.rules.grid.describe(), "players": match.names}
    return json_codec.line({"game": {"game": game | more}})


def timed_game_line(match: Match) -> bytes:
    """For a player whose `welcome` gave another time."""
    return game_line(match, **_timeout(match.settings))


def _timeout(settings: SirpentSettings) -> dict[str, float | None]:
    return {"timeout_millis": settings.move_time and round(settings.move_time * 1000)}


def round_line(match: Match) -> bytes:
    return json_codec.line(
        {"round": {"round": _state(match.rules, match.names), "game_uuid": match.id}}
    )


def outcome_line(match: Match) -> bytes:
    outcome = {
        "winners": [match.names[seat] for seat in match.rules.winners()],
        "conclusion": _state(match.rules, match.names),
        "game_uuid": match.id,
    }
    return json_codec.line({"outcome": outcome})


def _state(rules: Sirpent, names: list[str]) -> dict[str, Any]:
    point = _points(rules.grid).__getitem__
    return {
        "round_number": rules.turn,
        "food": [*map(point, rules.food)],
        "eaten": {names[seat]: point(cell) for seat, cell in rules.eaten.items()},
        "snakes": {
            names[seat]: {"segments": [*map(point, snake.body)]}
            for seat, snake in rules.living.items()
        },
        "directions": {names[seat]: direction for seat, direction in rules.directions.items()},
        "casualties": {names[seat]: rules.snakes[seat].cause for seat in rules.casualties},
    }


class _Points(dict[Cell, Raw]):
    """Cells as JSON. A snake lies mostly where it lay a round ago, so few are encoded anew."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def __missing__(self, cell: Cell) -> Raw:
        if len(self) >= _MOST_POINTS:
            self.clear()
        encoded = self[cell] = Raw(b'{"x":%d,"y":%d}' % self._grid.point(cell))
        return encoded


_points = lru_cache(maxsize=16)(_Points)
