"""Gathers the parts of Glisser into the `HostedGame` that the daemon loads."""

from gamed.games.glisser.board import draw
from gamed.games.glisser.client import GlisserClient
from gamed.games.glisser.house import think
from gamed.games.glisser.house_levels import HOUSE_LEVELS
from gamed.games.glisser.openings import choose_openings
from gamed.games.glisser.protocol import GlisserPlayer
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.seating import seat_by_requests
from gamed.games.glisser.settings import GlisserSettings
from gamed.hosted import HostedGame

GAME: HostedGame[GlisserSettings, Glisser] = HostedGame(
    name="glisser",
    title="Glisser",
    package=__package__,
    port=7103,
    settings=GlisserSettings,
    rules=Glisser,
    draw=draw,
    think=think,
    house_levels=HOUSE_LEVELS,
    pace=0.7,
    retries=True,
    crowded={"players": 4},
    in_turns=True,
    seating=seat_by_requests,
    protocol=GlisserPlayer,
    client=GlisserClient,
    openings=choose_openings,
)
