"""One HTTP connection to a bot, which carries one request at a time.

It reads all of a reply that has come, its end too, in the pass of the reactor that first sees any
of it. Otherwise a busy daemon could time out a bot whose whole reply lay in the kernel.
"""

import socket
import typing
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser
from OpenSSL import SSL
from twisted.internet.interfaces import IHandshakeListener
from twisted.internet.protocol import Factory, Protocol, connectionDone
from twisted.protocols.tls import TLSMemoryBIOFactory, TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from zope.interface import implementer

from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net import arrival
from gamed.net.sockets import tune
from gamed.net.twisted_private.immediate_writer import socket_writer
from gamed.net.twisted_private.transports import deliver, flush, socket_transport
from gamed.net.webhooks.tls import TlsPeer

_READ_SIZE = 64 * 1024
_READS_IN_A_ROW = 32
_QUICKACK = getattr(socket, "TCP_QUICKACK", None)
_REQUEST_TIMEOUT = 408

_CLOSED = Fault(Reason.DISCONNECTED, "it closed the connection with no reply")
_NOT_HTTP = Fault(Reason.PROTOCOL_ERROR, "its reply isn't HTTP; check the URL's scheme and port")
_WRONG_NAME = Fault(Reason.DISCONNECTED, "its certificate is not for the URL's host")
_UNTRUSTED = Fault(
    Reason.DISCONNECTED, "its certificate has expired, or is not from a trusted authority"
)
_NOT_TLS = Fault(Reason.DISCONNECTED, "the TLS handshake failed; check that it serves https")


class Owner(typing.Protocol):
    """Hears from a connection until either of them closes it."""

    def opened(self) -> None:
        """A request can be sent."""

    def lap(self) -> None:
        """The daemon has done its next step toward sending the request."""

    def replied(self, status: int, body: bytes) -> None: ...

    def broken(self, fault: Fault, stale: bool) -> None:
        """`stale` if the bot may have closed it, for being idle, before the request came."""


