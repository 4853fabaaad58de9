"""Who came to their matches. A walkover is a match to which only one entrant came."""

from collections import Counter
from collections.abc import Collection

from gamed.core.record import Fault, Reason
from gamed.tournaments.pairings import Table

ABSENT = Fault(Reason.FORFEIT, "it was not there when its match was due")
"""The matches that gamed 0.2 stored are searched for this wording."""


class Attendance:
    """Counts of the matches that each entrant came to and missed, by round and in all."""

    def __init__(self) -> None:
        self.came = Counter[tuple[int, int]]()
        """By the round and the entrant, as `missed` is."""
        self.missed = Counter[tuple[int, int]]()
        self.absences = Counter[int]()
        self.walkovers = Counter[int]()
        self._ever_came: set[int] = set()
        self._met_a_rival: set[tuple[int, int]] = set()

    def add(self, round_: int, table: Table, absent: Collection[int]) -> None:
        """Count a match of the entrants in `table`, to which those in `absent` didn't come."""
        present = [(round_, one) for one in table if one not in absent]
        self.came.update(present)
        self._ever_came.update(one for _, one in present)
        self.missed.update((round_, one) for one in absent)
        self.absences.update(absent)
        if len(present) == 1:
            self.walkovers[present[0][1]] += 1
        else:
            self._met_a_rival.update(present)

    def never_came(self, one: int) -> bool:
        """It has missed a match, and has come to none."""
        return one in self.absences and one not in self._ever_came

    def missed_round(self, round_: int, one: int) -> bool:
        """It has missed a match of this round, and has come to none of them."""
        return (round_, one) in self.missed and (round_, one) not in self.came

    def never_met(self, round_: int, pair: Table) -> bool:
        """One of the pair has missed a match of this round, and none had them both."""
        missed = any((round_, one) in self.missed for one in pair)
        return missed and (round_, pair[0]) not in self._met_a_rival
