"""Reads and writes Glisser's boards and moves as text. docs/glisser.md describes the notation.

Text that can't be read raises a ValueError that says what is wrong and where.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gamed.core.rules import Move
from gamed.util.text import excerpt

# The fullest board of this size still fits in a line of 64 KiB.
LONGEST_SIDE = 128

DIRECTIONS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
"""The change in x and y for each direction."""

_ROW_ITEM = re.compile(r"(\d+)|([PB])([A-D])|G([UDLR])([A-D])", re.ASCII | re.IGNORECASE)
_MOVE = re.compile(r"(-?\d{1,9}) ?, ?(-?\d{1,9}) ?([UDLR])", re.ASCII | re.IGNORECASE)
_HINTS_BY_LETTER = {
    "P": "a piece is P and a team from a to d, such as Pa",
    "B": "a block is B and a team from a to d, such as Ba",
    "G": "a goal is G, its opening (U, D, L or R) and a team from a to d, such as GDa",
}
_GENERAL_HINT = "write a number of empty cells, a piece (Pa), a block (Ba) or a goal (GDa)"


class BoardObject(NamedTuple):
    """A piece, a block or a goal. `y` comes first, so that objects sort into reading order."""

    y: int
    x: int
    kind: Literal["piece", "block", "goal"]
    team: str
    """The letter of the team that owns it, or for a goal of the team that defends it."""
    opens: str = ""
    """For a goal, the direction of its open side."""


class Layout(NamedTuple):
    """A board as the notation describes it: its size and what stands on it."""

    width: int
    height: int
    objects: tuple[BoardObject, ...]
    """These are in reading order."""


@lru_cache(maxsize=32)
def read_board(text: str) -> Layout:
    rows = text.strip().removesuffix("/").split("/")
    if len(rows) > LONGEST_SIDE:
        raise ValueError(f"has {len(rows)} rows, and the most is {LONGEST_SIDE}")
    objects: list[BoardObject] = []
    width = 0
    for y, row in enumerate(rows):
        row_width = _read_row(row.strip(), y, objects)
        width = width or row_width
        if not row_width:
            raise ValueError(f"row y={y} is empty; write a row of 14 empty cells as 14")
        if row_width != width:
            raise ValueError(f"row y={y} has a width of {row_width}, but the top row has {width}")
    return Layout(width, len(rows), tuple(objects))


def _read_row(row: str, y: int, objects: list[BoardObject]) -> int:
    """Append the row's objects to `objects`, and return its width."""
    x = index = 0
    while index < len(row):
        found = _ROW_ITEM.match(row, index)
        if not found:
            hint = _HINTS_BY_LETTER.get(row[index].upper(), _GENERAL_HINT)
            raise ValueError(f"can't read '{excerpt(row[index:], 8)}' at x={x}, y={y}: {hint}")
        empty, kind, team, opens, defender = found.groups()
        if empty and empty[0] == "0":
            raise ValueError(f"the number at x={x}, y={y} begins with 0; write 1 or more")
        if kind:
            objects.append(BoardObject(y, x, "piece" if kind in "Pp" else "block", team.upper()))
        elif opens:
            objects.append(BoardObject(y, x, "goal", defender.upper(), opens.upper()))
        # Four digits are enough to show that a row is too wide, and int() refuses a huge number.
        x += int(empty[:4]) if empty else 1
        if x > LONGEST_SIDE:
            raise ValueError(f"row y={y} is wider than {LONGEST_SIDE} cells, which is the most")
        index = found.end()
    return x


def write_board(layout: Layout) -> str:
    rows = [""] * layout.height
    written_to = [0] * layout.height  # For each row, the x just after its last object so far.
    for y, x, kind, team, opens in layout.objects:
        rows[y] += f"{_empty_cells(x - written_to[y])}{kind[0].upper()}{opens}{team.lower()}"
        written_to[y] = x + 1
    for y, x in enumerate(written_to):
        rows[y] += _empty_cells(layout.width - x)
    return "/".join(rows)


def _empty_cells(count: int) -> str:
    return str(count) if count else ""


def read_move(text: str) -> tuple[int, int, str]:
    """Return the move's x, y and direction."""
    found = _MOVE.fullmatch(text)
    if not found:
        given = f"'{excerpt(text, 40)}' is not a move" if text else "the move is missing"
        raise ValueError(f"{given}: write x,y and one of U, D, L and R, such as 3,0D")
    return int(found[1]), int(found[2]), found[3].upper()


def write_move(x: int, y: int, direction: str) -> Move:
    return f"{x},{y}{direction}"
