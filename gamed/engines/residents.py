"""An arena's residents: players that the config lists, and that queue again after every match."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Kind
from gamed.core.scheduler import Listener
from gamed.engines import causes, versions
from gamed.engines.accounting import cores
from gamed.engines.accounting import method as accounting
from gamed.engines.entrant import Entrant
from gamed.engines.failures import EntrantFailed, HostFailed
from gamed.engines.players import EntrantPlayers
from gamed.hosted import HostedGame
from gamed.net.limits import ConnectionLimiter
from gamed.store.store import Store

log = Logger()

_CHECK_EVERY = 0.1
_LONGEST_RETRY_DELAY = 300.0

# The cores are shared by all arenas, so a match in one can keep another's residents waiting.
_of_all_arenas: list["Residents"] = []


def frozen(entrants: Sequence[Entrant], folder: Path) -> tuple[list[Entrant], list[str]]:
    """Freeze the residents' files as they are now. Also return why any couldn't be. It blocks."""
    residents, failures = list(entrants), []
    for at, entrant in enumerate(entrants):
        try:
            if entrant.program:
                residents[at] = replace(entrant, program=versions.freeze(entrant.program, folder))
        except (EntrantFailed, HostFailed) as error:
            failures.append(f"resident {entrant.name}: {error}")
    return residents, failures


class Residents(Listener):
    """Keeps one arena's residents in its public queue, until `retire` is called.

    They count as accounts, because the operator vouches for them and reserves their names. A
    program plays as the version that it is given here, whatever happens to its files later.
    """

    def __init__(
        self,
        arena: Arena,
        game: HostedGame,
        limiter: ConnectionLimiter,
        entrants: Sequence[Entrant],
        store: Store,
    ) -> None:
        self.arena, self.entrants = arena, entrants
        self._reactor = arena.scheduler.reactor
        self._store = store
        self._players = EntrantPlayers(
            arena, game, limiter, store.builds_folder, kind=Kind.ACCOUNT, ponder=False
        )
        self._needing_core: dict[Player, bool] = {}
        """Engines with no cgroup that want a match, and whether each is kept out of the queue."""
        self._retired = False
        self._still_playing = len(entrants)
        # This must come after the pool's listener, which claims a new match's cores.
        arena.listeners.append(self)
        _of_all_arenas.append(self)
        if any(entrant.program for entrant in entrants):
            log.info("{arena}: {how}", arena=arena.name, how=accounting.describe())
        arena.resident_names = {entrant.name for entrant in entrants}
        for entrant in entrants:
            Deferred.fromCoroutine(self._keep_playing(entrant))

    def retire(self) -> None:
        """Have each resident leave once its current match is over."""
        self._retired = True
        self.arena.resident_names = ()

    def match_started(self, match: Match) -> None:
        for residents in _of_all_arenas:
            residents._queue_only_for_a_free_core()

    @property
    def _wanted(self) -> bool:
        return not (self._retired or self.arena.closed)

    async def _keep_playing(self, entrant: Entrant) -> None:
        delay = 1.0
        while self._wanted:
            try:
                if not self._players.is_ready(entrant):
                    entrant = await self._prepare(entrant)
                await self._play_once(entrant)
                delay = 1.0
            except (EntrantFailed, HostFailed, OSError) as error:
                log.warn(
                    "resident {name!r} of {arena}: {why} {said}; trying again in {delay:g} s",
                    name=entrant.name,
                    arena=self.arena.name,
                    why=error,
                    said=getattr(error, "log", "").strip().rpartition("\n")[2],
                    delay=delay,
                )
                await deferLater(self._reactor, delay)
                delay = min(2 * delay, _LONGEST_RETRY_DELAY)
        self._still_playing -= 1
        if not self._still_playing:
            self.arena.listeners.remove(self)
            _of_all_arenas.remove(self)
            await self._players.pool.close()

    async def _prepare(self, entrant: Entrant) -> Entrant:
        """Record a program's version in the store, build it, and return it as frozen."""
        name, arena, version = entrant.name, self.arena.name, entrant.program
        assert version
        if not version.version_hash:  # It couldn't be frozen when the daemon started.
            version = await deferToThread(versions.freeze, version, self._store.versions_folder)
        register = partial(versions.register, arena=arena, author=name, version=version)
        number = await self._store.write_with_retries(register)
        entrant = replace(entrant, program=version)
        await self._players.add(entrant)
        text = "resident {name!r} of {arena} plays as version {number}, {hash}"
        log.info(text, name=name, arena=arena, number=number, hash=version.version_hash)
        return entrant

    async def _play_once(self, entrant: Entrant) -> None:
        """Queue the resident, and return when its match is over or it is no longer wanted."""
        player = await self._players.player(entrant, self.arena.queue)
        if isinstance(player, AbsentPlayer):
            raise causes.start_failure(player.fault, (), entrant.program)
        arena = self.arena
        # After a reload, the resident's old version may still be in a match under the same name.
        while self._wanted and (holder := arena.players.get(player.name)) and holder.seat:
            await deferLater(self._reactor, _CHECK_EVERY)
        if self._wanted:
            arena.claim_name(player, player.name)
            arena.queue.add(player)
        if player.meter and not accounting.has_cgroups():
            self._needing_core[player] = False
        while player.seat or (self._wanted and (player.table or self._needing_core.get(player))):
            if self._needing_core:
                self._queue_only_for_a_free_core()
            await deferLater(self._reactor, _CHECK_EVERY)
        self._needing_core.pop(player, None)
        if player.table or not self._wanted:
            player.dismiss("it is no longer a resident")
        self._players.pool.expect_back(player)
        arena.release_name(player)

    def _queue_only_for_a_free_core(self) -> None:
        """Without cgroups, an engine's clock is fair only if its match has a core to itself."""
        full = cores.claims.all_taken()
        for player, kept_out in self._needing_core.items():
            if full and player.table:
                player.table.remove(player)
                self._needing_core[player] = True
            elif kept_out and not full and self._wanted:
                self._needing_core[player] = False
                if self.arena.players.get(player.name) is player:  # It hasn't ended meanwhile.
                    self.arena.queue.add(player)
