"""Staying connected to an arena, match after match."""

import os
import random
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.internet.error import ConnectError, ConnectingCancelledError, DNSLookupError
from twisted.internet.protocol import connectionDone
from twisted.internet.task import deferLater
from twisted.protocols.basic import LineOnlyReceiver
from twisted.python.failure import Failure

from gamed.engines.command_line import TOKEN_VARIABLE
from gamed.net.addresses import caller
from gamed.net.slash_commands import ACCOUNTS_ONLY, REPLACED, REVOKED, WRONG_TOKEN
from gamed.net.sockets import tune
from gamed.net.twisted_private.transports import socket_transport
from gamed.util.files import read_text
from gamed.util.reactor import cancel_timer
from gamed.util.text import TOKEN, TOKEN_PREFIX, excerpt

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
# A daemon that has restarted may have a tournament's match waiting.
_LONGEST_WHILE_DOWN = 5.0
# An arena that has never answered is more likely mistyped than down.
_FIRST_TRIES = 5
# An arena that closes before it has sent this many lines has turned the player away.
_LET_IN = 3
_DOUBT_AFTER = 3.0
_FINAL = (REPLACED, REVOKED, WRONG_TOKEN)


def say(text: str) -> None:
    click.echo(f"gamed: {text}", err=True)


class Session(LineOnlyReceiver):
    """One connection. The daemon's own `# ` lines go to the person, and the rest to `relay`."""

    delimiter = b"\n"
    MAX_LENGTH = 1 << 28

    def __init__(self) -> None:
        self.lost: Deferred[None] = Deferred()
        self.lines = 0
        self._spoken_to = False
        self.last_line = ""
        self.final_word: str | None = None
        self.trouble: str | None = None

    async def run(self) -> None:
        """Play until the connection ends."""
        raise NotImplementedError

    def relay(self, line: bytes) -> None:
        raise NotImplementedError

    def stuck(self) -> str | None:
        """Why nothing seems to be happening, if nothing is."""
        return None if self.lines else "the arena has said nothing yet; is that this game's port?"

    def parting(self) -> str:
        if not self._spoken_to:
            return "the arena hung up without a word; a port that speaks TLS needs --tls"
        return f"the arena hung up after: {excerpt(self.last_line)}".removesuffix(" after: ")

    def say_if_stuck(self) -> None:
        if why := self.stuck():
            say(why)

    def connectionMade(self) -> None:
        tune(socket_transport(self.transport).getHandle())

    def lineReceived(self, line: bytes) -> None:
        self._spoken_to = True
        if self.lines < _LET_IN and ACCOUNTS_ONLY.encode() in line:
            self.final_word = f"{ACCOUNTS_ONLY}; give your token with --token-file"
        if line.startswith(b"# ") and not line.startswith(b"# clock "):
            text = line[2:].decode(errors="replace")
            if text in _FINAL:
                self.final_word = text
            else:
                click.echo(excerpt(text, 1000), err=True)
        else:
            self.lines += 1
            self.last_line = line[:300].decode(errors="replace")
            self.relay(line)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if "SSL" in repr(reason.type) or "service_identity" in repr(reason.type):
            self.final_word = f"TLS failed: {_tls_cause(reason.getErrorMessage())}"
        self.lost.callback(None)


