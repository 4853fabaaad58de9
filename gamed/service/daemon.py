"""The daemon's life: start, reload and drain."""

import atexit
import os
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from twisted.application.service import Application, Service
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread
from twisted.logger import ILogObserver, Logger

from gamed import games
from gamed.config import daemon_config
from gamed.config.daemon_config import Config
from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.engines import residents
from gamed.engines.entrants import Entrant
from gamed.engines.residents import Residents
from gamed.net.limits import ConnectionLimiter, raise_open_file_limit
from gamed.net.ports import CallableFactory, CannotListen
from gamed.net.twisted_private.poll_watcher import install_timekeeper, warn_if_timing_is_unfair
from gamed.net.webhooks.player import wait_for_end_calls
from gamed.service.logs import LineLog
from gamed.service.open_ports import OpenPort, OpenPorts
from gamed.service.pauses import ArenaPauses
from gamed.service.systemd import Notifier
from gamed.store.database import StoreError
from gamed.store.store import Store
from gamed.tournaments.manager import TournamentManager
from gamed.util import garbage_collection
from gamed.util.user_file import BadFile
from gamed.util.wording import Where

log = Logger()

_STOPPING = "the daemon is stopping"
_LAST_WORDS = 0.25
_FLUSH_TRIES = 3


class NotReloaded(Exception):
    pass


