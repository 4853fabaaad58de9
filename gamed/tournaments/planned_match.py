"""A match that a tournament wants played, and what can come of it besides a record."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from gamed.core.house import HOUSE
from gamed.core.record import Purpose
from gamed.engines.entrant import Entrant
from gamed.tournaments.roster import VersionId


@dataclass(eq=False, kw_only=True)
class PlannedMatch:
    """Everything that sets one match apart from the tournament's others."""

    seats: Sequence[VersionId | Entrant]
    """An `Entrant` stands for someone who isn't in the tournament, such as a check's opponent."""
    key: str
    """Its identity in the store. See `results.make_key`."""
    seed: str
    opening: int
    openings_seed: str
    """The matches that share this and `opening` start from the same position."""
    purpose: Purpose | None = None
    private_to: str | None = None
    match_id: str | None = None
    """The id of its first try, if that must be known beforehand."""
    exclusive: Collection[str] = ()
    """It waits while any entrant with one of these names is in another match."""
    is_wanted: Callable[[], bool] = lambda: True
    """This is asked just before it starts."""

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]


def filled_up(seats: Sequence[VersionId | Entrant], fewest: int) -> list[VersionId | Entrant]:
    """These seats, and after them as many house bots as the game needs to start."""
    return [*seats, *[Entrant(name=HOUSE, house=True)] * (fewest - len(seats))]


class Cause(Enum):
    """Why a planned match has no result."""

    DESERTED = auto()
    """None of its entrants came, or could start."""
    HOST_FAILED = auto()
    URL_DOWN = auto()
    """Only the ladder and provisional marks do without a URL. Any other match counts a forfeit."""
    DROPPED = auto()
    """It was no longer wanted, or the tournament was stopped."""


class Unplayed(NamedTuple):
    """What comes of a planned match that has no result."""

    cause: Cause
    why: str = ""
    down: str | None = None
    """For `URL_DOWN`, the entrant's name."""
