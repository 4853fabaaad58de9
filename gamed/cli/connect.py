"""`gamed connect` and `gamed bot`: players that call an arena from outside."""

from collections.abc import Sequence
from typing import Any

import click

from gamed.cli import standalone
from gamed.cli.common import game_argument
from gamed.cli.dial import Dialer, Session, dial_options, host_and_port
from gamed.engines.command_line import describe_exit, resolve, split_command
from gamed.engines.process import EngineProcess
from gamed.hosted import Client, HostedGame
from gamed.util.text import excerpt

_ADVICE = "gamed try checks a bot. One that is a web server joins by its URL, on the web page."


class _Pipes:
    """The program's end of the relay."""

    def __init__(self, transport: Any) -> None:
        self._transport = transport

    def makeConnection(self, engine: EngineProcess) -> None:
        # A program that writes without end waits for the network, and fills no memory.
        self.pauseProducing = engine.stdout.pause
        # After the arena hangs up, the program must still be able to write its last answer.
        self.resumeProducing = self.stopProducing = engine.stdout.resume
        self._transport.registerProducer(self, True)

    def dataReceived(self, data: bytes) -> None:
        self._transport.write(data)

    def flush_input(self) -> None:
        pass

    def connectionLost(self) -> None:
        self._transport.unregisterProducer()
        self._transport.loseConnection()


class _ProgramSession(Session):
    def __init__(self, reactor: Any, command: Sequence[str]) -> None:
        super().__init__()
        self._reactor, self._command = reactor, command

    async def run(self) -> None:
        engine = self._engine = EngineProcess(
            self._reactor, _Pipes(self.transport), self._command, stderr=None
        )
        await self.lost
        quit_first = engine.status is not None
        engine.close()
        await engine.ended
        if quit_first and not engine.output_count:
            self.final_word = f"the program {describe_exit(engine.status or 0)} and said nothing"
        elif quit_first and engine.status:
            self.trouble = f"the program {describe_exit(engine.status)}"

    def relay(self, line: bytes) -> None:
        self._engine.send(line + b"\n")

    def stuck(self) -> str | None:
        if not self._engine.output_count:
            return "the program has said nothing yet; does it flush, and is that this game's port?"
        if self.last_line.startswith('{"error"'):
            return f"the arena said: {excerpt(self.last_line)}. {_ADVICE}"
        return super().stuck()


class _HouseSession(Session):
    def __init__(self, client: Client) -> None:
        super().__init__()
        self._client = client

    async def run(self) -> None:
        self._say(self._client.opening())
        await self.lost

    def relay(self, line: bytes) -> None:
        assert self.transport
        try:
            self._say(self._client.reply(line.decode(errors="replace")))
        except EOFError:
            self.transport.loseConnection()
        except (ValueError, LookupError):
            self.final_word = f"the arena doesn't speak this game; it sent: {self.last_line!r}"
            self.transport.loseConnection()

    def _say(self, lines: Sequence[str]) -> None:
        assert self.transport
        self.transport.write("".join(f"{line}\n" for line in lines).encode())


def program(words: Sequence[str]) -> list[str]:
    """A command given word by word, or as one argument in quotes."""
    return resolve(split_command(words[0]) if len(words) == 1 else words)


@click.command("connect")
@click.argument("address", metavar="HOST:PORT")
@click.argument("words", metavar="-- PROGRAM...", nargs=-1, required=True)
@dial_options
@click.option("--clock", is_flag=True, help='In Gomoku, ask for "# clock" lines.')
def connect_command(address: str, words: Sequence[str], clock: bool, **options: Any) -> None:
    """Join a program that speaks on stdin and stdout to an arena.

    Whenever the arena closes the connection, as Gomoku does after each match, a fresh process
    connects again.
    """
    dialer = Dialer(*host_and_port(address), **options)

    async def main(host: standalone.Host) -> None:
        command = program(words)
        await dialer.keep_playing(
            host.reactor, lambda: _ProgramSession(host.reactor, command), *["/clock"] * clock
        )

    standalone.run(main)


@click.command("bot")
@game_argument
@click.argument("address", metavar="[HOST:PORT]", required=False)
@click.option("--name", default="housebot", show_default=True, help="The name to ask for.")
@dial_options
def bot_command(game: HostedGame, address: str | None, name: str, **options: Any) -> None:
    """Run the house bot as an ordinary outside client.

    The address defaults to the game's port in the shipped config.
    """
    client = game.client
    if not client:
        raise click.ClickException(f"{game.title} has no moves to make, and so no house bot")
    dialer = Dialer(*host_and_port(address or f"localhost:{game.port}"), **options)
    standalone.run(
        lambda host: dialer.keep_playing(host.reactor, lambda: _HouseSession(client(name)))
    )
