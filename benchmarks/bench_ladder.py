"""How well the ladder orders simulated fields, beside a double round robin of twice the matches."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from random import Random
from statistics import mean

from benchmarks.harness import report
from gamed.tournaments.roster import VersionId
from tests.support.ladders import (
    by_elo,
    kendall_tau,
    new_ladder,
    play_ladder,
    play_table,
    ratings,
)

Decide = Callable[[Sequence[VersionId]], tuple[int, int]]
Field = tuple[list[float], Decide]
"""The true order, as a number for each entrant, and what decides a match."""


def _transitive(count: int, spread: float, rng: Random) -> Field:
    strengths = {f"e{number}": rng.gauss(0, spread) for number in range(count)}
    return list(strengths.values()), by_elo(strengths, rng)


def _with_styles(count: int, spread: float, rng: Random) -> Field:
    """Each entrant also has a style on a circle, and gains up to 300 Elo against those ahead of it.

    No order is true of every pair, so the truth is each one's expected score against the field.
    """
    strength = [rng.gauss(0, spread) for _ in range(count)]
    style = [rng.uniform(0, 2 * math.pi) for _ in range(count)]

    def chance(one: int, other: int) -> float:
        lead = strength[one] - strength[other] + 300 * math.sin(style[other] - style[one])
        return 1 / (1 + 10 ** (-lead / 400))

    def decide(seats: Sequence[VersionId]) -> tuple[int, int]:
        first, second = (int(seat.name[1:]) for seat in seats)
        return (1, 2) if rng.random() < chance(first, second) else (2, 1)

    return [sum(chance(one, other) for other in range(count)) for one in range(count)], decide


def _compare(
    make: Callable[[int, float, Random], Field], count: int, spread: int, seeds: int
) -> None:
    half = count * (count - 1) // 2
    of_ladder, of_round_robin, at_rest, matches_to_rest = [], [], [], []
    for seed in range(seeds):
        truth, decide = make(count, spread, Random(seed))
        names = [f"e{number}" for number in range(count)]
        all_pairs, ladder, resting = new_ladder(names), new_ladder(names), new_ladder(names)
        for pair in combinations(all_pairs.ranked(), 2):
            play_table(all_pairs, pair, decide)
        play_ladder(ladder, decide, half)
        of_round_robin.append(kendall_tau(truth, ratings(all_pairs)))
        of_ladder.append(kendall_tau(truth, ratings(ladder)))
        if seed < 3:
            assert play_ladder(resting, decide, 1000 * count, may_rest=True)
            at_rest.append(kendall_tau(truth, ratings(resting)))
            matches_to_rest.append(resting.played)
    kind = "" if make is _transitive else ", with styles"
    report(
        f"{count} entrants, {spread} Elo{kind}, {seeds} seeds: Kendall tau",
        f"{mean(of_ladder):.3f} in {half:,} matches; round robin {mean(of_round_robin):.3f} in "
        f"{2 * half:,}; it rests at {mean(at_rest):.3f} after {mean(matches_to_rest):,.0f}",
    )


def run() -> None:
    for spread in (400, 100, 200, 800):
        _compare(_transitive, 40, spread, 50)
    _compare(_with_styles, 40, 400, 50)
    _compare(_transitive, 400, 400, 3)
