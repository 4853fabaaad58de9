"""The round robin, in which everyone plays everyone."""

from collections.abc import Iterator
from random import Random

from gamed.core.chance import generator
from gamed.tournaments import pairings
from gamed.tournaments.formats.base import Stage, TournamentFormat
from gamed.tournaments.pairings import Pairing


class RoundRobin(TournamentFormat):
    """Every pair meets. At larger tables, all play equally often and meet as many as they can."""

    schedule_is_fixed = True

    def _count_pairings(self) -> int:
        return len(self._pairings())

    def _stages(self) -> Iterator[Stage]:
        yield self._slots(self._pairings())

    def _pairings(self) -> list[tuple[int, Pairing]]:
        if self.stored.table_size == 2:
            return [(0, pair) for pair in self._pairs()]
        # The same entrants may share a larger table twice. A round of its own tells those apart.
        rng = generator(int(self.stored.seed), "tables")
        return list(enumerate(self._larger_tables(self.stored.rounds or 1, rng)))

    def _pairs(self) -> Iterator[Pairing]:
        return pairings.round_robin(len(self.names))

    def _larger_tables(self, rounds: int, rng: Random) -> Iterator[Pairing]:
        return pairings.balanced(len(self.names), self.stored.table_size, rounds, rng)
