"""Keeps a player connected to an arena, match after match, for `gamed connect` and `gamed bot`.

A `Session` is one connection. The `ArenaClient` makes a new one whenever the last has ended. After
a failure it waits first, and it gives up if trying again can't help.
"""

import random
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import click
from OpenSSL import SSL, crypto
from service_identity import CertificateError, VerificationError
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.internet.error import ConnectError, ConnectingCancelledError, DNSLookupError
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.internet.protocol import connectionDone
from twisted.internet.ssl import Certificate, optionsForClientTLS
from twisted.internet.task import deferLater
from twisted.protocols.basic import LineOnlyReceiver
from twisted.python.failure import Failure

from gamed.cli.tokens import is_remote, read_token
from gamed.net.slash_commands import ACCOUNTS_ONLY, REPLACED, REVOKED, WRONG_TOKEN
from gamed.net.sockets import tune
from gamed.net.twisted_private.transports import socket_transport
from gamed.util.reactor import Reactor, cancel_timer
from gamed.util.text import excerpt

_FIRST_DELAY = 0.25
_LONGEST_DELAY = 30.0
# An arena that is down is tried more often, since it may have a tournament's match waiting as soon
# as it has restarted.
_LONGEST_DELAY_WHILE_DOWN = 5.0
# An address that has never answered is more likely mistyped than down.
_MOST_TRIES_AT_FIRST = 5
# An arena that closes before it has sent this many lines has refused the player.
_LINES_WHEN_ADMITTED = 3
_REPORT_STALL_AFTER = 3.0
_FATAL_COMMENTS = (REPLACED, REVOKED, WRONG_TOKEN)


class Session(LineOnlyReceiver):
    """One connection to an arena. A subclass implements `run` and `relay`.

    The daemon's comments, which begin with "# ", go to stderr for the person. All other lines are
    for the player, and go to `relay`.
    """

    delimiter = b"\n"
    MAX_LENGTH = 1 << 28

    def __init__(self) -> None:
        self.lost: Deferred[None] = Deferred()
        """Fires when the connection has ended."""
        self.lines_relayed = 0
        self.last_line = ""
        """The start of the last line that was relayed."""
        self.fatal_error: str | None = None
        """What went wrong, if connecting again can't help."""
        self.error: str | None = None
        """What went wrong, if connecting again may help."""
        self._received_anything = False

    async def run(self) -> None:
        """Play until the connection ends."""
        raise NotImplementedError

    def relay(self, line: bytes) -> None:
        """Give the player a line from the arena."""
        raise NotImplementedError

    def why_stalled(self) -> str | None:
        """Why nothing seems to be happening, if nothing is."""
        if not self.lines_relayed:
            return "the arena has said nothing yet; is that this game's port?"
        return None

    def why_refused(self) -> str | None:
        """Once the connection has ended: why the player wasn't admitted, if it wasn't."""
        if self.lines_relayed >= _LINES_WHEN_ADMITTED:
            return None
        if not self._received_anything:
            return "the arena hung up without a word; a port that speaks TLS needs --tls"
        if not self.last_line:
            return "the arena hung up"
        return f"the arena hung up after: {excerpt(self.last_line)}"

    def send_lines(self, lines: Sequence[str]) -> None:
        assert self.transport
        self.transport.write("".join(f"{line}\n" for line in lines).encode())

    def connectionMade(self) -> None:
        tune(socket_transport(self.transport).getHandle())

    def lineReceived(self, line: bytes) -> None:
        self._received_anything = True
        if self.lines_relayed < _LINES_WHEN_ADMITTED and ACCOUNTS_ONLY.encode() in line:
            self.fatal_error = f"{ACCOUNTS_ONLY}; give your token with --token-file"
        if line.startswith(b"# ") and not line.startswith(b"# clock "):
            comment = line[2:].decode(errors="replace")
            if comment in _FATAL_COMMENTS:
                self.fatal_error = comment
            else:
                click.echo(excerpt(comment, 1000), err=True)
        else:
            self.lines_relayed += 1
            self.last_line = line[:300].decode(errors="replace")
            self.relay(line)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if isinstance(reason.value, (SSL.Error, VerificationError, CertificateError)):
            self.fatal_error = f"TLS failed: {_explain_tls_error(reason.value)}"
        self.lost.callback(None)


