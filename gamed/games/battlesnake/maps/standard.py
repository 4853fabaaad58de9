"""The standard map, whose hooks every other map inherits, and those that have no layout."""

from collections import Counter
from collections.abc import Sequence

from gamed.core.rules import Chance
from gamed.games.battlesnake import food, placing
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.battlesnake.position import BattlesnakeBoard
from gamed.games.snakes.grid import Cell, Point
from gamed.games.snakes.position import Hazards
from gamed.games.snakes.settings import dark_squares

Size = tuple[int, int]
"""A width and a height."""

# Each snake starts with a food near it, if the board is this large or the snakes are this few.
_LARGE_SIDE = 11
_FEW_SNAKES = 4


class GameMap:
    """The standard map. Another map overrides its hooks: `choose_starts`, `set_up`, `after_turn`.

    Matches share a map, so it keeps no state. All its luck comes from the position's `chance`.
    """

    sizes: Sequence[Size] = ()
    """The boards that it can be played on. If there are none, any will do."""
    leaves_trails = False
    """This tells the house bots what `after_turn` does. See `SnakeRules.leaves_trails`."""

    def __init__(self, name: str, summary: str) -> None:
        self.name, self.summary = name, summary

    def capacity(self, width: int, height: int) -> int:
        """How many snakes can start on a board of this size. None starts in the centre."""
        return dark_squares(width, height) - 1

    def choose_starts(self, grid: BattlesnakeGrid, count: int, chance: Chance) -> list[Cell]:
        if placing.has_fixed_starts(grid, count):
            return placing.fixed_starts(grid, count, chance)
        return placing.random_starts(grid, count, chance)

    def set_up(self, position: BattlesnakeBoard) -> None:
        """Place the first food and hazards, once the snakes are on the board."""
        grid, count = position.grid, len(position.snakes)
        if not placing.has_fixed_starts(grid, count):
            food.add_anywhere(position, count)
            return
        if count <= _FEW_SNAKES or grid.width >= _LARGE_SIDE:
            food.add_near_each_snake(position)
        position.food[grid.cell_from_api(*grid.centre)] = None

    def after_turn(self, position: BattlesnakeBoard) -> None:
        """Change the food and hazards after the ruleset's stages. The turn isn't yet counted."""
        if count := food.food_due(position):
            food.add_anywhere(position, count)


class Empty(GameMap):
    """The standard starts, and never any food."""

    def set_up(self, position: BattlesnakeBoard) -> None:
        pass

    def after_turn(self, position: BattlesnakeBoard) -> None:
        pass


class Royale(GameMap):
    """The shrinking board as a map, so that it can be played under any ruleset."""

    def after_turn(self, position: BattlesnakeBoard) -> None:
        super().after_turn(position)
        position.hazards = position.shrink_if_due()


class SnailMode(GameMap):
    """A tail leaves as many hazards as its snake is long, and every stack loses one each turn."""

    leaves_trails = True

    def after_turn(self, position: BattlesnakeBoard) -> None:
        super().after_turn(position)
        bodies = [snake.body for snake in position.living.values()]
        heads = {body[0] for body in bodies}
        hazards = Counter({cell: n - 1 for cell, n in position.hazards.items() if n > 1})
        # A head that follows right behind a tail is spared.
        hazards.update(
            {cell: n for cell, n in position.coming_hazards.items() if cell not in heads}
        )
        position.hazards = hazards
        position.coming_hazards = coming_trails(position)


def coming_trails(position: BattlesnakeBoard) -> Hazards:
    """What the tails will leave in snail mode. A doubled tail won't leave its cell next turn."""
    bodies = (snake.body for snake in position.living.values())
    return {body[-1]: len(body) for body in bodies if body[-1] != body[-2]}


_POOLS: dict[Size, list[list[Point]]] = {
    (11, 11): [[(3, 3), (7, 7)], [(3, 7), (7, 3)], [(3, 5), (7, 5)], [(5, 3), (5, 7)]],
    (7, 7): [[(3, 3)]],
    (19, 19): [[(5, 5), (5, 13), (13, 5), (13, 13)], [(5, 10), (10, 5), (10, 13), (13, 10)]],
}
"""For each size of board, the sets of pools that a match draws one of."""


class HealingPools(GameMap):
    """A few single hazards, of which one goes every `shrink_every` turns."""

    sizes = tuple(_POOLS)

    def set_up(self, position: BattlesnakeBoard) -> None:
        super().set_up(position)
        grid = position.grid
        choices = _POOLS[grid.width, grid.height]
        pools = choices[position.chance(len(choices))]
        position.hazards = {grid.cell_from_api(*point): 1 for point in pools}

    def after_turn(self, position: BattlesnakeBoard) -> None:
        super().after_turn(position)
        every = position.shrink_every
        if position.hazards and position.turn and every and position.turn % every == 0:
            pools = dict(position.hazards)
            del pools[list(pools)[position.chance(len(pools))]]
            position.hazards = pools
