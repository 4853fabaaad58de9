"""Enters Quidditch teams in matches, and reports how each match went.

To the daemon, the player is a whole team. It never moves, and it is separate from the connection
that sent it, because one connection may have many teams waiting or playing.
"""

from collections.abc import Callable
from typing import NamedTuple

from gamed.core.arena import Arena
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Fault, Kind, Status
from gamed.core.seat import MatchView, Seat
from gamed.core.table import Table
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.rules import Quidditch, QuidditchResult
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import Team
from gamed.util.text import clean_name, unique_name

QuidditchArena = Arena[QuidditchSettings, Quidditch]


class MatchReport(NamedTuple):
    """What became of a team, for whoever entered it."""

    result: QuidditchResult | None
    """This is None if the match was aborted, or if the team was dismissed before it played."""
    match: MatchView[QuidditchSettings, Quidditch] | None
    """This is None if the team was dismissed."""


OnReport = Callable[[MatchReport], None]
"""Is called once, when the match has been stored or the team has been dismissed."""


class TeamPlayer(Player[QuidditchSettings, Quidditch]):
    """Holds a team's place at a table and in a match."""

    has_clock = False

    def __init__(
        self,
        arena: QuidditchArena,
        team: Team,
        on_report: OnReport | None = None,
        metadata: bool = False,
    ) -> None:
        self.name = team["Name"]
        self.entry = team
        self.fixed_opponent: TeamPlayer | None = None
        """The other team of the same request, if the request had two."""
        self._arena = arena
        self._on_report = on_report
        self._metadata = metadata

    def finish(self, seat: Seat[QuidditchSettings, Quidditch]) -> None:
        match = seat.match
        finished = match.record.status is Status.FINISHED
        self._report(MatchReport(match.rules.result(self._metadata) if finished else None, match))

    def dismiss(self, why: str) -> None:
        was_waiting = self.table is not None
        self._leave_table()
        self._report(MatchReport(None, None))
        if was_waiting and self.fixed_opponent:
            self.fixed_opponent.dismiss(why)

    def withdraw(self, fault: Fault) -> None:
        """Stop waiting, and report nothing. A match that has begun needs nobody, and plays on."""
        self._on_report = None
        self._leave_table()
        if not self.seat:
            self._arena.release_name(self)

    def _leave_table(self) -> None:
        for player in (self, self.fixed_opponent):
            if player and player.table:
                player.table.remove(player)

    def _report(self, report: MatchReport) -> None:
        self._arena.release_name(self)
        on_report, self._on_report = self._on_report, None
        if on_report:
            on_report(report)


def start_match(
    arena: QuidditchArena, request: Request, on_report: OnReport, address: str | None = None
) -> TeamPlayer:
    """Play a request's two teams, stored and unrated, as soon as matches may start.

    `address` is the caller's, for the daemon's limits. Returns the home team, whose `withdraw`
    cancels the match if it hasn't begun.
    """
    settings = request.settings(arena.settings)
    options = MatchOptions(settings=settings, seed=request.seed, keep_seat_order=True)
    table = Table(arena, options, delay=0)
    home = TeamPlayer(arena, request.teams[0], on_report, settings.metadata)
    guest = TeamPlayer(arena, request.teams[1])
    home.fixed_opponent, guest.fixed_opponent = guest, home
    for player in (home, guest):
        player.address = address
        # The result keeps the team's own name, but the record must not show an account's name.
        player.name = unique_name(player.name, arena.scheduler.accounts.reserves)
        table.add(player)
    return home


def queue_team(
    arena: QuidditchArena,
    request: Request,
    on_report: OnReport,
    address: str | None = None,
    table: Table | None = None,
    account: str | None = None,
) -> TeamPlayer:
    """Play a request's one team against the next to arrive, at `table` or in the queue.

    A team can play under an account's name only if `account` is that account.
    """
    team = request.teams[0]
    player = TeamPlayer(arena, team, on_report, request.settings(arena.settings).metadata)
    player.address = address
    if account and player.name == clean_name(account):
        player.name, player.kind = account, Kind.ACCOUNT
    else:
        arena.claim_name(player, player.name)
        player.entry = team | {"Name": player.name}
    (table or arena.queue).add(player)
    return player
