"""House bots that play while someone is looking."""

from collections.abc import Container
from typing import Any

from gamed.core.arena import Arena
from gamed.core.house import house_bots
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.record import Origin
from gamed.core.scheduler import Scheduler

_AUDIENCE_LEAVES = 20.0
_BOTS = 4


class Exhibitions:
    def __init__(self, scheduler: Scheduler, watched: Container[str]) -> None:
        """`watched` has the ids of the matches that have viewers."""
        self._scheduler, self._watched = scheduler, watched
        self._matches: dict[Arena, Match] = {}
        self._check: Any = None

    def showing(self, arena: Arena) -> Match | None:
        """Someone is looking at this arena. Return its exhibition, which this may start."""
        match = self._matches.get(arena)
        if match and match.playing:
            return match
        if not arena.settings.exhibition or arena.is_held:
            return None
        fewest, most = arena.settings.seats()
        options = MatchOptions(
            settings=arena.settings, origin=Origin.EXHIBITION, pace=arena.game.pace
        )
        match = arena.start_match(
            house_bots(self._scheduler, max(fewest, min(most, _BOTS))), options
        )
        self._matches[arena] = match
        self._check = self._check or self._scheduler.reactor.callLater(_AUDIENCE_LEAVES, self._thin)
        return match

    def _thin(self) -> None:
        for arena, match in list(self._matches.items()):
            if match.id not in self._watched or arena.closed:
                match.abort("nobody was watching")
            if not match.playing:
                del self._matches[arena]
        later = self._scheduler.reactor.callLater
        self._check = later(_AUDIENCE_LEAVES, self._thin) if self._matches else None
