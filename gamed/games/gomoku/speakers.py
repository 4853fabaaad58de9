"""Which protocol a player speaks. It is always set, and never guessed from what it says."""

from gamed.core.arena import Arena
from gamed.games.gomoku.pbrain import PbrainPlayer
from gamed.games.gomoku.protocol import GomokuPlayer
from gamed.games.gomoku.settings import ProtocolName
from gamed.hosted import EngineOptions
from gamed.net.limits import ConnectionLimiter


class GomokuEngineOptions(EngineOptions):
    protocol: ProtocolName | None = None
    """Left out, the setting of that name decides, whose default is gamed."""
    clock: bool = False


def for_engine(
    arena: Arena, limiter: ConnectionLimiter, options: GomokuEngineOptions, memory: int
) -> GomokuPlayer | PbrainPlayer:
    if (options.protocol or arena.settings.protocol) == "pbrain":
        return PbrainPlayer(arena, limiter, memory)
    player = GomokuPlayer(arena, limiter)
    player.tell_clock = options.clock
    return player


def for_port(arena: Arena, limiter: ConnectionLimiter) -> GomokuPlayer | PbrainPlayer:
    return for_engine(arena, limiter, _AS_THE_ARENA, 0)


_AS_THE_ARENA = GomokuEngineOptions()
