"""Draws a position of any snake game as text."""

from collections.abc import Sequence
from string import ascii_uppercase

from gamed.games.snakes.grid import Cell, Grid, Hexagon
from gamed.games.snakes.position import Position

# A larger grid is not drawn. It would fit no terminal, and cost more than the turn that it shows.
_MOST_CELLS = 10_000


def letter(seat: int) -> str:
    """The letter that stands for this seat's snake."""
    return ascii_uppercase[seat % len(ascii_uppercase)]


def draw(position: Position, names: Sequence[str]) -> str:
    """Draw the grid and a key. A head is a capital letter, its body the small one, and food *."""
    grid = position.grid
    lines = []
    if grid.area <= _MOST_CELLS:
        marks = dict.fromkeys(position.food, "*")
        for seat, snake in position.living.items():
            marks |= dict.fromkeys(snake.body, letter(seat).lower())
            marks[snake.body[0]] = letter(seat)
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
    return "\n".join(lines)


def _draw_squares(grid: Grid, marks: dict[Cell, str]) -> list[str]:
    return [" ".join(marks.get(grid.cell(x, y), ".") for x in xs) for y, xs in grid.rows.items()]


def _draw_hexagons(grid: Hexagon, marks: dict[Cell, str]) -> list[str]:
    """A cell is two lines high, and each column lies half a cell below the one on its left."""
    radius = grid.radius
    canvas = [[" "] * (2 * radius + 1) for _ in range(4 * radius + 1)]
    for y, xs in grid.rows.items():
        for x in xs:
            canvas[2 * (y + radius) + x][x + radius] = marks.get(grid.cell(x, y), ".")
    return ["  ".join(line).rstrip() for line in canvas]
