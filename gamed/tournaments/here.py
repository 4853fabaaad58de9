"""The venue on this machine."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from twisted.internet.defer import Deferred, DeferredList

from gamed import games
from gamed.core.arena import Arena
from gamed.core.house import HouseBot
from gamed.core.player import NoShow, Player
from gamed.core.record import Fault, Origin, Reason, Record
from gamed.core.scheduler import Scheduler
from gamed.core.table import Table
from gamed.core.terms import Terms
from gamed.engines import reach
from gamed.engines.build import build
from gamed.engines.entrants import Entrant
from gamed.engines.failures import HostFailed, Unfit
from gamed.engines.program import Program
from gamed.engines.stable import Stable
from gamed.net.commands import CannotStart
from gamed.net.limits import Gate, Limits
from gamed.net.webhooks.guard import Anywhere, Guard
from gamed.net.webhooks.player import ends_sent, enlist
from gamed.net.webhooks.url import Refused
from gamed.tournaments.venue import Brief, Freed, Job, Postponed


class Here:
    def __init__(
        self, scheduler: Scheduler, limits: Limits, brief: Brief, builds: Path, room: int = 1
    ) -> None:
        game = games.load(brief.game)
        self.arena = Arena(
            scheduler, brief.name, game, game.settings.model_validate(brief.settings)
        )
        self.arena.startup_time = brief.startup_time
        self.room = room
        gate = Gate(limits.model_copy(update={"handshake": brief.startup_time}))
        self._stable = Stable(self.arena, game, gate, ponder=brief.ponder)
        self._guard = Guard(scheduler.keeper, gate, Anywhere())
        self._builds = builds
        self._entrants: dict[str, Entrant] = {}
        self._programs: dict[str, Program] = {}
        self._why_aborted: str | None = None

    async def admit(self, entrant: Entrant) -> str:
        """Make an entrant ready to play, and return the log of its build."""
        log = ""
        if entrant.program:
            reactor = self.arena.scheduler.reactor
            program, log = await build(reactor, entrant.program, self._builds)
            try:
                reach.locate(program, program.command)
            except CannotStart as error:
                raise Unfit(f"can't start: {error}", log) from None
            self._programs[entrant.name] = program
        self._entrants[entrant.name] = entrant
        return log

    async def vet(self, entrant: Entrant) -> str:
        log = await self.admit(entrant)
        try:
            if entrant.program:
                await self._stable.try_out(entrant.name, self._programs[entrant.name])
            elif entrant.url:
                player = await self._player(entrant.name, Table(self.arena, self._terms()))
                if isinstance(player, NoShow):
                    raise Unfit(f"can't start: {player.fault.detail}")
        except Unfit as error:
            raise Unfit(str(error), log + error.log) from None
        return log

    async def play(self, job: Job, present: Mapping[str, Player], freed: Freed) -> Record:
        arena = self.arena
        terms = replace(self._terms(job.opening), seed=int(job.seed), fixture=job.fixture)
        table = Table(arena, terms)
        waited = {player: player.table for player in present.values()}
        fetching = [
            Deferred.fromCoroutine(self._player(name, table, present.get(name)))
            for name in job.seats
        ]
        fetched: list[Any] = await DeferredList(fetching, consumeErrors=True)
        players: list[Any] = [player for came, player in fetched if came]
        # An account may have gone elsewhere while its opponent was starting.
        strayed = any(own.table is not waited[own] for own in present.values())
        # The host may have ended one engine while another was starting.
        lost = next(filter(None, map(self._stable.host_failure, players)), None)
        halted = self._why_aborted or arena.scheduler.holds
        if len(players) < len(fetched) or strayed or lost or halted:
            for player in players:
                if player.name not in present:
                    player.dismiss("the match is off")
            for came, failure in fetched:
                if not came:
                    failure.raiseException()
            raise HostFailed(lost) if lost else Postponed
        for player in players:
            if player.table:
                player.table.remove(player)

        def released() -> None:
            for player in players:
                self._stable.played(player)
            freed()

        outside = present or any(self._entrants[name].url for name in job.seats)
        terms = replace(terms, released=None if outside else released)
        match = await arena.scheduler.play(arena, players, terms, table.match_id)
        if outside:
            released()
        return match.record

    def abort(self, why: str) -> None:
        self._why_aborted = why
        for match in list(self.arena.matches.values()):
            match.abort(why)
        self._stable.dismiss_unseated()

    async def close(self) -> None:
        await self._stable.close()
        await ends_sent(self.arena.scheduler)

    def _terms(self, opening: dict[str, Any] | None = None) -> Terms:
        settings = self.arena.settings.changed(opening) if opening else self.arena.settings
        return Terms(settings=settings, origin=Origin.TOURNAMENT, seated=True)

    async def _player(self, name: str, table: Table, present: Player | None = None) -> Player:
        entrant = self._entrants[name]
        if present:
            return present
        if entrant.program:
            return await self._stable.player(name, self._programs[name])
        if entrant.house:
            return HouseBot(name)
        if entrant.url:
            try:
                player: Player = await enlist(entrant.url, table, self._guard)
            except Refused as error:
                return NoShow(name, Fault(Reason.DISCONNECTED, str(error)))
        else:
            player = Player()
            player.entry = entrant.team
        player.name = name
        return player
