"""A connection to an arena that rides out a lost network. `gamed.net.resumption` is the other end.

Its user sees one unbroken stream of lines. When the socket breaks or goes silent, this opens
another, and the two sides send again whatever the other missed.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from gamed.net import resumption_wire as wire

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_READ_SIZE = 1 << 18
_SIGNAL_EVERY = 1.0
# The daemon answers each signal, so a socket that has brought nothing for this long is dead.
_LONGEST_SILENCE = 4.0
_LONGEST_FIRST_SILENCE = 30.0
# The daemon keeps all that it has sent until it is told, so a fast match can't wait for the timer.
_MOST_UNREPORTED = 1 << 18
_MOST_UNSEEN = 1 << 22
_LONGEST_RETRY_DELAY = 0.5
_OUTAGE_WORTH_REPORTING = 1.5
# This is longer than a daemon waits by default. One that is up says at once if it has given up.
_LONGEST_OUTAGE = 600.0
# A host that refuses is there, so most likely its daemon has died, and the seat with it.
_LONGEST_REFUSAL = 20.0
_TIME_FOR_LAST_WORDS = 1.0


class ArenaConnection:
    """Call `run`. It calls `on_open` once the arena can be written to, and then `on_line`."""

    def __init__(
        self,
        streams: Streams,
        reconnect: Callable[[], Awaitable[Streams]],
        report: Callable[[str], None],
    ) -> None:
        self._reader, self._writer = streams
        self._reconnect, self._report = reconnect, report
        self._secret = b""
        self._is_connected = False
        """Both sides know where they are in the stream, so it can be written to."""
        self._unread = bytearray()
        self._received = self._reported = 0
        self._unseen = bytearray()
        """What has been written, and the daemon hasn't yet said that it has had."""
        self._seen = 0
        self._is_hanging_up = self._has_ended = False
        self._silent_checks = 0
        self.was_lost = False
        """It ended because the network failed, and the daemon had given up on it."""

    async def run(
        self, on_open: Callable[[], Awaitable[None]], on_line: Callable[[bytes], None]
    ) -> None:
        """Relay lines until the connection ends for good. Cancelling this says goodbye."""
        watcher = asyncio.create_task(self._watch_for_silence())
        try:
            early_lines, secret = await self._ask(wire.ASK, wire.GRANTED)
            if secret is not None:
                self._secret, self._is_connected = secret, True
                await on_open()
            for line in early_lines:
                on_line(line)
            while self._secret and not self._has_ended:
                self._relay_lines(on_line)
                if not (self._has_ended or await self._read() or await self._come_back()):
                    self.was_lost = True
                    break
        finally:
            watcher.cancel()
            await self._close()

    def write(self, data: bytes) -> None:
        if not self._is_hanging_up:
            data = data.replace(wire.MARK, b" ")
            self._unseen += data
            self._send(data)

    @property
    def is_backed_up(self) -> bool:
        """Whether so much is on its way that no more should be written for now."""
        return len(self._unseen) > _MOST_UNSEEN

    def hang_up(self) -> None:
        """Leave for good, once all that was written has arrived."""
        if not self._is_hanging_up:
            self._is_hanging_up = True
            self._send(wire.BYE)

    def _send(self, data: bytes) -> None:
        if self._is_connected and not self._writer.is_closing():
            self._writer.write(data)

    def _relay_lines(self, on_line: Callable[[bytes], None]) -> None:
        end = self._unread.rfind(b"\n", max(0, len(self._unread) - 2 * _READ_SIZE)) + 1
        whole = bytes(self._unread[:end])
        del self._unread[:end]
        for line in whole.split(b"\n")[:-1]:
            if line.startswith(wire.SEEN):
                self._forget_until(int(line.removeprefix(wire.SEEN)))
            elif line == wire.BYE.rstrip(b"\n"):
                self._has_ended = True
            else:
                self._received += len(line) + 1
                on_line(line)
        if self._received - self._reported > _MOST_UNREPORTED:
            self._say_seen()

    def _say_seen(self) -> None:
        self._reported = self._received
        if not self._is_hanging_up:
            self._send(b"%b%d\n" % (wire.SEEN, self._received))

    def _forget_until(self, seen: int) -> None:
        del self._unseen[: seen - self._seen]
        self._seen = seen

    async def _read(self) -> bool:
        """Add to `_unread`. Return False if the socket has ended."""
        try:
            data = await self._reader.read(_READ_SIZE)
        except OSError:
            return False
        self._unread += data
        self._silent_checks = 0
        return bool(data)

    async def _ask(self, question: str, answer: str) -> tuple[list[bytes], bytes | None]:
        """Send a line, and return the lines before its answer, and the rest of the answer's line.

        The latter is None if the socket ended first.
        """
        self._writer.write(f"{question}\n".encode())
        self._silent_checks, earlier = 0, list[bytes]()
        while await self._read():
            while (end := self._unread.find(b"\n")) >= 0:
                line = bytes(self._unread[:end])
                del self._unread[: end + 1]
                if line.startswith(answer.encode()):
                    return earlier, line[len(answer) :]
                earlier.append(line)
        return earlier, None

    async def _come_back(self) -> bool:
        """Go on over a new socket. Return False if the daemon no longer knows this player."""
        self._is_connected = False
        since, delay, has_told = time.monotonic() - self._silent_checks * _SIGNAL_EVERY, 0.0, False
        while (outage := time.monotonic() - since) < _LONGEST_OUTAGE:
            self._writer.transport.abort()
            self._unread.clear()
            if outage > _OUTAGE_WORTH_REPORTING and not has_told:
                has_told = True
                self._report("the connection has dropped; trying to come back to the seat")
            await asyncio.sleep(delay)
            delay = min(2 * delay + 0.005, _LONGEST_RETRY_DELAY)
            try:
                self._reader, self._writer = await self._reconnect()
            except OSError as error:
                if isinstance(error, ConnectionRefusedError) and outage > _LONGEST_REFUSAL:
                    break
            else:
                question = f"{wire.RESUME} {self._secret.decode()} {self._received}"
                earlier, seen = await self._ask(question, wire.RESUMED)
                if seen is not None:
                    self._is_connected = True
                    self._forget_until(int(seen))
                    self._send(bytes(self._unseen) + (wire.BYE if self._is_hanging_up else b""))
                    if has_told:
                        self._report("it is back")
                    return True
                if wire.REFUSED.encode() in earlier:
                    break
        return False

    async def _watch_for_silence(self) -> None:
        """Counting checks, and not seconds, means that our own delays don't look like silence."""
        while True:
            await asyncio.sleep(_SIGNAL_EVERY)
            self._silent_checks += 1
            self._say_seen()
            longest = _LONGEST_SILENCE if self._secret else _LONGEST_FIRST_SILENCE
            if self._silent_checks * _SIGNAL_EVERY > longest:
                self._writer.transport.abort()

    async def _close(self) -> None:
        self.hang_up()
        self._writer.close()
        with suppress(OSError):
            await asyncio.wait_for(self._writer.wait_closed(), _TIME_FOR_LAST_WORDS)
