"""`gamed ctl`: one console command."""

import json
import socket
import ssl
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from gamed.cli.common import data_options
from gamed.service.console.framing import ADDRESS_FILE, ERROR, INDENT, OK, SECRET_FILE


class Remote:
    """A console connection that has given the secret."""

    def __init__(self, folder: Path) -> None:
        try:
            secret = (folder / SECRET_FILE).read_text().strip()
            where = json.loads((folder / ADDRESS_FILE).read_text())
        except FileNotFoundError:
            why = f"no daemon with a console section has run on {folder}; start or restart it"
            raise click.ClickException(why) from None
        except PermissionError as error:
            why = f"can't read {error.filename}: run this as the daemon's user"
            raise click.ClickException(why) from None
        try:
            self._socket = _connect(where["address"], where["tls"])
            self._lines = self._socket.makefile("r", encoding="utf-8", errors="replace")
            greeting = self._lines.readline().rstrip("\n")
        except OSError as error:
            why = f"can't reach the console ({error.strerror or error}). Is the daemon running?"
            raise click.ClickException(why) from None
        if not greeting.startswith("gamed "):
            raise click.ClickException(greeting.removeprefix(ERROR) or "the console hung up")
        self._socket.settimeout(None)
        list(self.ask(secret))

    def ask(self, command: str) -> Iterator[str]:
        """Yield the reply's lines as they come."""
        try:
            self._socket.sendall(f"{command}\n".encode(errors="replace"))
            for line in self._lines:
                line = line.rstrip("\n")
                if line == OK:
                    return
                if line.startswith(ERROR):
                    raise click.ClickException(line.removeprefix(ERROR))
                yield line.removeprefix(INDENT)
        except ConnectionError:
            pass
        if command != "quit":
            raise click.ClickException("the console hung up")

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def _connect(address: str | list[str | int], tls: bool) -> socket.socket:
    if isinstance(address, str):
        sock = socket.socket(socket.AF_UNIX)
        sock.connect(address)
        return sock
    sock = socket.create_connection((str(address[0]), int(address[1])), timeout=30)
    if not tls:
        return sock
    # The address is this machine's own, which no certificate for a public name would match.
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(sock)


@click.command("ctl")
@data_options
@click.argument("words", metavar="COMMAND...", nargs=-1, required=True)
@click.option("--column", metavar="HEADING", help="For account import: the column of names.")
@click.option("--redo", metavar="NAME", multiple=True, help="For tournament start.")
def ctl_command(
    folder: Path, words: Sequence[str], column: str | None, redo: Sequence[str]
) -> None:
    """Send one command to the running daemon's console.

    For the commands: gamed ctl help
    """
    if any("\n" in word or "\r" in word for word in words):
        raise click.UsageError("a command is one line")
    words = list(words)
    if words[:2] == ["account", "import"] and len(words) in (3, 4):
        from gamed.cli.classlist import import_accounts

        import_accounts(lambda: Remote(folder), *map(Path, words[2:]), column=column)
        return
    if redo and len(words) != 3:
        raise click.UsageError("--redo goes with tournament start FILE; quote a name with spaces")
    if words[:2] == ["tournament", "start"] and len(words) == 3:
        words[2:] = [str(Path(words[2]).absolute()), *(f"--redo {name}" for name in redo)]
    with closing(Remote(folder)) as console:
        try:
            for line in console.ask(" ".join(words)):
                click.echo(line)
        except KeyboardInterrupt:
            sys.exit(130)
