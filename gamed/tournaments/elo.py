"""Fitting Elo ratings to all of a tournament's results at once, by maximum likelihood."""

import math
from collections.abc import Mapping

PairScores = Mapping[tuple[int, int], tuple[float, float, float]]
"""For each pair: its matches, the first one's total score, and the sum of its squared scores."""

ELO = 400 / math.log(10)
"""Elo points for each unit of log odds."""
Z_95 = 1.959964
# Each entrant gets this much of a draw against an average one, so a 100% score has a finite rating.
_PRIOR = 0.5


def fit(count: int, scores: PairScores) -> tuple[list[float], list[float]]:
    """Ratings with a mean of 0, and the half-widths of their 95% intervals."""
    import numpy as np  # It is slow to import.

    played, total, squares = np.zeros((3, count, count))
    for (one, other), (matches, score, square) in scores.items():
        played[one, other] = played[other, one] = matches
        total[one, other], total[other, one] = score, matches - score
        squares[one, other], squares[other, one] = square, matches - 2 * score + square

    def laplacian(pairs: "np.ndarray", diagonal: "np.ndarray") -> "np.ndarray":
        matrix: np.ndarray = np.diag(pairs.sum(axis=1) + diagonal) - pairs
        return matrix

    # Newton's method finds the strengths, in log odds, that make the results most likely.
    strength = np.zeros(count)
    for _ in range(200):
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        against_average = 1 / (1 + np.exp(-strength))
        slope = (total - played * expected).sum(axis=1) + _PRIOR * (0.5 - against_average)
        prior_curve = _PRIOR * against_average * (1 - against_average)
        curve = laplacian(played * expected * (1 - expected), prior_curve)
        step = np.linalg.solve(curve, slope)
        longest = np.abs(step).max()
        strength += step / max(1.0, longest)
        if longest < 1e-7:
            break
    # The error bars use the scatter that the results really have, since draws reduce it.
    scatter = laplacian(
        squares - 2 * expected * total + played * expected**2, np.full(count, _PRIOR / 4)
    )
    centred = (np.eye(count) - 1 / count) @ np.linalg.inv(curve)
    variance = ((centred @ scatter) * centred).sum(axis=1)
    errors = Z_95 * ELO * np.sqrt(np.maximum(variance, 0))
    return (ELO * (strength - strength.mean())).tolist(), errors.tolist()
