"""The metrics that `/metrics` serves to Prometheus.

None is worked out during a move. Counts and answer times are taken from each record when its match
ends, and gauges are read when Prometheus asks.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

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

_BUCKET_BOUNDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
_MEASURE_LAG_EVERY = 0.25


class Metrics(Listener, Collector):
    """Gathers the daemon's metrics, and writes them in Prometheus's text format."""

    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        store: Store,
    ) -> None:
        self._arenas = arenas
        self._scheduler = scheduler
        self._limiter = limiter
        self._store = store
        registry = CollectorRegistry()
        self._registry = registry
        self._ended_matches = Counter(
            "gamed_matches", "Matches that ended.", ["arena", "status"], registry=registry
        )
        self._faults = Counter(
            "gamed_faults", "Losses by a fault.", ["arena", "reason"], registry=registry
        )
        self._lag = Histogram(
            "gamed_reactor_lag_seconds",
            "How late a timer ran.",
            buckets=_BUCKET_BOUNDS,
            registry=registry,
        )
        self._answer_counts: dict[str, list[int]] = defaultdict(
            lambda: [0] * (len(_BUCKET_BOUNDS) + 1)
        )
        """For each arena, the answers in each bucket. `Histogram` can't count many in one call."""
        self._answer_ticks: dict[str, int] = defaultdict(int)
        """For each arena, the sum of all answers' times."""
        ProcessCollector(registry=registry)
        registry.register(self)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def measure_lag(self, due: float | None = None) -> None:
        """Keep measuring how late the reactor runs a timer. `due` is when this call was due."""
        now = self._scheduler.timekeeper.now()
        if due:
            self._lag.observe(max(0.0, now - due))
        self._scheduler.reactor.callLater(
            _MEASURE_LAG_EVERY, self.measure_lag, now + _MEASURE_LAG_EVERY
        )

    def match_ended(self, match: Match) -> None:
        if not match.options.stored:
            return
        record, arena = match.record, match.record.arena
        self._ended_matches.labels(arena, record.status).inc()
        for player in record.players:
            if player.fault:
                self._faults.labels(arena, player.fault.reason.value).inc()
        counts = self._answer_counts[arena]
        for (_, ticks), count in record.log.ticks_by_seat().items():
            counts[bisect_left(_BUCKET_BOUNDS, ticks / TICKS_PER_SECOND)] += count
            self._answer_ticks[arena] += ticks * count

    def collect(self) -> Iterator[Metric]:
        """The registry calls this for the metrics that are not kept in it."""
        yield from self._daemon_gauges()
        yield from self._arena_gauges()
        yield self._answer_histogram()

    def _daemon_gauges(self) -> Iterator[Metric]:
        store, timers = self._store, self._scheduler.reactor.getDelayedCalls()
        for name, description, value in (
            ("connections", "Open connections, on all ports.", self._limiter.open),
            ("store_backlog", "Results that wait to be stored.", len(store.unstored)),
            ("store_failing", "1 while the store can't be written.", bool(store.write_error)),
            ("store_repairs", "Repairs of the store's files.", len(store.repairs)),
            ("timers", "Pending timers.", len(timers)),
        ):
            yield GaugeMetricFamily(f"gamed_{name}", description, value)

    def _arena_gauges(self) -> list[Metric]:
        labels = ["arena"]
        players = GaugeMetricFamily("gamed_players", "Named players and spectators.", labels=labels)
        queued = GaugeMetricFamily(
            "gamed_queued_players", "Players in the public queue.", labels=labels
        )
        live = GaugeMetricFamily("gamed_live_matches", "Matches being played.", labels=labels)
        for name, arena in self._arenas.items():
            players.add_metric([name], len(arena.players))
            queued.add_metric([name], len(arena.queue.waiting))
            live.add_metric([name], len(arena.matches))
        return [players, queued, live]

    def _answer_histogram(self) -> Metric:
        histogram = HistogramMetricFamily(
            "gamed_answer_seconds", "The time charged for each move.", labels=["arena"]
        )
        bounds = [*map(str, _BUCKET_BOUNDS), "+Inf"]
        for arena, counts in self._answer_counts.items():
            buckets = list(zip(bounds, accumulate(counts), strict=True))
            histogram.add_metric([arena], buckets, self._answer_ticks[arena] / TICKS_PER_SECOND)
        return histogram
