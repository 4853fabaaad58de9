"""Whose failure it is: the host's is tried again and never scored, and the entrant's stands."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from twisted.internet.interfaces import IReactorTime
from twisted.internet.task import deferLater

T = TypeVar("T")

_PAUSES = (0.5, 2.0)


class HostFailed(Exception):
    """Something went wrong that is no entrant's fault."""


class EntrantFailed(Exception):
    """A program can't be built or started, through its own fault."""

    def __init__(self, why: str, log: str = "") -> None:
        super().__init__(why, log)
        self.log = log

    def __str__(self) -> str:
        return str(self.args[0])


async def with_retries(reactor: IReactorTime, work: Callable[[], Awaitable[T]]) -> T:
    """Do the work, and try it twice more if the host fails it."""
    for pause in _PAUSES:
        try:
            return await work()
        except HostFailed:
            await deferLater(reactor, pause)
    return await work()
