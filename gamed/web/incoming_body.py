"""The body of an upload, which its handler reads while it is still arriving."""

import time

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IPushProducer

from gamed.web.response import HttpError

# Reading from the client pauses while this many bytes wait for the handler.
_MOST_BUFFERED = 256 * 1024


class IncomingBody:
    """The connection calls `write`, and then `finish` or `fail`. The handler calls `read`."""

    def __init__(self, length: int | None, transport: IPushProducer) -> None:
        self.length = length
        """What the client said that it would send, if it did."""
        self.completed_at: float | None = None
        self._transport = transport
        self._buffer = bytearray()
        self._is_paused = self._has_failed = self._is_abandoned = False
        self._reader: Deferred[None] | None = None

    async def read(self) -> bytes:
        """What has come since the last call, or nothing at the end. Raises `HttpError`."""
        if not (self._buffer or self.completed_at or self._has_failed):
            self._reader = Deferred()
            await self._reader
        if self._has_failed and not self.completed_at:
            raise HttpError(400, "the connection was lost before the body had come")
        data = bytes(self._buffer)
        self._empty()
        return data

    async def read_all(self, most: int) -> bytes:
        """The whole of a small body."""
        content = b""
        while data := await self.read():
            content += data
            if len(content) > most:
                raise HttpError(
                    413, f"the body is larger than {most:d} bytes (limits.request_size)"
                )
        return content

    def abandon(self) -> None:
        """The request has been refused, so let the rest come, and drop it."""
        self._is_abandoned = True
        self._empty()

    def write(self, data: bytes) -> None:
        if data and not self._is_abandoned:
            self._buffer += data
            if len(self._buffer) >= _MOST_BUFFERED and not self._is_paused:
                self._is_paused = True
                self._transport.pauseProducing()
            self._wake_reader()

    def finish(self) -> None:
        self.completed_at = time.time()
        self._wake_reader()

    def fail(self) -> None:
        self._has_failed, self._is_paused = True, False
        self._wake_reader()

    def _empty(self) -> None:
        self._buffer.clear()
        if self._is_paused:
            self._is_paused = False
            self._transport.resumeProducing()

    def _wake_reader(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.callback(None)
