"""What the house bots know of hazards: which cells they can't survive, and what a way will cost.

Among hazards, the distance to food says little, since the straight way may cost all of a snake's
health. So ways are measured in health, by Dijkstra's search.
"""

from collections.abc import Mapping
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from gamed.core.steps import Steps
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.position import SnakeRules

_MOST_CELLS = 400
_CELLS_IN_A_STEP = 75
# Below this health, a hazard that heals is sought as food is.
_HEALTH_TO_SEEK_HEALING = 50


class Way(NamedTuple):
    """What lies beyond a first move, in health. A figure is infinite if the snake can't pay it."""

    to_safety: float
    """The damage that it takes before it is on a harmless cell."""
    to_food: float
    """All the health that it spends to reach food."""


def has_hazards(position: SnakeRules) -> bool:
    """Whether there are hazards that make a difference. Where tails stay, health is restored."""
    return bool(position.hazards and position.hazard_damage) and not position.tails_stay


def deadly_cells(position: SnakeRules, health: int) -> list[Cell]:
    """The hazards that a snake with this health would die in, even if it entered them now."""
    damage, food = position.hazard_damage, position.food
    if damage <= 0:
        return []
    stacks = position.hazards.items()
    return [cell for cell, count in stacks if 1 + count * damage >= health and cell not in food]


def find_way(
    position: SnakeRules, free_on: Mapping[Cell, int], health: int, start: Cell
) -> Steps[Way]:
    """Find the cheapest ways that begin with a move to `start`.

    `free_on` gives the first move that may end on each cell that is taken now.
    """
    seeks_healing = health < _HEALTH_TO_SEEK_HEALING
    to_safety = inf
    first_damage = max(0, position.damage_at(start))
    # An item is a way: the health that it has spent, its number of moves, and its last cell.
    ways, seen = [(1 + first_damage, 1, start)], {start}
    for visited in range(1, _MOST_CELLS):
        if not ways:
            break
        spent, moves, cell = heappop(ways)
        damage = position.damage_at(cell)
        is_food = cell in position.food or (seeks_healing and damage < 0)
        if spent > health or (spent == health and not is_food):
            continue
        if damage <= 0:
            to_safety = min(to_safety, spent - moves)
        if is_food:
            return Way(to_safety, spent)
        for neighbour in position.grid.neighbours(cell):
            if neighbour not in seen and free_on.get(neighbour, 0) <= moves + 1:
                seen.add(neighbour)
                cost = 1 + max(0, position.damage_at(neighbour))
                heappush(ways, (spent + cost, moves + 1, neighbour))
        if visited % _CELLS_IN_A_STEP == 0:
            yield
    return Way(to_safety, inf)
