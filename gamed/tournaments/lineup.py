"""Turning a planned match into a job for an executor, with the entrants that are to play it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Protocol

from msgspec.structs import replace

from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Fixture
from gamed.engines.entrant import Entrant
from gamed.tournaments.executors.interface import MatchJob
from gamed.tournaments.planned_match import PlannedMatch
from gamed.tournaments.results import derive_seed
from gamed.tournaments.roster import VersionId
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.text import unique_name


class SubmittedVersions(Protocol):
    """The versions that were submitted to a tournament, which are unpacked only when needed."""

    def is_url(self, version: VersionId) -> bool: ...

    def using(self, version: VersionId) -> AbstractAsyncContextManager[Entrant]:
        """The version as an entrant, whose files stay until the block ends. Raises `HostFailed`."""


class Lineup:
    """Knows a tournament's enrolled entrants, and where to get its submitted ones."""

    submitted: SubmittedVersions

    def __init__(self, config: TournamentConfig) -> None:
        self._config = config
        self._enrolled: dict[str, Entrant] = {}

    def enrol(self, entrants: list[Entrant]) -> None:
        self._enrolled = {entrant.name: entrant for entrant in entrants}

    def plays_one_match_at_a_time(self, seat: VersionId | Entrant) -> bool:
        """A connection or a web server can't be trusted to play two matches at once."""
        found = self._enrolled_or_version(seat)
        if isinstance(found, VersionId):
            return self.submitted.is_url(found)
        return bool(found.account or found.url)

    def _enrolled_or_version(self, seat: VersionId | Entrant) -> VersionId | Entrant:
        """A schedule names its entrants with no number, even those that were submitted."""
        entrant = self._enrolled.get(seat.name)
        if isinstance(seat, VersionId) and entrant and seat.number in (0, entrant.version):
            return entrant
        return seat

    @asynccontextmanager
    async def job(
        self, plan: PlannedMatch, accounts: Mapping[str, Player]
    ) -> AsyncIterator[MatchJob]:
        """The job for one try of a match. `accounts` has the players of those that are accounts."""
        async with AsyncExitStack() as stack:
            entrants: list[Entrant] = []
            for seat in map(self._enrolled_or_version, plan.seats):
                if isinstance(seat, Entrant):
                    entrants.append(seat)
                else:
                    entrants.append(await stack.enter_async_context(self.submitted.using(seat)))
            yield self._make_job(plan, _with_distinct_names(entrants), accounts)

    def _make_job(
        self, plan: PlannedMatch, entrants: list[Entrant], accounts: Mapping[str, Player]
    ) -> MatchJob:
        players = (accounts.get(entrant.name) for entrant in entrants)
        fixture = Fixture(
            self._config.name,
            plan.key,
            derive_seed(plan.openings_seed, f"start {plan.opening}"),
            absent=tuple(seat for seat, one in enumerate(players) if isinstance(one, AbsentPlayer)),
            purpose=plan.purpose,
            private_to=plan.private_to,
            versions=tuple(entrant.version for entrant in entrants),
        )
        opening = self._config.opening(plan.openings_seed, plan.opening)
        return MatchJob(entrants, opening, plan.seed, fixture, plan.match_id)


def _with_distinct_names(entrants: list[Entrant]) -> list[Entrant]:
    """One author can have two seats, as against an earlier version. The later seat is renamed."""
    names: set[str] = set()
    distinct = []
    for entrant in entrants:
        if entrant.name in names:
            wish = (
                f"{entrant.name[:48]} (version {entrant.version})"
                if entrant.version
                else entrant.name
            )
            taken = names.union(other.name for other in entrants)
            entrant = replace(entrant, name=unique_name(wish, taken.__contains__))
        names.add(entrant.name)
        distinct.append(entrant)
    return distinct
