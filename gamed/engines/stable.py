"""Turning programs into players: a fresh process for each match, or one that is kept."""

from collections import defaultdict
from typing import Any
from weakref import WeakKeyDictionary

from twisted.internet.defer import Deferred, DeferredSemaphore, gatherResults
from twisted.internet.task import deferLater

from gamed.core.arena import Arena
from gamed.core.house import house_bots
from gamed.core.match import Match, Phase
from gamed.core.player import NoShow, Player
from gamed.core.record import Fault, Kind, Origin, Reason, Status
from gamed.core.scheduler import Listener
from gamed.core.terms import Terms
from gamed.engines import cores
from gamed.engines.confined import Confined
from gamed.engines.failures import HostFailed, Unfit
from gamed.engines.program import Allowance, Program
from gamed.hosted import HostedGame
from gamed.net.commands import BadProgram, CannotStart
from gamed.net.limits import Gate
from gamed.net.player import LinePlayer

# Launches are staggered, but one that is slow to answer holds up the others only this long.
_LAUNCH_SLOT = 0.5
_MOST_IDLE = 32
_SENT_AWAY = Fault(Reason.FORFEIT, "it was sent away")


def _no_show(name: str, program: Program, kind: Kind, fault: Fault) -> NoShow:
    player = NoShow(name, fault, kind)
    player.version_hash = program.version_hash
    return player


