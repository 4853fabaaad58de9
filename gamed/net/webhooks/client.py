"""The HTTP client for one bot, which keeps its connection alive between calls.

Twisted's `Agent` neither retries on a stale connection nor caps a reply, so it isn't used.

A call has no timer here. Whoever makes it stops waiting by `disconnect`, or by the next call.
"""

from collections.abc import Callable
from typing import cast

from twisted.internet.error import ConnectBindError, ConnectionRefusedError
from twisted.internet.interfaces import IAddress, IConnector
from twisted.internet.protocol import ClientFactory, Protocol
from twisted.python.failure import Failure

from gamed import __version__
from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net.twisted_private.own_socket import connect_with
from gamed.net.webhooks.connection import Connection
from gamed.net.webhooks.guard import CheckedUrl
from gamed.net.webhooks.tls import TlsPeer
from gamed.net.webhooks.url import BotUrl

Replied = Callable[[int, bytes], None]
Failed = Callable[[Fault], None]

NO_SOCKET = Fault(Reason.DISCONNECTED, "the daemon could not open a socket")
"""This is the only failure of a call that is the host's, and not the bot's."""

_REFUSED = Fault(Reason.DISCONNECTED, "nothing is listening there; check that the bot is running")
_UNREACHABLE = Fault(Reason.DISCONNECTED, "its host can't be reached")
# If a host has another address to try, connecting to this one gets only this many seconds.
_NEXT_ADDRESS_AFTER = 2.0


def request_head(method: str, url: BotUrl, target: str) -> bytes:
    """A request's first line, and the headers that don't depend on its body."""
    head = f"{method} {target} HTTP/1.1\r\nHost: {url.authority}\r\n"
    return f"{head}User-Agent: gamed/{__version__}\r\n".encode()


class WebhookClient:
    """Makes one call at a time to a checked URL. `RedirectingClient` also follows redirects."""

    def __init__(
        self, timekeeper: Timekeeper, target: CheckedUrl, reply_limit: int, lap: Callable[[], None]
    ) -> None:
        """`reply_limit` is in bytes.

        A request on a new connection takes several steps: connecting, any TLS handshake, and the
        write. `lap` is called after each, so that the bot isn't charged for the daemon's part.
        """
        self.lap = lap
        self._timekeeper, self._reply_limit = timekeeper, reply_limit
        self._url, self._addresses = target.url, target.addresses
        self._make_socket = target.make_socket
        self._tls = TlsPeer(target.url.host) if target.url.secure else None
        self._connection: Connection | None = None
        self._attempt: _ConnectAttempt | None = None

    def request_head(self, method: str, path: str) -> bytes:
        """The part of a request that is the same each time, to give to `call`.

        `path` lies beneath the URL. If it is empty, the request is for the URL as it was given.
        """
        url = self._url
        return request_head(method, url, url.under(path.lstrip("/")) if path else url.target)

    def call(
        self, request_head: bytes, body: bytes | None, replied: Replied, failed: Failed
    ) -> None:
        """Send a request, in place of any under way. One of the callbacks is called later."""
        if body is None:
            self._request = request_head + b"\r\n"
        else:
            self._request = b"%bContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
                request_head,
                len(body),
                body,
            )
        self.replied, self._failed = replied, failed
        connection = self._connection
        if connection and connection.usable:
            connection.send(self._request)
        else:
            self._connect(0)

    def disconnect(self) -> None:
        """Drop the connection and any call on it. The next call makes a new one."""
        attempt, self._attempt = self._attempt, None
        if attempt:
            attempt.cancel()
        if self._connection:
            self._connection.close()
            self._connection = None

    # The connection calls these. `ConnectionOwner` describes them.

    def opened(self) -> None:
        assert self._connection
        self._connection.send(self._request)
        self.lap()

    def redirected(self, status: int, location: bytes) -> None:
        self.replied(status, b"")

    def broken(self, fault: Fault, stale: bool) -> None:
        if stale:
            self.lap()
            self._connect(0)
        else:
            self._failed(fault)

    # Connecting

    def _connect(self, address_index: int) -> None:
        self.disconnect()
        more = address_index + 1 < len(self._addresses)

        def connected() -> Protocol:
            self._attempt, self._addresses = None, (self._addresses[address_index],)
            self._connection = Connection(self, self._timekeeper, self._reply_limit, self._tls)
            return self._connection.outermost()

        def failed_to_connect(why: Failure) -> None:
            self._attempt = None
            if more:
                self._connect(address_index + 1)
            elif why.check(ConnectBindError) and not address_index:
                self._failed(NO_SOCKET)
            else:
                self._failed(_REFUSED if why.check(ConnectionRefusedError) else _UNREACHABLE)

        def begun() -> None:
            if self._attempt is attempt:
                self.lap()

        reactor = self._timekeeper.reactor
        attempt = self._attempt = _ConnectAttempt(connected, failed_to_connect)
        host, port = self._addresses[address_index], self._url.port
        if self._make_socket:
            attempt.connector = connect_with(reactor, self._make_socket, host, port, attempt)
        else:
            timeout = _NEXT_ADDRESS_AFTER if more else cast(float, None)  # None is no limit.
            attempt.connector = reactor.connectTCP(host, port, attempt, timeout)
        reactor.callLater(0, begun)  # Twisted begins to connect in the next pass.


class _ConnectAttempt(ClientFactory[Protocol]):
    """One try at connecting. It logs nothing, since an address is part of a bot's URL."""

    noisy = False
    connector: IConnector | None = None

    def __init__(
        self, connected: Callable[[], Protocol], failed_to_connect: Callable[[Failure], None]
    ) -> None:
        self._connected = connected
        self._failed_to_connect: Callable[[Failure], None] | None = failed_to_connect

    def buildProtocol(self, addr: IAddress | None) -> Protocol:
        self.connector = None
        return self._connected()

    def clientConnectionFailed(self, connector: IConnector, reason: Failure) -> None:
        if self._failed_to_connect:
            self._failed_to_connect(reason)

    def cancel(self) -> None:
        self._failed_to_connect = None
        if self.connector:
            self.connector.stopConnecting()
