"""How long each entrant has lately thought in a match, so that a slow one holds nobody up."""

import time
from collections.abc import Iterator
from statistics import median

from gamed.core.record import TICKS_PER_SECOND, Record
from gamed.core.scheduler import Scheduler

# An entrant is slow if it takes longer than this many seconds, and this many times the median.
_QUICK_SECONDS = 1.0
_TIMES_THE_MEDIAN = 3


class ThinkingTimes:
    """A moving average for each name. It isn't stored, since one match is enough to learn it."""

    def __init__(self, scheduler: Scheduler, tournament: str) -> None:
        self.seconds: dict[str, float] = {}
        self._scheduler, self._tournament = scheduler, tournament

    def add(self, record: Record) -> None:
        for name, latest in zip(record.names, _seconds_by_seat(record), strict=True):
            self.seconds[name] = (self.seconds.get(name, latest) + latest) / 2

    def slow_among(self, names: list[str]) -> set[str]:
        """Those that are slow, or that haven't shown yet that they aren't."""
        limit = max(_QUICK_SECONDS, _TIMES_THE_MEDIAN * median(self.seconds.values() or [0]))
        unknown = set(names).difference(self.seconds)
        if unknown:
            unknown.difference_update(self._only_kept_waiting())
        return unknown | {name for name in names if self.seconds.get(name, 0) >= limit}

    def _only_kept_waiting(self) -> Iterator[str]:
        """The entrants of long matches that are still running, if the time went to the others."""
        for match in self._scheduler.matches.values():
            record = match.record
            if record.arena == self._tournament and time.time() - record.started > _QUICK_SECONDS:
                for seat, seconds in zip(match.seats, _seconds_by_seat(record), strict=True):
                    if seconds < _QUICK_SECONDS and not (seat.asked or seat.preparing):
                        yield seat.name


def _seconds_by_seat(record: Record) -> list[float]:
    ticks = [0] * len(record.players)
    for seat, used in zip(record.log.seats, record.log.ticks, strict=True):
        ticks[seat] += used
    return [total / TICKS_PER_SECOND for total in ticks]
