"""What carries a line protocol's bytes: a socket, an engine's pipes or a WebSocket.

A fair clock needs two things that a Twisted transport doesn't offer: a write that happens at once,
and the time at which input arrived. So a `LineProtocol` talks to a `Link` instead.
"""

from collections.abc import Callable

from twisted.internet.interfaces import IDelayedCall, IReactorTime, ITransport
from twisted.internet.protocol import Protocol
from twisted.protocols.tls import TLSMemoryBIOProtocol

from gamed.core.clock import WaitMeter
from gamed.core.record import Fault
from gamed.net import arrival, sockets
from gamed.net.addresses import caller
from gamed.net.twisted_private.immediate_writer import socket_writer
from gamed.net.twisted_private.transports import (
    has_unread_tls_record,
    limit_read_size,
    replace_protocol,
    socket_transport,
)
from gamed.util.reactor import cancel_timer

# After a close, the peer gets this many seconds to read its last lines.
_LINGER = 5.0
# A small read bounds what one flooding client adds to a pass of the reactor.
_READ_SIZE = 16384


class Link:
    """The base of all links. Pass one to `makeConnection` in place of a transport."""

    address: str | None = None
    """The peer's address, or None if it is on the daemon's own host."""
    is_engine = False
    """The peer is a local program. It gets no comments, and can't send slash commands."""
    disconnecting = False
    input_ended = False
    is_away = False
    """Its connection has dropped, and the peer may yet come back. See `resumption`."""
    meter: WaitMeter | None = None

    send: Callable[[bytes], int]
    """Writes now, and returns how many bytes are still waiting for the peer to read."""

    def close(self) -> None:
        """Close once the last lines are out, and in any case soon."""
        raise NotImplementedError

    def about_to_close(self) -> None:
        """A last line is about to be sent, so the peer's leaving from now on is no crash."""

    def abort(self) -> None:
        """Close now, and drop whatever is unsent."""
        self.close()

    def turn_away(self) -> None:
        """Close a new connection without waiting for the peer, to free its file at once."""
        self.close()

    def stop_reading(self) -> None:
        """Ignore anything more that the peer sends."""

    def redirect(self, receiver: Protocol) -> None:
        """From now on, give the input and the news of the connection's end to this receiver."""
        raise NotImplementedError

    def closed(self) -> None:
        """The protocol calls this when the connection is lost."""

    def arrival(self) -> float:
        """The earliest time at which the newest input can have come, or 0 if that isn't known."""
        return 0.0

    def peer_has_gone(self) -> bool:
        """Whether a peer that had only stopped sending has now gone altogether."""
        return False

    def explain(self, fault: Fault) -> Fault:
        """Add what the link knows, such as an exit status, to a player's fault."""
        return fault


class SocketLink(Link):
    """A link over a TCP or Unix socket, with or without TLS."""

    def __init__(self, transport: ITransport, reactor: IReactorTime) -> None:
        self.address = caller(getattr(transport.getPeer(), "host", None))
        self._tls = transport if isinstance(transport, TLSMemoryBIOProtocol) else None
        self._transport = transport
        self._stream = socket_transport(transport)
        limit_read_size(self._stream, _READ_SIZE)
        self._socket = self._stream.getHandle()
        sockets.tune(self._socket)
        self._reactor = reactor
        self._writer = socket_writer(transport)
        self._abort_timer: IDelayedCall | None = None
        self.send = self._writer.write

    def close(self) -> None:
        if not self.disconnecting:
            self.disconnecting = True
            self._writer.release()
            self._abort_timer = self._reactor.callLater(_LINGER, self.abort)
        if self.input_ended or self._tls:
            self._transport.loseConnection()
        else:
            # Close only our side. A full close would answer a reply on its way with a reset.
            self._stream.loseWriteConnection()

    def abort(self) -> None:
        self.disconnecting = True
        self._writer.stopProducing()
        self._stream.abortConnection()

    def turn_away(self) -> None:
        self._writer.release()
        self.disconnecting = True
        self._stream.loseConnection()

    def stop_reading(self) -> None:
        self._stream.stopReading()

    def redirect(self, receiver: Protocol) -> None:
        replace_protocol(self._transport, receiver)

    def closed(self) -> None:
        self.disconnecting = self.input_ended = True
        cancel_timer(self._abort_timer)

    def arrival(self) -> float:
        # TLS delivers a read one record at a time, and the kernel's time is that of the last.
        if self._tls and has_unread_tls_record(self._tls):
            return 0.0
        return arrival.on_socket(self._socket)

    def peer_has_gone(self) -> bool:
        return sockets.has_error(self._socket)
