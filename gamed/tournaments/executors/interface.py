"""What a tournament's runner asks of whatever plays its matches."""

from collections.abc import Callable, Mapping
from typing import Protocol, Self

import msgspec

from gamed.core.player import Player
from gamed.core.record import Fixture, Record
from gamed.engines.entrant import Entrant
from gamed.engines.failures import HostFailed
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.json_types import JsonObject


class MatchSetup(msgspec.Struct):
    """What all of a tournament's matches have in common. It can be sent to another machine."""

    name: str
    game: str
    settings: JsonObject
    ponder: bool
    startup_time: float
    log_size: int
    is_paced: bool
    """Its turns are slowed to a speed that people can follow."""

    @classmethod
    def of(cls, config: TournamentConfig) -> Self:
        settings, keys = config.settings.model_dump(mode="json"), config.keys
        return cls(
            config.name,
            config.game.name,
            settings,
            keys.ponder,
            keys.startup_time,
            keys.kept_log_size,
            keys.pace == "manual",
        )


class MatchJob(msgspec.Struct):
    """One match to play. It can be sent to another machine."""

    entrants: list[Entrant]
    """In the order of their seats."""
    opening: JsonObject
    """The settings in which this match differs from the others."""
    seed: str
    fixture: Fixture
    match_id: str | None = None

    @property
    def seats(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]


class UrlDown(Exception):
    """The match didn't start, since a URL didn't answer and the match was to count no forfeit.

    With no `name`, every entrant of the match was a URL that didn't answer.
    """

    def __init__(self, name: str | None, why: str) -> None:
        super().__init__(name, why)
        self.name, self.why = name, why


class Postponed(HostFailed):
    """The match didn't start. It goes back in the queue, and this doesn't count as a failed try."""


class MatchExecutor(Protocol):
    """Builds a tournament's entrants, and plays its matches."""

    @property
    def matches_at_once(self) -> int:
        """How many matches it plays at once. That changes as a cluster's workers come and go."""

    @property
    def most_jobs(self) -> int:
        """How many matches may be in its hands now. A cluster takes short ones in batches."""

    async def check_entrant(self, entrant: Entrant, opening: JsonObject) -> str:
        """Build and try an entrant, and return its log. Raises `EntrantFailed` or `HostFailed`.

        If there is an `opening`, the entrant must also show that it can be told of one.
        """

    def forget(self, entrant: Entrant) -> None:
        """Let go of a submitted program that is in no match, since its files are to be deleted."""

    async def play(
        self, job: MatchJob, accounts: Mapping[str, Player], free_capacity: Callable[[], None]
    ) -> Record:
        """Play a match, and return its record once stored. Raises `HostFailed` or `UrlDown`.

        `accounts` has the players of those entrants that are accounts. The executor may call
        `free_capacity` before it returns, as soon as it could take another match.
        """

    def abort(self, why: str) -> None:
        """Abort the running matches, and refuse any more."""

    async def close(self) -> None: ...
