"""What the snake games share in `gamed.positions`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from typing_extensions import TypeVar

from gamed.core.chance import RewindableDice
from gamed.core.position import Position
from gamed.core.rules import Move, Moves
from gamed.core.settings import SettingsT
from gamed.games.snakes.grid import Cell, Grid, Point
from gamed.games.snakes.position import SnakeRules

SnakeRulesT = TypeVar("SnakeRulesT", bound=SnakeRules, default=SnakeRules)


class SnakePosition(Position[SettingsT, SnakeRulesT]):
    """A position of a snake game. Every living snake moves on each turn."""

    def movers(self) -> Sequence[int]:
        return () if self.rules.over else tuple(self.rules.living)

    def legal_moves(self, seat: int) -> list[Move]:
        """Every direction, clockwise from the top. The referee accepts even a deadly one."""
        rules = self.rules
        return list(rules.grid.steps) if seat in rules.living and not rules.over else []

    def safe_moves(self, seat: int) -> list[Move]:
        """Those that meet no wall, body or deadly hazard. Another head may still be met."""
        rules = self.rules
        if seat not in rules.living or rules.over:
            return []
        return rules.safe_moves(seat) or list(rules.grid.steps)

    def key(self) -> Hashable:
        return self.rules.key()

    def _checked(self, moves: Moves | Move) -> dict[int, Move | None]:
        """Pass the usual turn, which has a direction for each living snake, without a loop."""
        rules = self.rules
        if type(moves) is dict and moves.keys() == rules.living.keys() and not rules.over:
            try:
                if rules.grid.directions.issuperset(moves.values()):
                    return moves.copy()
            except TypeError:  # A move isn't even hashable.
                pass
        return super()._checked(moves)

    def _copy_rules(self, rules: SnakeRulesT, dice: RewindableDice) -> SnakeRulesT:
        return rules.copy(dice.roll)


def read_point(point: Any) -> Point:
    """A point as the protocols write it, `{"x": 1, "y": 2}`, or as a person would, `(1, 2)`."""
    x, y = (point["x"], point["y"]) if isinstance(point, Mapping) else point
    return int(x), int(y)


def read_cells(grid: Grid, points: Iterable[Any], *, y_is_up: bool = False) -> list[Cell]:
    """Raises ValueError for a point that is off the grid."""
    cells = []
    for x, y in map(read_point, points):
        row = len(grid.rows) - 1 - y if y_is_up else y
        if x not in grid.rows.get(row, ()):
            raise ValueError(f"{x},{y} is off the board")
        cells.append(grid.cell(x, row))
    return cells


def check_bodies(grid: Grid, bodies: Sequence[Sequence[Cell]]) -> None:
    """Raise ValueError unless snakes can lie like this."""
    if not bodies:
        raise ValueError("there is no snake on the board")
    taken: set[Cell] = set()
    for seat, body in enumerate(bodies):
        if not body:
            raise ValueError(f"snake {seat} has no body")
        for cell in body:
            if cell in taken:
                raise ValueError(f"two parts of snakes are on {grid.format_cell(cell)}")
            taken.add(cell)
        for one, other in pairwise(body):
            if grid.distance(one, other) != 1:
                ends = " to ".join(map(grid.format_cell, (one, other)))
                raise ValueError(f"snake {seat} has a gap, from {ends}")
