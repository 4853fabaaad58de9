"""The `LineReceiver` behind every game port, local engine and the console.

Input takes one path:

1. `dataReceived` gets bytes from a socket, an engine's pipe or a WebSocket.
2. `filter_input` removes what is not text, such as telnet's commands.
3. Twisted's `LineReceiver` splits the rest into lines.
4. `lineReceived` applies the rate limit, decodes the line and calls `receive`.

Output goes through `send` to a `Link`, which writes it at once, because a clock is about to start.
"""

from twisted.internet.interfaces import IDelayedCall, IHalfCloseableProtocol, ITransport
from twisted.internet.protocol import connectionDone
from twisted.logger import Logger
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure
from zope.interface import implementer

from gamed.core.player import Trace
from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net import telnet
from gamed.net.limits import ConnectionLimiter
from gamed.net.line_rate import LineRateLimit
from gamed.net.link import Link, SocketLink
from gamed.net.twisted_private.line_buffer import unfinished_line
from gamed.util.reactor import cancel_timer
from gamed.util.text import blank_tokens, excerpt

log = Logger()

# These are stripped from both ends of a line. Telnet sends NUL, and pasted text has the last two.
_WHITESPACE = " \t\r\n\0\ufeff\u00a0"
# LineReceiver copies the rest of its input for each line, so it is given this much at a time.
_PIECE_SIZE = 4096
_CHECK_PEER_EVERY = 30.0

_CLOSED = Fault(Reason.DISCONNECTED, "the connection was closed")
_NOT_READING = Fault(Reason.DISCONNECTED, "it stopped reading its input (limits.queued_output)")