@dataclass(frozen=True)
class ArenaClient:
    """Connects to an arena again and again. `ConnectionOptions` has the same option fields."""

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

    async def keep_playing(
        self, reactor: Reactor, make_session: Callable[[], Session], *extra_lines: str
    ) -> None:
        """Run one session after another. Each first sends the options' lines and `extra_lines`."""
        token = read_token(self.token_file)
        endpoint = self._endpoint(reactor, token)
        opening = [*self._slash_commands(token), *extra_lines]
        shows_results = self.verbose or self.practice
        if sys.stderr.isatty() and not shows_results:
            opening.append("/verbose results")
            shows_results = True
        failures, has_connected = 0, False
        while True:
            error: str | None
            try:
                session = cast(Session, await connectProtocol(endpoint, make_session()))
            except (ConnectError, ConnectingCancelledError, DNSLookupError) as cause:
                longest_delay = _LONGEST_DELAY_WHILE_DOWN
                error = f"can't reach {self.host}:{self.port}: {_describe_connect_error(cause)}"
                if not (has_connected or self.wait) and failures + 1 >= _MOST_TRIES_AT_FIRST:
                    raise click.ClickException(f"{error}. Is the daemon running?") from None
            else:
                if failures or not has_connected:
                    hint = "" if shows_results else "; --verbose explains each result"
                    _report(f"connected to {self.host}:{self.port}{hint}")
                has_connected, longest_delay = True, _LONGEST_DELAY
                error = await _run_session(reactor, session, opening)
                if self.once:
                    if error:
                        raise click.ClickException(error)
                    return
            if not error:
                failures = 0
                continue
            delay = min(longest_delay, _FIRST_DELAY * 2 ** min(failures, 10))
            delay *= random.uniform(0.75, 1)  # A class of students must not all return at once.
            failures += 1
            if has_connected or self.wait:
                _report(f"{error}; trying again in {delay:.1f} s")
            await deferLater(reactor, delay)

    def _slash_commands(self, token: str) -> list[str]:
        lines = []
        if token:
            lines.append(f"/auth {token}")
        if self.join:
            lines.append(f"/join {self.join}")
        if self.practice:
            lines.append("/practice only")
        if self.verbose:
            lines.append("/verbose")
        return lines

    def _uses_tls(self, token: str) -> bool:
        """A token never crosses a network in the clear, unless --no-tls asks for that."""
        if self.tls is not None:
            return self.tls
        return bool(self.ca_file or (token and is_remote(self.host)))

    def _endpoint(self, reactor: Reactor, token: str) -> IStreamClientEndpoint:
        endpoint = HostnameEndpoint(reactor, self.host, self.port, timeout=10)
        if not self._uses_tls(token):
            return endpoint
        from gamed.net.twisted_private.trust_roots import SystemRoots

        try:
            root = Certificate.loadPEM(self.ca_file.read_bytes()) if self.ca_file else SystemRoots()
        except crypto.Error:
            raise click.ClickException(f"{self.ca_file} is not a certificate in PEM") from None
        return wrapClientTLS(optionsForClientTLS(self.host, trustRoot=root), endpoint)


async def _run_session(reactor: Reactor, session: Session, opening: list[str]) -> str | None:
    """Play until the connection ends, and return what went wrong, if anything did."""

    def report_stall() -> None:
        if why := session.why_stalled():
            _report(why)

    session.send_lines(opening)
    stall_timer = reactor.callLater(_REPORT_STALL_AFTER, report_stall)
    await session.run()
    cancel_timer(stall_timer)
    if session.fatal_error:
        raise click.ClickException(session.fatal_error)
    return session.error or session.why_refused()


def _report(text: str) -> None:
    click.echo(f"gamed: {text}", err=True)


def _explain_tls_error(error: Exception) -> str:
    if isinstance(error, VerificationError):
        return "the certificate is for another host name."
    # pyOpenSSL raises one type for every failed handshake, and gives OpenSSL's reason only as text.
    reason = str(error)
    if re.search("wrong version|record layer|packet length", reason):
        return (
            "that port doesn't speak it. Ask the organiser for one that does. On a network that "
            "you trust with your token, add --no-tls."
        )
    if "verify failed" in reason:
        return "the certificate has expired or isn't trusted. To trust it, give it as --ca-file."
    return reason


def _describe_connect_error(error: Exception) -> str:
    """Twisted's errors describe themselves in their docstrings."""
    return str(error.__doc__ or "no answer").strip().lower()
