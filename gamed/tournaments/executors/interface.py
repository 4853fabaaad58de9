"""What a tournament asks of the place where its matches are played: this machine, or a cluster."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import msgspec

from gamed.core.player import Player
from gamed.core.record import Fixture, Record
from gamed.engines.entrants import Entrant
from gamed.engines.failures import HostFailed

Freed = Callable[[], None]


class MatchSetup(msgspec.Struct):
    """What is the same for all of a tournament's matches."""

    name: str
    game: str
    settings: dict[str, Any]
    ponder: bool
    startup_time: float


class MatchJob(msgspec.Struct):
    """One match to play."""

    seats: list[str]
    opening: dict[str, Any]
    """The settings in which it differs from the others."""
    seed: str
    fixture: Fixture


class Postponed(HostFailed):
    """The match didn't start, and trying it again is no further try."""


class MatchExecutor(Protocol):
    @property
    def room(self) -> int:
        """How many matches it can take at once, for now."""

    async def check_entrant(self, entrant: Entrant) -> str:
        """Build and try an entrant, and return its log. Raises `EntrantFailed` or `HostFailed`."""

    async def play(self, job: MatchJob, present: Mapping[str, Player], freed: Freed) -> Record:
        """Return the record once it is stored. Raises `HostFailed`.

        It may call `freed` before that, once the match no longer takes up room.
        """

    def abort(self, why: str) -> None: ...

    async def close(self) -> None: ...
