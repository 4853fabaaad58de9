"""Teams as the daemon's players: bringing them to a table, and hearing how it went."""

from collections.abc import Callable
from typing import NamedTuple

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Fault, Kind, Status
from gamed.core.seat import Seat
from gamed.core.table import Table
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.teams import Team
from gamed.util.text import clean_name, unique_name


class Outcome(NamedTuple):
    result: dict[str, object] | None
    """The Result object. None if the match was aborted, or the team was sent away."""
    match: Match | None
    """None if the team was sent away."""


Done = Callable[[Outcome], None]
"""Called once the match is stored."""


class TeamPlayer(Player):
    has_clock = False

    def __init__(
        self, arena: Arena, team: Team, done: Done | None = None, metadata: bool = False
    ) -> None:
        self.name = team["Name"]
        self.entry = team
        self.companion: TeamPlayer | None = None
        """The opponent that came in the same request."""
        self._arena = arena
        self._done = done
        self._metadata = metadata

    def finish(self, seat: Seat) -> None:
        match = seat.match
        finished = match.record.status is Status.FINISHED
        self._report(Outcome(match.rules.result(self._metadata) if finished else None, match))

    def dismiss(self, why: str) -> None:
        called_off = self.table and self.companion
        self._leave_table()
        self._report(Outcome(None, None))
        if called_off:
            called_off.dismiss(why)

    def withdraw(self, fault: Fault) -> None:
        """Stop waiting, and report nothing. A match that has begun needs nobody, and plays on."""
        self._done = None
        self._leave_table()
        if not self.seat:
            self._arena.release_name(self)

    def _leave_table(self) -> None:
        for entrant in (self, self.companion):
            if entrant and entrant.table:
                entrant.table.remove(entrant)

    def _report(self, outcome: Outcome) -> None:
        self._arena.release_name(self)
        done, self._done = self._done, None
        if done:
            done(outcome)


def start_match(
    arena: Arena, request: Request, done: Done, address: str | None = None
) -> TeamPlayer:
    """Play a request's two teams, stored and unrated, as soon as matches may start.

    `address` is the caller's, for the daemon's limits. Returns the home team, whose `withdraw`
    calls the match off if it hasn't begun.
    """
    settings = request.settings(arena.settings)
    table = Table(
        arena, MatchOptions(settings=settings, seed=request.seed, keep_seat_order=True), delay=0
    )
    home = TeamPlayer(arena, request.teams[0], done, settings.metadata)
    guest = TeamPlayer(arena, request.teams[1])
    home.companion, guest.companion = guest, home
    for entrant in (home, guest):
        entrant.address = address
        # The Result keeps the name that was asked for, but no record passes for an account's.
        entrant.name = unique_name(entrant.name, arena.scheduler.accounts.reserves)
        table.add(entrant)
    return home


def queue_team(
    arena: Arena,
    request: Request,
    done: Done,
    address: str | None = None,
    table: Table | None = None,
    account: str | None = None,
) -> TeamPlayer:
    """Play a request's one team against the next to arrive, at `table` or in the queue.

    Only the `account` of that name can enter a team under an account's name.
    """
    team = request.teams[0]
    entrant = TeamPlayer(arena, team, done, request.settings(arena.settings).metadata)
    entrant.address = address
    if account and entrant.name == clean_name(account):
        entrant.name, entrant.kind = account, Kind.ACCOUNT
    else:
        arena.claim_name(entrant, entrant.name)
        entrant.entry = team | {"Name": entrant.name}
    (table or arena.queue).add(entrant)
    return entrant
