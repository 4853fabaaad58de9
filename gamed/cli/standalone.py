"""Running matches from a command, with no daemon and no config.

The store and the web port are imported only when they are used, to keep commands quick to start.
"""

import signal
import sys
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar, cast

import click
from pydantic import TypeAdapter, ValidationError
from twisted.internet.address import IPv4Address
from twisted.internet.defer import Deferred, gatherResults
from twisted.logger import (
    FilteringLogObserver,
    LogLevel,
    LogLevelFilterPredicate,
    globalLogBeginner,
    textFileLogObserver,
)
from twisted.python.failure import Failure

from gamed.core.arena import Arena
from gamed.core.game import Game
from gamed.core.player import Player
from gamed.core.rules import RulesT
from gamed.core.scheduler import Scheduler
from gamed.core.settings import Settings, SettingsT
from gamed.engines.command_line import CannotStart, resolve, split_command
from gamed.engines.launcher import Engine
from gamed.engines.process import EngineProcess
from gamed.net.endpoints import Listen
from gamed.net.limits import ConnectionLimiter, Limits, raise_open_file_limit
from gamed.net.player import LinePlayer
from gamed.net.ports import CannotListen, ReloadableFactory, listen
from gamed.net.twisted_private.poll_watcher import install_timekeeper, warn_if_timing_is_unfair
from gamed.util.reactor import Reactor, global_reactor
from gamed.util.wording import requirement

if TYPE_CHECKING:
    from gamed.store.store import Store
    from gamed.tournaments.manager import TournamentManager

T = TypeVar("T")


class Host:
    """The parts of the daemon that a command needs. It implements `CommandHost` for the games."""

    fail: Callable[[str], None]
    """Ends the command with this error."""

    def __init__(self, reactor: Reactor) -> None:
        self.reactor = reactor
        self.limiter = ConnectionLimiter(Limits())
        self.scheduler = Scheduler(install_timekeeper(reactor))
        self.arenas: dict[str, Arena] = {}
        self.store: Store | None = None
        self._engines: list[Engine[EngineProcess]] = []

    @cached_property
    def tournaments(self) -> "TournamentManager":
        from gamed.tournaments.manager import TournamentManager

        return TournamentManager(self.scheduler, self.limiter, self.open_store())

    def add_arena(
        self, game: Game[SettingsT, RulesT], settings: Settings
    ) -> Arena[SettingsT, RulesT]:
        arena = self.arenas[game.name] = Arena(self.scheduler, game.name, game, settings)
        return cast("Arena[SettingsT, RulesT]", arena)

    def find_program(self, command_line: str) -> list[str]:
        return resolve(split_command(command_line))

    async def launch(self, protocol: LinePlayer, command: list[str], fallback_name: str) -> Player:
        engine = Engine(
            protocol, lambda lines: EngineProcess(self.reactor, lines, command), plays_again=False
        )
        self._engines.append(engine)
        return await engine.next_player(fallback_name)

    async def wait_for_programs(self) -> None:
        await gatherResults([engine.process.ended for engine in self._engines])

    def serve_pages(self, port: str, folder: Path | None = None) -> str:
        """Show the matches on a port, and return its URL. `folder` is as for `open_store`."""
        from gamed.store.account_editor import AccountEditor
        from gamed.submissions.contests import Contests
        from gamed.web.app import make_site
        from gamed.web.policy import WebPolicy

        store = self.open_store(folder)
        accounts = AccountEditor(store, self.scheduler.accounts, self.arenas)
        contests = Contests(self.scheduler, self.limiter, store, accounts, self.tournaments)
        site = make_site(
            self.scheduler,
            self.arenas,
            self.limiter,
            WebPolicy(),
            store,
            self.tournaments,
            contests,
        )
        try:
            (endpoint,) = TypeAdapter(Listen).validate_python(port)
        except ValidationError as error:
            why = requirement(error.errors()[0])
            raise click.UsageError(f"the port {port}: {why}") from None
        bound = cast(IPv4Address, listen(self.reactor, endpoint, ReloadableFactory(site)).getHost())
        host = "localhost" if bound.host in ("127.0.0.1", "0.0.0.0", "::") else bound.host
        return f"http://{host}:{bound.port}"

    def open_store(self, folder: Path | None = None) -> "Store":
        """Open the store once. With no `folder`, it is deleted when the command ends."""
        from gamed.store.errors import StoreError
        from gamed.store.store import Store

        if not self.store:
            if not folder:
                self._scratch = TemporaryDirectory(prefix="gamed-")
                folder = Path(self._scratch.name)
            store = Store(folder, self.scheduler)
            try:
                store.open()
            except StoreError as error:
                raise click.ClickException(str(error)) from None
            self.store = store
            self.reactor.addSystemEventTrigger(
                "before", "shutdown", lambda: Deferred.fromCoroutine(store.close())
            )
        return self.store


def run(main: Callable[[Host], Awaitable[T]]) -> T:
    """Run the reactor until `main` returns. A signal ends the command, and so its engines."""
    reactor = global_reactor()
    raise_open_file_limit()
    errors = LogLevelFilterPredicate(LogLevel.warn)
    globalLogBeginner.beginLoggingTo(
        [FilteringLogObserver(textFileLogObserver(sys.stderr), [errors])], redirectStandardIO=False
    )
    outcome: list[T | Failure] = []

    def finish(result: T | Failure) -> None:
        if not outcome:
            outcome.append(result)
            reactor.stop()

    def interrupt(number: int, frame: object) -> None:
        reactor.callFromThread(finish, Failure(SystemExit(128 + number)))

    async def guarded() -> T:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, interrupt)
        try:
            return await main(host)
        except (CannotStart, CannotListen) as error:
            raise click.ClickException(str(error)) from None

    host = Host(reactor)
    host.fail = lambda why: finish(Failure(click.ClickException(why)))
    warn_if_timing_is_unfair(reactor)
    reactor.callLater(0, lambda: Deferred.fromCoroutine(guarded()).addBoth(finish))
    reactor.run()
    (result,) = outcome
    if isinstance(result, Failure):
        result.raiseException()
    return result
