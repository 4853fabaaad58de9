"""Reads an opening from a line of a file, in either of c-gomoku-cli's notations.

Both list the stones in the order of play. `offset` is `0,0, 1,-1`, with x and y counted from the
centre. `pos` is `h8i7`, with a letter for x, and a number from 1 for y.
"""

import re

from gamed.core.rules import Move

_OFFSET = re.compile(r"([-+]?\d{1,9})\s*,\s*([-+]?\d{1,9})(?:\s*,\s*|\s+|\Z)", re.ASCII)
_POS = re.compile(r"([a-z])(\d{1,9})(?!\d)[\s,]*", re.ASCII | re.IGNORECASE)


def read_opening(line: str, size: int) -> list[Move]:
    """Return the moves, which may be off the board. Raises ValueError if they can't be read."""
    line = " ".join(line.split())
    pattern = _POS if line[:1].isalpha() else _OFFSET
    moves: list[Move] = []
    index = 0
    while index < len(line):
        found = pattern.match(line, index)
        if not found:
            raise ValueError(
                f"stone {len(moves) + 1} can't be read; write 0,0, 1,-1 (from the centre) or h8i7"
            )
        if pattern is _POS:
            x, y = ord(found[1].lower()) - ord("a"), int(found[2]) - 1
        else:
            x, y = int(found[1]) + size // 2, int(found[2]) + size // 2
        moves.append(f"{x},{y}")
        index = found.end()
    return moves
