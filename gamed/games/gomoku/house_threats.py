"""Searches a Gomoku position for a win that a series of threats would force.

A *four* threatens to win on the next move, and a *three* threatens a fork. Either leaves the
defender only a few replies, so a search that tries nothing else can look far ahead. `house`
explains open rows, gaps and forks.

The search never sees the board. It follows only the open rows that had a stone when it began, and
it knows neither of the overlines nor of the forbidden moves that its own stones would bring about.
So a win that it finds is likely, but not certain.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from gamed.core.steps import Steps
from gamed.games.gomoku.house import open_rows, stones_between_yields
from gamed.games.gomoku.rules import Gomoku

Row = frozenset[int]
"""The gaps of an open row."""

_MOST_THREATS_IN_A_SERIES = 7
_MOST_THREATS_TRIED = 8
_WORK_PER_STONE = 50  # Placing a stone takes about this long, however few rows there are.


class Rows(NamedTuple):
    """One side's open rows, by how many gaps they have."""

    one_gap: list[Row]
    two_gaps: list[Row]
    three_gaps: list[Row]
    four_gaps: list[Row]

    def blocked(self, cell: int) -> "Rows":
        """The rows after the other side has put a stone on this cell."""
        return Rows(*[[row for row in rows if cell not in row] for rows in self])

    def filled(self, cell: int) -> "Rows":
        """The rows after this side has put a stone on this cell."""
        after = self.blocked(cell)
        for fuller, rows in zip(after, self[1:], strict=False):
            fuller += [row - {cell} for row in rows if cell in row]
        return after

    def winning_cells(self) -> set[int]:
        return _gaps(self.one_gap)

    def has_fork(self) -> bool:
        return _share_a_gap(set(self.two_gaps))

    def fork_blocks(self) -> list[int]:
        """The cells where one stone of the other side would leave this side no fork."""
        rows = set(self.two_gaps)
        return [
            cell
            for cell in _gaps(rows)
            if not _share_a_gap({row for row in rows if cell not in row})
        ]

    def threats(self) -> list[int]:
        """The cells that would make a four or might make a three, the most promising first."""
        promise = Counter(chain(*self.two_gaps, *self.two_gaps, *self.three_gaps))
        return [cell for cell, count in promise.most_common(_MOST_THREATS_TRIED) if count > 1]


def _gaps(rows: Iterable[Row]) -> set[int]:
    return set().union(*rows)


def _share_a_gap(rows: set[Row]) -> bool:
    return len(_gaps(rows)) < sum(map(len, rows))


def read_rows(rules: Gomoku) -> Steps[tuple[Rows, Rows]]:
    """The open rows of black and of white."""
    sides = Rows([], [], [], []), Rows([], [], [], [])
    for count, stone in enumerate(rules.stones, 1):
        side = sides[rules.board[stone]]
        for gaps in open_rows(rules, stone):
            if len(gaps) <= len(side):
                side[len(gaps) - 1].append(frozenset(gaps))
        if count % stones_between_yields(rules) == 0:
            yield
    return sides


class ThreatSearch:
    """One search, which gives up after a fixed amount of work. A unit is one row looked at."""

    def __init__(self, work: int) -> None:
        self._work_left = work

    def winning_cell(self, attacker: Rows, defender: Rows) -> Steps[int | None]:
        """The first move of the shortest win that is found for the attacker, who is to move."""
        for threats in range(1, _MOST_THREATS_IN_A_SERIES + 1):
            cell = yield from self._attack(attacker, defender, threats)
            if cell is not None:
                return cell
        return None

    def _attack(self, attacker: Rows, defender: Rows, threats: int) -> Steps[int | None]:
        """A move that wins with at most this many threats, if one is found."""
        if attacker.one_gap:
            return min(attacker.winning_cells())
        must_block = defender.winning_cells()
        if len(must_block) > 1 or not (threats or must_block):
            return None
        threats_left = threats if must_block else threats - 1
        for cell in must_block or attacker.threats():
            if self._work_left <= 0:
                break
            after, blocked = yield from self._place(attacker, defender, cell)
            if (yield from self._beats_every_reply(after, blocked, threats_left)):
                return cell
        return None

    def _beats_every_reply(self, attacker: Rows, defender: Rows, threats: int) -> Steps[bool]:
        """Whether the attacker, who has just moved, wins with at most this many more threats."""
        replies = list(attacker.winning_cells())
        if len(replies) > 1:
            return True
        if not replies:
            if not (threats and attacker.has_fork()):
                return False
            # The defender may block the three, or gain time with a four of its own.
            replies = attacker.fork_blocks()
            replies += _gaps(defender.two_gaps).difference(replies)
        for cell in replies:
            after, blocked = yield from self._place(defender, attacker, cell)
            if (yield from self._attack(blocked, after, threats)) is None:
                return False
        return True

    def _place(self, mover: Rows, other: Rows, cell: int) -> Steps[tuple[Rows, Rows]]:
        self._work_left -= _WORK_PER_STONE + sum(map(len, mover + other))
        yield
        return mover.filled(cell), other.blocked(cell)
