"""An arena's own players, who queue again and again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.house import HouseBot
from gamed.core.match import Match
from gamed.core.player import NoShow, Player
from gamed.core.record import Kind
from gamed.core.scheduler import Listener
from gamed.engines import accounting, cores, versions
from gamed.engines.build import build
from gamed.engines.entrants import Entrant
from gamed.engines.failures import HostFailed, Unfit
from gamed.engines.program import Program
from gamed.engines.stable import Stable
from gamed.hosted import HostedGame
from gamed.net.limits import Gate
from gamed.net.webhooks.guard import Anywhere, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import Refused
from gamed.store.store import Store

log = Logger()

_LOOK_EVERY = 0.1
_LONGEST_PAUSE = 300.0
_of_all_arenas: list["Residents"] = []


def frozen(entrants: Sequence[Entrant], folder: Path) -> tuple[list[Entrant], list[str]]:
    """The residents with their files frozen as they are now, and why any are not. It blocks."""
    residents, failures = list(entrants), []
    for at, entrant in enumerate(entrants):
        try:
            if entrant.program:
                residents[at] = replace(entrant, program=versions.freeze(entrant.program, folder))
        except (Unfit, HostFailed) as error:
            failures.append(f"resident {entrant.name}: {error}")
    return residents, failures


class Residents(Listener):
    """They count as accounts, since the operator vouches for them and holds their names.

    A program plays as the version that it is given here, whatever happens to its files later.
    """

    def __init__(
        self, arena: Arena, game: HostedGame, gate: Gate, entrants: Sequence[Entrant], store: Store
    ) -> None:
        self.arena, self.entrants = arena, entrants
        self._reactor: Any = arena.scheduler.reactor
        self._stable = Stable(arena, game, gate, ponder=False)
        self._guard = Guard(arena.scheduler.keeper, gate, Anywhere())
        self._store = store
        self._need_a_core: dict[Player, bool] = {}
        """Engines with no cgroup that want a match, and whether each is kept out of the queue."""
        arena.listeners.append(self)  # After the stable, which claims a new match's cores.
        _of_all_arenas.append(self)
        if any(entrant.program for entrant in entrants):
            log.info("{arena}: {how}", arena=arena.name, how=accounting.describe())
        self._retired = False
        self._staying = len(entrants)
        arena.reserved = {entrant.name for entrant in entrants}
        for entrant in entrants:
            Deferred.fromCoroutine(self._reside(entrant))

    def retire(self) -> None:
        """Each leaves once its match is over."""
        self._retired = True
        self.arena.reserved = ()

    def match_started(self, match: Match) -> None:
        for residents in _of_all_arenas:
            residents._queue_only_for_a_free_core()

    def _queue_only_for_a_free_core(self) -> None:
        full = cores.claims.all_taken()
        for player, kept_out in self._need_a_core.items():
            if full and player.table:
                player.table.remove(player)
                self._need_a_core[player] = True
            elif kept_out and not full and self._wanted:
                self._need_a_core[player] = False
                if self.arena.players.get(player.name) is player:  # It hasn't ended meanwhile.
                    self.arena.queue.add(player)

    @property
    def _wanted(self) -> bool:
        return not (self._retired or self.arena.closed)

    async def _reside(self, entrant: Entrant) -> None:
        version, program, pause = entrant.program, None, 1.0
        while self._wanted:
            try:
                if version and not version.version_hash:  # It couldn't be frozen at the start.
                    version = await deferToThread(versions.freeze, version, self._store.versions)
                if version and not program:
                    program = await self._prepare(entrant.name, version)
                await self._play_once(await self._player(entrant, program))
                pause = 1.0
            except (Unfit, HostFailed, Refused, OSError) as error:
                said = getattr(error, "log", "").strip().rpartition("\n")[2]
                text = "resident {name!r} of {arena}: {why} {said}; trying again in {pause:g} s"
                log.warn(
                    text,
                    name=entrant.name,
                    arena=self.arena.name,
                    why=error,
                    said=said,
                    pause=pause,
                )
                await deferLater(self._reactor, pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
        self._staying -= 1
        if not self._staying:
            self.arena.listeners.remove(self)
            _of_all_arenas.remove(self)
            await self._stable.close()

    async def _prepare(self, name: str, version: Program) -> Program:
        register = partial(versions.register, arena=self.arena.name, author=name, version=version)
        number = await self._store.insist(register)
        program, _ = await build(self._reactor, version, self._store.builds)
        text = "resident {name!r} of {arena} plays as version {number}, {hash}"
        log.info(text, name=name, arena=self.arena.name, number=number, hash=version.version_hash)
        return program

    async def _player(self, entrant: Entrant, program: Program | None) -> Player:
        if program:
            return await self._stable.player(entrant.name, program, Kind.ACCOUNT)
        if entrant.url:
            return await enlist(entrant.url, self.arena.queue, self._guard, account=entrant.name)
        return HouseBot(entrant.name)

    async def _play_once(self, player: Player) -> None:
        if isinstance(player, NoShow):
            raise Unfit(f"can't start: {player.fault.detail}", player.fault.stderr or "")
        arena = self.arena
        while self._wanted and (holder := arena.players.get(player.name)) and holder.seat:
            await deferLater(self._reactor, _LOOK_EVERY)  # Its forerunner, from before a reload.
        if self._wanted:
            arena.claim(player, player.name)
            arena.queue.add(player)
        if player.meter and not accounting.has_cgroups():
            self._need_a_core[player] = False

        def waiting() -> bool:
            return bool(player.table) or self._need_a_core.get(player, False)

        while player.seat or (waiting() and self._wanted):
            if self._need_a_core:
                self._queue_only_for_a_free_core()
            await deferLater(self._reactor, _LOOK_EVERY)
        self._need_a_core.pop(player, None)
        if player.table or not self._wanted:
            player.dismiss("it is no longer a resident")
        self._stable.played(player)
        arena.release(player)
