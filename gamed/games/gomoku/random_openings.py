"""Makes random openings that leave neither side far ahead.

A side's strength is a sum over the rows that it could still complete, and each row counts for much
more with every stone in it. Several random clusters of stones are tried. The fairest is the one in
which the side to move is behind by about what having the move is worth.
"""

from collections.abc import Iterable
from random import Random

from gamed.core.rules import Move
from gamed.games.gomoku.house import open_rows
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings

_CLUSTERS_TRIED = 12
_FEWEST_STONES, _MOST_STONES = 3, 6
_CLUSTER_SIDE = 7
# These two were fitted to a strong engine's verdicts on random clusters.
_FACTOR_PER_STONE = 3.0
_WORTH_OF_THE_MOVE = 14.0


def random_opening(settings: GomokuSettings, rng: Random) -> str:
    """Return a value for the setting `opening`."""
    # The stones must be too few to make a winning row or to reach a draw.
    count = min(rng.randint(_FEWEST_STONES, _MOST_STONES), 2 * settings.length - 2)
    if settings.draw_after:
        count = min(count, settings.draw_after - 1)
    clusters = [_random_cluster(settings.size, count, rng) for _ in range(_CLUSTERS_TRIED)]
    return " ".join(min(clusters, key=lambda moves: abs(_movers_lead(settings, moves))))


def _movers_lead(settings: GomokuSettings, moves: Iterable[Move]) -> float:
    """How far ahead the side to move is after these moves."""
    rules = Gomoku(settings)
    rules.place_opening(moves)
    strength = [0.0, 0.0]
    for stone in rules.stones:
        for gaps in open_rows(rules, stone):
            stones_in_row = rules.length - len(gaps)
            strength[rules.board[stone]] += _FACTOR_PER_STONE ** (stones_in_row - 1)
    return strength[rules.mover] + _WORTH_OF_THE_MOVE - strength[1 - rules.mover]


def _random_cluster(size: int, count: int, rng: Random) -> list[Move]:
    """Choose `count` different moves within a small square that lies anywhere on the board."""
    side = min(_CLUSTER_SIDE, size)
    left, top = rng.randint(0, size - side), rng.randint(0, size - side)
    return [f"{left + i % side},{top + i // side}" for i in rng.sample(range(side**2), count)]
