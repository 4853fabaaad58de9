"""Resolving strangers' host names, within limits on how many and how long."""

from dataclasses import dataclass, field

from cachetools import LRUCache
from twisted.internet.defer import Deferred, DeferredSemaphore
from twisted.internet.interfaces import (
    IAddress,
    IHostnameResolver,
    IHostResolution,
    IResolutionReceiver,
)
from zope.interface import implementer

from gamed.core.deadlines import Deadline
from gamed.core.settings import show_duration
from gamed.core.timekeeper import Timekeeper
from gamed.net.addresses import Address
from gamed.net.limits import ConnectionLimiter, TokenBucket
from gamed.net.webhooks.url import UrlRefused, literal

LOOKUP_TIME = 5.0

# A look-up can't be stopped, and holds one of the reactor's ten threads until it ends.
_LOOKUPS_AT_ONCE = 3
_CALLERS_REMEMBERED = 10_000


class TooManyLookups(UrlRefused):
    """The caller has passed `limits.lookups`."""


@dataclass
class _CallerBudget:
    """What one caller may use."""

    bucket: TokenBucket
    threads: DeferredSemaphore = field(default_factory=lambda: DeferredSemaphore(_LOOKUPS_AT_ONCE))


@implementer(IResolutionReceiver)
class _Receiver:
    def __init__(self) -> None:
        self.done: Deferred[list[Address]] = Deferred()
        self._found: dict[Address, None] = {}

    def resolutionBegan(self, resolutionInProgress: IHostResolution) -> None:
        pass

    def addressResolved(self, address: IAddress) -> None:
        if found := literal(getattr(address, "host", "")):
            self._found[found] = None

    def resolutionComplete(self) -> None:
        self.done.callback(list(self._found))


class NameLookups:
    """Resolves names with the given resolver, or else with the reactor's."""

    def __init__(
        self,
        timekeeper: Timekeeper,
        limiter: ConnectionLimiter,
        resolver: IHostnameResolver | None = None,
    ) -> None:
        self._timekeeper, self._limiter, self._resolver = timekeeper, limiter, resolver
        self._budgets: LRUCache[tuple[str | None, int], _CallerBudget] = LRUCache(
            _CALLERS_REMEMBERED
        )

    async def resolve(self, name: str, caller: str | None) -> list[Address]:
        most = self._limiter.limits.lookups
        budget = self._budgets.setdefault(
            (caller, most), _CallerBudget(TokenBucket(most, 60, self._timekeeper.now))
        )
        if not budget.bucket.take():
            raise TooManyLookups(
                f"more than {most} host names in a minute (limits.lookups); try again in a moment"
            )
        answer: Deferred[list[Address]] = Deferred()

        def look_up() -> Deferred[None] | None:
            if answer.called:
                return None
            receiver = _Receiver()
            resolver = self._resolver or self._timekeeper.reactor.nameResolver
            resolver.resolveHostName(receiver, name)
            return receiver.done.addCallback(settle)

        def settle(addresses: list[Address]) -> None:
            if not answer.called:
                answer.callback(addresses)

        late = f"the URL's host name didn't resolve within {show_duration(LOOKUP_TIME)}"
        deadline = Deadline(self._timekeeper, LOOKUP_TIME, lambda: answer.errback(UrlRefused(late)))
        budget.threads.run(look_up)
        try:
            addresses = await answer
        finally:
            deadline.cancel()
        if not addresses:
            raise UrlRefused("the URL's host name has no address; check its spelling")
        return addresses
