"""The limit on lines that a peer sends without being asked (`limits.unrequested_lines`).

A bot may answer as fast as it is asked, so each message that the daemon sends entitles the peer to
one free line. Any further lines are taken from a token bucket, and the peer is disconnected when
that is empty.
"""

from collections.abc import Callable

from gamed.net.limits import TokenBucket

# A peer that stays silent saves up no more free lines once it has this many.
_MOST_FREE_LINES = 10_000


class LineRateLimit:
    """Counts one connection's lines. They come in batches, one for each read of the socket."""

    __slots__ = ("_bucket", "_free_lines", "_now", "_per_second", "_sent")

    def __init__(self, per_second: int, now: Callable[[], float]) -> None:
        self._per_second, self._now = per_second, now
        self._free_lines = 1
        self._sent = 0
        self._bucket: TokenBucket | None = None  # Most connections never need one.

    def message_sent(self) -> None:
        self._sent += 1

    def begin_batch(self) -> None:
        """Fix the allowance before parsing, so that our replies can't raise this batch's limit."""
        free_lines = self._free_lines + self._sent
        self._free_lines = free_lines if free_lines < _MOST_FREE_LINES else _MOST_FREE_LINES
        self._sent = 0

    def end_batch(self) -> None:
        """Count all our replies to a batch as one, so that a flood can't earn the next flood."""
        if self._sent:
            self._sent = 1

    def take_line(self) -> bool:
        """Count a line, and say whether it is within the limit."""
        if self._free_lines:
            self._free_lines -= 1
            return True
        self._bucket = self._bucket or TokenBucket(self._per_second, now=self._now)
        return self._bucket.take()
