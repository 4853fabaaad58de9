"""Sirpent in `gamed.positions`."""

from typing import Any, Self

from gamed.core.chance import RewindableDice
from gamed.core.game import Game
from gamed.core.position import read_json, read_settings
from gamed.games.sirpent.rules import Sirpent, start
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.board import draw
from gamed.games.snakes.library_base import SnakePosition, check_bodies, read_cells
from gamed.util.json_types import JsonObject


class SirpentPosition(SnakePosition[SirpentSettings, Sirpent]):
    """A position of Sirpent. A move is a direction, such as north."""

    GAME = Game(name="sirpent", title="Sirpent", settings=SirpentSettings, rules=start, draw=draw)

    @classmethod
    def parse(
        cls, state: JsonObject | str | bytes, *, you: str | None = None, **settings: Any
    ) -> Self:
        """Read a `round` message, or the state inside it. It has neither the grid nor your name."""
        found = read_json(state)
        while "round" in found:
            found = found["round"]
        chosen, dice = read_settings(SirpentSettings, settings), RewindableDice(None)
        grid, names, turn = chosen.grid.build(), list(found["snakes"]), found.get("round_number", 0)
        bodies = [read_cells(grid, snake["segments"]) for snake in found["snakes"].values()]
        check_bodies(grid, bodies)
        rules = Sirpent(grid, bodies, (), max(chosen.max_rounds, turn + 1), dice.roll)
        rules.turn, rules.food = turn, dict.fromkeys(read_cells(grid, found.get("food", ())))
        position = cls(rules, chosen, names, dice)
        position.you = names.index(you) if you in names else None
        return position


POSITION = SirpentPosition
