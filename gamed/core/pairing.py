"""Who plays whom in a public queue, and who moves first."""

from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from gamed.core.player import Player
from gamed.core.record import Kind, Record

Identity = tuple[Kind, str]

_REMEMBERED = 20_000


@dataclass(slots=True)
class Form:
    rating: float | None = None
    last_table: frozenset[Identity] = frozenset()
    """Who played in its last match."""
    firsts: float = 0.0
    """How many more times the player has moved first than its share."""


class Forms:
    """What an arena remembers of its most recent players."""

    def __init__(self) -> None:
        self._forms: LRUCache[Identity, Form] = LRUCache(_REMEMBERED)

    def of(self, kind: Kind, name: str) -> Form:
        return self._forms.setdefault((kind, name), Form())

    def met(self, record: Record) -> None:
        table = frozenset((player.kind, player.name) for player in record.players)
        for seat, player in enumerate(record.players):
            form = self.of(player.kind, player.name)
            form.last_table = table
            form.firsts += (seat == 0) - 1 / len(record.players)

    def pick(self, waiting: Sequence[Player], size: int) -> list[Player]:
        """The player who has waited longest, with fresh opponents near its rating.

        Accounts are rated only against each other, so they are kept together where they can be.
        """
        first, *others = waiting
        if len(others) >= size:
            own = self.of(first.kind, first.name)

            def distance(other: Player) -> tuple[bool, bool, float]:
                form = self.of(other.kind, other.name)
                unrated = own.rating is None or form.rating is None
                gap = 0.0 if unrated else abs((own.rating or 0) - (form.rating or 0))
                mixed = (other.kind is Kind.ACCOUNT) != (first.kind is Kind.ACCOUNT)
                return (other.kind, other.name) in own.last_table, mixed, gap

            others.sort(key=distance)
        return [first, *others[: size - 1]]

    def is_rematch(self, players: Sequence[Player]) -> bool:
        table = {(player.kind, player.name) for player in players}
        return all(table <= self.of(*identity).last_table for identity in table)

    def due_first(self, players: Sequence[Player]) -> list[Player]:
        """Those who have moved first the least."""
        firsts = [self.of(player.kind, player.name).firsts for player in players]
        least = min(firsts) + 0.01
        return [player for player, count in zip(players, firsts, strict=True) if count < least]
