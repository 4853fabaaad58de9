"""Boards and moves as text. What can't be read raises a ValueError that says what and where."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gamed.core.rules import Move
from gamed.util.text import excerpt

# The fullest board of this size still fits in a line of 64 KiB.
LONGEST_SIDE = 128

DIRECTIONS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}

_CELLS = re.compile(r"(\d+)|([PB])([A-D])|G([UDLR])([A-D])", re.ASCII | re.IGNORECASE)
_MOVE = re.compile(r"(-?\d{1,9}) ?, ?(-?\d{1,9}) ?([UDLR])", re.ASCII | re.IGNORECASE)
_FORMS = {
    "P": "a piece is P and a team from a to d, such as Pa",
    "B": "a block is B and a team from a to d, such as Ba",
    "G": "a goal is G, its opening (U, D, L or R) and a team from a to d, such as GDa",
}
_ANY_FORM = "write a number of empty cells, a piece (Pa), a block (Ba) or a goal (GDa)"


class Object(NamedTuple):
    """What fills a cell. A goal's team is the one that defends it."""

    y: int
    x: int
    kind: Literal["piece", "block", "goal"]
    team: str
    opens: str = ""


class Layout(NamedTuple):
    width: int
    height: int
    objects: tuple[Object, ...]
    """In reading order."""


@lru_cache(maxsize=32)
def read_board(text: str) -> Layout:
    rows = text.strip().removesuffix("/").split("/")
    if len(rows) > LONGEST_SIDE:
        raise ValueError(f"has {len(rows)} rows, and the most is {LONGEST_SIDE}")
    objects: list[Object] = []
    width = 0
    for y, row in enumerate(rows):
        cells = _read_row(row.strip(), y, objects)
        width = width or cells
        if not cells:
            raise ValueError(f"row y={y} is empty; write a row of 14 empty cells as 14")
        if cells != width:
            raise ValueError(f"row y={y} has a width of {cells}, but the top row has {width}")
    return Layout(width, len(rows), tuple(objects))


def _read_row(row: str, y: int, objects: list[Object]) -> int:
    """Add the row's objects, and return its width."""
    x = at = 0
    while at < len(row):
        found = _CELLS.match(row, at)
        if not found:
            form = _FORMS.get(row[at].upper(), _ANY_FORM)
            raise ValueError(f"can't read '{excerpt(row[at:], 8)}' at x={x}, y={y}: {form}")
        empty, kind, team, opens, defender = found.groups()
        if empty and empty[0] == "0":
            raise ValueError(f"the number at x={x}, y={y} begins with 0; write 1 or more")
        if kind:
            objects.append(Object(y, x, "piece" if kind in "Pp" else "block", team.upper()))
        elif opens:
            objects.append(Object(y, x, "goal", defender.upper(), opens.upper()))
        # Four digits are already too many, and int() refuses thousands.
        x += int(empty[:4]) if empty else 1
        if x > LONGEST_SIDE:
            raise ValueError(f"row y={y} is wider than {LONGEST_SIDE} cells, which is the most")
        at = found.end()
    return x


def write_board(layout: Layout) -> str:
    rows = [""] * layout.height
    filled = [0] * layout.height
    for y, x, kind, team, opens in layout.objects:
        rows[y] += f"{x - filled[y] or ''}{kind[0].upper()}{opens}{team.lower()}"
        filled[y] = x + 1
    return "/".join(f"{row}{layout.width - x or ''}" for row, x in zip(rows, filled, strict=True))


def read_move(text: str) -> tuple[int, int, str]:
    found = _MOVE.fullmatch(text)
    if not found:
        given = f"'{excerpt(text, 40)}' is not a move" if text else "the move is missing"
        raise ValueError(f"{given}: write x,y and one of U, D, L and R, such as 3,0D")
    return int(found[1]), int(found[2]), found[3].upper()


def write_move(x: int, y: int, direction: str) -> Move:
    return f"{x},{y}{direction}"
