"""Describes Battlesnake to the daemon."""

from gamed.games.battlesnake.client import make_client
from gamed.games.battlesnake.house_levels import HOUSE_LEVELS
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.battlesnake.protocol import BattlesnakePlayer
from gamed.games.battlesnake.rules import Battlesnake, start
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.battlesnake.transcript import transcript
from gamed.games.snakes.board import draw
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
    client=make_client,
    calls=CALLS,
    formats={"battlesnake": lambda record: transcript(GAME, record)},
)
