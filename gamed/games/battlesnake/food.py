"""The ways in which a map can add food."""

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import product

from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.battlesnake.position import BattlesnakeBoard
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.placing import free_cell


def food_due(position: BattlesnakeBoard) -> int:
    """How much food tops the board up to the minimum. If it needs none, one may come by chance."""
    shortfall = position.minimum_food - len(position.food)
    return shortfall if shortfall > 0 else food_due_by_chance(position)


def food_due_by_chance(position: BattlesnakeBoard) -> int:
    percent = position.spawn_chance
    return 1 if percent and position.chance(100) < percent else 0


def add_anywhere(position: BattlesnakeBoard, count: int, avoid: Container[Cell] = ()) -> None:
    """Add food, as far as there is room for it, and never beside a head."""
    grid, owners, food = position.grid, position.owners, position.food
    steps = grid.steps.values()
    beside_heads = {snake.body[0] + step for snake in position.living.values() for step in steps}

    def is_taken(cell: Cell) -> bool:
        return cell in owners or cell in food or cell in beside_heads or cell in avoid

    for _ in range(count):
        cell = free_cell(grid, is_taken, position.chance)
        if cell is None:
            break
        food[cell] = None


def add_among(position: BattlesnakeBoard, count: int, cells: Sequence[Cell]) -> None:
    """Add food on some of these cells, as far as they have no snake or food."""
    free = [cell for cell in cells if cell not in position.owners and cell not in position.food]
    for _ in range(min(count, len(free))):
        position.food[free.pop(position.chance(len(free)))] = None


def add_near_each_snake(position: BattlesnakeBoard) -> None:
    """Give each snake a food that is two moves from its start, and in no hazard."""
    for snake in position.snakes:
        cells = _outward_diagonals(position.grid, snake.body[0])
        add_among(position, 1, [cell for cell in cells if cell not in position.hazards])


@lru_cache(maxsize=1024)
def _outward_diagonals(grid: BattlesnakeGrid, cell: Cell) -> list[Cell]:
    """The diagonal neighbours that lead away from the centre, other than a corner of the board."""
    walls, middle = (0, grid.width - 1), grid.centre[0]
    x, y = grid.api_point(cell)
    return [
        grid.cell_from_api(x + dx, y + dy)
        for dx, dy in product((-1, 1), repeat=2)
        if max(dx * (x - middle), dy * (y - middle)) > 0
        and not (x + dx in walls and y + dy in walls)
    ]
