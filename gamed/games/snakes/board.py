"""Draws a position of any snake game as text."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase

from gamed.games.snakes.grid import Cell, Grid, Hexagon
from gamed.games.snakes.position import SnakeRules

# A larger grid is not drawn. It would fit no terminal, and cost more than the turn that it shows.
_MOST_CELLS = 10_000
_HIGHEST_DIGIT = 9


def letter(seat: int) -> str:
    """The letter that stands for this seat's snake."""
    return ascii_uppercase[seat % len(ascii_uppercase)]


def draw(position: SnakeRules, names: Sequence[str], paint: Callable[[str], str] = str) -> str:
    """Draw the grid and a key. A head is a capital letter, its body the small one, and food *.

    `paint` is given each mark that is put on the grid, and may colour it.
    """
    grid = position.grid
    lines = []
    if grid.area <= _MOST_CELLS:
        heals = position.hazard_damage < 0
        marks = {cell: _hazard_mark(count, heals) for cell, count in position.hazards.items()}
        marks |= dict.fromkeys(position.food, "*")
        for seat, snake in position.living.items():
            marks |= dict.fromkeys(snake.body, letter(seat).lower())
            marks[snake.body[0]] = letter(seat)
        marks = {cell: paint(mark) for cell, mark in marks.items()}
        if isinstance(grid, Hexagon):
            lines = _draw_hexagons(grid, marks)
        else:
            lines = _draw_squares(grid, marks)
    for seat, (snake, name) in enumerate(zip(position.snakes, names, strict=True)):
        if snake.cause:
            lines.append(f"{letter(seat)} is {name}, dead: {snake.detail}")
        else:
            where = grid.format_cell(snake.body[0])
            health = f", with health {snake.health}" if position.has_health else ""
            lines.append(f"{letter(seat)} is {name}, {len(snake.body)} long, at {where}{health}")
    if len(position.food) == 1:
        lines.append(f"* is food, at {grid.format_cell(*position.food)}")
    elif position.food:
        lines.append(f"* is food, on {len(position.food)} cells")
    if position.hazards:
        lines.append(_hazard_key(position))
    if grid.wraps:
        lines.append("~ is an edge that leads to the opposite one")
    return "\n".join(lines)


def _hazard_mark(count: int, heals: bool) -> str:
    if count > 1:
        return str(min(count, _HIGHEST_DIGIT))
    return "+" if heals else "#"


def _hazard_key(position: SnakeRules) -> str:
    damage = position.hazard_damage
    effect = f"gives {-damage}" if damage < 0 else f"takes {damage}"
    key = f"{_hazard_mark(1, damage < 0)} is a hazard, which {effect} health"
    if max(position.hazards.values()) > 1:
        key += f"; a digit is that many, and {_HIGHEST_DIGIT} may be more"
    return key


def _draw_squares(grid: Grid, marks: dict[Cell, str]) -> list[str]:
    rows = [[marks.get(grid.cell(x, y), ".") for x in xs] for y, xs in grid.rows.items()]
    if grid.wraps:
        edge = [" ", *"~" * len(rows[0])]
        rows = [edge, *(["~", *row, "~"] for row in rows), edge]
    return [" ".join(row) for row in rows]


def _draw_hexagons(grid: Hexagon, marks: dict[Cell, str]) -> list[str]:
    """A cell is two lines high, and each column lies half a cell below the one on its left."""
    radius = grid.radius
    canvas = [[" "] * (2 * radius + 1) for _ in range(4 * radius + 1)]
    for y, xs in grid.rows.items():
        for x in xs:
            canvas[2 * (y + radius) + x][x + radius] = marks.get(grid.cell(x, y), ".")
    return ["  ".join(line).rstrip() for line in canvas]
