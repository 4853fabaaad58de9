"""Following a name's lines, across its connections."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.player import Player, Trace
from gamed.core.scheduler import Listener


class Tracer(Listener):
    def __init__(self, arenas: Mapping[str, Arena]) -> None:
        self._arenas = arenas
        self._traces: defaultdict[str, list[Trace]] = defaultdict(list)

    def add(self, name: str, trace: Trace) -> int:
        """Start tracing, and return how many players of that name are here now."""
        self._traces[name].append(trace)
        return self._set(name)

    def remove(self, name: str, trace: Trace) -> None:
        self._traces[name].remove(trace)
        if not self._traces[name]:
            del self._traces[name]
        self._set(name)

    def player_named(self, player: Player) -> None:
        if player.name in self._traces:
            player.trace = partial(self._pass, player.name)

    def match_started(self, match: Match) -> None:
        for player in match.players if self._traces else ():
            self.player_named(player)

    def _set(self, name: str) -> int:
        arenas = self._arenas.values()
        players = [
            player for arena in arenas for player in arena.all_players() if player.name == name
        ]
        for player in players:
            player.trace = partial(self._pass, name) if name in self._traces else None
        return len(players)

    def _pass(self, name: str, sent: bool, line: str) -> None:
        for trace in self._traces.get(name, [])[:]:
            trace(sent, line)
