"""Reads and writes the lines of Sirpent's protocol, version 0.4.

Keys are written in the original server's order, which a client may rely on. The functions that
take a match are meant for `match.cached`, so that each line is encoded once for all who get it.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Raw

from gamed.core.rules import Move
from gamed.core.seat import MatchView
from gamed.games.sirpent.rules import Sirpent
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.grid import Cell, Grid
from gamed.net import json_codec
from gamed.util.json_types import JsonObject
from gamed.util.text import excerpt

SirpentMatch = MatchView[SirpentSettings, Sirpent]

VERSION_LINE = json_codec.line({"version": {"sirpent": "0.1.1", "protocol": "0.4"}})
REGISTER_EXAMPLE = '{"register": {"desired_name": "your name", "kind": "player"}}'
MOVE_EXAMPLE = '{"move": {"direction": "north"}}'

_MOST_CACHED_POINTS = 50_000


class Registration(NamedTuple):
    """What a client asks for in its `register` message."""

    name: str
    spectator: bool


def parse_line(line: str, depth: int) -> Registration | Move:
    """Read a client's line, or raise a ValueError that says what is wrong with it."""
    match json_codec.decode(line, depth):
        case {"move": {"direction": str(direction)}}:
            return direction.strip().lower()
        case {"register": {"desired_name": str(name), "kind": str(kind)}}:
            if kind.lower() not in ("player", "spectator"):
                raise ValueError(f"the kind should be player or spectator, not {excerpt(kind, 40)}")
            return Registration(name, kind.lower() == "spectator")
        case {"move": _}:
            raise ValueError(f"a move needs a direction, as in {MOVE_EXAMPLE}")
        case {"register": _}:
            raise ValueError(f"register needs a desired_name and a kind, as in {REGISTER_EXAMPLE}")
    raise ValueError("a message is an object with the key register or move; /help has examples")


@cache
def common_move_lines(directions: tuple[str, ...]) -> dict[str, Move]:
    """The move in each line that JSON libraries usually write, so those lines need no parsing."""
    forms = ('{"move":{"direction":"%s"}}', '{"move": {"direction": "%s"}}')
    return {form % direction: direction for form in forms for direction in directions}


def welcome_line(name: str, settings: SirpentSettings) -> bytes:
    grid = settings.grid.build().describe()
    return json_codec.line({"welcome": {"name": name, "grid": grid, **_timeout_field(settings)}})


def game_line(match: SirpentMatch, **extra_fields: float | None) -> bytes:
    game = {"uuid": match.id, "grid": match.rules.grid.describe(), "players": match.names}
    return json_codec.line({"game": {"game": game | extra_fields}})


def game_line_with_timeout(match: SirpentMatch) -> bytes:
    """The `game` line with the time limit, for a player whose `welcome` gave a different one."""
    return game_line(match, **_timeout_field(match.settings))


def _timeout_field(settings: SirpentSettings) -> dict[str, float | None]:
    return {"timeout_millis": settings.move_time and round(settings.move_time * 1000)}


def round_line(match: SirpentMatch) -> bytes:
    return json_codec.line(
        {"round": {"round": _round_state(match.rules, match.names), "game_uuid": match.id}}
    )


def outcome_line(match: SirpentMatch) -> bytes:
    outcome = {
        "winners": [match.names[seat] for seat in match.rules.winners()],
        "conclusion": _round_state(match.rules, match.names),
        "game_uuid": match.id,
    }
    return json_codec.line({"outcome": outcome})


def _round_state(rules: Sirpent, names: list[str]) -> JsonObject:
    point = _encoded_points(rules.grid).__getitem__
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


class _EncodedPoints(dict[Cell, Raw]):
    """A cache of cells as JSON. A snake lies mostly where it lay a round ago, so most are hits."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def __missing__(self, cell: Cell) -> Raw:
        if len(self) >= _MOST_CACHED_POINTS:
            self.clear()
        encoded = self[cell] = Raw(b'{"x":%d,"y":%d}' % self._grid.point(cell))
        return encoded


_encoded_points = lru_cache(maxsize=16)(_EncodedPoints)
