"""What the two kinds of knockout share: that of pairs, and that of heats."""

from abc import ABC

from gamed.tournaments.formats.base import TournamentFormat


class Elimination(TournamentFormat, ABC):
    """A format in which who plays in a round follows from the results of the round before."""

    takes_smaller_tables = True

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
