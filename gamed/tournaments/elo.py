"""Fitting Elo ratings to all of a tournament's results at once, by maximum likelihood.

A ladder can have thousands of versions, so the fit works on a list of the pairs that have met, and
never on a table of all pairs. Only the error bars need such a table, and then only of the entrants
that are shown. numpy is slow to import, so import this module only when it is needed.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gamed.tournaments.elo_scale import ELO, Z_95

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

PairScores = Mapping[tuple[int, int], tuple[float, float, float]]
"""For each pair: its matches, the first one's total score, and the sum of its squared scores."""

# Each entrant gets this much of a draw against an average one, so a 100% score has a finite rating.
_PRIOR = 0.5
_MOST_STEPS = 200
# The fit ends once a step changes no strength by this much, which is 0.002 Elo.
_SMALLEST_STEP = 1e-5


class Pairs(NamedTuple):
    """What `PairScores` holds, as columns. The same pair may be listed more than once."""

    one: Indexes
    other: Indexes
    matches: Floats
    score: Floats
    squares: Floats

    @classmethod
    def of(cls, scores: PairScores) -> Self:
        one, other = np.array(list(scores), dtype=np.intp).reshape(-1, 2).T
        matches, score, squares = np.array(list(scores.values()), dtype=float).reshape(-1, 3).T
        return cls(one, other, matches, score, squares)

    def totals(self, values: Floats, count: int, sign: int = 1) -> Floats:
        """Add up a value of each pair for both its entrants. `sign` applies to the other one."""
        as_one, as_other = (np.bincount(side, values, count) for side in (self.one, self.other))
        return np.asarray(as_one + sign * as_other, dtype=float)


class Fit:
    """The strengths, in log odds, that make the results most likely.

    `guess` is where the search begins. A good one makes it quicker, and doesn't change the answer.
    """

    def __init__(self, pairs: Pairs, guess: Floats) -> None:
        self._pairs, self._count = pairs, len(guess)
        self.strengths = guess.astype(float)
        for _ in range(_MOST_STEPS):
            step = self._newton_step()
            longest = np.abs(step).max(initial=0)
            self.strengths += step / max(1.0, longest)
            if longest < _SMALLEST_STEP:
                break

    def covariance(self, shown: Indexes) -> Floats:
        """How uncertain these entrants' strengths are, if those of all others are as fitted."""
        curve = self._table(self._pair_curve, self._prior_curve, shown)
        return np.asarray(np.linalg.inv(curve), dtype=float)

    def ratings(self, shown: Indexes) -> tuple[list[float], list[float]]:
        """These entrants' ratings, with a mean of 0, and the half-widths of their 95% intervals."""
        if not len(shown):
            return [], []
        pairs, expected = self._pairs, self._expected
        # The error bars use the scatter that the results really have, since draws reduce it.
        pair_scatter = pairs.squares - 2 * expected * pairs.score + pairs.matches * expected**2
        scatter = self._table(pair_scatter, np.full(self._count, _PRIOR / 4), shown)
        covariance = self.covariance(shown)
        centred = covariance - covariance.mean(axis=0)
        variance = ((centred @ scatter) * centred).sum(axis=1)
        errors = Z_95 * ELO * np.sqrt(np.maximum(variance, 0))
        strengths = self.strengths[shown]
        return (ELO * (strengths - strengths.mean())).tolist(), errors.tolist()

    def _newton_step(self) -> Floats:
        pairs, count, strengths = self._pairs, self._count, self.strengths
        expected = self._expected = chance_to_win(strengths[pairs.one] - strengths[pairs.other])
        against_average = chance_to_win(strengths)
        slope = pairs.totals(pairs.score - pairs.matches * expected, count, sign=-1)
        slope = slope + _PRIOR * (0.5 - against_average)
        pair_curve = self._pair_curve = pairs.matches * expected * (1 - expected)
        prior_curve = self._prior_curve = _PRIOR * against_average * (1 - against_average)

        def curve_times(vector: Floats) -> Floats:
            differences = pair_curve * (vector[pairs.one] - vector[pairs.other])
            return pairs.totals(differences, count, sign=-1) + prior_curve * vector

        return _solve(curve_times, pairs.totals(pair_curve, count) + prior_curve, slope)

    def _table(self, of_pairs: Floats, of_entrants: Floats, shown: Indexes) -> Floats:
        """The rows and columns for `shown` of the Laplacian matrix that has these weights."""
        pairs, size = self._pairs, len(shown)
        place = np.full(self._count, -1)
        place[shown] = np.arange(size)
        rows, columns = place[pairs.one], place[pairs.other]
        among = (rows >= 0) & (columns >= 0)
        cells = np.bincount(rows[among] * size + columns[among], of_pairs[among], size * size)
        between = cells.reshape(size, size)
        diagonal = (pairs.totals(of_pairs, self._count) + of_entrants)[shown]
        table: Floats = np.diag(diagonal) - between - between.T
        return table


def fit(count: int, scores: PairScores) -> tuple[list[float], list[float]]:
    """Ratings with a mean of 0, and the half-widths of their 95% intervals."""
    return Fit(Pairs.of(scores), np.zeros(count)).ratings(np.arange(count))


def chance_to_win(lead: Floats) -> Floats:
    """The expected score of an entrant that is stronger by this much, in log odds."""
    return 1 / (1 + np.exp(-lead))


def _solve(times: Callable[[Floats], Floats], diagonal: Floats, target: Floats) -> Floats:
    """Find the x for which `times(x)` is close to `target`, by conjugate gradients.

    It need only be close, because the next step of the fit corrects what is left.
    """
    answer, residual = np.zeros_like(target), target.copy()
    direction = residual / diagonal
    error = first_error = (residual * direction).sum()
    for _ in range(10 * len(target)):
        if error <= 1e-6 * first_error:
            break
        change = times(direction)
        distance = error / (direction * change).sum()
        answer += distance * direction
        residual -= distance * change
        scaled = residual / diagonal
        error, last_error = (residual * scaled).sum(), error
        direction = scaled + error / last_error * direction
    return answer
