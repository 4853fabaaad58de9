"""The bot on trial, whether it is a program or a web server."""

import os
from collections.abc import Sequence
from typing import Any

from twisted.internet.task import deferLater

from gamed.core.arena import Arena
from gamed.core.player import Player
from gamed.core.record import Fault, Reason
from gamed.hosted import EngineOptions, HostedGame
from gamed.net import ports
from gamed.net.engine import Engine, Sink
from gamed.net.limits import Gate
from gamed.net.player import LinePlayer
from gamed.net.webhooks.guard import Anywhere, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import Refused

PORT = "{port}"


class Failed(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Candidate:
    """One run of the bot, with the lines that pass."""

    def __init__(self, arena: Arena, gate: Gate) -> None:
        self.arena, self.gate = arena, gate
        self.lines: list[tuple[bool, str]] = []
        self.refusals: list[str] = []
        """Why lines of its got the protocol's error reply."""

    def tap(self, sent: bool, line: str) -> None:
        self.lines.append((sent, line))

    async def player(self) -> Player:
        """The bot, ready for its next match. Raises `Failed`."""
        raise NotImplementedError

    async def finish(self) -> str | None:
        """Send it away. Returns the likely cause of a silence, if that shows."""
        return None


class WebServer(Candidate):
    def __init__(self, arena: Arena, gate: Gate, url: str) -> None:
        super().__init__(arena, gate)
        self._url = url

    async def player(self) -> Player:
        guard = Guard(self.arena.scheduler.keeper, self.gate, Anywhere())
        try:
            return await enlist(self._url, self.arena.queue, guard, tap=self.tap)
        except Refused as error:
            raise Failed(Fault(Reason.DISCONNECTED, str(error))) from None


class Process(Candidate):
    """It speaks on stdin and stdout, or if its command has {port}, connects to that."""

    def __init__(
        self,
        arena: Arena,
        gate: Gate,
        game: HostedGame,
        command: Sequence[str],
        options: EngineOptions,
    ) -> None:
        super().__init__(arena, gate)
        self._reactor: Any = arena.scheduler.reactor
        self._ready = False
        self._port: Any = None
        self._left_with: tuple[bool, int] | None = None
        self.protocol: LinePlayer = game.engine_protocol(arena, gate, options)
        self.protocol.tap, self.protocol.again = self.tap, True
        self.protocol.seated_by, self.protocol.gone = self._fire, self._gone
        self._note_refusals()
        # Output that isn't flushed must show here, and not first in a contest.
        variables = {
            name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"
        }
        if any(PORT in word for word in command):
            self._listen()
            command = [word.replace(PORT, str(self._port_number)) for word in command]
        self.engine = Engine(
            self._reactor, Sink() if self._port else self.protocol, command, environment=variables
        )

    def _note_refusals(self) -> None:
        refuse = self.protocol.refuse

        def noted(message: str) -> None:
            self.refusals.append(message)
            refuse(message)

        setattr(self.protocol, "refuse", noted)  # noqa: B010

    def _listen(self) -> None:
        def accept() -> LinePlayer | None:
            return None if hasattr(self.protocol, "link") else self.protocol

        factory = ports.Switch(ports.Builder(accept))
        self._port = ports.listen(self._reactor, "tcp:0:interface=127.0.0.1", factory)
        self._port_number = self._port.getHost().port

    def _fire(self, _: object) -> None:
        self._ready = True

    def _gone(self, fault: Fault) -> None:
        self._left_with = self.protocol.mid_line, self.engine.heard
        self._fire(fault)

    async def player(self) -> Player:
        waited = 0.0
        while (
            not self._ready
            and self.engine.status is None
            and waited < self.gate.limits.handshake + 1
        ):
            await deferLater(self._reactor, 0.01)
            waited += 0.01
        ready, self._ready = self._ready, False
        if self.protocol.closed or not ready:
            absent = Fault(Reason.DISCONNECTED, "it didn't connect")
            raise Failed(self.engine.explain(self.protocol.farewell or absent))
        return self.protocol

    async def finish(self) -> str | None:
        if hasattr(self.protocol, "link"):
            self.protocol.close()
        self.engine.close()
        await self.engine.ended
        if self._port:
            self._port.stopListening()
        mid_line, heard = self._left_with or (False, self.engine.heard)
        if mid_line:
            return "Its last line has no newline at its end, so it was never taken as an answer."
        if self.engine.heard > heard:
            return (
                "Its output came only when it ended, so it isn't flushed. Flush after each line: "
                "print(..., flush=True) in Python, fflush(stdout) in C. And read a line at a time."
            )
        return None
