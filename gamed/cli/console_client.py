"""A blocking client for the console of a daemon on this machine."""

import json
import socket
import ssl
from collections.abc import Iterator
from pathlib import Path

import click

from gamed.service.console.framing import ADDRESS_FILE, ERROR, INDENT, OK, SECRET_FILE


class ConsoleClient:
    """Sends commands to the console. It logs in with the secret in the daemon's data folder."""

    def __init__(self, folder: Path) -> None:
        try:
            secret = (folder / SECRET_FILE).read_text().strip()
            location = json.loads((folder / ADDRESS_FILE).read_text())
        except FileNotFoundError:
            why = f"no daemon with a console section has run on {folder}; start or restart it"
            raise click.ClickException(why) from None
        except PermissionError as error:
            why = f"can't read {error.filename}: run this as the daemon's user"
            raise click.ClickException(why) from None
        try:
            self._socket = _connect(location["address"], location["tls"])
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
        """Send a command, and yield the reply's lines as they come. An error ends the program."""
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