@implementer(IHalfCloseableProtocol)
class LineProtocol(LineReceiver):
    """Exchanges lines of text with a person or a program, within the configured limits.

    A subclass implements `receive` and `refuse`, and calls `send` and `close`.
    """

    delimiter = b"\n"
    link: Link
    trace: Trace | None = None
    closed = False
    rate_limited = True
    """A subclass clears this while it bounds the input itself, as for a request of many lines."""

    _default_close_reason = _CLOSED
    _counted_by_limiter = False
    _peer_is_telnet = False
    _bytes_after_close = 0
    _peer_check: IDelayedCall | None = None

    def __init__(self, timekeeper: Timekeeper, limiter: ConnectionLimiter) -> None:
        self.timekeeper = timekeeper
        self.limiter = limiter
        self.limits = limiter.limits
        self.MAX_LENGTH = int(self.limits.line_length)
        self._rate = LineRateLimit(self.limits.unrequested_lines, timekeeper.now)

    # A subclass overrides these.

    def greet(self) -> None:
        """The connection has been made."""

    def receive(self, line: str) -> None:
        """A line has come. It is stripped, and is never blank."""
        raise NotImplementedError

    def refuse(self, message: str) -> None:
        """Send the protocol's error reply."""
        raise NotImplementedError

    def interrupted(self) -> None:
        """Someone pressed Ctrl-C in telnet, which drops the line that they were typing."""

    def input_ended(self) -> None:
        """The peer will send no more, but may still be reading. By default, close."""
        self.close()

    def disconnected(self, fault: Fault) -> None:
        """The connection is closed, by either side. This is called once."""

    def handle_bug(self) -> None:
        """Handling a line raised the exception that is now being handled."""
        log.failure("a connection hit a bug")

    # Output

    def send(self, data: bytes) -> None:
        """Send whole lines, each with its LF."""
        self._rate.message_sent()
        if self.trace:
            for line in data.decode(errors="replace").splitlines():
                self.trace(True, blank_tokens(line))
        if self.link.send(data) > self.limits.queued_output:
            self._default_close_reason = _NOT_READING
            self.link.abort()
            # Close in the next pass, because the caller may be in the middle of a broadcast.
            self.timekeeper.reactor.callLater(0, self.close)

    def send_line(self, line: str) -> None:
        self.send(f"{line}\n".encode())

    def close(self, fault: Fault | None = None) -> None:
        """Close the connection. If the player is in a match, it loses by `fault`."""
        if not self.closed:
            self.closed = True
            cancel_timer(self._peer_check)
            self.disconnected(fault or self._default_close_reason)
            if not self.link.disconnecting:
                self.link.close()

    def refuse_and_close(self, why: str, line: str | None = None) -> None:
        """Close for a protocol error. `line` is the input that caused it."""
        if not self.closed:
            self.refuse(why)
            self.close(Fault(Reason.PROTOCOL_ERROR, why, line and excerpt(line)))

    # Input

    def dataReceived(self, data: bytes) -> None:
        if self.closed:
            self._discard(data)
            return
        self._rate.begin_batch()
        try:
            if self.timekeeper.poll_was_late:
                # The kernel knows when the newest data came, so that time is used for the last
                # line. The earlier lines may have come at any time since the previous poll.
                newest, last_line = self.link.arrival(), data.rstrip().rfind(b"\n") + 1
                self._split_into_lines(data[:last_line])
                self.timekeeper.handle_as_of(newest, self._split_into_lines, data[last_line:])
            else:
                self._split_into_lines(data)
        except Exception:
            self.handle_bug()
            self.close()
        self._rate.end_batch()

    def filter_input(self, data: bytes) -> bytes:
        """Return the bytes that are to be split into lines. By default, obey telnet's commands."""
        if telnet.COMMAND_BYTE in data and not self.link.is_engine:
            self._peer_is_telnet = True
        if not self._peer_is_telnet:
            return data
        # A command may be split between two reads, so the unfinished line is filtered again.
        data = self.clearLineBuffer() + data
        if telnet.DO_TIMING_MARK in data:
            self.link.send(telnet.WONT_TIMING_MARK)
        if telnet.INTERRUPT in data:
            self.interrupted()
        return telnet.without_commands(data)

    def _split_into_lines(self, data: bytes) -> None:
        data = self.filter_input(data)
        ends_with_ctrl_d = data[-1:] == telnet.CTRL_D
        while data and not self.closed:
            piece, data = data[:_PIECE_SIZE], data[_PIECE_SIZE:]
            LineReceiver.dataReceived(self, piece)
        if ends_with_ctrl_d and not (self.closed or self.link.is_engine):
            if last_line := self.clearLineBuffer()[:-1]:
                LineReceiver.dataReceived(self, last_line + b"\n")
            self.close()

    def lineReceived(self, line: bytes) -> None:
        if self.closed:
            return
        if self.rate_limited and not self._rate.take_line():
            most = self.limits.unrequested_lines
            why = f"more than {most} unrequested lines a second (limits.unrequested_lines)"
            self.refuse_and_close(why, line[:400].decode(errors="replace").strip())
        elif text := line.decode("utf-8", "replace").strip(_WHITESPACE):
            if self.trace:
                self.trace(False, excerpt(text, 2000))
            self.receive(text)

    def lineLengthExceeded(self, line: bytes) -> None:
        why = f"a line was longer than {self.MAX_LENGTH} bytes (limits.line_length)"
        self.refuse_and_close(why, line[:400].decode(errors="replace"))

    @property
    def unfinished_line(self) -> bytes:
        """What has come of a line whose newline has not come yet."""
        return unfinished_line(self)

    def flush_input(self) -> None:
        """Take a last line that has no newline, because no more input will come."""
        if self.unfinished_line and not self.closed:
            self.dataReceived(b"\n")

    def _discard(self, data: bytes) -> None:
        """Keep reading for a while after closing, or the kernel would reset our last lines."""
        self._bytes_after_close += len(data)
        if self._bytes_after_close > self.limits.request_size:
            self.link.stop_reading()

    # The connection

    def makeConnection(self, transport: ITransport | Link) -> None:
        self.transport = transport  # type: ignore[assignment]
        if isinstance(transport, Link):
            self.link = transport
        else:
            self.link = SocketLink(transport, self.timekeeper.reactor)
            if why := self.limiter.enter(self.link.address):
                self.refuse(why)
                self.closed = True
                self.link.turn_away()
                return
            self._counted_by_limiter = True
        self.greet()

    def readConnectionLost(self) -> None:
        self.flush_input()
        self.link.input_ended = True
        if self.closed:
            self.link.close()
        else:
            self.input_ended()
            if not self.closed:
                self._check_peer()

    def writeConnectionLost(self) -> None:
        pass

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.release_connection(self.link)
        self.close()

    def release_connection(self, link: Link) -> None:
        """The connection that this protocol was made for has ended. `link` was its link."""
        link.closed()
        if self._counted_by_limiter:
            self._counted_by_limiter = False
            self.limiter.leave(link.address)

    def _check_peer(self) -> None:
        """The reactor doesn't poll a socket whose input has ended, so look for its loss here."""
        if self.link.peer_has_gone():
            self.link.abort()
        else:
            call_later = self.timekeeper.reactor.callLater
            self._peer_check = call_later(_CHECK_PEER_EVERY, self._check_peer)
