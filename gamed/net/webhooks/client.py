"""Calls to one bot, over a connection that is kept alive.

A call has no timer here. Whoever makes it stops waiting by `hang_up`, or by the next call.
"""

from collections.abc import Callable
from typing import Any

from twisted.internet.error import ConnectBindError, ConnectionRefusedError
from twisted.internet.protocol import ClientFactory, Protocol
from twisted.python.failure import Failure

from gamed import __version__
from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net.webhooks.connection import Connection
from gamed.net.webhooks.guard import Target
from gamed.net.webhooks.tls import TlsPeer

Replied = Callable[[int, bytes], None]
Failed = Callable[[Fault], None]

NO_SOCKET = Fault(Reason.DISCONNECTED, "the daemon could not open a socket")
"""The one failure that isn't the bot's."""

_REFUSED = Fault(Reason.DISCONNECTED, "nothing is listening there; check that the bot is running")
_UNREACHABLE = Fault(Reason.DISCONNECTED, "its host can't be reached")
# How long an address gets while there is another to try.
_NEXT_ADDRESS_AFTER = 2.0


class WebhookClient:
    def __init__(
        self, timekeeper: Timekeeper, target: Target, most: int, lap: Callable[[], None]
    ) -> None:
        """`most` caps a reply's bytes.

        A request that needs a new connection goes out in steps. `lap` is called at each, the last
        being the write, since the time between the bot's part and that step was the daemon's.
        """
        self.lap = lap
        self._timekeeper, self._most = timekeeper, most
        self._url, self._addresses = target.url, target.addresses
        self._tls = TlsPeer(target.url.host) if target.url.secure else None
        self._connection: Connection | None = None
        self._dial: _Dial | None = None

    def route(self, method: str, path: str) -> bytes:
        """The part of a request that is the same each time, to give to `call`."""
        head = (
            f"{method} {self._url.under(path)} HTTP/1.1\r\nHost: {self._url.authority}\r\n"
            f"User-Agent: gamed/{__version__}\r\n"
        )
        return head.encode()

    def call(self, route: bytes, body: bytes | None, replied: Replied, failed: Failed) -> None:
        """Send a request, in place of any under way. One callback comes, and never from here."""
        if body is None:
            self._request = route + b"\r\n"
        else:
            self._request = b"%bContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
                route,
                len(body),
                body,
            )
        self.replied, self._failed = replied, failed
        connection = self._connection
        if connection and connection.usable:
            connection.send(self._request)
        else:
            self._connect(0)

    def hang_up(self) -> None:
        """Drop the connection and any call on it. The next call makes a new one."""
        dial, self._dial = self._dial, None
        if dial:
            dial.cancel()
        if self._connection:
            self._connection.close()
            self._connection = None

    # From the connection

    def opened(self) -> None:
        assert self._connection
        self._connection.send(self._request)
        self.lap()

    def broken(self, fault: Fault, stale: bool) -> None:
        if stale:
            self.lap()
            self._connect(0)
        else:
            self._failed(fault)

    # Connecting

    def _connect(self, choice: int) -> None:
        self.hang_up()
        more = choice + 1 < len(self._addresses)

        def reached() -> Protocol:
            self._dial, self._addresses = None, (self._addresses[choice],)
            self._connection = Connection(self, self._timekeeper, self._most, self._tls)
            return self._connection.outermost()

        def missed(why: Failure) -> None:
            self._dial = None
            if more:
                self._connect(choice + 1)
            elif why.check(ConnectBindError) and not choice:
                self._failed(NO_SOCKET)
            else:
                self._failed(_REFUSED if why.check(ConnectionRefusedError) else _UNREACHABLE)

        def begun() -> None:
            if self._dial is dial:
                self.lap()

        reactor: Any = self._timekeeper.reactor
        dial = self._dial = _Dial(reached, missed)
        patience = _NEXT_ADDRESS_AFTER if more else None
        dial.connector = reactor.connectTCP(self._addresses[choice], self._url.port, dial, patience)
        reactor.callLater(0, begun)  # Twisted, too, begins to connect only in the next pass.


class _Dial(ClientFactory[Protocol]):
    """One try at connecting. It logs nothing, since an address is part of a bot's URL."""

    noisy = False
    connector: Any = None

    def __init__(self, reached: Callable[[], Protocol], missed: Callable[[Failure], None]) -> None:
        self._reached = reached
        self._missed: Callable[[Failure], None] | None = missed

    def buildProtocol(self, addr: Any) -> Protocol:
        self.connector = None
        return self._reached()

    def clientConnectionFailed(self, connector: Any, reason: Failure) -> None:
        if self._missed:
            self._missed(reason)

    def cancel(self) -> None:
        self._missed = None
        self.connector.stopConnecting()
