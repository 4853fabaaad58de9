"""WebSockets, by wsproto.

twisted.web's own have no limit on size or on queued output, and frame a broadcast again for each
reader.
"""

from typing import Any

from wsproto import ConnectionType, events
from wsproto.frame_protocol import CloseReason, FrameProtocol
from wsproto.handshake import H11Handshake
from wsproto.utilities import RemoteProtocolError

from gamed.core.timekeeper import Timekeeper
from gamed.net.limits import Limits, TokenBucket
from gamed.net.link import SocketLink
from gamed.web.call import Call, HttpError

# Proxies close a connection that is quiet for a minute.
_PING_EVERY = 25.0
_FRAMER = FrameProtocol(client=False, extensions=[])


def frame(text: str) -> bytes:
    """A text message, as any reader can be sent it."""
    return bytes(_FRAMER.send_data(text))


def is_wanted(call: Call) -> bool:
    return (call.header("upgrade") or "").lower() == "websocket"


class WebSocket:
    """Accepts the request. A subclass implements `text` and `lost`."""

    def __init__(self, call: Call, timekeeper: Timekeeper, limits: Limits) -> None:
        request = call.request
        handshake = H11Handshake(ConnectionType.SERVER)
        headers = request.requestHeaders.getAllRawHeaders()
        try:
            handshake.initiate_upgrade_connection(
                [(name, value) for name, values in headers for value in values], "/"
            )
        except (RemoteProtocolError, ValueError):
            raise HttpError(400, "this route takes a WebSocket") from None
        accepted = handshake.send(events.AcceptConnection())
        self._peer: Any = handshake.connection
        self._timekeeper = timekeeper
        self._frames = TokenBucket(limits.unrequested_lines, now=timekeeper.now)
        self.socket = SocketLink(request.channel.hand_over(self), timekeeper.reactor)
        self.socket.send(accepted)
        self._ping = timekeeper.reactor.callLater(_PING_EVERY, self._keep_alive)

    def text(self, part: bytes, last: bool) -> None:
        """A part of a message has come."""
        self.hang_up(CloseReason.POLICY_VIOLATION)

    def lost(self) -> None:
        raise NotImplementedError

    def hang_up(self, code: int = CloseReason.NORMAL_CLOSURE) -> None:
        if not self.socket.disconnecting:
            self.socket.send(bytes(_FRAMER.close(code)))
            self.socket.close()

    def dataReceived(self, data: bytes) -> None:
        if self.socket.disconnecting:
            if len(data) > 1024:
                self.socket.stop_reading()
            return
        self._peer.receive_data(data)
        for event in self._peer.events():
            if self.socket.disconnecting:
                break
            if isinstance(event, events.CloseConnection):
                self.hang_up(event.code)
            elif isinstance(event, events.Message) and (event.data or event.message_finished):
                part = event.data
                self.text(
                    part.encode() if isinstance(part, str) else bytes(part), event.message_finished
                )
            elif not self._frames.take():
                self.socket.abort()
            elif isinstance(event, events.Ping) and self.socket.send(
                bytes(_FRAMER.pong(event.payload))
            ):
                self.socket.abort()  # It asks for more than it reads.

    def connectionLost(self) -> None:
        self.socket.closed()
        self._ping.cancel()
        self.lost()

    def _keep_alive(self) -> None:
        self.socket.send(bytes(_FRAMER.ping()))
        self._ping = self._timekeeper.reactor.callLater(_PING_EVERY, self._keep_alive)
