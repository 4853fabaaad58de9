"""Figures for Prometheus. None is worked out during a move."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.record import TICKS_PER_SECOND
from gamed.core.scheduler import Listener, Scheduler
from gamed.net.limits import ConnectionLimiter
from gamed.store.store import Store

_BOUNDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
_LAG_EVERY = 0.25


class Metrics(Listener, Collector):
    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        store: Store,
    ) -> None:
        self._arenas = arenas
        self._scheduler, self._limiter, self._store = scheduler, limiter, store
        self._registry = registry = CollectorRegistry()
        self._matches = Counter(
            "gamed_matches", "Matches that ended.", ["arena", "status"], registry=registry
        )
        self._faults = Counter(
            "gamed_faults", "Losses by a fault.", ["arena", "reason"], registry=registry
        )
        self._lag = Histogram(
            "gamed_reactor_lag_seconds", "How late a timer ran.", buckets=_BOUNDS, registry=registry
        )
        self._answers: dict[str, list[int]] = defaultdict(lambda: [0] * (len(_BOUNDS) + 1))
        self._answer_ticks: dict[str, int] = defaultdict(int)
        ProcessCollector(registry=registry)
        registry.register(self)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def watch_lag(self, due: float | None = None) -> None:
        now = self._scheduler.timekeeper.now()
        if due:
            self._lag.observe(max(0.0, now - due))
        self._scheduler.reactor.callLater(_LAG_EVERY, self.watch_lag, now + _LAG_EVERY)

    def match_ended(self, match: Match) -> None:
        if not match.options.stored:
            return
        record, arena = match.record, match.record.arena
        self._matches.labels(arena, record.status).inc()
        for player in record.players:
            if player.fault:
                self._faults.labels(arena, player.reason).inc()
        counts = self._answers[arena]
        for (_, ticks), count in record.log.ticks_by_seat().items():
            counts[bisect_left(_BOUNDS, ticks / TICKS_PER_SECOND)] += count
            self._answer_ticks[arena] += ticks * count

    def collect(self) -> Iterator[Metric]:
        reactor: Any = self._scheduler.reactor
        for name, text, value in (
            ("connections", "Open connections, on all ports.", self._limiter.open),
            ("store_backlog", "Results that wait to be stored.", len(self._store.waiting)),
            ("store_failing", "1 while the store can't be written.", bool(self._store.trouble)),
            ("store_repairs", "Repairs of the store's files.", len(self._store.repairs)),
            ("timers", "Pending timers.", len(reactor.getDelayedCalls())),
        ):
            yield GaugeMetricFamily(f"gamed_{name}", text, value)
        players, queued, live = (
            GaugeMetricFamily(f"gamed_{name}", text, labels=["arena"])
            for name, text in (
                ("players", "Named players and spectators."),
                ("queued_players", "Players in the public queue."),
                ("live_matches", "Matches being played."),
            )
        )
        for name, arena in self._arenas.items():
            players.add_metric([name], len(arena.players))
            queued.add_metric([name], len(arena.queue.waiting))
            live.add_metric([name], len(arena.matches))
        answers = HistogramMetricFamily(
            "gamed_answer_seconds", "The time charged for each move.", labels=["arena"]
        )
        for name, counts in self._answers.items():
            buckets = zip((*map(str, _BOUNDS), "+Inf"), accumulate(counts), strict=True)
            answers.add_metric([name], list(buckets), self._answer_ticks[name] / TICKS_PER_SECOND)
        yield from (players, queued, live, answers)
