"""Chooses the cells where snakes start and where food appears."""

from collections.abc import Callable

from gamed.core.rules import Chance
from gamed.games.snakes.grid import Cell, Grid

# Snakes that start this far apart can't meet on the first move.
_SPACING = 3
_RANDOM_TRIES = 16


def start_cells(
    grid: Grid,
    count: int,
    chance: Chance,
    allowed: Callable[[Cell], bool] | None = None,
    margin: int = 1,
) -> list[Cell]:
    """Choose `count` distinct `allowed` cells, at least `margin` steps in from the rim.

    They are evenly spaced round one ring, from a random point on it, so that every snake is as far
    from the wall and from its neighbours as the others are. More rings are used only when one is
    too crowded. Raises ValueError if there are too few such cells.
    """

    def ring(depth: int) -> list[Cell]:
        return list(filter(allowed, grid.ring(depth))) if allowed else grid.ring(depth)

    # Begin a third of the way in, and move outward until a ring is long enough.
    first_depth = min(max(1, margin, grid.ring_count // 3), grid.ring_count - 1)
    cells: list[Cell] = []
    for depth in range(first_depth, margin - 1, -1):
        cells = ring(depth)
        if len(cells) >= _SPACING * count:
            break
    if len(cells) < count * 2:
        # Add every second ring, which leaves gaps. The gaps are used only if the snakes won't fit.
        for depth in range(margin + 2, grid.ring_count, 2):
            if len(cells) >= _SPACING * count:
                break
            cells += ring(depth)
        for depth in range(margin + 1, grid.ring_count, 2):
            if len(cells) >= count:
                break
            cells += ring(depth)
    if len(cells) < count:
        raise ValueError(f"the grid has start cells for {len(cells)} snakes, not for {count}")
    first = chance(len(cells))
    return [cells[(first + seat * len(cells) // count) % len(cells)] for seat in range(count)]


def free_cell(grid: Grid, is_taken: Callable[[Cell], bool], chance: Chance) -> Cell | None:
    """Draw evenly from the cells that aren't taken, or return None if all are."""
    # A random try costs the same on a grid of any size. Only a crowded grid's cells get listed.
    for _ in range(_RANDOM_TRIES):
        cell = grid.nth_cell(chance(grid.area))
        if not is_taken(cell):
            return cell
    free = [cell for cell in grid.cells() if not is_taken(cell)]
    return free[chance(len(free))] if free else None
