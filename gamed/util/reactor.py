"""The type of the reactor, and a helper for its timers."""

from typing import cast

from twisted.internet import interfaces


class Reactor(
    interfaces.IReactorCore,
    interfaces.IReactorTime,
    interfaces.IReactorTCP,
    interfaces.IReactorThreads,
    interfaces.IReactorFDSet,
    interfaces.IReactorPluggableNameResolver,
):
    """The interfaces of a real reactor that gamed uses, as one type for annotations."""


def global_reactor() -> Reactor:
    """Twisted's installed reactor. Only entry points call this; other code is passed a reactor."""
    from twisted.internet import reactor

    return cast(Reactor, reactor)


def cancel_timer(call: interfaces.IDelayedCall | None) -> None:
    """Cancel a `callLater`, if there is one and it has not run yet."""
    if call and call.active():
        call.cancel()
