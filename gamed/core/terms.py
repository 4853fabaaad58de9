"""How a match is played, beyond its game."""

from collections.abc import Callable
from dataclasses import dataclass

from gamed.core.record import (
    Fixture,
    Origin,
)
from gamed.core.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Terms:
    settings: Settings
    origin: Origin = Origin.TABLE
    rated: bool = False
    fixture: Fixture | None = None
    seed: int | None = None
    seated: bool = False
    """The players come in the order of their seats, and the seed doesn't seat them."""
    table: str | None = None
    """The name of the private table."""
    pace: float = 0.0
    """The least time that a turn takes."""
    released: Callable[[], None] | None = None
    """For players who can pass a result on to nobody, such as a tournament's local engines.

    They are let go without waiting for the store, and then this is called.
    """

    @property
    def stored(self) -> bool:
        return self.origin is not Origin.EXHIBITION

    @property
    def practice(self) -> bool:
        """No clocks, and a mistake may be tried again."""
        return self.origin is Origin.PRACTICE
