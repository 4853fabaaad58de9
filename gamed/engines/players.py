"""The one way from an entrant to a player, for tournaments and for an arena's residents."""

from pathlib import Path

from msgspec.structs import replace

from gamed.core.arena import Arena
from gamed.core.game import HouseLevel
from gamed.core.house import HouseBot
from gamed.core.player import AbsentPlayer, Player, Trace
from gamed.core.record import Fault, Kind, Reason
from gamed.core.table import Table
from gamed.engines import environment, packages
from gamed.engines.build import build
from gamed.engines.command_line import CannotStart
from gamed.engines.entrants import Entrant
from gamed.engines.failures import EntrantFailed
from gamed.engines.pool import EnginePool
from gamed.engines.program import Program
from gamed.hosted import HostedGame
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import UrlRefused


class EntrantPlayers:
    """Makes a player for each match of an entrant: an engine, a webhook, a house bot or a team.

    Call `add` once for each entrant, and then `player` for each of its matches. Programs and URLs
    play as players of the given `kind`. Packages are installed in `packages_folder`, or else among
    the builds.
    """

    def __init__(
        self,
        arena: Arena,
        game: HostedGame,
        limiter: ConnectionLimiter,
        builds: Path,
        *,
        kind: Kind,
        ponder: bool,
        packages_folder: Path | None = None,
    ) -> None:
        self.pool = EnginePool(arena, game, limiter, ponder=ponder)
        self.entrants: dict[str, Entrant] = {}
        self._scheduler, self._builds, self._kind = arena.scheduler, builds, kind
        self._packages_folder = packages_folder or builds / "packages"
        self._guard = Guard(arena.scheduler.timekeeper, limiter, AllowAnyAddress())
        self._built: dict[str, Program] = {}

    async def add(self, entrant: Entrant) -> str:
        """Build the entrant's frozen program, if it has one, and return the log of that.

        Raises `EntrantFailed` or `HostFailed`.
        """
        log = ""
        if program := entrant.program:
            installed = await packages.install(program, self._packages_folder)
            program = replace(program, package_folders=installed)
            program, log = await build(self._scheduler.reactor, program, self._builds)
            try:
                environment.locate(program, program.command)
            except CannotStart as error:
                raise EntrantFailed(f"can't start: {error}", log) from None
            self._built[entrant.name] = program
        self.entrants[entrant.name] = entrant
        return log

    async def add_and_check(self, entrant: Entrant, table: Table) -> str:
        """Do as `add` does, and also see that its program starts, or that its URL answers."""
        name, log = entrant.name, await self.add(entrant)
        try:
            if name in self._built:
                await self.pool.check_starts(name, self._built[name], table)
            elif isinstance(player := await self.player(name, table), AbsentPlayer):
                raise EntrantFailed(f"can't start: {player.fault.detail}")
        except EntrantFailed as error:
            raise EntrantFailed(str(error), log + error.log) from None
        return log

    async def player(self, name: str, table: Table, trace: Trace | None = None) -> Player:
        """A player for the table's next match, or an `AbsentPlayer`. Raises `HostFailed`."""
        entrant = self.entrants[name]
        if entrant.program:
            return await self.pool.acquire_player(name, self._built[name], table, self._kind, trace)
        if entrant.house:
            level = entrant.house if isinstance(entrant.house, HouseLevel) else None
            return HouseBot(self._scheduler, name, level)
        if entrant.url:
            try:
                player: Player = await enlist(entrant.url, table, self._guard)
            except UrlRefused as error:
                return AbsentPlayer(name, Fault(Reason.DISCONNECTED, str(error)), self._kind)
        else:
            player = Player()
            player.entry = entrant.team
        player.name, player.kind = name, self._kind
        return player
