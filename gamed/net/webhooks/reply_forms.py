"""The less usual forms of reply that Battlesnake's official client reads.

None of this runs for an ordinary reply, whose headers gamed never looks at.
"""

import re
import zlib

GZIP_MAGIC = b"\x1f\x8b"
"""A gzip body begins with these bytes, and no JSON does."""

_LOCATION = re.compile(rb"^location:(.*)", re.IGNORECASE | re.MULTILINE)
_LENGTH = b"content-length:"
_GZIP_FORMAT = 16 + zlib.MAX_WBITS


def find_location(reply: bytes) -> bytes | None:
    found = _LOCATION.search(reply)
    return found[1].strip() if found else None


def gunzip(body: bytes, limit: int) -> bytes:
    """Unpack a body, but no more than one byte past the limit. Raises ValueError."""
    unpacker = zlib.decompressobj(_GZIP_FORMAT)
    try:
        unpacked = unpacker.decompress(body, limit + 1)
    except zlib.error:
        raise ValueError("it is damaged") from None
    if not unpacker.eof and len(unpacked) <= limit:
        raise ValueError("it is cut short")
    return unpacked


def repeats_length(reply: bytes) -> bool:
    return reply.lower().count(_LENGTH) > 1


class RepeatedLengthFilter:
    """Passes one reply on, without any `Content-Length` that only repeats the first.

    Some servers send that header twice, when both the bot and its framework set it. One with
    another value is passed on, and the parser then refuses it.
    """

    def __init__(self) -> None:
        self._unfinished_line = bytearray()
        self._length: bytes | None = None
        self._in_body = False

    def filter(self, data: bytes) -> bytes:
        passed: list[bytes] = []
        start = 0
        while not self._in_body:
            end = data.find(b"\n", start) + 1
            if not end:
                self._unfinished_line += data[start:]
                return b"".join(passed)
            line = bytes(self._unfinished_line) + data[start:end]
            self._unfinished_line.clear()
            start = end
            if not self._is_repeat(line):
                passed.append(line)
            # A blank line before any length only ends an interim reply, such as 100 Continue.
            self._in_body = self._length is not None and not line.strip()
        return b"".join([*passed, data[start:]])

    def _is_repeat(self, line: bytes) -> bool:
        if not line.lower().startswith(_LENGTH):
            return False
        length = line[len(_LENGTH) :].strip()
        if self._length is None:
            self._length = length
            return False
        return length == self._length
