"""Finds out whether an engine is a web server, or speaks on stdin and stdout, by starting it."""

from contextlib import suppress

from gamed.core.arena import Arena
from gamed.core.record import Fault, Reason
from gamed.core.settings import show_duration
from gamed.engines.confined_process import ConfinedProcess
from gamed.engines.failures import HostFailed
from gamed.engines.process import EngineProcess
from gamed.engines.program import Program, Serves
from gamed.engines.servers import ports
from gamed.engines.servers.sandbox_sockets import open_network
from gamed.net.limits import Limits
from gamed.net.webhooks.calls import BadReply, new_player_id, read_object, required_calls
from gamed.util.reactor import cancel_timer


async def how_it_serves(
    arena: Arena, limits: Limits, program: Program, running: set[ConfinedProcess]
) -> Serves | Fault:
    """Greet it on stdin, and see whether it first answers that or listens on a port.

    If it does neither, return its fault. Its process is in `running` meanwhile, so that it can be
    ended early. Raises `CannotStart` or `HostFailed`.
    """
    reactor, probe = arena.scheduler.reactor, _Probe(arena, limits)
    process = ConfinedProcess(reactor, probe, program, offer_port=True)
    running.add(process)
    host_failures: list[str] = []
    process.host_failed = host_failures.append
    # A program that speaks on stdin needs no network, so a failure matters only later, if at all.
    with suppress(OSError):
        if sockets := await open_network(reactor, process):
            sockets.close()
    call = required_calls(arena.game).greeting
    process.send(call.as_line(call.body(arena.queue, new_player_id())))
    timer = reactor.callLater(limits.handshake, process.abort)
    addresses = await ports.wait_until_listening(reactor, process)
    timed_out = not timer.active()
    cancel_timer(timer)
    process.abort()
    await process.ended
    running.remove(process)
    if probe.has_answered or addresses:
        return Serves.LINES if probe.has_answered else Serves.HTTP
    if host_failures:
        raise HostFailed(host_failures[0])
    why = f"within {show_duration(limits.handshake)} it neither listened on a port nor answered"
    if timed_out and probe.why_no_answer:
        why += f"; on stdout, {probe.why_no_answer}"
    return process.explain(Fault(Reason.TIMEOUT, why))


class _Probe:
    """The `OutputReceiver` that looks for an answer to the greeting among a program's output."""

    def __init__(self, arena: Arena, limits: Limits) -> None:
        self.has_answered = False
        self.why_no_answer = ""
        """What was wrong with the last line that looked like an answer."""
        self._limits = limits
        self._calls = required_calls(arena.game)
        self._unfinished_line = b""

    def makeConnection(self, process: EngineProcess) -> None:
        self._process = process
        process.may_close_output = True

    def dataReceived(self, data: bytes) -> None:
        self._process.keep_with_stderr(data)
        *lines, rest = (self._unfinished_line + data).split(b"\n")
        self._unfinished_line = rest[-self._limits.line_length :]
        for line in lines:
            if b"{" in line:
                self._read(line)

    def flush_input(self) -> None:
        self._read(self._unfinished_line)

    def connectionLost(self) -> None:
        pass

    def _read(self, line: bytes) -> None:
        with suppress(BadReply):
            reply = read_object(line, self._limits.json_depth)
            try:
                self._calls.read_greeting(reply)
            except BadReply as error:
                self.why_no_answer = str(error)
            else:
                self.has_answered = True
                self._process.abort()
