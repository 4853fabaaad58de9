"""The two kinds of failure to build or start a program, told apart by who is to blame.

A failure of the host is tried again, and is never scored. An entrant's failure counts against it.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from twisted.internet.interfaces import IReactorTime
from twisted.internet.task import deferLater

T = TypeVar("T")

_RETRY_DELAYS = (0.5, 2.0)


class HostFailed(Exception):
    """Something went wrong that is no entrant's fault."""


class PackagesFailed(HostFailed):
    """The organiser's `packages` can't be installed. That is the same for every entrant."""


class EntrantFailed(Exception):
    """A program can't be built or started, through its own fault. `log` is its output."""

    def __init__(self, why: str, log: str = "") -> None:
        super().__init__(why, log)
        self.log = log

    def __str__(self) -> str:
        return str(self.args[0])


async def with_retries(reactor: IReactorTime, work: Callable[[], Awaitable[T]]) -> T:
    """Do the work, and try it twice more if the host fails it."""
    for delay in _RETRY_DELAYS:
        try:
            return await work()
        except PackagesFailed:
            raise  # The installers have already tried again.
        except HostFailed:
            await deferLater(reactor, delay)
    return await work()
