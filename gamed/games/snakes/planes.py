"""Any snake game as arrays, for `gamed.encoding`. docs/learning.md lists the planes.

The other snakes share their planes, and the dead are left out. So the planes don't depend on the
order of the seats, which a bot isn't always told.
"""

import numpy as np
from numpy.typing import NDArray

from gamed.core.rules import Move
from gamed.games.snakes.grid import Grid
from gamed.games.snakes.position import SnakeRules

(
    _ON_THE_BOARD,
    _FOOD,
    _OWN_HEAD,
    _OWN_BODY,
    _SHORTER_HEADS,
    _OTHER_HEADS,
    _OTHER_BODIES,
    _HAZARDS,
    _OWN_HEALTH,
) = _PLANES = range(9)
_FULL_HEALTH = 100


def shape(rules: SnakeRules) -> Grid:
    return rules.grid


def all_moves(grid: Grid) -> list[Move]:
    return list(grid.steps)


def planes(rules: SnakeRules, seat: int) -> NDArray[np.float32]:
    grid, own = rules.grid, rules.snakes[seat]
    by_cell = np.zeros((len(grid.inside), len(_PLANES)), np.float32)
    by_cell[:, _ON_THE_BOARD] = np.frombuffer(grid.inside, np.uint8)
    by_cell[:, _OWN_HEALTH] = own.health / _FULL_HEALTH if rules.has_health else 1
    for cell in rules.food:
        by_cell[cell, _FOOD] = 1
    for cell, count in rules.hazards.items():
        by_cell[cell, _HAZARDS] = max(-1, min(1, count * rules.hazard_damage / _FULL_HEALTH))
    for snake in rules.living.values():
        body = snake.body
        heads = _SHORTER_HEADS if len(body) < len(own.body) else _OTHER_HEADS
        heads, bodies = (_OWN_HEAD, _OWN_BODY) if snake is own else (heads, _OTHER_BODIES)
        by_cell[body[0], heads] = 1
        # A cell's value rises with the moves until it is free. The head's is 1.
        longest_wait = len(body) + snake.growing
        for wait, cell in enumerate(reversed(body), 1 + snake.growing):
            by_cell[cell, bodies] = wait / longest_wait
    return by_cell.reshape(-1, grid.stride, len(_PLANES))[1:-1, 1:-1].copy()
