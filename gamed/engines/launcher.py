"""The one launcher: it starts a local program, and waits until that is ready to be seated.

Entrants and hand-ins use it through `EnginePool`, with a confined process. A command that is typed
after `gamed try --` or a game's own command uses it directly, with a process that has no limits.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

from twisted.internet.defer import Deferred

from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Fault, Reason
from gamed.engines.process import EngineProcess
from gamed.engines.servers.player import ServerPlayer
from gamed.net.player import LinePlayer

EnginePlayer = LinePlayer | ServerPlayer
"""What speaks to an engine: over its stdin and stdout, or over HTTP."""

ProcessT = TypeVar("ProcessT", bound=EngineProcess)

_NEVER_CONNECTED = Fault(Reason.DISCONNECTED, "it didn't connect")


class Engine(Generic[ProcessT]):
    """A running program together with the protocol that speaks to it.

    Making one calls `start_process` with the protocol, which may raise `CannotStart`. Unless it
    `plays_again`, the engine is sent away after its first match.
    """

    def __init__(
        self,
        protocol: EnginePlayer,
        start_process: Callable[[EnginePlayer], ProcessT],
        *,
        plays_again: bool,
    ) -> None:
        self.protocol = protocol
        self.is_ready = False
        """It has finished its handshake or its last match, and `next_player` hasn't taken it."""
        self.on_idle: Callable[[], None] | None = None
        """This is called when the engine becomes ready, and nobody is waiting for it."""
        self._output_count_at_close: int | None = None
        self._waiting: Deferred[None] | None = None
        protocol.plays_again_override = plays_again
        protocol.on_ready, protocol.on_closed = self._became_ready, self._closed
        self.process = start_process(protocol)
        self.process.ended.addCallback(lambda _: self._wake_waiter())

    @property
    def has_gone(self) -> bool:
        """Whether it can play no more matches."""
        return self.protocol.closed or self.process.status is not None

    async def next_player(self, fallback_name: str = "") -> Player:
        """Wait until the engine can be seated, and return its player.

        If it has failed instead, the player is an `AbsentPlayer` who will lose for that fault. It
        is given `fallback_name` if the engine never had a name.
        """
        if not (self.is_ready or self.has_gone):
            self._waiting = Deferred()
            await self._waiting
        self.is_ready = False
        return self.absent_player(fallback_name) if self.has_gone else self.protocol

    def absent_player(self, fallback_name: str = "") -> AbsentPlayer:
        """A player who takes this engine's seat, and loses for whatever ended the engine."""
        protocol = self.protocol
        fault = protocol.close_reason
        fault = protocol.explain(fault) if fault else self.process.explain(_NEVER_CONNECTED)
        player = AbsentPlayer(protocol.name or fallback_name, fault, protocol.kind)
        player.version_hash = protocol.version_hash
        return player

    async def wrote_only_at_its_end(self) -> bool:
        """Wait for a closed engine to end, and say whether output came then, as if unflushed."""
        await self.process.ended
        at_close = self._output_count_at_close
        speaks_lines = isinstance(self.protocol, LinePlayer)
        return speaks_lines and at_close is not None and self.process.output_count > at_close

    def _became_ready(self) -> None:
        self.is_ready = True
        if self._waiting:
            self._wake_waiter()
        elif self.on_idle:
            self.on_idle()

    def _closed(self) -> None:
        self._output_count_at_close = self.process.output_count
        self._wake_waiter()

    def _wake_waiter(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            # Wait for the next pass, since its last match may be in the middle of being announced.
            self.protocol.timekeeper.reactor.callLater(0, waiting.callback, None)
