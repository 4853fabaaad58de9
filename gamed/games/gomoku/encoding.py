"""Gomoku as arrays, for `gamed.encoding`. docs/learning.md lists the planes."""

import numpy as np
from numpy.typing import NDArray

from gamed.core.rules import Move
from gamed.games.gomoku.grid import BLACK, cells_by_move
from gamed.games.gomoku.rules import Gomoku


def shape(rules: Gomoku) -> int:
    return rules.size


def all_moves(size: int) -> list[Move]:
    return list(cells_by_move(size))


def planes(rules: Gomoku, seat: int) -> NDArray[np.float32]:
    size = rules.size
    with_wall = np.frombuffer(rules.board, np.uint8, (size + 1) ** 2).reshape(size + 1, -1)
    board = with_wall[1:, 1:]
    result = np.empty((size, size, 3), np.float32)
    result[..., 0], result[..., 1], result[..., 2] = board == seat, board == 1 - seat, seat == BLACK
    return result
