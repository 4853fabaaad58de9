"""The shrinking board of royale, which is both a ruleset and a map."""

from typing import NamedTuple

from gamed.core.rules import Chance
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.snakes.position import Hazards


class SafeArea(NamedTuple):
    """A rectangle that loses a row or a column every so many turns, or never if that is 0."""

    grid: BattlesnakeGrid
    shrink_every: int
    xs: range
    ys: range
    times_shrunk: int
    outside: Hazards

    def on_turn(self, turn: int, chance: Chance) -> "SafeArea":
        """The area as it is on this turn.

        It shrinks only the first time that it is asked, since the ruleset and the map may both ask.
        """
        xs, ys = self.xs, self.ys
        if not (self.shrink_every and turn // self.shrink_every > self.times_shrunk and xs and ys):
            return self
        # Each choice is what is lost, and then what is left: at the left, right, bottom or top.
        (lost_xs, lost_ys), (xs, ys) = (
            ((xs[:1], ys), (xs[1:], ys)),
            ((xs[-1:], ys), (xs[:-1], ys)),
            ((xs, ys[:1]), (xs, ys[1:])),
            ((xs, ys[-1:]), (xs, ys[:-1])),
        )[chance(4)]
        lost = {self.grid.cell_from_api(x, y): 1 for x in lost_xs for y in lost_ys}
        outside = {**self.outside, **lost}
        return self._replace(xs=xs, ys=ys, times_shrunk=self.times_shrunk + 1, outside=outside)

    def as_seen_on(self, turn: int, hazards: Hazards) -> "SafeArea":
        """The area that these hazards leave, for a position that is read from a request."""
        safe = [self.grid.api_point(cell) for cell in self.grid.cells() if cell not in hazards]
        xs, ys = (_span([point[axis] for point in safe]) for axis in (0, 1))
        outside = {
            cell: 1
            for cell in hazards
            if not ((point := self.grid.api_point(cell))[0] in xs and point[1] in ys)
        }
        times_shrunk = turn // self.shrink_every if self.shrink_every else 0
        return self._replace(xs=xs, ys=ys, times_shrunk=times_shrunk, outside=outside)


def whole_board(grid: BattlesnakeGrid, shrink_every: int) -> SafeArea:
    return SafeArea(grid, shrink_every, range(grid.width), range(grid.height), 0, {})


def _span(numbers: list[int]) -> range:
    return range(min(numbers), max(numbers) + 1) if numbers else range(0)