@dataclass(frozen=True)
class Dialer:
    host: str
    port: int
    token_file: Path | None
    tls: bool | None
    ca_file: Path | None
    join: str | None
    practice: bool
    verbose: bool
    once: bool
    wait: bool

    async def keep_playing(self, reactor: Any, session: Callable[[], Session], *words: str) -> None:
        token = self._token()
        endpoint = self._endpoint(reactor, token)
        opening = [f"/auth {token}"] * bool(token) + [f"/join {self.join}"] * bool(self.join)
        opening += ["/practice only"] * self.practice + ["/verbose"] * self.verbose + list(words)
        explained = self.verbose or self.practice
        if sys.stderr.isatty() and not explained:
            opening, explained = [*opening, "/verbose results"], True
        failures, reached = 0, False
        while True:
            try:
                current: Any = await connectProtocol(endpoint, session())
            except (ConnectError, ConnectingCancelledError, DNSLookupError) as error:
                longest = _LONGEST_WHILE_DOWN
                trouble: str | None = f"can't reach {self.host}:{self.port}: {_cause(error)}"
                if not (reached or self.wait) and failures + 1 >= _FIRST_TRIES:
                    raise click.ClickException(f"{trouble}. Is the daemon running?") from None
            else:
                if failures or not reached:
                    hint = "" if explained else "; --verbose explains each result"
                    say(f"connected to {self.host}:{self.port}{hint}")
                reached, longest = True, _LONGEST_PAUSE
                current.transport.write("".join(f"{line}\n" for line in opening).encode())
                doubt = reactor.callLater(_DOUBT_AFTER, current.say_if_stuck)
                await current.run()
                cancel_timer(doubt)
                if current.final_word:
                    raise click.ClickException(current.final_word)
                trouble = current.trouble
                if not trouble and current.lines < _LET_IN:
                    trouble = current.parting()
                if self.once:
                    if trouble:
                        raise click.ClickException(trouble)
                    return
            failures = failures + 1 if trouble else 0
            if trouble:
                pause = min(longest, _FIRST_PAUSE * 2 ** min(failures - 1, 10))
                pause *= random.uniform(0.75, 1)  # A class must not all come back at once.
                if reached or self.wait:
                    say(f"{trouble}; trying again in {pause:.1f} s")
                await deferLater(reactor, pause)

    def _token(self) -> str:
        """It may stand among other text, such as its row of the organiser's list."""
        source, text = TOKEN_VARIABLE, os.environ.get(TOKEN_VARIABLE, "")
        try:
            if self.token_file:
                source = str(self.token_file)
                text = read_text(self.token_file)
            elif not text:
                return ""
            if len(found := set(TOKEN.findall(text))) != 1:
                raise ValueError(
                    f"should hold one whole token: {TOKEN_PREFIX} and 40 more characters"
                )
        except ValueError as error:
            raise click.ClickException(f"{source}: {error}") from None
        return str(found.pop())

    def _endpoint(self, reactor: Any, token: str) -> Any:
        endpoint = HostnameEndpoint(reactor, self.host, self.port, timeout=10)
        # A token never crosses a network in the clear unless that was asked for.
        by_default = self.ca_file or (token and self.host != "localhost" and caller(self.host))
        if not (by_default if self.tls is None else self.tls):
            return endpoint
        from OpenSSL import crypto
        from twisted.internet.ssl import Certificate, optionsForClientTLS

        from gamed.net.twisted_private.trust_roots import SystemRoots

        try:
            root = Certificate.loadPEM(self.ca_file.read_bytes()) if self.ca_file else SystemRoots()
        except crypto.Error:
            raise click.ClickException(f"{self.ca_file} is not a certificate in PEM") from None
        return wrapClientTLS(optionsForClientTLS(self.host, trustRoot=root), endpoint)


def _tls_cause(message: str) -> str:
    if re.search("wrong version|record layer|packet length", message):
        return (
            "that port doesn't speak it. Ask the organiser for one that does. On a network that "
            "you trust with your token, add --no-tls."
        )
    if "verify failed" in message:
        return "the certificate has expired or isn't trusted. To trust it, give it as --ca-file."
    return "the certificate is for another host name." if "Mismatch" in message else message


def _cause(error: Exception) -> str:
    return str(error.__doc__ or "no answer").strip().lower()


def host_and_port(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isascii() and port.isdigit() and 0 < int(port) < 65536) or "/" in host:
        raise click.UsageError(f"{text} should be HOST:PORT, such as localhost:7104")
    return host.strip("[]") or "localhost", int(port)


def dial_options(command: Callable[..., None]) -> Callable[..., None]:
    file = click.Path(exists=True, dir_okay=False, path_type=Path)
    options = [
        click.option("--token-file", type=file, help=f"Log in. {TOKEN_VARIABLE} works too."),
        click.option(
            "--tls/--no-tls", default=None, help="The default is TLS when a token leaves this host."
        ),
        click.option("--ca-file", type=file, help="Use TLS, and trust this certificate."),
        click.option("--join", metavar="NAME", help="Play at this private table."),
        click.option("--practice", is_flag=True, help="Play the house bot, with no clock."),
        click.option("--verbose", is_flag=True, help="Show boards and results on stderr."),
        click.option("--once", is_flag=True, help="Stop when the arena closes the connection."),
        click.option("--wait", is_flag=True, help="Keep trying an arena that isn't up yet."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
