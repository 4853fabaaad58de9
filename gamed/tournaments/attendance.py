"""Who came to their matches. A walkover is a match to which only one entrant came."""

from collections import Counter
from collections.abc import Collection

from gamed.core.record import Fault, Reason
from gamed.tournaments.pairings import Pairing

DID_NOT_COME = Fault(Reason.FORFEIT, "it was not there when its match was due")
"""Don't reword this. In matches that gamed 0.2 stored, it is the only sign of an absence."""


class Attendance:
    """Counts of the matches that each entrant came to and missed, by round and in all."""

    def __init__(self) -> None:
        self.came = Counter[tuple[int, int]]()
        """This and `missed` are keyed by the round and the entrant's number."""
        self.missed = Counter[tuple[int, int]]()
        self.absences = Counter[int]()
        self.walkovers = Counter[int]()
        self._ever_came: set[int] = set()
        self._met_a_rival: set[tuple[int, int]] = set()

    def add(self, round_: int, pairing: Pairing, absent: Collection[int]) -> None:
        """Count a match of the entrants in `pairing`, to which those in `absent` didn't come."""
        present = [(round_, entrant) for entrant in pairing if entrant not in absent]
        self.came.update(present)
        self._ever_came.update(entrant for _, entrant in present)
        self.missed.update((round_, entrant) for entrant in absent)
        self.absences.update(absent)
        if len(present) == 1:
            self.walkovers[present[0][1]] += 1
        else:
            self._met_a_rival.update(present)

    def never_came(self, entrant: int) -> bool:
        """Whether it has missed a match, and has come to none."""
        return entrant in self.absences and entrant not in self._ever_came

    def missed_round(self, round_: int, entrant: int) -> bool:
        """Whether it has missed a match of this round, and has come to none of them."""
        return (round_, entrant) in self.missed and (round_, entrant) not in self.came

    def never_met(self, round_: int, pair: Pairing) -> bool:
        """Whether one of the pair missed a match of this round, and no match had them both."""
        missed = any((round_, entrant) in self.missed for entrant in pair)
        return missed and (round_, pair[0]) not in self._met_a_rival
