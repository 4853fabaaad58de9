"""Lines in and out, as telnet, netcat and programs really send them, within limits."""

import re
from collections.abc import Mapping
from typing import Any

from twisted.internet.interfaces import IDelayedCall, IHalfCloseableProtocol
from twisted.internet.protocol import connectionDone
from twisted.logger import Logger
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure
from zope.interface import implementer

from gamed.core.player import Tap
from gamed.core.record import Fault, Reason
from gamed.core.text import blank_tokens, excerpt
from gamed.core.timekeeper import Timekeeper, cancel
from gamed.net.limits import Bucket, Gate
from gamed.net.link import Link, SocketLink

log = Logger()

# Telnet's commands begin with 0xFF, which UTF-8 never uses.
_TELNET = re.compile(rb"\xff(?:[\xfb-\xfe][\x00-\x09\x0b-\x27]|[\xec-\xf9])")
_INTERRUPT, _TELNET_EOF, _CTRL_D = b"\xff\xf4", b"\xff\xec", b"\x04"
_DO_MARK, _WONT_MARK = b"\xff\xfd\x06", b"\xff\xfc\x06"
_SPACE = " \t\r\n\0\ufeff\u00a0"
# LineReceiver copies the rest of its input for each line, so it is given a little at a time.
_SLICE = 4096
_MOST_OWED = 10_000
_PROBE_EVERY = 30.0
NO_USUAL: Mapping[bytes, Any] = {}
_CLOSED = Fault(Reason.DISCONNECTED, "the connection was closed")
_NOT_READING = Fault(Reason.DISCONNECTED, "it stopped reading its input (limits.queued_output)")


