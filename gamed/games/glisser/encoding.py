"""Glisser as arrays, for `gamed.encoding`. docs/learning.md lists the planes."""

import numpy as np
from numpy.typing import NDArray

from gamed.core.rules import Move
from gamed.games.glisser.notation import DIRECTIONS, write_move
from gamed.games.glisser.position import BLOCK, PIECE, TEAMS
from gamed.games.glisser.rules import Glisser

# Four planes each hold the pieces, the blocks, the goals and the sides on which those open.
_GOALS, _OPENINGS = 8, 12


def shape(rules: Glisser) -> tuple[int, int]:
    return rules.position.width, rules.position.height


def all_moves(size: tuple[int, int]) -> list[Move]:
    xs, ys = map(range, size)
    return [write_move(x, y, direction) for y in ys for x in xs for direction in DIRECTIONS]


def planes(rules: Glisser, seat: int) -> NDArray[np.float32]:
    board, own_team = rules.position, rules.teams[seat]
    cells = np.frombuffer(board.cells, np.uint8).reshape(board.height + 2, -1)[1:-1, 1:]
    teams = [(own_team + places) % len(TEAMS) for places in range(len(TEAMS))]
    contents = np.array([kind + team for kind in (PIECE, BLOCK) for team in teams], np.uint8)
    result = np.zeros((board.height, board.width, _OPENINGS + 4), np.float32)
    result[..., :_GOALS] = cells[..., None] == contents
    for goal in board.goals:
        result[goal.y, goal.x, _GOALS + teams.index(TEAMS.index(goal.team))] = 1
        result[goal.y, goal.x, _OPENINGS + list(DIRECTIONS).index(goal.opens)] = 1
    return result
