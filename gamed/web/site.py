"""twisted.web, with limits on connections and on a request's size and time."""

from http import HTTPStatus
from io import BytesIO
from typing import Any

from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from twisted.web.server import Request, Site

from gamed.core.deadlines import Deadline
from gamed.core.timekeeper import Timekeeper
from gamed.net import json_codec
from gamed.net.addresses import caller
from gamed.net.limits import ConnectionLimiter
from gamed.net.sockets import tune
from gamed.net.twisted_private.http_channel import RefusingChannel
from gamed.net.twisted_private.transports import socket_transport
from gamed.web.router import Router

_LINGER = 2.0


class _Request(Request):
    def gotLength(self, length: int | None) -> None:
        self.content = BytesIO()
        self._check_size(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        assert self.content
        self.content.write(data)
        self._check_size(self.content.tell())

    def _check_size(self, size: int) -> None:
        channel: Any = self.channel
        most = channel.site.limiter.limits.request_size
        if size > most:
            channel.refuse(413, f"the body is larger than {most:d} bytes (limits.request_size)")


class _Channel(RefusingChannel):
    site: Any
    _caller: str | None = None
    _admitted = False
    _dropped = 0
    _heir: Any = None
    _deadline: Deadline | None = None

    def connectionMade(self) -> None:
        super().connectionMade()
        self._stream = socket_transport(self.transport)
        self._caller = caller(getattr(self._stream.getPeer(), "host", None))
        if why := self.site.limiter.enter(self._caller):
            self.refuse(503, why)
            self._stream.loseConnection()
        else:
            self._admitted = True
            tune(self._stream.getHandle())
            self._allow(self.site.limiter.limits.handshake)

    def dataReceived(self, data: bytes) -> None:
        if self._heir:
            self._heir.dataReceived(data)
        elif not self.refused:
            super().dataReceived(data)
        else:
            self._dropped += len(data)
            if self._dropped > 16 * self.site.limiter.limits.request_size:
                self._stream.abortConnection()

    def allContentReceived(self) -> None:
        if not self.refused:
            self._allow(None)
            super().allContentReceived()

    def requestDone(self, request: Any) -> None:
        # The time to read this reply and to send the whole of the next request, however it drips.
        self._allow(self.site.limiter.limits.handshake)
        super().requestDone(request)

    def refuse(self, status: int, message: str) -> None:
        """Answer before the request is whole, and hang up once the client can have read that."""
        if not self.refused:
            self.refused = True
            body = json_codec.error_line(message)
            head = (
                f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            self.write(head.encode() + body)
            self._allow(_LINGER)

    def hand_over(self, heir: Any) -> Any:
        """Let another protocol have the connection, and return its transport."""
        self._heir = heir
        transport: Any = self.transport
        transport.unregisterProducer()
        transport.resumeProducing()
        return transport

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._allow(None)
        if self._admitted:
            self._admitted = False
            self.site.limiter.leave(self._caller)
        if self._heir:
            self._heir.connectionLost()
        super().connectionLost(reason)

    def _allow(self, seconds: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None
        if seconds:
            self._deadline = Deadline(self.site.timekeeper, seconds, self._stream.abortConnection)


class WebSite(Site):
    noisy = False
    protocol: Any = _Channel

    def __init__(self, router: Router, timekeeper: Timekeeper, limiter: ConnectionLimiter) -> None:
        super().__init__(
            router,
            _Request,
            timeout=None,
            reactor=timekeeper.reactor,
            parsePOSTFormSubmission=False,
        )
        self.timekeeper, self.limiter = timekeeper, limiter

    def acceptableProtocols(self) -> list[bytes]:
        """Twisted would offer HTTP/2 wherever h2 is installed, which has none of these limits."""
        return [b"http/1.1"]

    def log(self, request: Any) -> None:
        """There is no access log, which any client could flood."""
