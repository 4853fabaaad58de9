"""Sends an arena's matches to the connections that registered as spectators."""

from gamed.core.arena import Arena
from gamed.core.match import Match, Phase
from gamed.core.record import Status
from gamed.core.scheduler import Listener
from gamed.core.seat import MatchView
from gamed.games.sirpent.messages import SirpentMatch, game_line, outcome_line, round_line
from gamed.games.sirpent.rules import Sirpent
from gamed.games.sirpent.settings import SirpentSettings
from gamed.net.player import LinePlayer


class SirpentSpectators(Listener):
    """The spectators of one arena.

    It is one of the arena's listeners only while it has a spectator, so a match that nobody watches
    does no work for it.
    """

    def __init__(self, arena: Arena[SirpentSettings, Sirpent]) -> None:
        self._arena = arena
        self._spectators: set[LinePlayer] = set()

    @classmethod
    def for_arena(cls, arena: Arena[SirpentSettings, Sirpent]) -> "SirpentSpectators":
        """The spectators that the arena already has, or else a new group with nobody in it."""
        for listener in arena.listeners:
            if isinstance(listener, cls):
                return listener
        return cls(arena)

    def add(self, spectator: LinePlayer) -> None:
        if not self._spectators:
            self._arena.listeners.append(self)
            for match in self._shown_matches():
                match.watchers.append(self._send_position)
        self._spectators.add(spectator)
        for match in self._shown_matches():
            spectator.send(match.cached(game_line))
            if match.phase is Phase.PLAYING:
                spectator.show_board(match)
                spectator.send(match.cached(round_line))

    def remove(self, spectator: LinePlayer) -> None:
        self._spectators.remove(spectator)
        if not self._spectators:
            self._arena.listeners.remove(self)
            for match in self._arena.matches.values():
                if self._send_position in match.watchers:
                    match.watchers.remove(self._send_position)

    def match_started(self, match: Match) -> None:
        if _is_shown(match):
            sirpent_match = self._arena.matches[match.id]  # The same match, with Sirpent's types.
            sirpent_match.watchers.append(self._send_position)
            line = sirpent_match.cached(game_line)
            for spectator in tuple(self._spectators):
                spectator.send(line)

    def match_ended(self, match: Match) -> None:
        if _is_shown(match):
            for spectator in tuple(self._spectators):
                spectator.show_result(match)

    def arena_emptied(self, why: str) -> None:
        for spectator in tuple(self._spectators):
            spectator.dismiss(why)

    def _shown_matches(self) -> list[Match[SirpentSettings, Sirpent]]:
        return [
            match
            for match in self._arena.matches.values()
            if _is_shown(match) and match.record.status is not Status.ABORTED
        ]

    def _send_position(self, match: SirpentMatch) -> None:
        line = match.cached(outcome_line if match.rules.over else round_line)
        for spectator in tuple(self._spectators):
            spectator.show_board(match)
            spectator.send(line)


def _is_shown(match: MatchView) -> bool:
    """Spectators see only the contest, which leaves out exhibitions and practice matches."""
    return match.options.stored and not match.options.practice
