"""The console's lines: the secret, then commands, each answered in turn."""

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
    tournament_commands,
)
from gamed.service.console.command import Command, CommandRefused, Console, find
from gamed.service.console.framing import ERROR, INDENT, OK, SECRET_FILE
from gamed.service.console.tracer import Tracer
from gamed.service.daemon import Daemon
from gamed.store.database import StoreError
from gamed.util.text import columns, excerpt

log = Logger()

_MOST_PENDING = 1000


def _help(console: Console, _: str) -> str:
    """List the commands."""
    return columns((own.usage, own.run.__doc__) for own in COMMANDS)


COMMANDS = [
    Command("help", _help),
    *daemon_commands.COMMANDS,
    *player_commands.COMMANDS,
    *match_commands.COMMANDS,
    *account_commands.COMMANDS,
    *tournament_commands.COMMANDS,
]


class ConsoleProtocol(LineProtocol):
    def __init__(
        self, daemon: Daemon, limiter: ConnectionLimiter, tracer: Tracer, secret: str
    ) -> None:
        super().__init__(daemon.scheduler.timekeeper, limiter)
        self.daemon = daemon
        self.tracer = tracer
        self._secret = secret
        self._stranger: Deadline | None = None
        self._pending: deque[str] = deque()
        self._following: Deferred[None] | None = None

    def greet(self) -> None:
        self._stranger = Deadline(self.timekeeper, self.limits.handshake, self._too_slow)
        path = excerpt(str(self.daemon.store.folder / SECRET_FILE), 4096)
        self.send_line(f"gamed {__version__} console. Send the secret, which is in {path}")

    def refuse(self, message: str) -> None:
        *more, last = message.split("\n")
        self.write(*more)
        self.send_line(ERROR + last)

    def write(self, *texts: str) -> None:
        lines = (line for text in texts for line in text.split("\n"))
        if data := "".join(f"{INDENT}{line}".rstrip() + "\n" for line in lines):
            self.send(data.encode(errors="replace"))

    async def follow(self) -> None:
        if len(self._pending) == 1 and not (self.closed or self.link.input_ended):
            self._following = Deferred()
            await self._following

    def receive(self, line: str) -> None:
        if self._stranger:
            if not secrets.compare_digest(line.encode(), self._secret.encode()):
                self.refuse_and_close("that is not the secret")
                return
            self._stranger.cancel()
            self._stranger = None
            self.write("Type help for the commands.")
            self.send_line(OK)
        elif len(self._pending) >= _MOST_PENDING:
            self.refuse_and_close(f"more than {_MOST_PENDING} commands are waiting")
        else:
            self._pending.append(line)
            if len(self._pending) == 1:
                Deferred.fromCoroutine(self._serve())
            else:
                self.interrupted()

    def interrupted(self) -> None:
        following, self._following = self._following, None
        if following:
            following.callback(None)

    def lineReceived(self, line: bytes) -> None:
        if not line.strip():  # Enter alone ends a watch or a trace.
            self.interrupted()
        super().lineReceived(line)

    def input_ended(self) -> None:
        self.interrupted()
        if not self._pending:
            self.close()

    def disconnected(self, fault: Fault) -> None:
        if self._stranger:
            self._stranger.cancel()
        self.interrupted()

    def _too_slow(self) -> None:
        self.refuse_and_close("the secret didn't come in time")

    async def _serve(self) -> None:
        while self._pending and not self.closed:
            try:
                command, argument = find(COMMANDS, self._pending[0])
                answer = command.run(self, argument)
                answer = await answer if inspect.isawaitable(answer) else answer
                self.write(*[answer] * bool(answer))
                self.send_line(OK)
            except (CommandRefused, StoreError) as error:
                self.refuse(str(error))
            except Exception:
                log.failure("a console command hit a bug")
                self.refuse("the daemon hit a bug, which is in its log")
            self._pending.popleft()
        if self.link.input_ended:
            self.close()
