"""Starting and stopping the tournaments of one store, and saying how each stands."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.engines.accounting import method as accounting
from gamed.engines.entrants import OnProgress
from gamed.net.limits import ConnectionLimiter
from gamed.store.store import Store
from gamed.tournaments import standings, storage, tournament_config
from gamed.tournaments.executors.interface import MatchExecutor, MatchSetup
from gamed.tournaments.executors.local import LocalExecutor
from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.page import ListedTournament, Page
from gamed.tournaments.runner import TournamentRunner
from gamed.tournaments.stored import State
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.user_file import BadFile, UserFile

log = Logger()

_PAGE_LIFETIME = 1.0
_ENDED_KEPT = 4
_PAGES_KEPT = 8


class _CachedPage(NamedTuple):
    page: Page
    tournament: TournamentFormat
    made_at: float


class TournamentManager:
    """The one object through which the console, the web port and the commands reach tournaments."""

    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        store: Store,
    ) -> None:
        self.runners: dict[str, TournamentRunner] = {}
        """The tournaments that are being prepared or played, by name."""
        self._scheduler, self._arenas, self._limiter, self._store = (
            scheduler,
            arenas,
            limiter,
            store,
        )
        self._ended: LRUCache[str, tuple[TournamentFormat, State]] = LRUCache(_ENDED_KEPT)
        self._pages: LRUCache[str, _CachedPage] = LRUCache(_PAGES_KEPT)
        self._making_page = DeferredLock()

    def local_executor(self, config: TournamentConfig) -> LocalExecutor:
        setup, limits = MatchSetup.of(config), self._limiter.limits
        return LocalExecutor(
            self._scheduler, limits, setup, self._store.builds_folder, config.matches_at_once
        )

    async def prepare(
        self,
        config: TournamentConfig,
        executor: MatchExecutor,
        redo: Collection[str] = (),
        *,
        in_daemon: bool = False,
        keep_versions: bool = False,
        on_progress: OnProgress | None = None,
    ) -> TournamentRunner:
        """Enrol a tournament's entrants, or raise `BadFile`. Pass the result to `run`."""
        if config.name in self.runners:
            raise BadFile(f"{config.name} is running already")
        for other in (runner.config for runner in self.runners.values()):
            shared = config.accounts & other.accounts
            if shared and config.arena is other.arena:
                raise BadFile(f"{min(shared)} is playing in {other.name}")
        runner = TournamentRunner(
            config, self._scheduler, self._store, executor, in_daemon=in_daemon
        )
        self.runners[config.name] = runner
        try:
            await runner.prepare(redo, keep_versions=keep_versions, on_progress=on_progress)
        except BaseException:
            del self.runners[config.name]
            raise
        return runner

    async def run(self, runner: TournamentRunner) -> None:
        name = runner.config.name
        try:
            await runner.run()
        finally:
            del self.runners[name]
            self._ended[name] = runner.format, runner.state

    async def start(
        self,
        path: Path,
        daemon_config: Path,
        redo: Collection[str] = (),
        *,
        keep_versions: bool = False,
    ) -> TournamentRunner:
        """Start a tournament in the daemon, or carry it on, and return once it is running.

        Raises `BadFile`.
        """
        secrets, arenas = (daemon_config, self._store.folder), dict(self._arenas)
        name = await deferToThread(lambda: tournament_config.name_of(UserFile(path)))
        begun = await self._store.read(storage.load_if_begun, name)
        config = await deferToThread(tournament_config.load, path, secrets, arenas, begun=begun)
        runner = await self.prepare(
            config, self.local_executor(config), redo, in_daemon=True, keep_versions=keep_versions
        )
        Deferred.fromCoroutine(self._run_and_log(runner))
        return runner

    async def carry_on(self, daemon_config: Path) -> None:
        """Resume the tournaments that the daemon was running when it last stopped."""
        for file in await self._store.read(storage.interrupted_files):
            try:
                await self.start(Path(file), daemon_config, keep_versions=True)
            except BadFile as error:
                for line in str(error).splitlines():
                    log.error("a tournament can't carry on: {why}", why=line)

    async def listing(self) -> list[ListedTournament]:
        rows = await self._store.read(storage.listing)
        for row in rows:
            if row["state"] == State.RUNNING and row["name"] not in self.runners:
                row["state"] = State.STOPPED
        return rows

    async def page(self, name: str, *, fresh: bool = False) -> Page | None:
        """How a tournament stands. Unless `fresh`, new results show at most once a second."""
        async with self._making_page:
            runner = self.runners.get(name)
            if runner and runner.prepared:
                tournament, state = runner.format, runner.state
            elif found := self._ended.get(name) or await self._store.read(
                storage.load_counted, name
            ):
                tournament, state = self._ended[name] = found
            else:
                return None
            if not self._cached_page_will_do(tournament, state, fresh):
                page = await deferToThread(standings.snapshot(tournament, state))
                self._pages[name] = _CachedPage(page, tournament, self._scheduler.timekeeper.now())
            return {**self._pages[name].page, "paused": bool(runner and runner.paused)}

    def _cached_page_will_do(self, tournament: TournamentFormat, state: State, fresh: bool) -> bool:
        cached = self._pages.get(tournament.stored.name)
        if not cached or cached.tournament is not tournament or cached.page["state"] is not state:
            return False
        counts = tournament.scores.matches, len(tournament.unplayed_slots)
        is_current = (cached.page["matches"], cached.page["unplayed"]) == counts
        is_recent = self._scheduler.timekeeper.now() - cached.made_at < _PAGE_LIFETIME
        return is_current or (is_recent and not fresh)

    async def _run_and_log(self, runner: TournamentRunner) -> None:
        name = runner.config.name
        how = "paused" if runner.paused else "running"
        log.info("tournament {name} is {how}", name=name, how=how)
        if runner.config.cores_for_a_match:
            log.info("tournament {name}: {how}", name=name, how=accounting.describe())
        try:
            await self.run(runner)
        except Exception:
            log.failure("tournament {name} hit a bug", name=name)
        for failure in runner.failures:
            log.error("tournament {name} has an unplayed match: {why}", name=name, why=failure)
        log.info("tournament {name} has {state}", name=name, state=runner.state.value)
        if runner.format.to_retry:
            log.error(
                "to play the matches of {name} that the host failed: tournament start {file}",
                name=name,
                file=runner.config.path,
            )
