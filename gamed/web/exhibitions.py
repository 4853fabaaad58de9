"""Exhibitions are matches between house bots, which give a page something to show.

One starts when a page asks about an idle arena, and is aborted when nobody is watching it. It is
never in the store, but see `kept_exhibitions.py`.
"""

from collections.abc import Callable

from twisted.internet.interfaces import IDelayedCall

from gamed.core.arena import Arena
from gamed.core.house import house_bots
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.record import Origin
from gamed.core.scheduler import Scheduler

_VIEWER_CHECK_INTERVAL = 20.0
_PREFERRED_BOT_COUNT = 4


class Exhibitions:
    """Starts and stops the exhibitions, of which each arena has at most one."""

    def __init__(self, scheduler: Scheduler, has_viewers: Callable[[str], bool]) -> None:
        """`has_viewers` is given a match's id."""
        self._scheduler = scheduler
        self._has_viewers = has_viewers
        self._matches: dict[Arena, Match] = {}
        self._check_timer: IDelayedCall | None = None

    def find_or_start(self, arena: Arena) -> Match | None:
        """The arena's exhibition, or None if it may not have one now."""
        match = self._matches.get(arena)
        if match and match.playing:
            return match
        if not arena.settings.exhibition or arena.is_held:
            return None
        fewest, most = arena.settings.seats()
        bots = house_bots(self._scheduler, max(fewest, min(most, _PREFERRED_BOT_COUNT)))
        options = MatchOptions(
            settings=arena.settings, origin=Origin.EXHIBITION, pace=arena.game.pace
        )
        match = self._matches[arena] = arena.start_match(bots, options)
        self._schedule_check()
        return match

    def _schedule_check(self) -> None:
        if self._matches and not self._check_timer:
            reactor = self._scheduler.reactor
            self._check_timer = reactor.callLater(_VIEWER_CHECK_INTERVAL, self._abort_unwatched)

    def _abort_unwatched(self) -> None:
        self._check_timer = None
        for arena, match in list(self._matches.items()):
            if arena.closed or not self._has_viewers(match.id):
                match.abort("nobody was watching")
            if not match.playing:
                del self._matches[arena]
        self._schedule_check()