@implementer(IHalfCloseableProtocol)
class Lines(LineReceiver):
    """A subclass implements `receive` and `refuse`, and calls `send` and `close`."""

    delimiter = b"\n"
    link: Link
    tap: Tap | None = None
    closed = False
    mid_request = False
    """Set while a request over many lines is coming in, so that it counts as one."""

    usual: Mapping[bytes, Any] = NO_USUAL
    """The reply that is now wanted, as programs write it, with its meaning. It serves only once."""

    _requested = 1
    """One for each time that the peer was sent something, less the lines that it has sent."""
    _owed = 0
    _parting = _CLOSED
    _unrequested: Bucket | None = None
    _admitted = False
    _dropped = 0
    _probe: IDelayedCall | None = None

    def __init__(self, keeper: Timekeeper, gate: Gate) -> None:
        self.keeper = keeper
        self.gate = gate
        self.limits = gate.limits
        self.MAX_LENGTH = int(self.limits.line_length)

    # For subclasses

    def greet(self) -> None:
        """The connection is made."""

    def receive(self, line: str) -> None:
        """A line has come. It is stripped, and not blank."""
        raise NotImplementedError

    def receive_usual(self, meaning: Any) -> None:
        """A line in `usual` has come. This spares the commonest lines all parsing."""

    def refuse(self, message: str) -> None:
        """Send the protocol's error reply."""
        raise NotImplementedError

    def interrupted(self) -> None:
        """Someone pressed Ctrl-C in telnet, which drops the line that they were typing."""

    def input_ended(self) -> None:
        """The peer will send no more, but may still be reading. By default that is a goodbye."""
        self.close()

    def left(self, fault: Fault) -> None:
        """Called once, when the connection is closed by either side."""

    def broke(self) -> None:
        """A bug was hit in handling a line."""
        log.failure("a connection hit a bug")

    def send(self, data: bytes) -> None:
        """Send whole lines, each with its LF."""
        self._requested += 1
        if self.tap:
            for line in data.decode(errors="replace").splitlines():
                self.tap(True, blank_tokens(line))
        if self.link.send(data) > self.limits.queued_output:
            self._parting = _NOT_READING
            self.link.abort()
            # Later, because the caller may be in the middle of a broadcast.
            self.keeper.reactor.callLater(0, self.close)

    @property
    def mid_line(self) -> bool:
        """Part of a line has come."""
        return bool(self._buffer)

    def send_line(self, line: str) -> None:
        self.send(f"{line}\n".encode())

    def close(self, fault: Fault | None = None) -> None:
        if not self.closed:
            self.closed, self.usual = True, NO_USUAL
            cancel(self._probe)
            self.left(fault or self._parting)
            if not self.link.disconnecting:
                self.link.close()

    def expel(self, why: str, line: str | None = None) -> None:
        """Refuse and close, over a limit that was broken."""
        if not self.closed:
            self.refuse(why)
            self.close(Fault(Reason.PROTOCOL_ERROR, why, line and excerpt(line)))

    # From Twisted

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        own = isinstance(transport, Link)
        self.link = transport if own else SocketLink(transport, self.keeper.reactor)
        if not own:
            if why := self.gate.enter(self.link.address):
                self.refuse(why)
                self.closed = True
                self.link.turn_away()
                return
            self._admitted = True
        self.greet()

    def dataReceived(self, data: bytes) -> None:
        try:
            if self.keeper.blurred:
                self.receive_after_delay(data)
            elif (known := self.usual.get(data)) and not (self._buffer or self.tap):
                self.usual = NO_USUAL
                self._requested -= 1
                self.receive_usual(known)
            elif self.closed:
                self._drop(len(data))
            elif self._buffer or not 0 < data.find(b"\n") + 1 == len(data) < 1024 or 255 in data:
                self._split(data)
            else:
                self._requested -= 1
                if self._requested >= 0 or self._tolerate(data):
                    self._receive(data)
        except Exception:
            self.broke()
            self.close()

    def receive_after_delay(self, data: bytes) -> None:
        """Take input that the daemon was slow to read.

        The kernel knows when the newest data came, which dates the last line. The lines before it
        may have come at any time since the daemon last found the connection empty.
        """
        keeper, newest = self.keeper, self.link.arrival()
        last = data.rstrip().rfind(b"\n") + 1
        keeper.blurred = False
        try:
            if last:
                self.dataReceived(data[:last])
            keeper.as_of(newest, self.dataReceived, data[last:])
        finally:
            keeper.blurred = True

    def lineReceived(self, line: bytes) -> bool:
        self._owed -= 1
        if self._owed >= 0 or self._tolerate(line):
            self._receive(line)
        return self.closed

    def lineLengthExceeded(self, line: bytes) -> None:
        why = f"a line was longer than {self.MAX_LENGTH} bytes (limits.line_length)"
        self.expel(why, line[:400].decode(errors="replace"))

    def readConnectionLost(self) -> None:
        self.flush_input()
        self.link.input_ended = True
        if self.closed:
            self.link.close()
        else:
            self.input_ended()
            if not self.closed:
                self._watch()

    def writeConnectionLost(self) -> None:
        pass

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.link.closed()
        if self._admitted:
            self._admitted = False
            self.gate.leave(self.link.address)
        self.close()

    def flush_input(self) -> None:
        """Take a last line that has no newline."""
        if self._buffer and not self.closed:
            self.dataReceived(b"\n")

    # The rest

    def _receive(self, data: bytes) -> None:
        self.usual = NO_USUAL
        if line := data.decode("utf-8", "replace").strip(_SPACE):
            if self.tap:
                self.tap(False, excerpt(line, 2000))
            self.receive(line)

    def _split(self, data: bytes) -> None:
        if not self.link.engine and (255 in data or self._buffer[-2:].count(255)):
            data, self._buffer = self._strip_telnet(self._buffer + data), b""
        # These lines were all sent before any reply to them, so replies earn them nothing.
        self._owed, self._requested = min(self._requested, _MOST_OWED), 0
        start = 0
        while start < len(data):
            if self.closed:
                return
            end = data.find(b"\n", start + _SLICE) + 1 or len(data)
            LineReceiver.dataReceived(self, data[start:end])
            start = end
        self._requested = max(0, self._owed) + min(1, self._requested)
        if self._buffer.endswith(_CTRL_D) and not self.link.engine:
            self._buffer = self._buffer[:-1]
            self.flush_input()
            self.close()

    def _strip_telnet(self, data: bytes) -> bytes:
        if _DO_MARK in data:  # Telnet shows nothing more until it has this answer.
            self.link.send(_WONT_MARK)
        before, interrupt, after = data.rpartition(_INTERRUPT)
        if interrupt:
            data = before[: before.rfind(b"\n") + 1] + after
            self.interrupted()
        return _TELNET.sub(b"", data.replace(_TELNET_EOF, _CTRL_D))

    def _tolerate(self, line: bytes) -> bool:
        """Count a line that nothing asked for."""
        self._requested = max(0, self._requested)
        if self.mid_request:
            return True
        most = self.limits.unrequested_lines
        self._unrequested = self._unrequested or Bucket(most, now=self.keeper.now)
        if self._unrequested.take():
            return True
        why = f"more than {most} unrequested lines a second (limits.unrequested_lines)"
        self.expel(why, line[:400].decode(errors="replace").strip())
        return False

    def _drop(self, size: int) -> None:
        """Input after the close is read for a while, so that the last lines aren't reset."""
        self._dropped += size
        if self._dropped > self.limits.request_size:
            self.link.stop_reading()

    def _watch(self) -> None:
        """A socket that is no longer read isn't polled either, so look for its end now and then."""
        if self.link.vanished():
            self.link.abort()
        else:
            self._probe = self.keeper.reactor.callLater(_PROBE_EVERY, self._watch)
