"""The tournaments of one store: starting and stopping them, and saying how they stand."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.engines.accounting import method as accounting
from gamed.net.limits import ConnectionLimiter
from gamed.store.store import Store
from gamed.tournaments import archive, standings, tournament_config
from gamed.tournaments.executors.interface import MatchExecutor
from gamed.tournaments.executors.local import LocalExecutor
from gamed.tournaments.ledger import Ledger
from gamed.tournaments.runner import TournamentRunner
from gamed.tournaments.stored import State
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.user_file import BadFile, UserFile

log = Logger()

_FRESH = 1.0
_ARCHIVED_KEPT = 4
_PAGES_KEPT = 8


class TournamentManager:
    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        store: Store,
    ) -> None:
        self._arenas = arenas
        self._scheduler, self._limiter, self._store = scheduler, limiter, store
        self.runners: dict[str, TournamentRunner] = {}
        self._archived: LRUCache[str, tuple[Ledger, State]] = LRUCache(_ARCHIVED_KEPT)
        self._pages: LRUCache[str, tuple[Any, float, dict[str, Any]]] = LRUCache(_PAGES_KEPT)
        self._working = DeferredLock()

    def here(self, planned: TournamentConfig) -> LocalExecutor:
        builds = self._store.builds
        return LocalExecutor(
            self._scheduler, self._limiter.limits, planned.setup, builds, planned.room
        )

    async def prepare(
        self,
        planned: TournamentConfig,
        executor: MatchExecutor,
        redo: Collection[str] = (),
        *,
        in_daemon: bool = False,
        keep_versions: bool = False,
    ) -> TournamentRunner:
        """Raises `BadFile`. Follow it with `run`."""
        if planned.name in self.runners:
            raise BadFile(f"{planned.name} is running already")
        for other in self.runners.values():
            shared = planned.accounts & other.event.accounts
            if planned.arena is other.event.arena and shared:
                raise BadFile(f"{min(shared)} is playing in {other.event.name}")
        runner = TournamentRunner(
            planned, self._scheduler, self._store, executor, in_daemon=in_daemon
        )
        self.runners[planned.name] = runner
        try:
            await runner.prepare(redo, keep_versions=keep_versions)
        except BaseException:
            del self.runners[planned.name]
            raise
        return runner

    async def run(self, runner: TournamentRunner) -> None:
        name = runner.event.name
        try:
            await runner.run()
        finally:
            del self.runners[name]
            self._archived[name] = runner.ledger, runner.state

    async def start(
        self, path: Path, config: Path, redo: Collection[str] = (), *, keep_versions: bool = False
    ) -> TournamentRunner:
        """Start a tournament in the daemon, or carry it on. Raises `BadFile`."""
        secrets, arenas = (config, self._store.folder), dict(self._arenas)
        name = await deferToThread(lambda: tournament_config.name_of(UserFile(path)))
        begun = await self._store.read(archive.begun, name)
        planned: TournamentConfig = await deferToThread(
            tournament_config.load, path, secrets, arenas, begun=begun
        )
        runner = await self.prepare(
            planned, self.here(planned), redo, in_daemon=True, keep_versions=keep_versions
        )
        Deferred.fromCoroutine(self._run_logged(runner))
        return runner

    async def carry_on(self, config: Path) -> None:
        for file in await self._store.read(archive.interrupted):
            try:
                await self.start(Path(file), config, keep_versions=True)
            except BadFile as error:
                for line in str(error).splitlines():
                    log.error("a tournament can't carry on: {why}", why=line)

    async def listing(self) -> list[dict[str, Any]]:
        found = await self._store.read(archive.listing)
        for row in found:
            if row["state"] == State.RUNNING and row["name"] not in self.runners:
                row["state"] = State.STOPPED
        return found

    async def page(self, name: str, *, fresh: bool = False) -> dict[str, Any] | None:
        """How it stands. A running one's is worked out at most once a second, unless `fresh`."""
        async with self._working:
            runner = self.runners.get(name)
            if runner and hasattr(runner, "ledger"):
                ledger, state = runner.ledger, runner.state
            elif found := self._archived.get(name) or await self._store.read(archive.ledger, name):
                ledger, state = self._archived[name] = found
            else:
                return None
            now = self._scheduler.timekeeper.now()
            version = ledger, state, ledger.matches + ledger.unplayed
            was, when, page = self._pages.get(name, ((), 0.0, {}))
            if was != version and (fresh or was[:2] != version[:2] or now - when >= _FRESH):
                page = await deferToThread(standings.snapshot(ledger, state))
                self._pages[name] = version, self._scheduler.timekeeper.now(), page
            return page | {"paused": bool(runner and runner.paused)}

    async def _run_logged(self, runner: TournamentRunner) -> None:
        name = runner.event.name
        log.info(
            "tournament {name} is {how}", name=name, how="paused" if runner.paused else "running"
        )
        if runner.event.cores_for_a_match:
            log.info("tournament {name}: {how}", name=name, how=accounting.describe())
        try:
            await self.run(runner)
        except Exception:
            log.failure("tournament {name} hit a bug", name=name)
        for failure in runner.failures:
            log.error("tournament {name} has an unplayed match: {why}", name=name, why=failure)
        log.info("tournament {name} has {state}", name=name, state=runner.state.value)
        if runner.ledger.to_retry:
            log.error(
                "to play the matches of {name} that the host failed: tournament start {file}",
                name=name,
                file=runner.event.path,
            )
