"""The ways in which a map can choose where the snakes start.

A square board that is big enough has eight fixed start points, near its corners and the middles of
its edges. On any other board, or with more snakes than that, the starts are random. A map with a
layout has start cells of its own.
"""

from collections.abc import Container, Sequence
from itertools import zip_longest
from typing import TypeVar

from gamed.core.rules import Chance
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.placing import free_cell

T = TypeVar("T")

_LEAST_SIDE_FOR_FIXED_STARTS = 7
_FIXED_START_COUNT = 8


def has_fixed_starts(grid: BattlesnakeGrid, count: int) -> bool:
    is_square = grid.width == grid.height
    return is_square and grid.width >= _LEAST_SIDE_FOR_FIXED_STARTS and count <= _FIXED_START_COUNT


def fixed_starts(grid: BattlesnakeGrid, count: int, chance: Chance) -> list[Cell]:
    """Draw from the eight cells that are one step in from the wall."""
    near_walls, middle = (1, grid.width - 2), grid.centre[0]
    corners = [(x, y) for x in near_walls for y in near_walls]
    edges = [point for side in near_walls for point in ((side, middle), (middle, side))]
    # One group of points is filled before the other is used.
    first, second = (corners, edges) if chance(2) else (edges, corners)
    starts = []
    for _ in range(count):
        group = first or second
        starts.append(group.pop(chance(len(group))))
    return [grid.cell_from_api(*point) for point in starts]


def is_random_start(grid: BattlesnakeGrid, cell: Cell) -> bool:
    """Random starts have one checkerboard colour, so that any two heads can meet."""
    return grid.is_dark(cell) and grid.api_point(cell) != grid.centre


def random_starts(
    grid: BattlesnakeGrid, count: int, chance: Chance, avoid: Container[Cell] = ()
) -> list[Cell]:
    starts: list[Cell] = []

    def is_taken(cell: Cell) -> bool:
        return cell in starts or cell in avoid or not is_random_start(grid, cell)

    for _ in range(count):
        start = free_cell(grid, is_taken, chance)
        if start is None:
            raise ValueError(f"the board has start cells for {len(starts)} snakes, not {count}")
        starts.append(start)
    return starts


def spread_starts(
    grid: BattlesnakeGrid, cells: Sequence[Cell], count: int, chance: Chance
) -> list[Cell]:
    """Draw from these cells, taking one from each quarter of the board in turn.

    Cells on the middle row or column are in no quarter. They are used last, the lowest first.
    """
    if count > len(cells):
        raise ValueError(f"the map has start cells for {len(cells)} snakes, not {count}")
    quarters: dict[tuple[bool, bool], list[Cell]] = {}
    between = []
    for cell in sorted(cells, reverse=True):
        x, y = grid.point(cell)
        across, down = 2 * x + 1 - grid.width, 2 * y + 1 - grid.height
        if across and down:
            quarters.setdefault((across > 0, down > 0), []).append(cell)
        else:
            between.append(cell)
    groups = _shuffled([_shuffled(group, chance) for group in quarters.values()], chance)
    in_turn = [cell for one_of_each in zip_longest(*groups) for cell in one_of_each if cell]
    return _shuffled((in_turn + between)[:count], chance)


def _shuffled(items: Sequence[T], chance: Chance) -> list[T]:
    left = list(items)
    return [left.pop(chance(len(left))) for _ in items]
