"""How one match is to be played, as chosen by whoever starts it."""

from collections.abc import Callable
from dataclasses import dataclass

from gamed.core.record import Fixture, Origin
from gamed.core.settings import Settings


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """A match's settings, where it comes from, and how it counts."""

    settings: Settings
    origin: Origin = Origin.TABLE
    rated: bool = False
    fixture: Fixture | None = None
    seed: int | None = None
    """If this is None, the match gets a new seed."""
    keep_seat_order: bool = False
    """The players are given in the order of their seats, so the seed doesn't seat them."""
    table_name: str | None = None
    pace: float = 0.0
    """The least time that a turn takes."""
    on_early_release: Callable[[], None] | None = None
    """If this is set, the players are released without waiting for the store, and it is called.

    That is safe only for players who can pass the result on to nobody, such as a tournament's local
    engines. It lets their next match start sooner.
    """

    @property
    def stored(self) -> bool:
        return self.origin is not Origin.EXHIBITION

    @property
    def practice(self) -> bool:
        """A practice match has no clocks, and a player may try again after a mistake."""
        return self.origin is Origin.PRACTICE
