"""Passing the lines that a player sends and receives to the consoles that trace it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.player import Player, Trace
from gamed.core.scheduler import Listener
from gamed.core.seat_log import LogRecorder


class Tracer(Listener):
    """Traces players by name, so that a trace can begin before a player connects, and outlast it.

    It sets `trace` only on the players who have a traced name, so the others pay nothing.
    """

    def __init__(self, arenas: Mapping[str, Arena]) -> None:
        self._arenas = arenas
        self._traces: defaultdict[str, list[Trace]] = defaultdict(list)

    def add(self, name: str, trace: Trace) -> bool:
        """Start tracing, and return whether any player of that name is here now."""
        self._traces[name].append(trace)
        players = self._players_named(name)
        for player in players:
            self._attach_if_traced(player)
        return bool(players)

    def remove(self, name: str, trace: Trace) -> None:
        self._traces[name].remove(trace)
        if not self._traces[name]:
            del self._traces[name]
            for player in self._players_named(name):
                player.trace = player.recorder.add_line if player.recorder else None

    def player_named(self, player: Player) -> None:
        self._attach_if_traced(player)

    def match_started(self, match: Match) -> None:
        for player in match.players:
            self._attach_if_traced(player)

    def _players_named(self, name: str) -> list[Player]:
        return [
            player
            for arena in self._arenas.values()
            for player in arena.all_players()
            if player.name == name
        ]

    def _attach_if_traced(self, player: Player) -> None:
        if player.name in self._traces:
            player.trace = partial(self._forward, player.name, player.recorder)

    def _forward(self, name: str, recorder: LogRecorder | None, sent: bool, line: str) -> None:
        if recorder:
            recorder.add_line(sent, line)
        for trace in list(self._traces.get(name, ())):  # A call may remove a trace from the list.
            trace(sent, line)
