"""The protocol of one console connection: first the secret, and then commands.

Commands are carried out one at a time and in order, so a script can send many at once. `watch` and
`trace` go on until the next line comes. `framing.py` says what a reply looks like.
"""

import inspect
import secrets
from collections import deque

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gamed import __version__
from gamed.core.deadlines import Deadline
from gamed.core.record import Fault
from gamed.net.limits import ConnectionLimiter
from gamed.net.lines import LineProtocol
from gamed.service.console import (
    account_commands,
    daemon_commands,
    match_commands,
    player_commands,
    submission_commands,
    tournament_commands,
)
from gamed.service.console.command import Command, CommandRefused, ConsoleSession, find_command
from gamed.service.console.framing import ERROR, INDENT, OK, SECRET_FILE
from gamed.service.console.tracer import Tracer
from gamed.service.daemon import Daemon
from gamed.store.errors import StoreError
from gamed.submissions.refusal import NotAccepted
from gamed.util.text import columns, excerpt

log = Logger()

_MOST_QUEUED_LINES = 1000


def _help(console: ConsoleSession, _: str) -> str:
    """List the commands."""
    return columns((command.usage, command.run.__doc__) for command in COMMANDS)


COMMANDS = [
    Command("help", _help),
    *daemon_commands.COMMANDS,
    *player_commands.COMMANDS,
    *match_commands.COMMANDS,
    *account_commands.COMMANDS,
    *tournament_commands.COMMANDS,
    *submission_commands.COMMANDS,
]


class ConsoleProtocol(LineProtocol):
    """Serves one connection to the console. Commands are given it as their `ConsoleSession`."""

    def __init__(
        self, daemon: Daemon, limiter: ConnectionLimiter, tracer: Tracer, secret: str
    ) -> None:
        super().__init__(daemon.scheduler.timekeeper, limiter)
        self.daemon = daemon
        self.tracer = tracer
        self._secret = secret
        self._secret_deadline: Deadline | None = None
        """This is set until the right secret has come."""
        self._queued_lines: deque[str] = deque()
        """The first of these is the command that is running."""
        self._enter_waiter: Deferred[None] | None = None

    def greet(self) -> None:
        self._secret_deadline = Deadline(
            self.timekeeper, self.limits.handshake, self._secret_timed_out
        )
        path = excerpt(str(self.daemon.store.folder / SECRET_FILE), 4096)
        self.send_line(f"gamed {__version__} console. Send the secret, which is in {path}")

    def _secret_timed_out(self) -> None:
        self.refuse_and_close("the secret didn't come in time")

    # Output

    def write(self, *texts: str) -> None:
        lines = [line for text in texts for line in text.split("\n")]
        if lines:
            indented = "".join(f"{INDENT}{line}".rstrip() + "\n" for line in lines)
            self.send(indented.encode(errors="replace"))

    def refuse(self, message: str) -> None:
        *first_lines, last_line = message.split("\n")
        self.write(*first_lines)
        self.send_line(ERROR + last_line)

    # Input

    def lineReceived(self, line: bytes) -> None:
        if not line.strip():  # A blank line never reaches `receive`, but it ends a wait too.
            self.stop_waiting()
        super().lineReceived(line)

    def receive(self, line: str) -> None:
        if self._secret_deadline:
            self._check_secret(line, self._secret_deadline)
        elif len(self._queued_lines) >= _MOST_QUEUED_LINES:
            self.refuse_and_close(f"more than {_MOST_QUEUED_LINES} commands are waiting")
        else:
            self._queued_lines.append(line)
            if len(self._queued_lines) == 1:
                Deferred.fromCoroutine(self._run_queued_commands())
            else:
                self.stop_waiting()

    def interrupted(self) -> None:
        self.stop_waiting()

    def input_ended(self) -> None:
        """Stay open until the commands that have already come are answered."""
        self.stop_waiting()
        if not self._queued_lines:
            self.close()

    def disconnected(self, fault: Fault) -> None:
        if self._secret_deadline:
            self._secret_deadline.cancel()
        self.stop_waiting()

    def _check_secret(self, line: str, deadline: Deadline) -> None:
        if not secrets.compare_digest(line.encode(), self._secret.encode()):
            self.refuse_and_close("that is not the secret")
            return
        deadline.cancel()
        self._secret_deadline = None
        self.write("Type help for the commands.")
        self.send_line(OK)

    # Commands

    async def _run_queued_commands(self) -> None:
        while self._queued_lines and not self.closed:
            await self._run_command(self._queued_lines[0])
            self._queued_lines.popleft()
        if self.link.input_ended:
            self.close()

    async def _run_command(self, line: str) -> None:
        try:
            command, argument = find_command(COMMANDS, line)
            reply = command.run(self, argument)
            if inspect.isawaitable(reply):
                reply = await reply
            if reply:
                self.write(reply)
            self.send_line(OK)
        except (CommandRefused, NotAccepted, StoreError) as error:
            self.refuse(str(error))
        except Exception:
            log.failure("a console command hit a bug")
            self.refuse("the daemon hit a bug, which is in its log")

    async def wait_for_enter(self) -> None:
        next_line_has_come = len(self._queued_lines) > 1
        if not (next_line_has_come or self.closed or self.link.input_ended):
            self._enter_waiter = Deferred()
            await self._enter_waiter

    def stop_waiting(self) -> None:
        waiter, self._enter_waiter = self._enter_waiter, None
        if waiter:
            waiter.callback(None)
