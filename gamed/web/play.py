"""An arena's line protocol over a WebSocket, a line to a message."""

from gamed.net.link import Link
from gamed.net.player import LinePlayer
from gamed.web.call import Call
from gamed.web.websocket import WebSocket, frame


class PlaySocket(WebSocket, Link):
    def __init__(self, call: Call, protocol: LinePlayer) -> None:
        self.address = call.caller
        super().__init__(call, protocol.timekeeper, protocol.limits)
        self.send = self._send
        self._protocol = protocol
        protocol.makeConnection(self)

    def text(self, part: bytes, last: bool) -> None:
        # Part by part, so that the protocol's own limit on a line's length applies.
        self._protocol.dataReceived(part.removesuffix(b"\n") + b"\n" if last else part)

    def lost(self) -> None:
        self.disconnecting = True
        self._protocol.connectionLost()

    def hang_up(self, code: int = 1000) -> None:
        super().hang_up(code)
        self.disconnecting = True
        self._protocol.close()

    def close(self) -> None:
        self.hang_up()

    def abort(self) -> None:
        self.disconnecting = True
        self.socket.abort()

    def arrival(self) -> float:
        return self.socket.arrival()

    def _send(self, data: bytes) -> int:
        lines = data.decode(errors="replace").split("\n")[:-1]
        return self.socket.send(b"".join(map(frame, lines)))
