"""The limits on what clients may use, and the counts that enforce them across all ports."""

import resource
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from cachetools import LRUCache
from pydantic import ByteSize, Field, PositiveInt
from twisted.internet.interfaces import IReactorTime

from gamed.core.cpu_budget import CpuBudget
from gamed.core.settings import Duration, Model

Size = Annotated[ByteSize, Field(ge=1024)]

# Connections may not use these last file numbers, which the store, engines and webhooks need.
_SPARE_FILES = 256
_ADDRESSES_KEPT = 10_000
# Without `limits.free_space`, this many bytes are kept free, or a twentieth of a small disk.
_DEFAULT_FREE_SPACE = 256 * 1024 * 1024


class Limits(Model):
    """The section `limits` of the config. docs/config.md describes each key."""

    line_length: Size = ByteSize(64 * 1024)
    request_size: Size = ByteSize(1024 * 1024)
    json_depth: Annotated[int, Field(ge=8, le=200)] = 32
    queued_output: Size = ByteSize(8 * 1024 * 1024)
    connections: PositiveInt | None = None
    connections_per_address: PositiveInt = 2000
    unrequested_lines: PositiveInt = 1000
    handshake: Annotated[Duration, Field(gt=0)] = 60.0
    away_time: Duration = 300.0
    open_lobbies: PositiveInt = 2000
    lobbies_per_address: PositiveInt = 200
    lookups: PositiveInt = 600
    guest_matches: PositiveInt = 1200
    forecast_rolls: PositiveInt = 60_000_000
    cpu_per_address: Annotated[Duration, Field(gt=0)] = 10.0
    free_space: ByteSize | None = None
    match_logs: Size = ByteSize(2**30)

    def least_free_space(self, disk_size: int) -> int:
        """With fewer free bytes than this, strangers may add nothing more to the disk."""
        default = min(_DEFAULT_FREE_SPACE, disk_size // 20)
        return default if self.free_space is None else self.free_space


class TokenBucket:
    """A rate limit that allows `size` events at once, and `size` more in each `period`."""

    __slots__ = ("_now", "_rate", "_size", "_tokens", "_updated_at")

    def __init__(
        self, size: float, period: float = 1.0, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._size, self._rate, self._now = size, size / period, now
        self._tokens, self._updated_at = size, now()

    def take(self) -> bool:
        """Take a token if there is one, and say whether there was."""
        if self.wait():
            return False
        self._tokens -= 1
        return True

    def owe(self, amount: float = 1) -> None:
        """Take this many tokens, even if that leaves fewer than none."""
        self.wait()
        self._tokens -= amount

    def wait(self) -> float:
        """The seconds until a token can be taken."""
        now = self._now()
        self._tokens = min(self._size, self._tokens + (now - self._updated_at) * self._rate)
        self._updated_at = now
        return max(0.0, (1 - self._tokens) / self._rate)


def raise_open_file_limit() -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError, OSError):  # macOS reports a hard limit that it doesn't grant.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


class ConnectionLimiter:
    """Admits or refuses connections, and holds each address's budgets. All ports share one."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.open = 0
        """How many connections are open."""
        self._by_caller: Counter[str] = Counter()
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        self._most_by_files = files - min(_SPARE_FILES, files // 3)
        # The limit is part of each key, so that a reload which changes it takes effect at once.
        self._cpu_budgets: LRUCache[tuple[str, float], CpuBudget] = LRUCache(_ADDRESSES_KEPT)
        self._forecast_rolls: LRUCache[tuple[str, int], TokenBucket] = LRUCache(_ADDRESSES_KEPT)

    def cpu_budget(self, caller: str | None, reactor: IReactorTime) -> CpuBudget:
        """This caller's share of the CPU. The daemon's own host, which is None, has no limit."""
        if caller is None:
            return CpuBudget(reactor)
        seconds = self.limits.cpu_per_address
        return self._cpu_budgets.setdefault((caller, seconds), CpuBudget(reactor, seconds))

    def forecast_rolls(self, caller: str, now: Callable[[], float]) -> TokenBucket:
        """This caller's budget for Quidditch forecasts, in rolls of the dice."""
        most = self.limits.forecast_rolls
        return self._forecast_rolls.setdefault((caller, most), TokenBucket(most, 60, now))

    def enter(self, caller: str | None) -> str | None:
        """Count a connection from this caller, or say why it is turned away."""
        limits = self.limits
        if self.open >= min(limits.connections or self._most_by_files, self._most_by_files):
            return "the server is full (limits.connections); try again later"
        if caller is not None:
            if self._by_caller[caller] >= limits.connections_per_address:
                return "too many connections from your address (limits.connections_per_address)"
            self._by_caller[caller] += 1
        self.open += 1
        return None

    def leave(self, caller: str | None) -> None:
        self.open -= 1
        if caller is not None:
            self._by_caller[caller] -= 1
            if not self._by_caller[caller]:
                del self._by_caller[caller]
