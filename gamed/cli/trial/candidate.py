"""The bot on trial, which is a hand-in, a command or the URL of a web server."""

import os
from collections.abc import Sequence
from functools import partial
from typing import cast

from twisted.internet.address import IPv4Address
from twisted.internet.interfaces import IListeningPort
from twisted.internet.task import deferLater

from gamed.cli.trial import interference
from gamed.cli.typed_players.words import PORT_PLACEHOLDER
from gamed.core.arena import Arena
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Fault, Reason
from gamed.engines.entrant import Entrant
from gamed.engines.launcher import Engine, EnginePlayer
from gamed.engines.players import EntrantPlayers
from gamed.engines.process import EngineProcess, OutputCollector, OutputReceiver
from gamed.hosted import EngineOptions, HostedGame
from gamed.net import ports
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import UrlRefused
from gamed.util.json_types import JsonObject
from gamed.util.reactor import cancel_timer

_EXIT_CHECKS = 20
_EXIT_CHECK_DELAY = 0.025


class CheckFailed(Exception):
    """The bot failed a check, by this fault."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Candidate:
    """The bot as it runs for one check, with a record of what was said. Each check has its own."""

    def __init__(self, arena: Arena, limiter: ConnectionLimiter) -> None:
        self.arena, self.limiter = arena, limiter
        self.settings = arena.settings
        """The settings of its next match."""
        self.lines: list[tuple[bool, str]] = []
        """Every line that was exchanged, with whether it was gamed that sent it."""
        self.refusals: list[str] = []
        """The message of each error reply that the bot was sent."""

    def trace(self, sent: bool, line: str) -> None:
        self.lines.append((sent, line))

    async def player(self) -> Player:
        """The bot, ready for its next match. Raises `CheckFailed`."""
        raise NotImplementedError

    @property
    def stderr(self) -> str:
        """The end of what it has written there, as far as gamed can see that."""
        return ""

    async def finish(self) -> str | None:
        """Send the bot away. If there is a sign of why its answers never came, return that."""
        return None


class WebCandidate(Candidate):
    """A bot that is a web server, which its author has started."""

    def __init__(self, arena: Arena, limiter: ConnectionLimiter, url: str) -> None:
        super().__init__(arena, limiter)
        self._url = url

    async def player(self) -> Player:
        guard = Guard(self.arena.scheduler.timekeeper, self.limiter, AllowAnyAddress())
        try:
            return await enlist(self._url, self.arena.queue, guard, trace=self.trace)
        except UrlRefused as error:
            raise CheckFailed(Fault(Reason.DISCONNECTED, str(error))) from None


class HandInCandidate(Candidate):
    """A hand-in that has been built, and is started just as a tournament would start it."""

    def __init__(
        self,
        arena: Arena,
        limiter: ConnectionLimiter,
        players: EntrantPlayers,
        entrant: Entrant,
        opening: JsonObject,
    ) -> None:
        super().__init__(arena, limiter)
        self.settings = arena.settings.changed(opening)
        self._players, self._entrant = players, entrant
        self._last_player: Player | None = None
        self._process: EngineProcess | None = None

    async def player(self) -> Player:
        pool = self._players.pool
        if self._last_player:
            pool.expect_back(self._last_player)
        player = self._last_player = await self._players.player(
            self._entrant, self.arena.queue, self.trace
        )
        if isinstance(player, AbsentPlayer):
            raise CheckFailed(player.fault)
        self._process = pool.process_of(player)
        return player

    @property
    def stderr(self) -> str:
        return self._process.stderr if self._process else ""

    async def finish(self) -> str | None:
        self._players.pool.dismiss_unseated()
        return None


class ProgramCandidate(Candidate):
    """A program that speaks on stdin and stdout, or that connects to the {port} in its command."""

    def __init__(
        self,
        arena: Arena,
        limiter: ConnectionLimiter,
        game: HostedGame,
        command: Sequence[str],
        options: EngineOptions,
    ) -> None:
        super().__init__(arena, limiter)
        self._reactor = arena.scheduler.reactor
        self._port: IListeningPort | None = None
        self._too_late_to_connect = False
        self.protocol = game.engine_protocol(arena, limiter, options)
        self.protocol.trace = self.trace
        interference.record_refusals(self.protocol, self.refusals)
        self._engine = Engine(self.protocol, partial(self._start, command), plays_again=True)
        self.process = self._engine.process

    async def player(self) -> Player:
        # The protocol's own limit starts only on connecting, which the program may never do.
        timer = self._reactor.callLater(self.limiter.limits.handshake + 1, self._stop_waiting)
        player = await self._engine.next_player()
        cancel_timer(timer)
        if not isinstance(player, AbsentPlayer):
            return player
        if not self._port:
            raise CheckFailed(player.fault)
        # On a socket, the protocol knows nothing of the process. A crash closes the socket a
        # moment before the process has an exit status, so wait a little for that.
        for _ in range(_EXIT_CHECKS):
            if self.process.status is None:
                await deferLater(self._reactor, _EXIT_CHECK_DELAY)
        raise CheckFailed(self.process.explain(player.fault))

    @property
    def stderr(self) -> str:
        return self.process.stderr

    async def finish(self) -> str | None:
        if self._is_connected:
            self.protocol.close()
        self.process.close()
        is_unflushed = await self._engine.wrote_only_at_its_end()
        if self._port:
            self._port.stopListening()
        if self.protocol.unfinished_line:
            return "Its last line has no newline at its end, so it was never taken as an answer."
        if is_unflushed:
            return (
                "Its output came only when it ended, so it isn't flushed. Flush after each line: "
                "print(..., flush=True) in Python, fflush(stdout) in C. And read a line at a time."
            )
        return None

    @property
    def _is_connected(self) -> bool:
        return hasattr(self.protocol, "link")

    def _stop_waiting(self) -> None:
        self._too_late_to_connect = True
        self.process.close()

    def _start(self, command: Sequence[str], protocol: EnginePlayer) -> EngineProcess:
        # Let Python buffer its output, so that a missing flush is found before a contest.
        variables = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
        receiver: OutputReceiver = protocol
        if any(PORT_PLACEHOLDER in word for word in command):
            first_connection_only = ports.CallableFactory(
                lambda: None if self._is_connected or self._too_late_to_connect else self.protocol
            )
            factory = ports.ReloadableFactory(first_connection_only)
            self._port = ports.listen(self._reactor, "tcp:0:interface=127.0.0.1", factory)
            number = cast(IPv4Address, self._port.getHost()).port
            command = [word.replace(PORT_PLACEHOLDER, str(number)) for word in command]
            receiver = OutputCollector()
        return EngineProcess(self._reactor, receiver, command, environment=variables)
