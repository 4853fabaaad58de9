"""Chooses between Gomoku's two protocols for a player.

The choice always comes from the settings or an engine's options. It is never guessed from what the
player sends, because the two protocols give different meanings to the same words.
"""

from gamed.core.arena import Arena
from gamed.games.gomoku.pbrain import PbrainPlayer
from gamed.games.gomoku.protocol import GomokuPlayer
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings, ProtocolName
from gamed.hosted import EngineOptions
from gamed.net.limits import ConnectionLimiter


class GomokuEngineOptions(EngineOptions):
    """The keys that Gomoku adds to a local engine's entry in a file."""

    protocol: ProtocolName | None = None
    """If this is left out, the setting `protocol` decides."""
    clock: bool = False
    """Whether gamed's own protocol sends the engine a `# clock` line before each TURN."""
    start_first: bool = False
    """Whether a pbrain engine is sent nothing before START."""


_DEFAULT_OPTIONS = GomokuEngineOptions()


def protocol_for_engine(
    arena: Arena[GomokuSettings, Gomoku],
    limiter: ConnectionLimiter,
    options: GomokuEngineOptions,
    memory: int,
) -> GomokuPlayer | PbrainPlayer:
    if (options.protocol or arena.settings.protocol) == "pbrain":
        return PbrainPlayer(arena, limiter, memory, start_first=options.start_first)
    player = GomokuPlayer(arena, limiter)
    player.sends_clock = options.clock
    return player


def protocol_for_port(
    arena: Arena[GomokuSettings, Gomoku], limiter: ConnectionLimiter
) -> GomokuPlayer | PbrainPlayer:
    return protocol_for_engine(arena, limiter, _DEFAULT_OPTIONS, memory=0)