@implementer(IHandshakeListener)
class Connection(Protocol):
    usable = False
    """It is open, and no request is under way."""

    def __init__(
        self, owner: Owner, timekeeper: Timekeeper, most: int, tls: TlsPeer | None
    ) -> None:
        self._owner: Owner | None = owner
        self._timekeeper, self._most, self._tls = timekeeper, most, tls
        self._chunks: list[bytes] = []
        self.on_body = self._chunks.append
        self._parser = HttpResponseParser(self)
        self._parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True)
        self._shaking_hands = bool(tls)
        self._asked = self._reused = self._keep = self._catching_up = False
        self._received = self._status = 0
        self._body: bytes | None = None

    def outermost(self) -> Protocol:
        """The protocol to give to the socket."""
        if not self._tls:
            return self
        factory = TLSMemoryBIOFactory(self._tls, True, Factory(), self._timekeeper.reactor)
        return _TlsLayer(factory, self)

    def send(self, request: bytes) -> None:
        self.usable, self._asked = False, True
        self._writer.write(request)

    def close(self) -> None:
        """Close, and tell the owner nothing more."""
        if self._owner and self.transport:
            # A polite close waits for what is unsent, which a bot may never read.
            if not self._shaking_hands and self._writer.idle:
                self._writer.release()
                self._stream.loseConnection()
            else:
                self._stream.abortConnection()
        self._owner = None
        self.usable = self._asked = False

    # From Twisted

    def connectionMade(self) -> None:
        self._stream = socket_transport(self.transport)
        self._socket: socket.socket = self._stream.getHandle()
        tune(self._socket)
        if not self._tls:
            self._open()

    def handshakeCompleted(self) -> None:
        transport: Any = self.transport
        assert self._tls
        if self._tls.is_proven(transport.getHandle()):
            self._open()
        else:
            self._break(_WRONG_NAME)

    def dataReceived(self, data: bytes) -> None:
        if not self._asked:
            self.close()
            return
        self._received += len(data)
        if self._received > self._most:
            detail = f"its reply is larger than {self._most} bytes (limits.request_size)"
            self._break(Fault(Reason.PROTOCOL_ERROR, detail))
            return
        try:
            self._parser.feed_data(data)
        except (HttpParserError, HttpParserUpgrade):
            if self._body is None:
                self._break(_NOT_HTTP)
                return
            self._keep = False
        if self._body is not None:
            self._deliver(self._body)
        elif not self._tls:
            self.catch_up()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self._shaking_hands:
            refused = reason.check(SSL.Error) and "verify failed" in str(reason.value)
            self._break(_UNTRUSTED if refused else _NOT_TLS)
        else:
            self._ended()
        del self._parser  # It refers back to this, which would leave both to the collector.

    # From the parser

    def on_headers_complete(self) -> None:
        if self._body is None:
            self._status = self._parser.get_status_code()

    def on_message_complete(self) -> None:
        if self._body is not None:
            self._keep = False
        elif self._status >= 200:
            self._body = b"".join(self._chunks)
            self._keep = self._parser.should_keep_alive()
        self._chunks.clear()

    # The rest

    def catch_up(self) -> None:
        """Do now what would otherwise wait for the next pass of the reactor."""
        if self._stream.disconnecting:  # TLS has ended. If it failed, `connectionLost` says why.
            if not self._shaking_hands:
                self._ended()
        elif self._shaking_hands and self._owner:
            flush(self._stream)
            self._timed(self._owner.lap)
        elif self._asked and self._received and not self._catching_up:
            self._catching_up = True
            try:
                self._read_on()
            finally:
                self._catching_up = False

    def _open(self) -> None:
        if self._owner:
            self._shaking_hands = False
            self._writer = socket_writer(self.transport)
            self._timed(self._owner.opened)

    def _read_on(self) -> None:
        # A server that writes its head and body apart holds the body until the head is
        # acknowledged, which the kernel would put off for 40 ms.
        if _QUICKACK:
            with suppress(OSError):
                self._socket.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
        for _ in range(_READS_IN_A_ROW):
            try:
                data = self._socket.recv(_READ_SIZE)
            except BlockingIOError:
                return
            except OSError:
                data = b""
            if data:
                deliver(self._stream, data)
            else:
                self._ended()
            if not (self._asked and self._received):
                return

    def _ended(self) -> None:
        if not self._asked:
            self.close()
        elif self._status >= 200:  # A reply with no length ends so.
            self._keep = False
            self._deliver(b"".join(self._chunks))
        elif self._received:
            self._break(_NOT_HTTP)
        else:
            self._break(_CLOSED, stale=self._reused)

    def _deliver(self, body: bytes) -> None:
        owner, status = self._owner, self._status
        assert owner
        if status == _REQUEST_TIMEOUT and self._reused:  # Some servers' farewell to the idle.
            self._break(_CLOSED, stale=True)
            return
        self._asked, self._reused, self._body = False, True, None
        self._received = self._status = 0
        if self._keep:
            self.usable = True
        else:
            self.close()
        if self._timekeeper.poll_was_late:
            self._timed(owner.replied, status, body)
        else:
            owner.replied(status, body)

    def _break(self, fault: Fault, stale: bool = False) -> None:
        owner = self._owner
        self.close()
        if owner:
            self._timed(owner.broken, fault, stale)

    def _timed(self, event: Callable[..., None], *details: Any) -> None:
        """Report input as of when it really came, if the daemon was slow to read it."""
        came = arrival.on_socket(self._socket) if self._timekeeper.poll_was_late else 0.0
        self._timekeeper.handle_as_of(came, event, *details)


class _TlsLayer(TLSMemoryBIOProtocol):
    """Lets the connection catch up once all that has been read is decrypted."""

    def __init__(self, factory: TLSMemoryBIOFactory, connection: Connection) -> None:
        super().__init__(factory, connection)
        self._catch_up = connection.catch_up

    def makeConnection(self, transport: Any) -> None:
        super().makeConnection(transport)
        self._catch_up()

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)
        self._catch_up()
