"""How a Gomoku board is laid out in memory.

The board is one flat array with a wall round it, so that walking along a row needs no bounds check.
A *cell* is an index into that array, and a *step* is the difference between two neighbouring cells.
One column of wall serves as the right edge of each line and the left edge of the next.
"""

from functools import cache
from sys import intern

from gamed.core.rules import Move

# What a cell can hold. BLACK and WHITE are also the numbers of the two seats.
BLACK, WHITE, EMPTY, WALL = range(4)


@cache
def cells_by_move(size: int) -> dict[Move, int]:
    """Every move on a board of this size, with its cell."""
    points = ((x, y) for y in range(size) for x in range(size))
    return {intern(f"{x},{y}"): (y + 1) * (size + 1) + x + 1 for x, y in points}


@cache
def empty_board(size: int) -> bytes:
    board = bytearray([WALL]) * ((size + 2) * (size + 1) + 1)
    for cell in cells_by_move(size).values():
        board[cell] = EMPTY
    return bytes(board)


def steps(size: int) -> tuple[int, ...]:
    """The steps in the four directions of a row: across, down and along each diagonal."""
    return 1, size + 1, size + 2, size
