"""What carries a line protocol's bytes."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from OpenSSL import SSL
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.protocols.tls import TLSMemoryBIOProtocol

from gamed.core.player import Meter
from gamed.core.record import Fault
from gamed.core.timekeeper import cancel
from gamed.net import arrival
from gamed.net.addresses import caller
from gamed.net.outbox import bare, socket_outbox

# How long a peer gets to read its last lines.
_LINGER = 5.0


class Link:
    """A transport that brings its own way of sending is one of these. A socket gets wrapped."""

    address: str | None = None
    """The caller, or None for the daemon's own host."""
    engine = False
    """The other end is a local program, which is sent none of the daemon's extra words."""
    disconnecting = False
    input_ended = False
    meter: Meter | None = None

    send: Callable[[bytes], int]
    """Writes now, and returns how many bytes are waiting for the reader."""

    def close(self) -> None:
        """Close once the last lines are out, and in any case soon."""
        raise NotImplementedError

    def abort(self) -> None:
        self.close()

    def turn_away(self) -> None:
        """Close a new connection without waiting for the peer, to free its file at once."""
        self.close()

    def stop_reading(self) -> None:
        """Nothing more that the peer sends matters."""

    def closed(self) -> None:
        """The connection is lost."""

    def arrival(self) -> float:
        """When the newest input arrived at the earliest, or 0 if that isn't known."""
        return 0.0

    def vanished(self) -> bool:
        """Whether a peer that has stopped sending has now gone altogether."""
        return False

    def explain(self, fault: Fault) -> Fault:
        return fault


class SocketLink(Link):
    def __init__(self, transport: Any, reactor: IReactorTime) -> None:
        self.address = caller(getattr(transport.getPeer(), "host", None))
        self._transport = transport
        self._reactor = reactor
        self._socket: socket.socket = bare(transport).getHandle()
        self._outbox = socket_outbox(transport)
        self._lingering: IDelayedCall | None = None
        self.send = self._outbox.write

    def close(self) -> None:
        if not self.disconnecting:
            self.disconnecting = True
            self._outbox.release()
            self._lingering = self._reactor.callLater(_LINGER, self.abort)
        if self.input_ended or isinstance(self._transport, TLSMemoryBIOProtocol):
            self._transport.loseConnection()
        else:
            # A full close would answer a reply that is on its way with a reset.
            self._transport.loseWriteConnection()

    def abort(self) -> None:
        self.disconnecting = True
        self._outbox.stopProducing()
        bare(self._transport).abortConnection()

    def turn_away(self) -> None:
        self._outbox.release()
        self.disconnecting = True
        bare(self._transport).loseConnection()

    def stop_reading(self) -> None:
        bare(self._transport).stopReading()

    def closed(self) -> None:
        self.disconnecting = self.input_ended = True
        cancel(self._lingering)

    def arrival(self) -> float:
        return 0.0 if self._more_tls_records() else arrival.on_socket(self._socket)

    def _more_tls_records(self) -> bool:
        """TLS delivers one read a record at a time, and only the last record is the newest."""
        if isinstance(self._transport, TLSMemoryBIOProtocol):
            with suppress(SSL.Error):
                return bool(self._transport.getHandle().recv(1, socket.MSG_PEEK))
        return False

    def vanished(self) -> bool:
        return bool(self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))
