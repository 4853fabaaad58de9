"""`gamed connect`, which relays lines between an arena and a program's stdin and stdout."""

from collections.abc import Sequence
from typing import Unpack, cast

import click
from twisted.internet.interfaces import IConsumer, IPushProducer, ITransport
from zope.interface import implementer

from gamed.cli import standalone
from gamed.cli.arena_client import ArenaClient, Session
from gamed.cli.connection_options import ConnectionOptions, connection_options, split_host_and_port
from gamed.engines.command_line import describe_exit, resolve_arguments
from gamed.engines.process import EngineProcess
from gamed.util.reactor import Reactor
from gamed.util.text import excerpt

_ADVICE = "gamed try checks a bot. One that is a web server joins by its URL, on the web page."


@implementer(IPushProducer)
class _OutputForwarder:
    """The `OutputReceiver` that writes a program's stdout to the arena.

    It is also the connection's producer. So a program that writes without end has to wait for the
    network, and its output doesn't pile up in memory.
    """

    def __init__(self, transport: ITransport) -> None:
        self._transport = transport
        self._consumer = cast(IConsumer, transport)

    def makeConnection(self, process: EngineProcess) -> None:
        self._stdout = process.stdout
        self._consumer.registerProducer(self, True)

    def dataReceived(self, data: bytes) -> None:
        self._transport.write(data)

    def flush_input(self) -> None:
        pass

    def connectionLost(self) -> None:
        self._consumer.unregisterProducer()
        self._transport.loseConnection()

    def pauseProducing(self) -> None:
        self._stdout.pause()

    def resumeProducing(self) -> None:
        self._stdout.resume()

    def stopProducing(self) -> None:
        # After the arena hangs up, the program must still be able to write its last answer.
        self._stdout.resume()


class _ProgramSession(Session):
    """A connection on which a fresh process of the program plays."""

    def __init__(self, reactor: Reactor, command: Sequence[str]) -> None:
        super().__init__()
        self._reactor, self._command = reactor, command
        self._output_count_at_last_line = 0

    async def run(self) -> None:
        assert self.transport
        forwarder = _OutputForwarder(self.transport)
        self._process = EngineProcess(self._reactor, forwarder, self._command, stderr=None)
        await self.lost
        # It has a status by now only if it was the program that ended the connection.
        status = self._process.status
        self._process.close()
        await self._process.ended
        if status is not None and not self._process.output_count:
            self.fatal_error = f"the program {describe_exit(status)} and said nothing"
        elif status is not None and (advice := self._unanswered_stone()):
            self.error = f"the program {describe_exit(status)} and {advice}"
        elif status:
            self.error = f"the program {describe_exit(status)}"

    def relay(self, line: bytes) -> None:
        self._output_count_at_last_line = self._process.output_count
        self._process.send(line + b"\n")

    def why_stalled(self) -> str | None:
        if not self._process.output_count:
            return "the program has said nothing yet; does it flush, and is that this game's port?"
        if self.last_line.startswith('{"error"'):
            return f"the arena said: {excerpt(self.last_line)}. {_ADVICE}"
        if advice := self._unanswered_stone():
            return f"the program {advice}"
        return super().why_stalled()

    def _unanswered_stone(self) -> str | None:
        """Only some Gomoku arenas send STONE, so a program that plays elsewhere may not know it."""
        has_answered = self._process.output_count > self._output_count_at_last_line
        if has_answered or not self.last_line.startswith("STONE "):
            return None
        return (
            f"hasn't answered `{excerpt(self.last_line)}`; this arena has an opening, so it must "
            "place that stone and answer OK"
        )


@click.command("connect")
@click.argument("address", metavar="HOST:PORT")
@click.argument("words", metavar="-- PROGRAM...", nargs=-1, required=True)
@connection_options
@click.option("--clock", is_flag=True, help='In Gomoku, ask for "# clock" lines.')
def connect_command(
    address: str, words: Sequence[str], clock: bool, **options: Unpack[ConnectionOptions]
) -> None:
    """Join a program that speaks on stdin and stdout to an arena.

    Whenever the arena closes the connection, as Gomoku does after each match, a fresh process
    connects again.
    """
    arena_client = ArenaClient(*split_host_and_port(address), **options)
    extra_lines = ["/clock"] if clock else []

    async def main(host: standalone.Host) -> None:
        command = resolve_arguments(words)
        await arena_client.keep_playing(
            host.reactor, lambda: _ProgramSession(host.reactor, command), *extra_lines
        )

    standalone.run(main)
