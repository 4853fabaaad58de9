"""Gomoku's house bot, which looks at the rows that each side could still complete.

An *open row* is a line of `length` cells that holds stones of one colour only. Its empty cells are
its *gaps*. Each open row adds to the score of its gaps, and adds more the fewer gaps it has.

In order of preference, the bot wins, blocks a win, makes a fork, blocks a fork, or takes the cell
with the best score. A *fork* is a move that threatens to win on two different cells.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.gomoku.grid import EMPTY, WALL, cells_by_move
from gamed.games.gomoku.rules import Gomoku

# Finding the rows through a stone takes work that grows as the square of `length`.
_WORK_BETWEEN_YIELDS = 300
# Blocking one of the opponent's rows is worth this much of adding to one of the bot's own.
_BLOCKING_WEIGHT = 0.8


def think(rules: Gomoku, seat: int, rng: Random) -> Steps[Move]:
    if not rules.stones:
        middle, spread = rules.size // 2, rules.size // 8
        return f"{middle + rng.randint(-spread, spread)},{middle + rng.randint(-spread, spread)}"
    cells = yield from preferred_cells(rules, seat, rng)
    return (yield from first_allowed_move(rules, seat, cells))


def preferred_cells(rules: Gomoku, seat: int, rng: Random) -> Steps[Iterator[int]]:
    """Every empty cell, the best first. A cell may come again further on."""
    scores: defaultdict[int, float] = defaultdict(float)
    # For each colour, the cells that win at once.
    wins: list[list[int]] = [[], []]
    # For each colour and cell, the cells that would win next after a stone there.
    threats: list[defaultdict[int, set[int]]] = [defaultdict(set), defaultdict(set)]
    for count, stone in enumerate(rules.stones, 1):
        colour = rules.board[stone]
        colour_weight = 1.0 if colour == seat else _BLOCKING_WEIGHT
        for gaps in open_rows(rules, stone):
            if len(gaps) == 1:
                wins[colour] += gaps
            elif len(gaps) == 2:
                threats[colour][gaps[0]].add(gaps[1])
                threats[colour][gaps[1]].add(gaps[0])
            weight = colour_weight * _row_weight(len(gaps))
            for cell in gaps:
                scores[cell] += weight
        if count % stones_between_yields(rules) == 0:
            yield

    opponent = 1 - seat
    preferences: list[Iterable[int]] = [
        wins[seat],
        wins[opponent],
        _forks(threats[seat]),
        _forks(threats[opponent]),
        list(scores),
        (cell for cell in cells_by_move(rules.size).values() if rules.board[cell] == EMPTY),
    ]
    return (
        cell
        for candidates in preferences
        for cell in sorted(candidates, key=lambda cell: -scores[cell] - rng.random() / 10)
    )


def first_allowed_move(rules: Gomoku, seat: int, cells: Iterable[int]) -> Steps[Move]:
    """The move on the first of these cells that renju doesn't forbid."""
    for cell in cells:
        if not rules.forbids(seat, cell):
            return rules.move_at(cell)
        yield
    return rules.move_at(cell)  # Every empty cell is forbidden, and there is no passing.


def stones_between_yields(rules: Gomoku) -> int:
    """How many calls of `open_rows` fit in one step."""
    return _WORK_BETWEEN_YIELDS // rules.length**2 or 1


def _row_weight(gaps: int) -> float:
    """What it is worth to fill a gap of an open row that has this many."""
    if gaps == 2:
        return 1.3  # A four that is no fork is simply blocked, so it is little better than a three.
    return 6.0 ** (3 - gaps)


def _forks(threats: dict[int, set[int]]) -> list[int]:
    return [cell for cell, winning_cells in threats.items() if len(winning_cells) > 1]


def open_rows(rules: Gomoku, stone: int) -> list[list[int]]:
    """The gaps of each open row whose first stone is this one, so that no row is found twice."""
    board, length = rules.board, rules.length
    colour = board[stone]
    overline_wins = rules.overline_wins[colour]
    found = []
    for step in rules.steps:
        start = stone
        for _ in range(length):
            end = start + length * step
            row = board[start:end:step]
            is_open = len(row) == length and WALL not in row and 1 - colour not in row
            # A stone just beyond either end would make the finished row an overline.
            if is_open and (overline_wins or colour not in (board[start - step], board[end])):
                found.append([start + i * step for i in range(length) if row[i] == EMPTY])
            start -= step
            if board[start] != EMPTY:
                break
    return found
