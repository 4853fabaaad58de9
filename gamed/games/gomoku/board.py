"""Draws a Gomoku position as text, for people at a terminal."""

from collections.abc import Sequence

from gamed.games.gomoku.grid import BLACK, EMPTY, WHITE, cells_by_move
from gamed.games.gomoku.rules import Gomoku

_SYMBOLS = {BLACK: "X", WHITE: "O", EMPTY: "."}


def draw(rules: Gomoku, names: Sequence[str]) -> str:
    """Draw the board, with the winning row or else the last stone in brackets."""
    bracketed = set(rules.winning_row or rules.stones[-1:])
    cells = cells_by_move(rules.size)

    def draw_cell(x: int, y: int) -> str:
        cell = cells[f"{x},{y}"]
        symbol = _SYMBOLS[rules.board[cell]]
        return f"[{symbol}]" if cell in bracketed else f" {symbol} "

    numbers = range(rules.size)
    lines = ["y\\x" + "".join(f"{x:>2} " for x in numbers)]
    lines += [f"{y:>2} " + "".join(draw_cell(x, y) for x in numbers) for y in numbers]
    lines.append(f"X is BLACK ({names[0]}), O is WHITE ({names[1]})")
    return "\n".join(line.rstrip() for line in lines)
