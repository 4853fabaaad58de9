"""Gathers the parts of Gomoku into the `HostedGame` that the daemon loads."""

from gamed.games.gomoku.board import draw
from gamed.games.gomoku.client import GomokuClient
from gamed.games.gomoku.engine_options import GomokuEngineOptions
from gamed.games.gomoku.export_formats import write_pgn, write_sgf
from gamed.games.gomoku.house import think
from gamed.games.gomoku.house_levels import HOUSE_LEVELS
from gamed.games.gomoku.openings import choose_openings
from gamed.games.gomoku.protocol_choice import (
    protocol_for_engine,
    protocol_for_port,
)
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings
from gamed.hosted import HostedGame

GAME: HostedGame[GomokuSettings, Gomoku, GomokuEngineOptions] = HostedGame(
    name="gomoku",
    title="Gomoku",
    package=__package__,
    port=7104,
    settings=GomokuSettings,
    rules=Gomoku,
    draw=draw,
    think=think,
    house_levels=HOUSE_LEVELS,
    pace=0.6,
    in_turns=True,
    protocol=protocol_for_port,
    client=GomokuClient,
    engine_options=GomokuEngineOptions,
    engine=protocol_for_engine,
    openings=choose_openings,
    formats={"sgf": write_sgf, "pgn": write_pgn},
)
