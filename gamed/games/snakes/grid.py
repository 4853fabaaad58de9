"""The grids of squares and of hexagons that snakes move on.

A point is a pair of coordinates, and a cell is an index into a flat array that has a wall round
it. So a step is one addition, and a bounds check is one look-up. A head that has just left the grid
is on the wall, and is still a cell. On a grid that wraps, `landing` then takes it to the far side.

A grid is also seen as rings, one inside another. The ring at depth 0 is the rim.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from gamed.util.json_types import JsonObject

Cell = int
Point = tuple[int, int]

COMPASS = ("north", "east", "south", "west")

_HEXAGON_DIRECTIONS = {
    "north": (0, -1),
    "northeast": (1, -1),
    "southeast": (1, 0),
    "south": (0, 1),
    "southwest": (-1, 1),
    "northwest": (-1, 0),
}


class Grid:
    """The shape of a board: which cells it has, and which are next to each other.

    Get one from `rectangle` or `hexagon`. It never changes, so matches share it.
    """

    ring_count: int
    wraps = False
    """Whether a head that leaves by one edge comes in at the opposite one."""

    def __init__(self, rows: Mapping[int, range], directions: Mapping[str, Point]) -> None:
        """`rows` gives the range of x for each y, and `directions` what each adds to a point."""
        self.rows = rows
        self._left = min(xs[0] for xs in rows.values()) - 1
        self._top = min(rows) - 1
        self.stride = max(xs[-1] for xs in rows.values()) + 2 - self._left
        self.steps = {name: dy * self.stride + dx for name, (dx, dy) in directions.items()}
        """What each direction adds to a cell, clockwise from the top."""
        self.directions = frozenset(directions)
        self._row_cells = [
            range(self.cell(xs[0], y), self.cell(xs.stop, y)) for y, xs in rows.items()
        ]
        self._cells_before_row = [0, *accumulate(map(len, self._row_cells))]
        self.area = self._cells_before_row[-1]
        inside = bytearray(self.stride * (len(rows) + 2))
        for row in self._row_cells:
            inside[row.start : row.stop] = b"\1" * len(row)
        self.inside = bytes(inside)
        """By cell: 1 on the grid, and 0 on the wall."""
        self.landing: Sequence[Cell] = range(len(inside))
        """By cell, where a step onto it ends. That is the same cell, unless the grid wraps."""
        self.exits = _Exits(self)

    def cell(self, x: int, y: int) -> Cell:
        return (y - self._top) * self.stride + x - self._left

    def point(self, cell: Cell) -> Point:
        y, x = divmod(cell, self.stride)
        return x + self._left, y + self._top

    def format_cell(self, cell: Cell) -> str:
        """The cell's coordinates as a person reads them, such as 3,4."""
        return "{},{}".format(*self.point(cell))

    def cells(self) -> Iterator[Cell]:
        for row in self._row_cells:
            yield from row

    def nth_cell(self, index: int) -> Cell:
        """The cell at this index of `cells()`."""
        row = bisect_right(self._cells_before_row, index) - 1
        return self._row_cells[row][index - self._cells_before_row[row]]

    def neighbours(self, cell: Cell) -> list[Cell]:
        inside, landing = self.inside, self.landing
        return [end for step in self.steps.values() if inside[end := landing[cell + step]]]

    def distance(self, one: Cell, other: Cell) -> int:
        """The fewest steps from one to the other."""
        raise NotImplementedError

    def ring(self, depth: int) -> list[Cell]:
        """The cells that lie this many steps in from the rim, in order round the centre."""
        raise NotImplementedError

    def describe(self) -> JsonObject:
        """The tiling and the size, as JSON data."""
        raise NotImplementedError


class _Exits(dict[Cell, list[tuple[str, Cell]]]):
    """By cell, each direction that stays on the grid, and its end. It fills as it is read."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def __missing__(self, cell: Cell) -> list[tuple[str, Cell]]:
        grid = self._grid
        ends = ((name, grid.landing[cell + step]) for name, step in grid.steps.items())
        exits = self[cell] = [(name, end) for name, end in ends if grid.inside[end]]
        return exits


class Rectangle(Grid):
    """A grid of squares, with 0,0 at the top left."""

    def __init__(self, width: int, height: int, names: Sequence[str], wraps: bool = False) -> None:
        directions = dict(zip(names, ((0, -1), (1, 0), (0, 1), (-1, 0)), strict=True))
        super().__init__(dict.fromkeys(range(height), range(width)), directions)
        self.width, self.height = width, height
        self.ring_count = (min(width, height) + 1) // 2
        self.wraps = wraps
        if wraps:
            points = map(self.point, self.landing)
            self.landing = [self.cell(x % width, y % height) for x, y in points]

    def distance(self, one: Cell, other: Cell) -> int:
        stride = self.stride
        across, down = abs(one % stride - other % stride), abs(one // stride - other // stride)
        if self.wraps:
            return min(across, self.width - across) + min(down, self.height - down)
        return across + down

    def ring(self, depth: int) -> list[Cell]:
        x_steps, y_steps = self.width - 1 - 2 * depth, self.height - 1 - 2 * depth
        up, right, down, left = self.steps.values()
        steps = [right] * x_steps + [down] * y_steps
        if x_steps and y_steps:  # Otherwise the ring is a single line, which is already complete.
            steps += [left] * x_steps + [up] * (y_steps - 1)
        return list(accumulate(steps, initial=self.cell(depth, depth)))

    def is_dark(self, cell: Cell) -> bool:
        """Whether the cell has the checkerboard colour of 0,0."""
        return sum(self.point(cell)) % 2 == 0

    def describe(self) -> JsonObject:
        shape: JsonObject = {"tiling": "square", "width": self.width, "height": self.height}
        return shape | {"wraps": True} if self.wraps else shape


class Hexagon(Grid):
    """A hexagon made of hexagons. It has axial coordinates, with 0,0 at the centre."""

    def __init__(self, radius: int) -> None:
        rows = {
            y: range(max(-radius, -radius - y), min(radius, radius - y) + 1)
            for y in range(-radius, radius + 1)
        }
        super().__init__(rows, _HEXAGON_DIRECTIONS)
        self.radius = radius
        self.ring_count = radius + 1

    def distance(self, one: Cell, other: Cell) -> int:
        stride = self.stride
        dx, dy = one % stride - other % stride, one // stride - other // stride
        return (abs(dx) + abs(dy) + abs(dx + dy)) // 2

    def ring(self, depth: int) -> list[Cell]:
        radius = self.radius - depth
        steps = [step for step in self.steps.values() for _ in range(radius)]
        return list(accumulate(steps[:-1], initial=self.cell(-radius, radius)))

    def describe(self) -> JsonObject:
        return {"tiling": "hexagon", "radius": self.radius}


@lru_cache(maxsize=64)
def rectangle(width: int, height: int, names: tuple[str, ...] = COMPASS) -> Rectangle:
    """The shared grid of this size. `names` are the game's words for y-1, x+1, y+1 and x-1."""
    return Rectangle(width, height, names)


@lru_cache(maxsize=64)
def hexagon(radius: int) -> Hexagon:
    """The shared grid of this size."""
    return Hexagon(radius)
