"""The server's side of a WebSocket, for match feeds and for playing from a page.

It is built on wsproto. twisted.web's own WebSockets have no limit on a message's size or on queued
output, and would encode a broadcast again for each reader.
"""

from wsproto import ConnectionType, events
from wsproto.frame_protocol import CloseReason, FrameProtocol
from wsproto.handshake import H11Handshake
from wsproto.utilities import RemoteProtocolError

from gamed.core.timekeeper import Timekeeper
from gamed.net.limits import Limits, TokenBucket
from gamed.net.link import SocketLink
from gamed.net.twisted_private.http_channel import hand_over
from gamed.web.request import WebRequest
from gamed.web.response import HttpError

# Proxies close a connection that is quiet for a minute.
_PING_INTERVAL = 25.0
# After our close, the peer has only its own short close to send. A larger read is a flood.
_LARGEST_READ_WHILE_CLOSING = 1024
# A server doesn't mask what it sends, so one encoder serves every connection.
_ENCODER = FrameProtocol(client=False, extensions=[])


def encode_message(text: str) -> bytes:
    """A text message as it goes on the wire. The same bytes can be sent to any number of peers."""
    return bytes(_ENCODER.send_data(text))


def is_upgrade(request: WebRequest) -> bool:
    return (request.header("upgrade") or "").lower() == "websocket"


class WebSocket:
    """A connection that has become a WebSocket. Making one accepts the request to upgrade.

    A subclass implements `disconnected`, and `message_received` if the peer may send messages.
    """

    def __init__(self, request: WebRequest, timekeeper: Timekeeper, limits: Limits) -> None:
        headers = [
            (name, value)
            for name, values in request.raw.requestHeaders.getAllRawHeaders()
            for value in values
        ]
        handshake = H11Handshake(ConnectionType.SERVER)
        try:
            handshake.initiate_upgrade_connection(headers, "/")
        except (RemoteProtocolError, ValueError):
            raise HttpError(400, "this route takes a WebSocket") from None
        acceptance = handshake.send(events.AcceptConnection())
        assert handshake.connection
        self._decoder = handshake.connection
        self._reactor = timekeeper.reactor
        self._empty_event_allowance = TokenBucket(limits.unrequested_lines, now=timekeeper.now)
        """Limits pings, pongs and empty parts of messages, which no subclass gets to count."""
        self.socket = SocketLink(hand_over(request.raw, self), self._reactor)
        self.socket.send(acceptance)
        self._ping_timer = self._reactor.callLater(_PING_INTERVAL, self._ping)

    def message_received(self, part: bytes, is_last: bool) -> None:
        """A part of a message has come. By default that closes the connection."""
        self.send_close(CloseReason.POLICY_VIOLATION)

    def disconnected(self) -> None:
        """The connection has closed."""
        raise NotImplementedError

    def send_close(self, code: int = CloseReason.NORMAL_CLOSURE) -> None:
        """Tell the peer that the WebSocket is closing, and close the connection."""
        if not self.socket.disconnecting:
            self.socket.send(bytes(_ENCODER.close(code)))
            self.socket.close()

    def dataReceived(self, data: bytes) -> None:
        if self.socket.disconnecting:
            if len(data) > _LARGEST_READ_WHILE_CLOSING:
                self.socket.stop_reading()
            return
        self._decoder.receive_data(data)
        for event in self._decoder.events():
            if self.socket.disconnecting:
                break
            self._handle_event(event)

    def connectionLost(self) -> None:
        self.socket.closed()
        self._ping_timer.cancel()
        self.disconnected()

    def _handle_event(self, event: events.Event) -> None:
        if isinstance(event, events.CloseConnection):
            self.send_close(event.code)
        elif isinstance(event, events.Message) and (event.data or event.message_finished):
            part = event.data.encode() if isinstance(event.data, str) else bytes(event.data)
            self.message_received(part, event.message_finished)
        elif not self._empty_event_allowance.take():
            self.socket.abort()
        elif isinstance(event, events.Ping):
            unsent = self.socket.send(bytes(_ENCODER.pong(event.payload)))
            if unsent:  # The peer asks for pongs, but isn't reading them.
                self.socket.abort()

    def _ping(self) -> None:
        self.socket.send(bytes(_ENCODER.ping()))
        self._ping_timer = self._reactor.callLater(_PING_INTERVAL, self._ping)
