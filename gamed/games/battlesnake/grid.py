"""Converts between the shared grid and the coordinates of Battlesnake's API.

In the API, 0,0 is the bottom left and up is y+1. The shared grid counts y downward, as the text
board and the browser draw it. So y is flipped only in what a bot or a person reads.
"""

from functools import lru_cache

from gamed.games.snakes.grid import Cell, Point, Rectangle

DIRECTIONS = ("up", "right", "down", "left")
SMALLEST_SIDE, LARGEST_SIDE = 3, 100


class BattlesnakeGrid(Rectangle):
    """A grid that knows the API's coordinates. Get one from `battlesnake_grid`, to share it."""

    def __init__(self, width: int, height: int, wraps: bool = False) -> None:
        super().__init__(width, height, DIRECTIONS, wraps)
        self.centre: Point = ((width - 1) // 2, (height - 1) // 2)
        """The centre, in the API's coordinates."""

    def cell_from_api(self, x: int, y: int) -> Cell:
        return self.cell(x, self.height - 1 - y)

    def api_point(self, cell: Cell) -> Point:
        x, y = self.point(cell)
        return x, self.height - 1 - y

    def format_cell(self, cell: Cell) -> str:
        return "{},{}".format(*self.api_point(cell))

    def is_dark(self, cell: Cell) -> bool:
        return sum(self.api_point(cell)) % 2 == 0


battlesnake_grid = lru_cache(maxsize=64)(BattlesnakeGrid)
