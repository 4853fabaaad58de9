"""An arena's own players, who queue again and again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.house import HouseBot
from gamed.core.player import NoShow, Player
from gamed.core.record import Kind
from gamed.engines.build import HostFailed, Unfit, build
from gamed.engines.entrants import Entrant
from gamed.engines.program import Program
from gamed.engines.stable import Stable
from gamed.hosted import HostedGame
from gamed.net.limits import Gate
from gamed.net.webhooks.guard import Anywhere, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import Refused

log = Logger()

_LOOK_EVERY = 0.1
_LONGEST_PAUSE = 300.0


class Residents:
    """They count as accounts, since the operator vouches for them and holds their names."""

    def __init__(
        self, arena: Arena, game: HostedGame, gate: Gate, entrants: Sequence[Entrant], builds: Path
    ) -> None:
        self.arena, self.entrants = arena, entrants
        self._reactor: Any = arena.scheduler.reactor
        self._stable = Stable(arena, game, gate, ponder=False)
        self._guard = Guard(arena.scheduler.keeper, gate, Anywhere())
        self._builds = builds
        self._retired = False
        self._staying = len(entrants)
        arena.reserved = {entrant.name for entrant in entrants}
        for entrant in entrants:
            Deferred.fromCoroutine(self._reside(entrant))

    def retire(self) -> None:
        """Each leaves once its match is over."""
        self._retired = True
        self.arena.reserved = ()

    @property
    def _wanted(self) -> bool:
        return not (self._retired or self.arena.closed)

    async def _reside(self, entrant: Entrant) -> None:
        program, pause = None, 1.0
        while self._wanted:
            try:
                if entrant.program and not program:
                    prints = await deferToThread(entrant.program.prints)
                    program, _ = await build(self._reactor, entrant.program, prints, self._builds)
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
            await self._stable.close()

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
        while player.seat or (player.table and self._wanted):
            await deferLater(self._reactor, _LOOK_EVERY)
        if player.table or not self._wanted:
            player.dismiss("it is no longer a resident")
        self._stable.played(player)
        arena.release(player)
