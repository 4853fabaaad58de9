"""Describes Snakewithus to the daemon."""

from functools import partial

from gamed.games.snakes.board import draw
from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.house import think
from gamed.games.snakewithus.house_levels import HOUSE_LEVELS
from gamed.games.snakewithus.library import SnakewithusPosition
from gamed.games.snakewithus.payloads import CALLS
from gamed.games.snakewithus.protocol import SnakewithusPlayer
from gamed.games.snakewithus.rules import Snakewithus, start
from gamed.games.snakewithus.settings import SnakewithusSettings
from gamed.hosted import HostedGame

GAME: HostedGame[SnakewithusSettings, Snakewithus] = HostedGame(
    name="snakewithus",
    title="Snakewithus",
    package=__package__,
    port=7102,
    settings=SnakewithusSettings,
    rules=start,
    draw=draw,
    think=think,
    house_levels=HOUSE_LEVELS,
    must_be_ready=False,
    protocol=SnakewithusPlayer,
    client=partial(SnakeClient, CALLS, SnakewithusPosition),
    calls=CALLS,
)
