"""A tournament's running totals, which are the same for every format. Entrants are numbers."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from gamed.core.record import Outcome
from gamed.tournaments.attendance import Attendance
from gamed.tournaments.results import MatchResult, Slot, half_points


class PairTotal(NamedTuple):
    """How the lower-numbered entrant of a pair has done against the other."""

    matches: int = 0
    half_points: int = 0
    half_points_squared: int = 0
    """The sum of each match's square, from which error bars are worked out."""

    def plus(self, won: int) -> "PairTotal":
        return PairTotal(
            self.matches + 1, self.half_points + won, self.half_points_squared + won**2
        )


PairTotals = dict[tuple[int, int], PairTotal]


class Scores:
    """Adds up the results that count. Points are kept in halves, so that sums are exact."""

    def __init__(self, entrants: int, table_size: int) -> None:
        self.matches = 0
        self.repeats = 0
        """How many matches repeated an earlier one move for move."""
        self.half_points: list[int | Fraction] = [0] * entrants
        """Each entrant's total. A match is scored against each opponent in it, and one at a smaller
        table is scaled up to be worth as much as any other."""
        self.outcomes = [Counter[Outcome]() for _ in range(entrants)]
        self.faults: defaultdict[int, Counter[str]] = defaultdict(Counter)
        """How often each entrant has lost by each kind of fault."""
        self.attendance = Attendance()
        self.pair_totals: PairTotals = {}
        self.pair_totals_without_repeats: PairTotals = {}
        self.meetings: defaultdict[tuple[int, int], list[Slot]] = defaultdict(list)
        """The counted slots in which each pair has met."""
        self._moves_hashes: set[str] = set()
        self._opponents = table_size - 1

    def points(self) -> list[float]:
        """Each entrant's total, in which coming first in a match is worth 1."""
        return [float(halves / 2 / self._opponents) for halves in self.half_points]

    def add(self, slot: Slot, result: MatchResult) -> None:
        is_repeat = result.moves_hash in self._moves_hashes
        self._moves_hashes.add(result.moves_hash)
        self.matches += 1
        self.repeats += is_repeat
        self.attendance.add(slot.round, slot.seats, [slot.seats[seat] for seat in result.absent])
        for entrant, reason in zip(slot.seats, result.faults, strict=False):
            if reason:
                self.faults[entrant][reason] += 1
        # Any further seats are those of house bots that made up the numbers.
        ranks, opponents = result.ranks[: len(slot.seats)], len(slot.seats) - 1
        ranked = list(zip(slot.seats, ranks, strict=True))
        weight = 1 if opponents == self._opponents else Fraction(self._opponents, opponents)
        for entrant, rank in ranked:
            self.outcomes[entrant][Outcome.of(rank, ranks)] += 1
        for (entrant, rank), (rival, rival_rank) in permutations(ranked, 2):
            won, pair = half_points(rank, rival_rank), (entrant, rival)
            self.half_points[entrant] += won * weight
            if entrant < rival:
                self.meetings[pair].append(slot)
                _add_to(self.pair_totals, pair, won)
                if not is_repeat:
                    _add_to(self.pair_totals_without_repeats, pair, won)


def _add_to(totals: PairTotals, pair: tuple[int, int], won: int) -> None:
    totals[pair] = totals.get(pair, PairTotal()).plus(won)
