"""Writes Snakewithus's `board` as JSON, quickly.

The board is a list of rows, each a list of squares, and each square a list of what is on it. Most
squares are empty. So the JSON of an empty board is made once, and on each turn the snakes and the
food are spliced into a copy of it.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from gamed.games.snakes.grid import Cell, Point, Rectangle


class BoardEncoder:
    """Encodes the boards of one size. Get one from `board_encoder`, so that matches share it."""

    def __init__(self, grid: Rectangle) -> None:
        row = b"[%b]" % b",".join([b"[]"] * grid.width)
        self._empty_board = b"[%b]" % b",".join([row] * grid.height)
        self._point = cache(grid.point)

        @cache
        def offset(cell: Cell) -> int:
            """The place in the empty board's JSON that is between this square's brackets."""
            x, y = grid.point(cell)
            return y * (len(row) + 1) + x * len(b"[],") + len(b"[[[")

        self._offset = offset

    def points(self, cells: Iterable[Cell]) -> list[Point]:
        return list(map(self._point, cells))

    def encode(self, objects: Mapping[Cell, bytes]) -> bytes:
        """`objects` has the JSON of what is on each square that isn't empty."""
        cells = sorted(objects)
        offsets = list(map(self._offset, cells))
        # Pieces of the empty board alternate with the objects. `map` avoids a loop in Python.
        gaps = map(slice, [0, *offsets], [*offsets, None])
        parts = [b""] * (2 * len(cells) + 1)
        parts[::2] = map(self._empty_board.__getitem__, gaps)
        parts[1::2] = map(objects.__getitem__, cells)
        return b"".join(parts)


board_encoder = lru_cache(maxsize=16)(BoardEncoder)
