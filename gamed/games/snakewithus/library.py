"""Snakewithus in `gamed.positions`."""

from typing import Any, Self

from gamed.core.chance import RewindableDice
from gamed.core.game import Game
from gamed.core.position import read_json, read_settings
from gamed.games.snakes.board import draw
from gamed.games.snakes.grid import rectangle
from gamed.games.snakes.library_base import SnakePosition, check_bodies, read_cells
from gamed.games.snakewithus.rules import DIRECTIONS, Snakewithus, start
from gamed.games.snakewithus.settings import SnakewithusSettings
from gamed.util.json_types import JsonObject


class SnakewithusPosition(SnakePosition[SnakewithusSettings, Snakewithus]):
    """A position of Snakewithus. A move is n, e, s or w."""

    GAME = Game(
        name="snakewithus",
        title="Snakewithus",
        settings=SnakewithusSettings,
        rules=start,
        draw=draw,
    )

    @classmethod
    def parse(cls, state: JsonObject | str | bytes, **settings: Any) -> Self:
        """Read the body of a `tick`. The seats are those of the living snakes, in its order."""
        tick = read_json(state)
        board, turn = tick["board"], tick.get("turn_num", 0)
        size = {"width": len(board[0]), "height": len(board)}
        chosen, dice = read_settings(SnakewithusSettings, settings | size), RewindableDice(None)
        grid = rectangle(chosen.width, chosen.height, DIRECTIONS)
        living = [snake for snake in tick["snakes"] if snake.get("status") != "dead"]
        bodies = [read_cells(grid, reversed(snake["queue"])) for snake in living]
        check_bodies(grid, bodies)
        rules = Snakewithus(grid, bodies, max(chosen.max_turns, turn + 1), dice.roll)
        rules.turn = turn
        for snake, told in zip(rules.snakes, living, strict=True):
            snake.growing = told.get("ate_last_turn", False)
        for y, row in enumerate(board):
            for x, square in enumerate(row):
                if square and square[0]["type"] == "food":
                    rules.food[grid.cell(x, y)] = None
        position = cls(rules, chosen, [snake["name"] for snake in living], dice)
        ids = [snake["id"] for snake in living]
        position.you = ids.index(tick["client_id"]) if tick.get("client_id") in ids else None
        return position


POSITION = SnakewithusPosition
