"""The three levels of Gomoku's house bot. The medium level is the usual bot, from `house`."""

from collections.abc import Iterable
from itertools import chain, islice
from random import Random

from gamed.core.game import HouseLevel
from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.gomoku.house import first_allowed_move, preferred_cells, think
from gamed.games.gomoku.house_threats import Rows, ThreatSearch, read_rows
from gamed.games.gomoku.rules import Gomoku

# The easy bot makes this share of its moves carelessly, on any one of this many cells.
_SLIP_CHANCE = 0.45
_SLIP_CHOICES = 12

# The hard bot compares this many cells, and gives each kind of search this much work.
_CELLS_COMPARED = 8
_ATTACK_WORK = 40_000
_DEFENCE_WORK = 12_000
_FOLLOW_UP_WORK = 8_000


def think_easy(rules: Gomoku, seat: int, rng: Random) -> Steps[Move]:
    """Play as the usual bot does, but now and then take any one of its first few choices."""
    rows = yield from read_rows(rules)
    if _needs_no_thought(rules, rows) or rng.random() > _SLIP_CHANCE:
        return (yield from think(rules, seat, rng))
    cells = yield from preferred_cells(rules, seat, rng)
    choices = list(islice(cells, _SLIP_CHOICES))
    rng.shuffle(choices)
    return (yield from first_allowed_move(rules, seat, chain(choices, cells)))


def think_hard(rules: Gomoku, seat: int, rng: Random) -> Steps[Move]:
    """Play a forced win if one is found, or else the best of the usual bot's first few choices."""
    rows = yield from read_rows(rules)
    if _needs_no_thought(rules, rows):
        return (yield from think(rules, seat, rng))
    mine, theirs = rows[seat], rows[1 - seat]
    win = yield from ThreatSearch(_ATTACK_WORK).winning_cell(mine, theirs)
    if win is not None and not rules.forbids(seat, win):
        return rules.move_at(win)

    cells = yield from preferred_cells(rules, seat, rng)
    choices = list(dict.fromkeys(islice(cells, _CELLS_COMPARED)))
    safe = []
    for cell in choices:
        filled, blocked = mine.filled(cell), theirs.blocked(cell)
        loss = yield from ThreatSearch(_DEFENCE_WORK).winning_cell(blocked, filled)
        if loss is None and not rules.forbids(seat, cell):
            if (yield from _prepares_a_win(filled, blocked)):
                return rules.move_at(cell)
            safe.append(cell)
        yield
    return (yield from first_allowed_move(rules, seat, chain(safe, choices, cells)))


def _needs_no_thought(rules: Gomoku, rows: Iterable[Rows]) -> bool:
    """Whether this is the first move, or there is a win to take or to block."""
    return not rules.stones or any(side.one_gap for side in rows)


def _prepares_a_win(mine: Rows, theirs: Rows) -> Steps[bool]:
    """Whether the bot could force a win if it moved again, though it has no four or three yet."""
    if mine.one_gap or mine.has_fork():
        return False
    return (yield from ThreatSearch(_FOLLOW_UP_WORK).winning_cell(mine, theirs)) is not None


HOUSE_LEVELS = {HouseLevel.EASY: think_easy, HouseLevel.MEDIUM: think, HouseLevel.HARD: think_hard}
