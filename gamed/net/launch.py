"""Starting a local program as a player."""

from collections.abc import Sequence
from typing import Any

from twisted.internet.defer import Deferred

from gamed.core.player import NoShow, Player
from gamed.core.record import Fault
from gamed.net.engine import Engine
from gamed.net.player import LinePlayer


async def launch(
    protocol: LinePlayer, command: Sequence[str], fallback_name: str, **options: Any
) -> tuple[Engine, Player]:
    """Start the program, and wait until it can be seated or has failed.

    Raises `CannotStart`. Once its match is over, it is sent away.
    """
    ready: Deferred[Player] = Deferred()

    def seatable(player: LinePlayer) -> None:
        if ready.called:
            player.close()
        else:
            ready.callback(player)

    def gone(fault: Fault) -> None:
        if not ready.called:
            ready.callback(NoShow(protocol.name or fallback_name, protocol.explain(fault)))

    protocol.seated_by, protocol.gone, protocol.again = seatable, gone, False
    engine = Engine(protocol.keeper.reactor, protocol, command, **options)
    return engine, await ready
