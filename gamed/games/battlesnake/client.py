"""The house bot as an outside client of the line port."""

from functools import partial
from typing import Any

from gamed.games.battlesnake.grid import board
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.position import Position


def _read(state: dict[str, Any]) -> tuple[Position, int]:
    told = state["board"]
    grid, snakes = board(told["width"], told["height"]), told["snakes"]
    position = Position(grid, ([grid.at(**at) for at in own["body"]] for own in snakes), 1)
    position.food = dict.fromkeys(grid.at(**at) for at in told["food"])
    seat = [snake["id"] for snake in snakes].index(state["you"]["id"])
    position.hunger, position.snakes[seat].health = True, state["you"]["health"]
    return position, seat


client = partial(SnakeClient, CALLS, _read)
