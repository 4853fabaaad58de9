"""An arena's spectators."""

from gamed.core.arena import Arena
from gamed.core.match import Match, Phase
from gamed.core.record import Status
from gamed.core.scheduler import Listener
from gamed.games.sirpent.messages import game_line, outcome_line, round_line
from gamed.net.player import LinePlayer


class Spectators(Listener):
    """It listens only while someone is in it, so an unwatched match pays nothing."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._spectators: set[LinePlayer] = set()

    @classmethod
    def of(cls, arena: Arena) -> "Spectators":
        return next((found for found in arena.listeners if isinstance(found, cls)), cls(arena))

    def add(self, spectator: LinePlayer) -> None:
        if not self._spectators:
            self._arena.listeners.append(self)
            for match in self._matches():
                match.watchers.append(self._show)
        self._spectators.add(spectator)
        for match in self._matches():
            spectator.send(match.cached(game_line))
            if match.phase is Phase.PLAYING:
                spectator.show_board(match)
                spectator.send(match.cached(round_line))

    def remove(self, spectator: LinePlayer) -> None:
        self._spectators.remove(spectator)
        if not self._spectators:
            self._arena.listeners.remove(self)
            for match in self._arena.matches.values():
                if self._show in match.watchers:
                    match.watchers.remove(self._show)

    def match_started(self, match: Match) -> None:
        if _is_shown(match):
            match.watchers.append(self._show)
            line = match.cached(game_line)
            for spectator in tuple(self._spectators):
                spectator.send(line)

    def match_ended(self, match: Match) -> None:
        if _is_shown(match):
            for spectator in tuple(self._spectators):
                spectator.show_result(match)

    def arena_emptied(self, why: str) -> None:
        for spectator in tuple(self._spectators):
            spectator.dismiss(why)

    def _matches(self) -> list[Match]:
        return [
            match
            for match in self._arena.matches.values()
            if _is_shown(match) and match.record.status is not Status.ABORTED
        ]

    def _show(self, match: Match) -> None:
        line = match.cached(outcome_line if match.rules.over else round_line)
        for spectator in tuple(self._spectators):
            spectator.show_board(match)
            spectator.send(line)


def _is_shown(match: Match) -> bool:
    """An exhibition or someone's practice isn't part of the contest."""
    return match.options.stored and not match.options.practice
