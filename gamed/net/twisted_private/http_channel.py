"""Control over an HTTP connection that twisted.web's documented interface doesn't give.

twisted.web shows a request to the application only once all of it has been read, and expects an
ordinary response to each. The web port has to limit a request's size and time while it is still
arriving, and to turn some connections into WebSockets. Each override here says what it relies on.

To use this, give a `Site` a subclass of `HookedChannel` as its `protocol`, and `InMemoryRequest` as
its `requestFactory`. The site's usual `protocol` is a private wrapper that can switch to HTTP/2. We
rely on its accepting a bare `HTTPChannel` instead, and on its setting the channel's `site`.
"""

from collections.abc import Callable
from io import BytesIO
from typing import Protocol, cast

from twisted.internet import tcp
from twisted.internet.interfaces import ITransport
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from twisted.web import http, server


class UpgradedProtocol(Protocol):
    """A protocol that takes over a connection from HTTP, as a WebSocket does."""

    def dataReceived(self, data: bytes) -> None: ...

    def connectionLost(self) -> None: ...


class HookedChannel(http.HTTPChannel):
    """An HTTP connection that reports each request's progress, and can stop speaking HTTP."""

    refused = False
    """Set this to ignore the request that is arriving, and everything that follows it."""
    _upgraded: UpgradedProtocol | None = None

    # A subclass overrides these.

    def stream_body(
        self, request: server.Request, length: int | None
    ) -> Callable[[bytes], None] | None:
        """A request's headers have come. To stream its body, return who is to be given it."""
        return None

    def check_body_size(self, size: int) -> None:
        """The request's body has at least this many bytes, which may not have arrived yet."""

    def request_received(self) -> None:
        """The whole of a request has arrived, and is about to be handled."""

    def response_written(self) -> None:
        """A response has been written, and the next request is about to be read."""

    def input_ignored(self, size: int) -> None:
        """This many more bytes have come since `refused` was set."""

    # Twisted calls these.

    def dataReceived(self, data: bytes) -> None:
        if self._upgraded:
            self._upgraded.dataReceived(data)
        elif self.refused:
            self.input_ignored(len(data))
        else:
            super().dataReceived(data)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self._upgraded:
            self._upgraded.connectionLost()
        super().connectionLost(reason)

    def allContentReceived(self) -> None:
        # This is the only way by which a request reaches its resource, so skipping it drops a
        # refused request, even one whose body came in the same read as its headers.
        if not self.refused:
            self.request_received()
            super().allContentReceived()

    def requestDone(self, request: http.Request) -> None:
        # Twisted may handle the next pipelined request inside this call, so the hook comes first.
        self.response_written()
        super().requestDone(request)

    def _send100Continue(self) -> None:
        # Twisted answers `Expect: 100-continue` by itself, just after it calls `gotLength`. After a
        # refusal, that would invite the client to send the very body that was refused.
        if not self.refused:
            super()._send100Continue()


class InMemoryRequest(server.Request):
    """A request that keeps its body in memory, and reports the body's size to its channel.

    The channel may ask for the body to be streamed instead.

    Twisted has no limit on a body's size, and writes a large one to a temporary file. It marks both
    of these methods as "not intended for users".
    """

    _stream_to: Callable[[bytes], None] | None = None

    def gotLength(self, length: int | None) -> None:
        self.content, channel = BytesIO(), _channel_of(self)
        if channel.refused:
            return
        # Twisted gives a request its first line only after its body, but the channel has it now.
        self.method, self.uri = channel._command, channel._path
        self.path = self.uri.partition(b"?")[0]
        self._stream_to = channel.stream_body(self, length)
        if not self._stream_to:
            channel.check_body_size(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        if self._stream_to:
            self._stream_to(data)
            return
        assert self.content
        self.content.write(data)
        _channel_of(self).check_body_size(self.content.tell())


def hand_over(request: server.Request, protocol: UpgradedProtocol) -> ITransport:
    """Give a request's connection to another protocol, and return its transport.

    The request is never finished, so the channel writes nothing more. The channel stays in place as
    the transport's protocol and passes the input on, so it still hears when the connection is lost.
    """
    channel = _channel_of(request)
    channel._upgraded = protocol
    # The channel registered itself as the transport's producer, and a transport has only one. The
    # channel may also have paused reading, which it would resume only when the request finished.
    transport = cast(tcp.Connection, channel.transport)  # A TLS wrapper has these methods too.
    transport.unregisterProducer()
    transport.resumeProducing()
    return transport


def is_connected(request: server.Request) -> bool:
    """Whether a response can still be written. Twisted clears `channel` when the client leaves."""
    return request.channel is not None


def _channel_of(request: server.Request) -> HookedChannel:
    return cast(HookedChannel, request.channel)
