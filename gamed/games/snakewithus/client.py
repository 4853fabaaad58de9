"""The house bot as an outside client of the line port."""

from functools import partial
from typing import Any

from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.grid import rectangle
from gamed.games.snakes.position import Position
from gamed.games.snakewithus.payloads import CALLS
from gamed.games.snakewithus.rules import DIRECTIONS


def _read(tick: dict[str, Any]) -> tuple[Position, int]:
    board = tick["board"]
    grid = rectangle(len(board[0]), len(board), DIRECTIONS)
    living = [snake for snake in tick["snakes"] if snake["status"] == "alive"]
    bodies = ([grid.cell(x, y) for x, y in reversed(snake["queue"])] for snake in living)
    position = Position(grid, bodies, max_turns=1)
    for snake, told in zip(position.snakes, living, strict=True):
        snake.growing = told["ate_last_turn"]
    for y, row in enumerate(board):
        for x, square in enumerate(row):
            if square and square[0]["type"] == "food":
                position.food[grid.cell(x, y)] = None
    return position, [snake["id"] for snake in living].index(tick["client_id"])


client = partial(SnakeClient, CALLS, _read)
