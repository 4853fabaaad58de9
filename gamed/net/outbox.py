"""Writing that happens at once, with a count of what a slow reader leaves queued.

Twisted's transports write only in the next poll, which would start a player's clock before its
prompt had left, and costs two more system calls for each line.
"""

import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from twisted.internet.interfaces import IPullProducer
from twisted.protocols.tls import TLSMemoryBIOProtocol
from zope.interface import implementer

from gamed.net.pollwatch import shortcut

_BATCH = 64 * 1024
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 60,
    "TCP_KEEPINTVL": 10,
    "TCP_KEEPCNT": 6,
    "TCP_USER_TIMEOUT": 120_000,
}


@implementer(IPullProducer)
class Outbox:
    """Writes to `stream`, a Twisted file descriptor, through `through` if there is a layer on top.

    With no layer, `straight` writes to the file itself whenever nothing is queued.
    """

    def __init__(
        self,
        stream: Any,
        *,
        straight: Callable[[bytes], int] | None = None,
        through: Callable[[bytes], None] | None = None,
    ) -> None:
        self.queued = 0
        self._stream = stream
        self._straight = straight
        self._through = through
        self._queue: deque[bytes] | None = None
        """None unless the stream has something unsent."""
        stream.registerProducer(self, False)

    @property
    def idle(self) -> bool:
        return self._queue is None

    def write(self, data: bytes) -> int:
        """Write, and return how many bytes are waiting for the reader."""
        if self._queue is not None:
            self._queue.append(data)
            self.queued += len(data)
            return self.queued
        if self._straight:
            try:
                sent = self._straight(data)
            except OSError:  # Full or broken. The stream tells which, and deals with it.
                sent = 0
            if sent == len(data):
                return 0
            self._queue = deque()
            self._stream.write(data[sent:])
        elif self._stream.connected:
            self._queue = deque()
            self._pass_on(data)
            self._stream.doWrite()
        return 0

    def release(self) -> None:
        """Hand all that is queued to the stream, which can then be closed. Write no more."""
        if self._queue:
            self._pass_on(b"".join(self._queue))
        self.stopProducing()
        self._stream.unregisterProducer()

    def resumeProducing(self) -> None:
        if self._stream.disconnecting:  # TLS has ended, and the stream won't close while we stay.
            self.release()
            return
        if not self._queue:
            self._queue = None
            return
        batch = bytearray()
        while self._queue and len(batch) < _BATCH:
            batch += self._queue.popleft()
        self.queued -= len(batch)
        self._pass_on(bytes(batch))

    def stopProducing(self) -> None:
        self._queue, self.queued = None, 0
        self._straight, self._through = len, None

    def _pass_on(self, data: bytes) -> None:
        (self._through or self._stream.write)(data)


def bare(transport: Any) -> Any:
    """The socket's own transport, beneath TLS and any other wrapper."""
    while hasattr(transport, "wrappedProtocol"):
        transport = transport.transport
    return transport


def tune(sock: socket.socket) -> None:
    """Set up a connected socket for play: no Nagle delay, and probes for a vanished peer."""
    # A Unix socket has no such options, and one whose peer has gone shows that on the first read.
    with suppress(OSError):
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _TCP_OPTIONS.items():
            if hasattr(socket, name):
                sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def socket_outbox(transport: Any) -> Outbox:
    """Tune a connected socket, with or without TLS, and make its outbox."""
    stream = bare(transport)
    sock: socket.socket = stream.getHandle()
    tune(sock)
    if stream is transport:
        shortcut(stream.reactor, sock.fileno(), stream.protocol.dataReceived)
    if isinstance(transport, TLSMemoryBIOProtocol):
        # The subclass that Twisted uses holds writes back until the next pass of the reactor.
        return Outbox(stream, through=lambda data: TLSMemoryBIOProtocol.write(transport, data))
    return Outbox(stream, straight=sock.send)
