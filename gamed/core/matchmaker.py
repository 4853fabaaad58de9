"""Choosing who plays whom in a public queue, and who moves first."""

from collections.abc import Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from gamed.core.chance import generator, new_seed
from gamed.core.game import Game
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Kind, Record

_Identity = tuple[Kind, str]

_PLAYERS_REMEMBERED = 20_000
_SEATING_TRIES = 32


@dataclass(slots=True)
class _History:
    rating: float | None = None
    last_table: frozenset[_Identity] = frozenset()
    """Everyone who played in the player's last match, itself included."""
    extra_first_moves: float = 0.0
    """How many more times the player has moved first than its fair share."""


class Matchmaker:
    """Pairs and seats an arena's players, from what it remembers of the most recent ones."""

    def __init__(self) -> None:
        self._histories: LRUCache[_Identity, _History] = LRUCache(_PLAYERS_REMEMBERED)

    def set_rating(self, kind: Kind, name: str, rating: float) -> None:
        self._history(kind, name).rating = rating

    def rating(self, kind: Kind, name: str) -> float | None:
        return self._history(kind, name).rating

    def remember_match(self, record: Record) -> None:
        table = frozenset((player.kind, player.name) for player in record.players)
        for seat, player in enumerate(record.players):
            history = self._history(player.kind, player.name)
            history.last_table = table
            history.extra_first_moves += (seat == 0) - 1 / len(record.players)

    def choose_players(self, waiting: Sequence[Player], size: int) -> list[Player]:
        """Take the player who has waited longest, with new opponents who are near its rating.

        Accounts are rated only against each other, so they are kept together where they can be.
        """
        first, *others = waiting
        if len(others) >= size:
            history = self._history(first.kind, first.name)

            def unsuitability(other: Player) -> tuple[bool, bool, float]:
                rating = self.rating(other.kind, other.name)
                gap = (
                    0 if history.rating is None or rating is None else abs(history.rating - rating)
                )
                mixed = (other.kind is Kind.ACCOUNT) != (first.kind is Kind.ACCOUNT)
                return (other.kind, other.name) in history.last_table, mixed, gap

            others.sort(key=unsuitability)
        return [first, *others[: size - 1]]

    def is_rematch(self, players: Sequence[Player]) -> bool:
        table = {(player.kind, player.name) for player in players}
        return all(table <= self._history(*identity).last_table for identity in table)

    def choose_seats(
        self, game: Game, players: Sequence[Player], options: MatchOptions
    ) -> tuple[int, list[Player]]:
        """Return a match's seed, and the players in the order in which that seed seats them.

        On a ladder the first move should go to a player who has had it least. Seeds are drawn
        until one does that, so that the seats still follow from the seed alone.
        """
        share_first_moves = options.rated and options.seed is None and game.in_turns
        may_move_first = self._owed_first_move(players) if share_first_moves else players
        for _ in range(_SEATING_TRIES):
            seed = new_seed() if options.seed is None else options.seed
            if options.keep_seat_order:
                return seed, list(players)
            by_name = sorted(players, key=lambda player: (player.name, player.kind))
            seated = game.seating(by_name, generator(seed, "seats"))
            if seated[0] in may_move_first:
                break
        return seed, seated

    def _owed_first_move(self, players: Sequence[Player]) -> list[Player]:
        extras = [self._history(player.kind, player.name).extra_first_moves for player in players]
        least = min(extras) + 0.01  # The margin allows for rounding.
        return [player for player, extra in zip(players, extras, strict=True) if extra < least]

    def _history(self, kind: Kind, name: str) -> _History:
        return self._histories.setdefault((kind, name), _History())
