"""The house bot as an outside client of Battlesnake's line port."""

from functools import partial

from gamed.games.battlesnake.grid import battlesnake_grid
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.position import Position
from gamed.util.json_types import JsonObject


def _read_position(state: JsonObject) -> tuple[Position, int]:
    board, you = state["board"], state["you"]
    grid, snakes = battlesnake_grid(board["width"], board["height"]), board["snakes"]
    bodies = ([grid.cell_from_api(**point) for point in snake["body"]] for snake in snakes)
    position = Position(grid, bodies, max_turns=1)
    position.food = dict.fromkeys(grid.cell_from_api(**point) for point in board["food"])
    seat = [snake["id"] for snake in snakes].index(you["id"])
    position.has_health = True
    position.snakes[seat].health = you["health"]
    return position, seat


make_client = partial(SnakeClient, CALLS, _read_position)
