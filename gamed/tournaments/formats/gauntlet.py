"""The gauntlet, in which the first entrant plays each of the others."""

from collections.abc import Iterator
from random import Random

from gamed.tournaments import pairings
from gamed.tournaments.formats.base import Merit
from gamed.tournaments.formats.round_robin import RoundRobin
from gamed.tournaments.pairings import Pairing
from gamed.tournaments.stored import StoredEntrant, StoredTournament


class Gauntlet(RoundRobin):
    """A round robin in which entrant 0 is at every table."""

    @classmethod
    def spoiling_changes(cls, old: StoredTournament, new: StoredTournament) -> Iterator[str]:
        yield from super().spoiling_changes(old, new)
        first = _first(old).name
        # Where late entrants aren't accepted, any change of order is reported for all formats.
        if cls.accepts_late_entrants(old) and _first(new).name != first:
            yield f"{first} is no longer the first entrant"

    def why_unplayable(self) -> str | None:
        why = super().why_unplayable()
        if not why and (first := _first(self.stored)).withdrawn:
            return f"{first.name} runs the gauntlet, so it can't be played"
        return why

    def merit(self) -> Merit:
        """Points can't be compared, because the first entrant plays more matches than the rest."""
        return lambda number, row: (row["elo"],)

    def _pairs(self) -> Iterator[Pairing]:
        for rival in range(1, len(self.names)):
            yield (0, rival) if rival % 2 else (rival, 0)

    def _larger_tables(self, rounds: int, rng: Random) -> Iterator[Pairing]:
        rivals, seats = len(self.names) - 1, self.stored.table_size - 1
        for table in pairings.balanced(rivals, seats, rounds, rng):
            yield (0, *(rival + 1 for rival in table))


def _first(stored: StoredTournament) -> StoredEntrant:
    return next(entrant for entrant in stored.entrants if not entrant.baseline)
