"""Reads a map's fixed layout from a picture in text, which has one character for each cell."""

from dataclasses import dataclass

from gamed.games.battlesnake.grid import LARGEST_SIDE, SMALLEST_SIDE, battlesnake_grid
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.position import Hazards

_OPEN, _START, _FOOD, _FOOD_SPOT = ".", "S", "*", "+"
_HAZARDS = {"#": 1} | {str(count): count for count in range(1, 10)}
_SYMBOLS = {_OPEN, _START, _FOOD, _FOOD_SPOT, *_HAZARDS}
_KEY = ". (open), # (hazard), 1 to 9 (stacked hazards), S (start), * (food) or + (food may appear)"
_SIDES = f"a map's side is from {SMALLEST_SIDE} to {LARGEST_SIDE} cells"


@dataclass(frozen=True)
class Layout:
    """What a picture shows."""

    picture: str
    """The picture in its plainest form: a line for each row, from the top, with no spaces."""
    width: int
    height: int
    hazards: Hazards
    starts: list[Cell]
    food: list[Cell]
    food_spots: list[Cell]


def read_layout(text: str) -> Layout:
    """Raise a ValueError that names the line, if the text is no picture."""
    rows = _read_rows(text)
    grid = battlesnake_grid(len(rows[0]), len(rows))
    symbols = dict(zip(grid.cells(), "".join(rows), strict=True))

    def cells_with(wanted: str) -> list[Cell]:
        return [cell for cell, symbol in symbols.items() if symbol == wanted]

    return Layout(
        picture="\n".join(rows),
        width=grid.width,
        height=grid.height,
        hazards={cell: _HAZARDS[symbol] for cell, symbol in symbols.items() if symbol in _HAZARDS},
        starts=cells_with(_START),
        food=cells_with(_FOOD),
        food_spots=cells_with(_FOOD_SPOT),
    )


def _read_rows(text: str) -> list[str]:
    rows: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = _read_row(line)
            if rows and len(row) != len(rows[0]):
                raise ValueError(f"has {len(row)} cells, and the first row has {len(rows[0])}")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        rows.append(row)
        if len(rows) > LARGEST_SIDE:
            raise ValueError(f"has more than {LARGEST_SIDE} rows; {_SIDES}")
    if not rows:
        raise ValueError(f"is empty; draw a line for each row, in which a cell is {_KEY}")
    if min(len(rows), len(rows[0])) < SMALLEST_SIDE:
        raise ValueError(f"is {len(rows[0])} by {len(rows)}; {_SIDES}")
    return rows


def _read_row(line: str) -> str:
    """Cells may have spaces between them, as gamed draws them, but a space is never a cell."""
    words = line.replace(_START.lower(), _START).split()
    row = "".join(words)
    if unknown := next((symbol for symbol in row if symbol not in _SYMBOLS), None):
        raise ValueError(f"{unknown!r} is not a cell; write {_KEY}")
    if len(words) not in (1, len(row)):
        raise ValueError("has a space between only some of its cells; write . for an open cell")
    if len(row) > LARGEST_SIDE:
        raise ValueError(f"has {len(row)} cells; {_SIDES}")
    return row
