"""The sequential test of whether the first of two engines is stronger, counted by pairs of matches.

It is the generalised SPRT on the five outcomes of a pair, with Elo in its logistic sense.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Self

from pydantic import Field, model_validator

from gamed.core.settings import Model
from gamed.tournaments.elo_scale import ELO, Z_95

_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
# This stands in for a count of 0, because an outcome that hasn't been seen is still possible.
_UNSEEN = 1e-3
# This much of a lost pair and of a won pair is added, to keep the estimate finite.
_PRIOR = 0.25


class Sprt(Model):
    """The two hypotheses about the first engine's lead, and the two accepted rates of error."""

    elo0: Annotated[float, Field(ge=-800, le=800)] = 0.0
    elo1: Annotated[float, Field(ge=-800, le=800)] = 5.0
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    beta: Annotated[float, Field(gt=0, lt=0.5)] = 0.05

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError("elo1 should be more than elo0")
        return self

    def bounds(self) -> tuple[float, float]:
        """The test ends when the log-likelihood ratio leaves this range."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sequence[int]) -> float:
        """The log-likelihood ratio, from how many pairs gave the first 0, ½, 1, 1½ and 2."""
        counts = [count or _UNSEEN for count in pairs]
        return (
            _likelihood(counts, self.elo1) - _likelihood(counts, self.elo0) if any(pairs) else 0.0
        )


def estimate(pairs: Sequence[int]) -> tuple[float, float]:
    """The first engine's lead in Elo, and half the width of its 95% interval."""
    counts = [pairs[0] + _PRIOR, *pairs[1:-1], pairs[-1] + _PRIOR]
    mean = fmean(_PAIR_SCORES, counts)
    variance = fmean([(score - mean) ** 2 for score in _PAIR_SCORES], counts)
    error = Z_95 * math.sqrt(variance / sum(counts)) / (mean * (1 - mean))
    return round(ELO * math.log(mean / (1 - mean)), 1) + 0.0, round(ELO * error, 1)


def _likelihood(counts: Sequence[float], elo: float) -> float:
    """The greatest log-likelihood, less a constant, of any distribution with this Elo's mean."""
    mean = 1 / (1 + 10 ** (-elo / 400))
    terms = [(count, score - mean) for count, score in zip(counts, _PAIR_SCORES, strict=True)]
    # That distribution is each frequency divided by 1 + tilt * (score - mean). Bisect for the tilt.
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(45):
        tilt = (low + high) / 2
        if sum(count * gap / (1 + tilt * gap) for count, gap in terms) > 0:
            low = tilt
        else:
            high = tilt
    return -sum(count * math.log1p(tilt * gap) for count, gap in terms)
