"""Carries an arena's line protocol over a WebSocket, so that a person can play from a page."""

from twisted.internet.protocol import Protocol
from wsproto.frame_protocol import CloseReason

from gamed.net.link import Link
from gamed.net.player import LinePlayer
from gamed.web.request import WebRequest
from gamed.web.websocket import WebSocket, encode_message


class PlaySocket(WebSocket, Link):
    """The `Link` between a game's protocol and a browser. Each line travels as one message."""

    def __init__(self, request: WebRequest, protocol: LinePlayer) -> None:
        self.address = request.caller
        super().__init__(request, protocol.timekeeper, protocol.limits)
        self.send = self._send_lines
        self._protocol: Protocol = protocol
        protocol.makeConnection(self)

    # The WebSocket calls these.

    def message_received(self, part: bytes, is_last: bool) -> None:
        # Each part is passed on as it comes, so the protocol's limit on a line's length applies.
        if is_last:
            part = part.removesuffix(b"\n") + b"\n"
        self._protocol.dataReceived(part)

    def disconnected(self) -> None:
        self.disconnecting = True
        self._protocol.connectionLost()

    def send_close(self, code: int = CloseReason.NORMAL_CLOSURE) -> None:
        super().send_close(code)
        self.disconnecting = True
        self._protocol.connectionLost()

    # The protocol calls these. `Link` describes them.

    def close(self) -> None:
        self.send_close()

    def abort(self) -> None:
        self.disconnecting = True
        self.socket.abort()

    def redirect(self, receiver: Protocol) -> None:
        self._protocol = receiver

    def arrival(self) -> float:
        return self.socket.arrival()

    def _send_lines(self, data: bytes) -> int:
        lines = data.decode(errors="replace").split("\n")[:-1]
        return self.socket.send(b"".join(map(encode_message, lines)))