class Daemon(Service):
    """`trace` gives it a factory for each section but the arenas, and hooks to call."""

    def __init__(self, reactor: Any, config: Config, line_log: LineLog | None) -> None:
        raise_open_file_limit()
        self.reactor = reactor
        self.config = config
        self.limiter = ConnectionLimiter(config.sections.limits)
        self.scheduler = Scheduler(install_timekeeper(reactor))
        self.arenas: dict[str, Arena] = {}
        self.store = Store(config.sections.data_dir, self.scheduler, self.arenas)
        self.tournaments = TournamentManager(self.scheduler, self.arenas, self.limiter, self.store)
        self.pauses = ArenaPauses(self.arenas, self.store)
        self.ports = OpenPorts(reactor)
        self.factories: dict[Where, Any] = {}
        self.on_config: list[Callable[[Config], None]] = []
        """Called once the store is open, and after each reload."""
        self.started = time.monotonic()
        self._log = line_log
        self._residents: dict[str, Residents] = {}
        self._systemd = Notifier(reactor)
        self._changing = DeferredLock()
        self._signals = 0

    def setServiceParent(self, parent: Any) -> None:
        super().setServiceParent(parent)
        if self._log and isinstance(parent, type(Application(""))):
            parent.setComponent(ILogObserver, self._log)

    def listen(self) -> None:
        """Open the ports, before twistd gives up root. Raises `StoreError` or `CannotListen`."""
        self.store.probe()
        self.arenas.update(self._arenas(self.config))
        self.ports.open(self.config.endpoints(), self._factories(self.arenas))

    def startService(self) -> None:
        super().startService()
        try:
            self.store.open()
            self.pauses.load()
            self._apply(self.ports.all())
        except (StoreError, OSError) as error:
            print(error, file=sys.__stderr__)
            sys.exit(1)
        self.reactor.callWhenRunning(self._ready)

    def _ready(self) -> None:
        later = self.reactor.callFromThread
        signal.signal(signal.SIGHUP, lambda *_: later(self._reload_quietly))
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: later(self._signalled))
        garbage_collection.freeze_and_resume()
        frozen, _ = self._freeze_residents(self.config)  # Any that fail are logged and tried again.
        warn_if_timing_is_unfair(self.reactor)
        log.info("gamed is ready")
        self._house_residents(frozen)
        Deferred.fromCoroutine(self.tournaments.carry_on(self.config.path.absolute()))
        self._systemd.ready(f"Serving {', '.join(self.config.arenas)}")

    # Reloading

    async def reload(self) -> list[str]:
        """Take up the config as it is now, and return any warnings. Raises `NotReloaded`."""
        async with self._changing:
            if not self.running:
                raise NotReloaded(_STOPPING)
            self._systemd.reloading()
            try:
                return await self._reload()
            except (BadFile, CannotListen) as error:
                for line in str(error).splitlines():
                    log.error("not reloaded: {why}", why=line)
                raise NotReloaded(f"{error}\nNothing was changed.") from None
            finally:
                self._systemd.ready(f"Serving {', '.join(self.config.arenas)}")

    async def _reload(self) -> list[str]:
        wanted: Config = await deferToThread(
            daemon_config.load, self.config.path
        )  # It tries the sandbox.
        frozen, failures = await deferToThread(self._freeze_residents, wanted)
        if failures:
            raise BadFile("\n".join(failures))
        self._apply(await self._arrange(wanted))
        self._house_residents(frozen)
        warnings = []
        if wanted.sections.data_dir != self.store.folder:
            warnings.append(f"data_dir needs a restart; {self.store.folder} is still in use")
            log.warn("{warning}", warning=warnings[0])
        log.info("reloaded {path}", path=wanted.path)
        return warnings

    def _reload_quietly(self) -> None:
        Deferred.fromCoroutine(self.reload()).addErrback(lambda failure: failure.trap(NotReloaded))

    def _arenas(self, wanted: Config) -> dict[str, Arena]:
        """The arenas of a config: those that are there already, and new ones."""
        arenas = {}
        for name, own in wanted.arenas.items():
            arena = self.arenas.get(name)
            fits = arena and arena.game is own.game
            arenas[name] = (
                arena if arena and fits else Arena(self.scheduler, name, own.game, own.settings)
            )
            arenas[name].paused = name in self.pauses
        return arenas

    def _factories(self, arenas: dict[str, Arena]) -> dict[Where, Any]:
        return self.factories | {
            ("arenas", name): CallableFactory(
                partial(games.load(arena.game.name).protocol, arena, self.limiter)
            )
            for name, arena in arenas.items()
        }

    async def _arrange(self, wanted: Config) -> list[OpenPort]:
        """Make the ports and the arenas what the config says, or change nothing."""
        arenas = self._arenas(wanted)
        opened = await self.ports.change(wanted.endpoints(), self._factories(arenas))
        for name, old in self.config.arenas.items():
            arena = self.arenas.get(name)
            if arena and arenas.get(name) is not arena:
                del self.arenas[name]
                arena.close("The operator has removed this arena.")
                log.info("{name} is removed", name=name)
            elif arena and old.settings != wanted.arenas[name].settings:
                arena.configure(wanted.arenas[name].settings)
        self.arenas.update(arenas)
        self.config = wanted
        return opened

    def _apply(self, opened: list[OpenPort]) -> None:
        sections = self.config.sections
        self.limiter.limits = sections.limits
        self.scheduler.startup_time = sections.limits.handshake
        if self._log:
            self._log.format = sections.log_format
        self.pauses.apply()
        for hook in self.on_config:
            hook(self.config)
        for own in opened:
            name = own.where[-1]
            text = "{name} is listening on {address}; try: {hint}"
            log.info(text, name=name, address=own.address, hint=own.hint)
            if own.where[0] == "arenas":
                if str(name) in self.pauses:
                    log.warn("{name} is paused; to start matches: gamed ctl resume", name=name)
                Deferred.fromCoroutine(self.store.recall(self.arenas[str(name)]))

    def _freeze_residents(self, wanted: Config) -> tuple[dict[str, list[Entrant]], list[str]]:
        """Each arena's residents as their files are now, and why any couldn't be frozen."""
        frozen, failures = {}, []
        for name, own in wanted.arenas.items():
            frozen[name], failed = residents.frozen(own.residents, self.store.versions)
            failures += failed
        return frozen, failures

    def _house_residents(self, frozen: dict[str, list[Entrant]]) -> None:
        for name, old in list(self._residents.items()):
            if old.arena.closed or old.entrants != frozen.get(name):
                self._residents.pop(name).retire()
        for name, entrants in frozen.items():
            if entrants and name not in self._residents:
                arena, game = self.arenas[name], self.config.arenas[name].game
                self._residents[name] = Residents(arena, game, self.limiter, entrants, self.store)

    # Stopping

    def _signalled(self) -> None:
        self._signals += 1
        if self._signals == 1:
            self.reactor.stop()

    def stopService(self) -> Deferred[None]:
        super().stopService()
        return self._changing.run(self._drain)

    async def _drain(self) -> None:
        scheduler, limit = self.scheduler, self.config.sections.drain_time
        self._systemd.stopping(limit + 30)
        scheduler.hold("drain", _STOPPING)
        await self.ports.close("arenas")
        for match in list(scheduler.matches.values()):
            if match.options.practice or not match.options.stored:
                match.abort(_STOPPING)
        for arena in self.arenas.values():
            arena.close("The daemon is stopping.")
        if scheduler.timekeeper.running_matches:
            text = "stopping: {count} matches get {limit:g} s to end; signal again to abort them"
            log.info(text, count=scheduler.timekeeper.running_matches, limit=limit)
        end = self.reactor.seconds() + limit
        while (
            scheduler.timekeeper.running_matches
            and self._signals < 2
            and self.reactor.seconds() < end
        ):
            await deferLater(self.reactor, 0.05)
        for match in list(scheduler.matches.values()):
            match.abort("the daemon was stopped")
        for _ in range(_FLUSH_TRIES if self._signals < 2 else 1):
            await self.store.flush()
        await self.ports.close()
        await wait_for_end_calls(scheduler)
        if self.limiter.open or scheduler.last_number:
            await deferLater(self.reactor, _LAST_WORDS)
        await self.store.close()
        if self.store.waiting:
            log.critical("stopped with {count} results not stored", count=len(self.store.waiting))
            atexit.register(os._exit, 1)  # twistd has no other way to end in failure.
        else:
            log.info("gamed has stopped")
