"""Describes Battlesnake to the daemon."""

from functools import partial

from gamed.games.battlesnake.house_levels import HOUSE_LEVELS
from gamed.games.battlesnake.library import BattlesnakePosition
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.battlesnake.protocol import BattlesnakePlayer
from gamed.games.battlesnake.rules import Battlesnake, start
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.battlesnake.transcript import transcript
from gamed.games.snakes.board import draw
from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.house import think
from gamed.hosted import HostedGame

GAME: HostedGame[BattlesnakeSettings, Battlesnake] = HostedGame(
    name="battlesnake",
    title="Battlesnake",
    package=__package__,
    port=7106,
    settings=BattlesnakeSettings,
    rules=start,
    draw=draw,
    think=think,
    house_levels=HOUSE_LEVELS,
    must_be_ready=False,
    protocol=BattlesnakePlayer,
    client=partial(SnakeClient, CALLS, BattlesnakePosition),
    calls=CALLS,
    formats={"battlesnake": lambda record: transcript(GAME, record)},
)
