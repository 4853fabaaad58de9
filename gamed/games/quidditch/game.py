"""Describes Quidditch to the daemon."""

from collections.abc import Sequence

from gamed.core.rules import Chance
from gamed.games.quidditch.board import draw
from gamed.games.quidditch.protocol import QuidditchPlayer
from gamed.games.quidditch.rules import Quidditch
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import Team, example_teams, read_team
from gamed.hosted import HostedGame


def _start(
    settings: QuidditchSettings, entries: Sequence[Team | None], chance: Chance
) -> Quidditch:
    """A player that brings no team, such as the house in an exhibition, gets an example."""
    teams = [entry or example_teams()[seat] for seat, entry in enumerate(entries)]
    return Quidditch(settings, teams, chance)


GAME: HostedGame[QuidditchSettings, Quidditch] = HostedGame(
    name="quidditch",
    title="Quidditch",
    package=__package__,
    port=7105,
    settings=QuidditchSettings,
    rules=_start,
    draw=draw,
    pace=2.5,
    read_team=read_team,
    rated=False,  # Anyone can make up a strong team.
    protocol=QuidditchPlayer,
)
