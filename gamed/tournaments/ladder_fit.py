"""Rating all of a ladder's versions from its tally. This is slow, so it runs in a thread."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gamed.tournaments import ladder_choice
from gamed.tournaments.elo import Fit, Pairs
from gamed.tournaments.roster import VersionId
from gamed.tournaments.tally import Tally, guess_key

# A version is given this many draws with its predecessor, so its rating starts from near that one.
# That is a doubt of about 250 Elo, which a few real matches outweigh.
_DRAWS_WITH_PREDECESSOR = 2.0
_MEETING = np.dtype([("one", "<u4"), ("other", "<u4"), ("half_points", "u1"), ("is_repeat", "?")])


class LadderFit:
    """Making one copies what it needs from the tally. `compute` may then run in another thread."""

    ratings: dict[VersionId, tuple[float, float]]
    """After `compute`, the Elo and its error for each version of the field."""
    guesses: dict[str, float]

    def __init__(self, tally: Tally, field: Sequence[VersionId], table_size: int) -> None:
        self._indexes = {version: tally.index(version) for version in field}
        self._versions, self._meetings = tally.versions[:], bytes(tally.meetings)
        self._repeating, self._earlier_guesses = tally.repeating.copy(), tally.guesses
        self._opponents = table_size - 1

    def compute(self) -> None:
        keys = [guess_key(totals.id) for totals in self._versions]
        guess = np.array([self._earlier_guesses.get(key, 0.0) for key in keys])
        meetings = np.frombuffer(self._meetings, _MEETING)
        self._fit = Fit(self._pairs(meetings), guess)
        self.guesses = dict(zip(keys, self._fit.strengths.tolist(), strict=True))
        shown = np.array(list(self._indexes.values()), dtype=np.intp)
        ratings, errors = self._fit.ratings(shown)
        if self._repeating:  # A repeated match is no new evidence.
            without_repeats = self._pairs(meetings[~meetings["is_repeat"]])
            _, errors = Fit(without_repeats, self._fit.strengths).ratings(shown)
        self.ratings = dict(zip(self._indexes, zip(ratings, errors, strict=True), strict=True))

    def field(
        self, chosen: Sequence[VersionId], seconds: Mapping[str, float]
    ) -> ladder_choice.Field:
        """What the fit knows of some of the field, in the order in which they are given."""
        indexes = [self._indexes[version] for version in chosen]
        others = sorted(set(self._indexes.values()).difference(indexes))
        covariance = self._fit.covariance(np.array(indexes + others, dtype=np.intp))
        places = {index: place for place, index in enumerate(indexes)}
        repeating = [pair for pair in self._repeating if places.keys() >= set(pair)]
        return ladder_choice.Field(
            self._fit.strengths[indexes],
            covariance[: len(indexes), : len(indexes)],
            np.array([seconds.get(version.name, 0.0) for version in chosen]),
            [(places[one], places[other]) for one, other in repeating],
        )

    def _pairs(self, meetings: NDArray[np.void]) -> Pairs:
        """At a larger table, an entrant's results against all its opponents weigh as one match."""
        score, weight = meetings["half_points"] / 2, 1 / self._opponents
        played = Pairs(
            meetings["one"].astype(np.intp),
            meetings["other"].astype(np.intp),
            np.full(len(meetings), weight),
            score * weight,
            score**2 * weight,
        )
        # The draws scatter as wins and losses would, or they would make the error bars narrower.
        draws = _DRAWS_WITH_PREDECESSOR, _DRAWS_WITH_PREDECESSOR / 2, _DRAWS_WITH_PREDECESSOR / 2
        links = Pairs.of(dict.fromkeys(self._predecessors(), draws))
        return Pairs._make(map(np.concatenate, zip(played, links, strict=True)))

    def _predecessors(self) -> list[tuple[int, int]]:
        """Each version and its author's next, leaving out those that were replaced unplayed."""
        by_author: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for index, totals in enumerate(self._versions):
            if totals.played or totals.id in self._indexes:
                by_author[totals.id.name].append((totals.id.number, index))
        return [
            (earlier, later)
            for versions in by_author.values()
            for (_, earlier), (_, later) in pairwise(sorted(versions))
        ]
