"""The player for an engine that is a web server."""

import socket
from collections.abc import Callable
from typing import cast

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from gamed.core.arena import Arena
from gamed.core.record import Fault, Reason
from gamed.core.seat import Seat
from gamed.core.settings import show_duration
from gamed.core.table import Table
from gamed.engines.confined_process import SANDBOX_DOWN, ConfinedProcess
from gamed.engines.process import EngineProcess
from gamed.engines.servers import ports
from gamed.engines.servers.sandbox_sockets import SandboxSockets, open_network
from gamed.net.limits import Limits
from gamed.net.webhooks.client import NO_SOCKET
from gamed.net.webhooks.guard import CheckedUrl
from gamed.net.webhooks.player import GreetingFailed, WebhookPlayer
from gamed.net.webhooks.redirects import own_port_only
from gamed.net.webhooks.url import parse_url
from gamed.util.reactor import cancel_timer

# A crash closes a connection a moment before the process has an exit status.
_WAIT_FOR_EXIT = 0.1
_MOST_PORTS_TRIED = 4
_ENDED = Fault(Reason.DISCONNECTED, "it has ended")


class ServerPlayer(WebhookPlayer):
    """A webhook player whose server gamed has started, and whose output it keeps as a log.

    It is the process's `OutputReceiver`, and an `EnginePlayer` for the launcher. It is ready once
    the server listens. Call `greet_for` before each match.
    """

    closed = False
    close_reason: Fault | None = None
    on_ready: Callable[[], None] | None = None
    on_closed: Callable[[], None] | None = None
    plays_again_override: bool | None = None

    def __init__(self, arena: Arena, limits: Limits) -> None:
        super().__init__(arena, limits)
        self.timekeeper = arena.scheduler.timekeeper
        self._addresses: list[ports.ServerAddress] = []
        self._sockets: SandboxSockets | None = None
        self._had_fault = False

    @property
    def plays_again(self) -> bool:
        return bool(self.plays_again_override)

    async def greet_for(self, table: Table) -> None:
        """Greet the server for the table's next match. If that fails, the player is closed.

        A server may have other ports too, as for a debugger, so each is tried until one answers.
        """
        failures: dict[ports.ServerAddress, Fault] = {}
        try:
            if await self._greet_at_any_port(table, failures):
                return
            # The right port may be opened later than the others.
            await self._process.loaded(despite_output=True)
            self._addresses = await ports.addresses_of(self._process)
            if await self._greet_at_any_port(table, failures):
                return
        except OSError as error:
            await self._fail_by_host(error)
        await self._wait_for_exit()
        self._close(next(iter(failures.values()), _ENDED))

    def enqueue(self) -> None:
        if self.on_ready and not self.closed:
            self.on_ready()

    # From the match and the pool

    def explain(self, fault: Fault) -> Fault:
        self._had_fault = True
        return self._process.explain(fault)

    def withdraw(self, fault: Fault) -> None:
        self._close(fault)

    def end_call_done(self) -> None:
        # After a fault it may still be busy with the old match, which would slow it in the next.
        if self.plays_again and not (self._had_fault or self.seat):
            self.enqueue()
        elif not self.seat:
            self._close(Fault(Reason.FORFEIT, "its match is over"))

    def finish(self, seat: Seat) -> None:
        was_told_already = not (self._end_call_due or self._end_call_under_way)
        super().finish(seat)
        if was_told_already:
            self.end_call_done()

    def _move_failed(self, fault: Fault) -> None:
        seat, report = self.seat, super()._move_failed
        if not seat or fault is NO_SOCKET or fault.reason is not Reason.DISCONNECTED:
            report(fault)
            return
        # If it has crashed, or the host has killed it, that is the cause to record.
        turn, delay = seat.match.turn, min(_WAIT_FOR_EXIT, seat.clock.left_for_move() / 2)

        def report_if_still_asked() -> None:
            if self.seat is seat and seat.match.turn == turn:
                report(fault)

        self._process.poll_soon()
        self.timekeeper.reactor.callLater(delay, report_if_still_asked)

    # From the process

    def makeConnection(self, process: EngineProcess) -> None:
        self._process, self.meter = cast(ConfinedProcess, process), process.meter
        process.may_close_output = True
        Deferred.fromCoroutine(self._wait_until_listening())

    def dataReceived(self, data: bytes) -> None:
        self._process.keep_with_stderr(data)

    def flush_input(self) -> None:
        pass

    def connectionLost(self) -> None:
        self._close(_ENDED)

    # The rest

    async def _wait_until_listening(self) -> None:
        reactor, limit = self.timekeeper.reactor, self._limits.handshake
        try:
            self._sockets = await open_network(reactor, self._process)
        except OSError as error:
            await self._fail_by_host(error)
            return
        if self.closed:
            self._close_sockets()
            return
        late = Fault(Reason.TIMEOUT, f"it didn't listen on any port within {show_duration(limit)}")
        timer = reactor.callLater(limit, self._close, late)
        self._addresses = await ports.wait_until_listening(reactor, self._process)
        cancel_timer(timer)
        if self._addresses:
            self.enqueue()

    async def _greet_at_any_port(
        self, table: Table, failures: dict[ports.ServerAddress, Fault]
    ) -> bool:
        """Try the ports that haven't failed. Raises OSError if that is the host's failure."""
        for address in self._addresses[:_MOST_PORTS_TRIED]:
            if address in failures or self.closed:
                continue
            self._call_at(address)
            try:
                await self.greet(table, self._limits.handshake)
            except GreetingFailed as error:
                if error.fault.detail == NO_SOCKET.detail and not self.closed:
                    raise OSError(NO_SOCKET.detail) from None
                failures[address] = Fault(error.fault.reason, str(error))
            else:
                self._addresses = [address]
                return True
        return False

    def _call_at(self, address: ports.ServerAddress) -> None:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        make_socket = self._sockets.supply(family) if self._sockets else None
        url = parse_url(f"http://{address.authority}")
        self.call_at(CheckedUrl(url, (address.host,), make_socket), own_port_only)

    async def _fail_by_host(self, error: OSError) -> None:
        await self._wait_for_exit()  # The error may only show that the process has ended.
        self._process.fail_by_host(f"{SANDBOX_DOWN}: its network is out of reach: {error}")

    async def _wait_for_exit(self) -> None:
        self._process.poll_soon()
        await deferLater(self.timekeeper.reactor, _WAIT_FOR_EXIT)

    def _close(self, fault: Fault) -> None:
        """End the server. If it is in a match, it loses by `fault`."""
        if self.closed:
            return
        self.closed, self.close_reason, self._end_call_due = True, fault, False
        super().withdraw(fault)
        self._close_sockets()
        self._process.abort()
        if self.on_closed:
            self.on_closed()

    def _close_sockets(self) -> None:
        sockets, self._sockets = self._sockets, None
        if sockets:
            sockets.close()
