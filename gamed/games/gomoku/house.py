"""The house bot, which weighs each cell by the rows that it could still be part of."""

from collections import defaultdict
from random import Random

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.gomoku.grid import EMPTY, WALL, cells
from gamed.games.gomoku.rules import Gomoku

_STONES_AT_A_TIME = 12


def think(rules: Gomoku, seat: int, rng: Random) -> Steps[Move]:
    if not rules.stones:
        middle, spread = rules.size // 2, rules.size // 8
        return f"{middle + rng.randint(-spread, spread)},{middle + rng.randint(-spread, spread)}"
    worth: defaultdict[int, float] = defaultdict(float)
    # For each colour and cell, the cells that would win next after a stone there.
    threats: list[defaultdict[int, set[int]]] = [defaultdict(set), defaultdict(set)]
    wins: list[list[int]] = [[], []]
    for count, stone in enumerate(rules.stones, 1):
        colour = rules.board[stone]
        for gaps in open_rows(rules, stone):
            if len(gaps) == 1:
                wins[colour] += gaps
            elif len(gaps) == 2:
                threats[colour][gaps[0]].add(gaps[1])
                threats[colour][gaps[1]].add(gaps[0])
            # A four that makes no second threat is worth little more than a three.
            weight = (1.0 if colour == seat else 0.8) * {2: 1.3, 3: 1.0}.get(
                len(gaps), 6.0 ** (3 - len(gaps))
            )
            for cell in gaps:
                worth[cell] += weight
        if count % _STONES_AT_A_TIME == 0:
            yield
    own_forks, their_forks = (
        [cell for cell, follow in threats[colour].items() if len(follow) > 1]
        for colour in (seat, 1 - seat)
    )
    anywhere = (cell for cell in cells(rules.size).values() if rules.board[cell] == EMPTY)
    for choices in wins[seat], wins[1 - seat], own_forks, their_forks, list(worth), anywhere:
        for cell in sorted(choices, key=lambda cell: -worth[cell] - rng.random() / 10):
            if not rules.forbids(seat, cell):
                return rules.move(cell)
            yield
    return rules.move(cell)  # Every empty cell is forbidden, and there is no passing.


def open_rows(rules: Gomoku, stone: int) -> list[list[int]]:
    """The empty cells of each row that can still win, and whose first stone is this one."""
    board, length = rules.board, rules.length
    colour = board[stone]
    found = []
    for step in rules.steps:
        start = stone
        for _ in range(length):
            end = start + length * step
            row = board[start:end:step]
            if (
                len(row) == length
                and WALL not in row
                and 1 - colour not in row
                and (rules.overline_wins[colour] or colour not in (board[start - step], board[end]))
            ):
                found.append([start + at * step for at in range(length) if row[at] == EMPTY])
            start -= step
            if board[start] != EMPTY:
                break
    return found
