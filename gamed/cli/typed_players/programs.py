"""Runs a program that its author typed, with no sandbox, and so that it can be debugged.

Its stderr is the terminal. It speaks in one of three ways:

- On stdin and stdout. `breakpoint()` is then given the terminal; see `for_bots`.
- As a web server, in a game that has those. Nothing says so beforehand, so it is greeted on stdin
  while gamed watches whether it listens on a port.
- Over a socket that it opens to gamed. The terminal is then wholly its own, as gdb needs.
"""

import atexit
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import click
from twisted.internet.address import IPv4Address
from twisted.internet.task import deferLater

from gamed.cli import standalone
from gamed.cli.typed_players.words import PORT_PLACEHOLDER
from gamed.core.arena import Arena
from gamed.core.player import AbsentPlayer, Player, Trace
from gamed.core.record import Fault, Reason
from gamed.core.settings import show_duration
from gamed.engines.command_line import describe_exit, start_error, without_token
from gamed.engines.confined_process import unused_port
from gamed.engines.launcher import Engine, EnginePlayer
from gamed.engines.process import EngineProcess, OutputReceiver
from gamed.engines.servers.ports import addresses_of_processes
from gamed.net import ports
from gamed.net.player import LinePlayer
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import UrlRefused

_POLL_DELAY = 0.02
_TIME_TO_EXIT = 1.0


async def at_url(host: standalone.Host, arena: Arena, url: str, trace: Trace | None) -> Player:
    """Greet a web server that is running. Raises `UrlRefused`."""
    guard = Guard(arena.scheduler.timekeeper, host.limiter, AllowAnyAddress())
    return await enlist(url, arena.queue, guard, trace=trace)


class PipedProgram:
    """A program that speaks on stdin and stdout, or that turns out to be a web server."""

    def __init__(self, host: standalone.Host, protocol: LinePlayer, command: Sequence[str]) -> None:
        self._host, self._protocol, self._command = host, protocol, command
        self._may_be_a_server = bool(getattr(protocol.arena.game, "calls", None))
        self._trace, self._port = protocol.trace, unused_port()
        self._output = _RepliesOrLog(protocol)
        self._engine = Engine(protocol, self._start, plays_again=False)

    async def player(self) -> Player:
        engine = self._engine
        while self._may_be_a_server and not (engine.is_ready or engine.has_gone):
            await deferLater(self._host.reactor, _POLL_DELAY)
            for address in await addresses_of_processes(engine.process, self._port):
                with suppress(UrlRefused):  # That port may be a debugger's.
                    url = f"http://{address.authority}"
                    player = await at_url(self._host, self._protocol.arena, url, self._trace)
                    self._protocol.end_handshake()
                    self._output.is_log = True
                    return player
        return await engine.next_player()

    async def end(self) -> None:
        self._engine.process.close()
        await self._engine.process.ended

    def _start(self, protocol: EnginePlayer) -> EngineProcess:
        terminal = os.dup(0), os.dup(1)
        for_bots = str(Path(__file__).with_name("for_bots"))
        search_path = filter(None, (os.environ.get("PYTHONPATH"), for_bots))
        variables = {"PYTHONBREAKPOINT": "gamed_breakpoint.set_trace", **os.environ}
        variables["PYTHONPATH"] = os.pathsep.join(search_path)
        variables["GAMED_TERMINAL"] = " ".join(map(str, terminal))
        variables["PYTHONUNBUFFERED"] = "1"  # As in a tournament.
        receiver: OutputReceiver = protocol
        if self._may_be_a_server:
            variables["PORT"] = str(self._port)
            receiver = self._output
        try:
            return EngineProcess(
                self._host.reactor,
                receiver,
                self._command,
                environment=variables,
                stderr=None,
                pass_fds=terminal,
            )
        finally:
            for descriptor in terminal:
                os.close(descriptor)


class _RepliesOrLog:
    """Takes the stdout of a program that may be a web server, whose stdout is only a log.

    Until a line looks like JSON, and so like the answer to the greeting, it goes to the terminal.
    """

    def __init__(self, protocol: LinePlayer) -> None:
        self.is_log: bool | None = None
        """This is None until it is known."""
        self._protocol = protocol
        self._unfinished_line = b""

    def makeConnection(self, process: EngineProcess) -> None:
        process.may_close_output = True
        self._protocol.makeConnection(process)

    def dataReceived(self, data: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        for line in lines:
            if self.is_log is None and line.lstrip().startswith(b"{"):
                self.is_log = False
            if self.is_log is False:
                self._protocol.dataReceived(line + b"\n")
            else:
                click.echo(line, err=True)

    def flush_input(self) -> None:
        if self._unfinished_line:
            self.dataReceived(b"\n")

    def connectionLost(self) -> None:
        self._protocol.connectionLost()


class ConnectingProgram:
    """A program that connects to gamed. With no command, its author starts it, as from an IDE."""

    def __init__(
        self, host: standalone.Host, protocol: LinePlayer, command: Sequence[str], port: int = 0
    ) -> None:
        self._host, self._protocol = host, protocol
        self._is_ready = False
        protocol.plays_again_override = False
        protocol.on_ready = lambda: setattr(self, "_is_ready", True)
        unused = [protocol]
        factory = ports.CallableFactory(lambda: unused.pop() if unused else None)
        endpoint = f"tcp:{port}:interface=127.0.0.1"
        self._port = ports.listen(host.reactor, endpoint, ports.ReloadableFactory(factory))
        port = cast(IPv4Address, self._port.getHost()).port
        self._child = None
        if command:
            self._child = _start_on_terminal(
                [word.replace(PORT_PLACEHOLDER, str(port)) for word in command]
            )
        else:
            click.echo(f"Waiting for the bot to connect to localhost:{port}", err=True)

    async def player(self) -> Player:
        protocol, reactor = self._protocol, self._host.reactor
        limit = self._host.limiter.limits.handshake
        give_up_at = reactor.seconds() + limit
        while not self._is_ready:
            if protocol.close_reason:
                return AbsentPlayer("", protocol.close_reason)
            if self._child and (status := self._child.poll()) is not None:
                why = f"it {describe_exit(status)} before it was ready to play"
                return AbsentPlayer("", Fault(Reason.CRASHED, why, exit_status=status))
            if reactor.seconds() > give_up_at:
                why = f"it didn't connect within {show_duration(limit)}"
                return AbsentPlayer("", Fault(Reason.TIMEOUT, why))
            await deferLater(reactor, _POLL_DELAY)
        return protocol

    async def end(self) -> None:
        """In a terminal, wait for as long as the program runs, since it may be a debugger."""
        self._port.stopListening()
        reactor = self._host.reactor
        kill_at = float("inf") if sys.stdin.isatty() else reactor.seconds() + _TIME_TO_EXIT
        while self._child and self._child.poll() is None:
            if reactor.seconds() > kill_at:
                self._child.kill()
            await deferLater(reactor, _POLL_DELAY)


def _start_on_terminal(command: Sequence[str]) -> "subprocess.Popen[bytes]":
    variables = without_token(os.environ)
    try:
        child = subprocess.Popen(command, env=variables)
    except OSError as error:
        raise start_error(command[0], error) from None
    atexit.register(child.kill)
    if sys.stdin.isatty():  # Ctrl-C is now for the program, as it would be under a shell.
        signal.signal(signal.SIGINT, lambda number, frame: None)
    return child
