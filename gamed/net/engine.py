"""A local program, as the transport of a line protocol."""

import os
import secrets
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from twisted.internet import process
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from gamed.core.record import Fault, Reason
from gamed.core.text import blank_tokens
from gamed.core.timekeeper import cancel
from gamed.net import arrival, reaper
from gamed.net.commands import TOKEN_VARIABLE, describe_exit, why_not
from gamed.net.link import Link
from gamed.net.outbox import Outbox
from gamed.net.pollwatch import shortcut
from gamed.net.process_group import ProcessGroup
from gamed.net.process_tree import without_cgroup

# An exit shows at once as the end of the output, unless a child holds that open.
_LOOK_EVERY = 0.2
_STDERR_KEPT = 4096
_STDIN, _STDOUT, _STDERR = range(3)


class Sink:
    """The protocol for a program that is told nothing. It keeps the end of the output."""

    def __init__(self, kept: int = 0) -> None:
        self.output, self._kept = b"", kept

    def makeConnection(self, engine: "Engine") -> None:
        engine.end_input()

    def dataReceived(self, data: bytes) -> None:
        self.output = (self.output + data)[-self._kept :] if self._kept else b""

    def flush_input(self) -> None:
        pass

    def connectionLost(self) -> None:
        pass


class Engine(Link):
    """Runs a program, and kills all its processes when it ends or is closed.

    `protocol` gets its output, through `dataReceived`, `flush_input` and `connectionLost`.
    """

    engine = True
    meter: ProcessGroup
    farewell = 0.5
    """How long it gets to leave by itself."""
    idle: Callable[[], bool] | None = None
    """If set, the processes are stopped whenever this says that nothing is wanted of them."""
    verdict: Fault | None = None
    """Why it was killed, if that was for a limit."""

    def __init__(
        self,
        reactor: Any,
        protocol: Any,
        command: Sequence[str],
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        stderr: int | None = subprocess.PIPE,
        pass_fds: Sequence[int] = (),
        processes: ProcessGroup | None = None,
    ) -> None:
        self.ended: Deferred[None] = Deferred()
        self.status: int | None = None
        self.heard = 0
        """How many times it has written."""
        self.killed = False
        self._reactor, self._protocol = reactor, protocol
        self._stderr = b""
        self._stopped = self._hung_up = self._sent_away = False
        self._farewell: Any = None
        self._mark = secrets.token_hex(8)
        variables = dict(os.environ if environment is None else environment)
        variables.pop(TOKEN_VARIABLE, None)
        variables[reaper.MARK] = self._mark
        ends: list[int] = []
        try:
            reaper.start()
            for make_pipe in (os.pipe, arrival.dated_pipe, os.pipe):
                ends += make_pipe()
            # Unlike spawnProcess, Popen can start a session, and is quick with many files open.
            self._child = subprocess.Popen(
                command,
                stdin=ends[0],
                stdout=ends[3],
                stderr=ends[5] if stderr == subprocess.PIPE else stderr,
                cwd=folder,
                env=variables,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            for end in ends:
                os.close(end)
            raise why_not(command[0], error) from error
        self.pid = self._child.pid
        self.meter = processes or without_cgroup()
        self.meter.started(self.pid)
        reaper.watch(self._mark, self.pid)
        for end in (ends[0], ends[3], ends[5]):
            os.close(end)
        self._pipes: dict[int, Any] = {
            _STDIN: process.ProcessWriter(reactor, self, _STDIN, ends[1]),
            _STDOUT: process.ProcessReader(reactor, self, _STDOUT, ends[2]),
            _STDERR: process.ProcessReader(reactor, self, _STDERR, ends[4]),
        }
        self.stdout = self._pipes[_STDOUT]
        shortcut(reactor, ends[2], self._output)
        self._outbox = Outbox(self._pipes[_STDIN], straight=partial(os.write, ends[1]))
        self.send = self._outbox.write
        self._looking = reactor.callLater(_LOOK_EVERY, self._look, _LOOK_EVERY)
        self.started()
        protocol.makeConnection(self)

    @property
    def stderr(self) -> str:
        """The end of what the program wrote there."""
        if pipe := self._pipes.get(_STDERR):
            pipe.doRead()
        return blank_tokens(self._stderr.decode(errors="replace"))

    def rest_when(self, idle: Callable[[], bool]) -> None:
        def send(data: bytes) -> int:
            queued = self._outbox.write(data)
            self.rest()
            return queued

        self.idle, self.send = idle, send

    def rest(self) -> None:
        """Stop the processes or let them go on, as `idle` says."""
        # One that has said nothing yet may still be starting up.
        leaving = self.disconnecting or self._hung_up
        idle = bool(self.idle and self.heard and not leaving and self.idle())
        if idle != self._stopped and self.status is None:
            self._stopped = idle
            (self.meter.pause if idle else self.meter.resume)()

    def close(self) -> None:
        if not self.disconnecting:
            self.disconnecting = True
            self._sent_away = self._child.poll() is None  # Then its exit explains nothing.
            self.rest()
            self.end_input()
            self._kill_soon()

    def end_input(self) -> None:
        self._outbox.release()
        if pipe := self._pipes.get(_STDIN):
            pipe.loseConnection()

    def abort(self) -> None:
        self.disconnecting = True
        self._outbox.stopProducing()
        self._kill()

    def stop_reading(self) -> None:
        self._kill()

    def condemn(self, why: str) -> None:
        self.verdict = self.verdict or Fault(Reason.CRASHED, why)
        self._kill()

    def arrival(self) -> float:
        return arrival.on_pipe(self.stdout.fileno()) if _STDOUT in self._pipes else 0.0

    def explain(self, fault: Fault) -> Fault:
        status = self._child.poll()
        if fault.reason in (Reason.DISCONNECTED, Reason.TIMEOUT) and not self._sent_away:
            if self.verdict:
                fault = replace(self.verdict, time_used=fault.time_used)
            elif status is not None and not self.killed:
                status = self.exit_status(status)
                detail = f"it {describe_exit(status)}"
                fault = replace(fault, reason=Reason.CRASHED, detail=detail, exit_status=status)
            elif self._hung_up:
                fault = replace(fault, reason=Reason.CRASHED, detail="it closed its output")
        return replace(fault, stderr=self.stderr or None)

    def exit_status(self, status: int) -> int:
        """The program's own status, given that of the first process."""
        return status

    def started(self) -> None:
        """The first process exists. The protocol is about to be told."""

    def exited(self) -> None:
        """The first process has ended. The protocol is about to be told."""

    # From Twisted's pipes

    def childDataReceived(self, name: int, data: bytes) -> None:
        if name == _STDOUT:
            self._output(data)
        else:
            self._stderr = (self._stderr + data)[-_STDERR_KEPT:]

    def childConnectionLost(self, name: int, reason: Failure) -> None:
        os.close(self._pipes.pop(name).fileno())
        if name == _STDOUT and self.status is None:
            self._hung_up = not self.killed
            self.rest()
            self._protocol.flush_input()
            self._kill_soon()
            self._look_soon()

    def _output(self, data: bytes) -> None:
        self.heard += 1
        self._protocol.dataReceived(data)
        if self.idle:
            self.rest()

    def _look(self, after: float) -> None:
        self.status = self._child.poll()
        if self.status is None:
            after = min(2 * after, _LOOK_EVERY)
            self._looking = self._reactor.callLater(after, self._look, after)
        else:
            self._clear_up()

    def _look_soon(self) -> None:
        if self._looking.active():
            self._looking.cancel()
            self._looking = self._reactor.callLater(0, self._look, 0.0005)

    def _kill_soon(self) -> None:
        if not self._farewell and self.status is None:
            self._farewell = self._reactor.callLater(self.farewell, self._kill)

    def _kill(self) -> None:
        if self._child.poll() is None:
            self.killed = True
            self.meter.kill()
            self._child.kill()
        self._look_soon()

    def _clear_up(self) -> None:
        self.meter.kill()
        reaper.forget(self._mark)
        cancel(self._farewell)
        # Its last words count. A child of its own may hold the pipes, so don't wait for their end.
        for name in (_STDERR, _STDOUT):
            for _ in range(16):
                if name not in self._pipes or self._pipes[name].doRead():
                    break
        self.exited()
        self._protocol.flush_input()
        self.disconnecting = True
        for pipe in list(self._pipes.values()):
            pipe.connectionLost(Failure(EOFError()))
        self._protocol.connectionLost()
        self.meter.close()
        self.ended.callback(None)