class Stable(Listener):
    def __init__(self, arena: Arena, game: HostedGame, gate: Gate, *, ponder: bool) -> None:
        self._arena, self._game, self._gate = arena, game, gate
        self._rest = game.in_turns and not ponder
        self._reactor: Any = arena.scheduler.reactor
        self._launching = DeferredSemaphore(2 * cores.count())
        self._engines: dict[LinePlayer, Confined] = {}
        self._idle: dict[LinePlayer, None] = {}
        self._lent: defaultdict[str, set[LinePlayer]] = defaultdict(set)
        """The kept engines that have been handed out and aren't back."""
        self._awaited: dict[LinePlayer, Deferred[bool]] = {}
        self._played: set[LinePlayer] = set()
        self._host_failures: WeakKeyDictionary[Player, str] = WeakKeyDictionary()
        arena.listeners.append(self)

    async def player(self, name: str, program: Program, kind: Kind = Kind.GUEST) -> Player:
        """A player that can be seated, or a `NoShow`. Raises `HostFailed`."""
        player = await self._kept(name) if program.reuse else None
        if not player:
            try:
                player, ready = await self._launch(name, program, kind)
            except BadProgram as error:
                return _no_show(name, program, kind, Fault(Reason.CRASHED, str(error)))
            if not ready:
                return _no_show(name, program, kind, player.explain(player.farewell or _SENT_AWAY))
        if program.reuse:
            self._lent[name].add(player)
        return player

    def host_failure(self, player: Player) -> str | None:
        """Why the host ended this engine, if it did. Such a player must not be seated."""
        return self._host_failures.get(player)

    def played(self, player: Player) -> None:
        """Its match is over, so a kept engine is on its way back."""
        if isinstance(player, LinePlayer) and player in self._lent.get(player.name, ()):
            self._played.add(player)

    async def try_out(self, name: str, program: Program) -> None:
        """Raise `Unfit` unless the program starts."""
        player = await self.player(name, program)
        fault = player.fault if isinstance(player, NoShow) else None
        if isinstance(player, LinePlayer) and not self._engines[player].heard:
            fault = await self._rehearse(player, self._engines[player])
        elif isinstance(player, LinePlayer) and program.reuse:
            self._returned(player)
            return
        player.dismiss("it was only being tried")
        if fault:
            line = f"; its line was: {fault.line}" if fault.line else ""
            raise Unfit(f"can't start: {fault.detail}{line}", fault.stderr or "")

    def dismiss_unseated(self) -> None:
        for player in list(self._engines):
            if not player.seat:
                player.dismiss("its match is off")

    async def close(self) -> None:
        endings = [engine.ended for engine in self._engines.values()]
        for player in list(self._engines):
            player.dismiss("there are no more matches for it")
        await gatherResults(endings)
        if self in self._arena.listeners:
            self._arena.listeners.remove(self)

    def match_started(self, match: Match) -> None:
        """Give each engine its cores. Those that take turns to run share theirs."""
        players = (seat.player for seat in match.seats if isinstance(seat.player, LinePlayer))
        engines = [self._engines[player] for player in players if player in self._engines]
        for sharing in [engines] if self._rest and engines else [[own] for own in engines]:
            claimed = sorted(cores.claims.claim(match, max(own.cores for own in sharing)))
            for engine in sharing:
                engine.meter.pin(set(claimed[: engine.cores]))

    def match_ended(self, match: Match) -> None:
        cores.claims.release_ended()

    async def _rehearse(self, player: LinePlayer, engine: Confined) -> Fault | None:
        """An engine with no handshake shows that it runs only in a match."""
        arena = self._arena
        players = [player, *house_bots(max(2, arena.settings.seats()[0]) - 1, [player.name])]
        terms = Terms(settings=arena.settings, origin=Origin.EXHIBITION, seated=True)
        match = arena.scheduler.start(arena, players, terms)
        seat = match.seats[0]
        while (
            match.playing and not seat.out and not (engine.heard and match.phase is Phase.PLAYING)
        ):
            await deferLater(self._reactor, 0.005)
        if match.record.status is Status.ABORTED and not seat.out:
            raise HostFailed(match.record.detail)
        match.abort("it was only a trial")
        fault = seat.out
        return fault if fault and (fault.reason is Reason.CRASHED or not engine.heard) else None

    async def _kept(self, name: str) -> LinePlayer | None:
        while True:
            if player := next((idle for idle in self._idle if idle.name == name), None):
                del self._idle[player]
                return player
            coming = next(iter((self._lent[name] & self._played) - set(self._awaited)), None)
            if not coming:
                return None
            if await self._awaited.setdefault(coming, Deferred()):
                return coming

    async def _launch(self, name: str, program: Program, kind: Kind) -> tuple[LinePlayer, bool]:
        options = self._game.engine_options.model_validate(program.options)
        memory = int(Allowance.model_validate(program.allowance).memory)
        await self._launching.acquire()
        slot = self._reactor.callLater(_LAUNCH_SLOT, self._launching.release)
        player = self._game.engine_protocol(self._arena, self._gate, options, memory)
        player.name, player.kind, player.again = name, kind, program.reuse
        player.version_hash = program.version_hash
        player.seated_by, player.gone = self._returned, lambda fault: self._gone(player)
        ready = self._awaited[player] = Deferred()

        def host_failed(why: str) -> None:
            self._host_failures[player] = why
            if player.seat:
                player.seat.match.abort(why)

        try:
            engine = self._engines[player] = Confined(self._reactor, player, program)
            engine.host_failed = host_failed
            engine.ended.addCallback(lambda _: self._forget(player))
            if self._rest:
                engine.rest_when(lambda: self._at_rest(player))
            started = await ready
            if started:
                await engine.loaded()
                started = not player.closed
        except CannotStart as error:
            del self._awaited[player]
            if isinstance(error, BadProgram):
                raise
            raise HostFailed(str(error)) from None
        finally:
            if slot.active():
                slot.cancel()
                self._reactor.callLater(0, self._launching.release)
        if why := self.host_failure(player):
            raise HostFailed(why)
        return player, started

    def _at_rest(self, player: LinePlayer) -> bool:
        if seat := player.seat:
            return not (seat.asked or seat.preparing) and seat.match.playing
        return player in self._idle

    def _returned(self, player: LinePlayer) -> None:
        self._lent[player.name].discard(player)
        self._played.discard(player)
        if awaited := self._awaited.pop(player, None):
            # Later, since this may be the middle of the announcement of its last match.
            self._reactor.callLater(0, awaited.callback, True)
            return
        self._idle[player] = None
        self._engines[player].rest()
        if len(self._idle) > _MOST_IDLE:
            next(iter(self._idle)).dismiss("too many engines are idle")

    def _gone(self, player: LinePlayer) -> None:
        self._lent[player.name].discard(player)
        self._played.discard(player)
        self._idle.pop(player, None)
        if awaited := self._awaited.pop(player, None):
            self._reactor.callLater(0, awaited.callback, False)

    def _forget(self, player: LinePlayer) -> None:
        del self._engines[player]
