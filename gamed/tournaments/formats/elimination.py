"""What the two kinds of knockout share: that of pairs, and that of heats."""

from abc import ABC, abstractmethod

from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.page import Page


class Elimination(TournamentFormat, ABC):
    """A format in which who plays in a round follows from the results of the round before."""

    takes_smaller_tables = True

    @abstractmethod
    def _count_tie_breaks(self) -> int:
        """How many matches have been added so far to separate those who were level."""

    @abstractmethod
    def _tables_by_round(self) -> list[int]:
        """How many tables each round has, whether or not it has been drawn."""

    @property
    def expected(self) -> int:
        return max(self.planned + self._count_tie_breaks(), self.played)

    def add_to_page(self, page: Page) -> None:
        """Call this once the page has its bracket."""
        page["seeds"] = self.names
        drawn = len(page["bracket"] or ())
        page["later_rounds"] = self._tables_by_round()[drawn:] if drawn else []

    def describe_length(self) -> str:
        return f"{super().describe_length()} before tie-breaks"

    def dropped_results(self) -> list[str]:
        """A redo may send another entrant through, so that later ties are no longer in the draw."""
        if not any(entrant.redo_count for entrant in self.stored.playing_entrants):
            return []
        counted = self.counted_ids()
        return sorted(
            key for key, result in self.results.by_key.items() if result.id not in counted
        )
