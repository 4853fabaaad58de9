"""The house bot as an outside client of Snakewithus's line port."""

from functools import partial

from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.grid import rectangle
from gamed.games.snakes.position import Position
from gamed.games.snakewithus.payloads import CALLS
from gamed.games.snakewithus.rules import DIRECTIONS
from gamed.util.json_types import JsonObject


def _read_position(tick: JsonObject) -> tuple[Position, int]:
    board = tick["board"]
    grid = rectangle(len(board[0]), len(board), DIRECTIONS)
    living = [snake for snake in tick["snakes"] if snake["status"] == "alive"]
    bodies = ([grid.cell(x, y) for x, y in reversed(snake["queue"])] for snake in living)
    position = Position(grid, bodies, max_turns=1)
    for snake, snake_json in zip(position.snakes, living, strict=True):
        snake.growing = snake_json["ate_last_turn"]
    for y, row in enumerate(board):
        for x, square in enumerate(row):
            if square and square[0]["type"] == "food":
                position.food[grid.cell(x, y)] = None
    return position, [snake["id"] for snake in living].index(tick["client_id"])


make_client = partial(SnakeClient, CALLS, _read_position)
