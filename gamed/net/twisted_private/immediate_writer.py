"""Writing to a socket or a pipe at once, with a count of what a slow reader leaves unread.

A Twisted transport buffers each write until the reactor's next poll. A player's clock would then
start before its prompt had left, and each line would cost two more system calls. So this writes to
the file itself, and falls back on the transport only when the file is full. It relies on the
transport's `doWrite`, `connected` and `disconnecting`, and on being its registered producer.
"""

from collections import deque
from collections.abc import Callable
from functools import partial

from twisted.internet.abstract import FileDescriptor
from twisted.internet.interfaces import IPullProducer, ITransport
from twisted.protocols.tls import TLSMemoryBIOProtocol
from zope.interface import implementer

from gamed.net.twisted_private.transports import socket_transport

_BATCH_SIZE = 64 * 1024


@implementer(IPullProducer)
class ImmediateWriter:
    """Writes to `stream` without waiting for the reactor. Give it one of two functions.

    `write_to_file` writes to the stream's own file, and returns how many bytes were taken.
    `write_to_layer` writes to a layer on top of the stream, such as TLS.
    """

    def __init__(
        self,
        stream: FileDescriptor,
        *,
        write_to_file: Callable[[bytes], int] | None = None,
        write_to_layer: Callable[[bytes], None] | None = None,
    ) -> None:
        self.queued = 0
        self._stream = stream
        self._write_to_file = write_to_file
        self._write_to_layer = write_to_layer
        self._queue: deque[bytes] | None = None
        """What must wait until the stream has sent its buffer. None if that buffer is empty."""
        stream.registerProducer(self, False)

    @property
    def idle(self) -> bool:
        """Whether everything that was written has been passed to the kernel."""
        return self._queue is None

    def write(self, data: bytes) -> int:
        """Write, and return how many bytes are waiting for the reader."""
        if self._queue is not None:
            self._queue.append(data)
            self.queued += len(data)
            return self.queued
        if self._write_to_file:
            try:
                sent = self._write_to_file(data)
            except OSError:  # The file is full or broken. The stream will deal with either.
                sent = 0
            if sent < len(data):
                self._queue = deque()
                self._stream.write(data[sent:])
        elif self._stream.connected:
            self._queue = deque()
            self._write_buffered(data)
            self._stream.doWrite()
        return 0

    def release(self) -> None:
        """Hand all that is queued to the stream, so that it can be closed. Write no more."""
        if self._queue:
            self._write_buffered(b"".join(self._queue))
        self.stopProducing()
        self._stream.unregisterProducer()

    def resumeProducing(self) -> None:
        """The stream calls this when it has sent its buffer."""
        if self._stream.disconnecting:
            # TLS has ended, and the stream won't close while it has a producer.
            self.release()
        elif not self._queue:
            self._queue = None
        else:
            batch = bytearray()
            while self._queue and len(batch) < _BATCH_SIZE:
                batch += self._queue.popleft()
            self.queued -= len(batch)
            self._write_buffered(bytes(batch))

    def stopProducing(self) -> None:
        """Drop what is queued, and all later writes."""
        self._queue, self.queued = None, 0
        self._write_to_file, self._write_to_layer = _discard, None

    def _write_buffered(self, data: bytes) -> None:
        (self._write_to_layer or self._stream.write)(data)


def _discard(data: bytes) -> int:
    return len(data)


def socket_writer(transport: ITransport | None) -> ImmediateWriter:
    """The writer for a connected socket, with or without TLS."""
    stream = socket_transport(transport)
    if isinstance(transport, TLSMemoryBIOProtocol):
        # Twisted uses a subclass whose `write` waits for the next pass of the reactor.
        return ImmediateWriter(
            stream, write_to_layer=partial(TLSMemoryBIOProtocol.write, transport)
        )
    return ImmediateWriter(stream, write_to_file=stream.getHandle().send)
