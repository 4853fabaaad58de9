"""Describes Sirpent to the daemon."""

from gamed.games.sirpent.client import SirpentClient
from gamed.games.sirpent.house_levels import HOUSE_LEVELS
from gamed.games.sirpent.protocol import SirpentPlayer
from gamed.games.sirpent.rules import Sirpent, start
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.board import draw
from gamed.games.snakes.house import think
from gamed.hosted import HostedGame

GAME: HostedGame[SirpentSettings, Sirpent] = HostedGame(
    name="sirpent",
    title="Sirpent",
    package=__package__,
    port=7101,
    settings=SirpentSettings,
    rules=start,
    draw=draw,
    think=think,
    house_levels=HOUSE_LEVELS,
    protocol=SirpentPlayer,
    client=SirpentClient,
)
