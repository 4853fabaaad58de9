"""Chooses where Battlesnake's snakes and its first food start.

A square board that is big enough has eight fixed start points, near its corners and the middles of
its edges. On any other board, or with more snakes than that, the starts are random.
"""

from itertools import product

from gamed.core.rules import Chance
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.snakes.grid import Cell, Point
from gamed.games.snakes.placing import free_cell

_LEAST_SIDE_FOR_FIXED_STARTS = 7
_FIXED_START_COUNT = 8
# Each snake starts with a food beside it, if the board is this large or the snakes are this few.
_LARGE_SIDE = 11
_FEW_SNAKES = 4


def has_fixed_starts(grid: BattlesnakeGrid, count: int) -> bool:
    is_square = grid.width == grid.height
    return is_square and grid.width >= _LEAST_SIDE_FOR_FIXED_STARTS and count <= _FIXED_START_COUNT


def fixed_starts(
    grid: BattlesnakeGrid, count: int, chance: Chance
) -> tuple[list[Cell], list[Cell]]:
    """Return the snakes' cells, which are one step in from the wall, and the food's cells."""
    near_walls, middle = (1, grid.width - 2), grid.centre[0]
    corners = [(x, y) for x in near_walls for y in near_walls]
    edges = [point for side in near_walls for point in ((side, middle), (middle, side))]
    # One group of points is filled before the other is used.
    first, second = (corners, edges) if chance(2) else (edges, corners)
    starts = []
    for _ in range(count):
        group = first or second
        starts.append(group.pop(chance(len(group))))
    food = []
    if count <= _FEW_SNAKES or grid.width >= _LARGE_SIDE:
        for start in starts:
            choices = _first_food_choices(grid, *start)
            food.append(choices[chance(len(choices))])
    food.append(grid.centre)
    start_cells = [grid.cell_from_api(*point) for point in starts]
    food_cells = [grid.cell_from_api(*point) for point in food]
    return start_cells, food_cells


def _first_food_choices(grid: BattlesnakeGrid, x: int, y: int) -> list[Point]:
    """The diagonal neighbours that lead away from the centre, other than a corner of the board."""
    walls, middle = (0, grid.width - 1), grid.centre[0]
    return [
        (x + dx, y + dy)
        for dx, dy in product((-1, 1), repeat=2)
        if max(dx * (x - middle), dy * (y - middle)) > 0
        and not (x + dx in walls and y + dy in walls)
    ]


def random_starts(grid: BattlesnakeGrid, count: int, chance: Chance) -> list[Cell]:
    """Draw start cells of one checkerboard colour, so that any two heads can meet."""
    taken = [grid.cell_from_api(*grid.centre)]
    for _ in range(count):
        start = free_cell(grid, lambda cell: cell in taken or not grid.is_dark(cell), chance)
        if start is None:
            raise ValueError(f"the board has start cells for {len(taken) - 1} snakes, not {count}")
        taken.append(start)
    return taken[1:]
