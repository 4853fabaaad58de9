"""The shrinking board of royale, which is both a ruleset and a map."""

from gamed.core.rules import Chance
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.snakes.position import Hazards


class SafeArea:
    """A rectangle that loses a row or a column every so many turns, or never if that is 0."""

    def __init__(self, grid: BattlesnakeGrid, shrink_every: int) -> None:
        self._grid, self._shrink_every = grid, shrink_every
        self._xs, self._ys = range(grid.width), range(grid.height)
        self._times_shrunk = 0
        self._outside: Hazards = {}

    def hazards_on(self, turn: int, chance: Chance) -> Hazards:
        """The cells outside the area on this turn.

        It shrinks only the first time that it is asked, since the ruleset and the map may both ask.
        """
        is_due = self._shrink_every and turn // self._shrink_every > self._times_shrunk
        if is_due and self._xs and self._ys:
            self._shrink(chance)
        return self._outside

    def _shrink(self, chance: Chance) -> None:
        xs, ys = self._xs, self._ys
        # Each choice is what is lost, and then what is left: at the left, right, bottom or top.
        (lost_xs, lost_ys), (self._xs, self._ys) = (
            ((xs[:1], ys), (xs[1:], ys)),
            ((xs[-1:], ys), (xs[:-1], ys)),
            ((xs, ys[:1]), (xs, ys[1:])),
            ((xs, ys[-1:]), (xs, ys[:-1])),
        )[chance(4)]
        lost = {self._grid.cell_from_api(x, y): 1 for x in lost_xs for y in lost_ys}
        self._outside = {**self._outside, **lost}
        self._times_shrunk += 1
