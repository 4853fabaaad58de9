"""How long each entrant has lately thought in a match, so that a slow one holds nobody up."""

from statistics import median

from gamed.core.record import TICKS_PER_SECOND, Record

# An entrant is slow if it takes longer than this many seconds, and this many times the median.
_QUICK_SECONDS = 1.0
_TIMES_THE_MEDIAN = 3


class ThinkingTimes:
    """A moving average for each name. It isn't stored, since one match is enough to learn it."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    def add(self, record: Record) -> None:
        ticks = [0] * len(record.players)
        for seat, used in zip(record.log.seats, record.log.ticks, strict=True):
            ticks[seat] += used
        for name, total in zip(record.names, ticks, strict=True):
            latest = total / TICKS_PER_SECOND
            self.seconds[name] = (self.seconds.get(name, latest) + latest) / 2

    def slow_among(self, names: list[str]) -> set[str]:
        """Those that are slow, or that haven't shown yet that they aren't."""
        limit = max(_QUICK_SECONDS, _TIMES_THE_MEDIAN * median(self.seconds.values() or [0]))
        return {name for name in names if self.seconds.get(name, limit) >= limit}
