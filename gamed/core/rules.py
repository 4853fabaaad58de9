"""What a game's rules give the match loop.

A `Rules` object is one position, which `play` moves on by a turn. It does no I/O, reads no clock
and takes all its luck from the `Chance` that it was made with, so the same code referees a live
match and replays a record.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple, Protocol

from typing_extensions import TypeVar

from gamed.util.json_types import JsonObject

Move = str
"""A move in the game's own notation, as the record shows it."""

Moves = Mapping[int, Move | None]
"""One turn, by seat. None is a move that never came, or a player who dropped out."""

Chance = Callable[[int], int]
"""Given n, draws a whole number from 0 to n - 1."""

ABSENT = "absent"
"""The reason to give for a seat that lost by making no move. The match replaces it by the fault."""


class Standing(NamedTuple):
    """How one seat did: its rank from 1, a short `reason` for programs, and `detail` for people."""

    rank: int
    reason: str
    detail: str


class Rules(Protocol):
    """One position of a game, and how it changes. A game's class needn't inherit from this."""

    @property
    def over(self) -> bool: ...

    def movers(self) -> Container[int]:
        """The seats to ask for the next turn: one, several or none."""

    def check(self, seat: int, move: Move) -> str | None:
        """Say why this mover may not make this move, or return None if it may."""

    def play(self, moves: Moves) -> None:
        """Apply a turn of checked moves.

        If seats move one at a time, take them in order: the mover's, and a None for any seat that
        drops out, in its turn or not. There may be only Nones.
        """

    def standings(self) -> Sequence[Standing]:
        """The result by seat, once the match is over."""

    def view(self) -> JsonObject:
        """The position as JSON data for a renderer, sharing nothing that a later turn changes."""


RulesT = TypeVar("RulesT", bound=Rules, default=Rules, covariant=True)
"""A game's own rules class.

Games, arenas, matches, seats and players are generic in this and in `SettingsT`. So a game's code
sees its own types, and code that serves every game can leave the parameters out.
"""

_Score = TypeVar("_Score", float, tuple[float, ...])


def ranks(scores: Sequence[_Score]) -> list[int]:
    """Rank scores, highest first. Ties share a rank, as in 1, 1, 3."""
    first_at: dict[_Score, int] = {}
    for rank, score in enumerate(sorted(scores, reverse=True), 1):
        first_at.setdefault(score, rank)
    return [first_at[score] for score in scores]
