"""Running matches from a command, with no daemon and no config."""

import signal
import sys
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

import click
from pydantic import BaseModel, TypeAdapter, ValidationError
from twisted.internet.defer import Deferred
from twisted.logger import (
    FilteringLogObserver,
    LogLevel,
    LogLevelFilterPredicate,
    globalLogBeginner,
    textFileLogObserver,
)
from twisted.python.failure import Failure

from gamed.core.scheduler import Scheduler
from gamed.net.commands import CannotStart
from gamed.net.endpoints import Listen
from gamed.net.limits import Gate, Limits, raise_open_files
from gamed.net.pollwatch import keep_time
from gamed.net.ports import CannotListen, Switch, listen
from gamed.wording import dotted, explain

if TYPE_CHECKING:
    from gamed.store.store import Store
    from gamed.tournaments.desk import Desk

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Host:
    """What the daemon would provide."""

    fail: Callable[[str], None]
    """Ends the command with this error."""

    def __init__(self, reactor: Any) -> None:
        self.reactor = reactor
        self.gate = Gate(Limits())
        self.scheduler = Scheduler(keep_time(reactor))
        self.store: Store | None = None

    @cached_property
    def desk(self) -> "Desk":
        from gamed.tournaments.desk import Desk

        return Desk(self.scheduler, self.gate, self.open_store())

    def serve_pages(self, port: str, folder: Path | None = None) -> str:
        """Store the matches, for now or in `folder`, and show them on a port. Returns its URL."""
        from gamed.web.app import make_site
        from gamed.web.policy import WebPolicy

        store = self.open_store(folder)
        site = make_site(self.scheduler, self.gate, WebPolicy(), store, self.desk)
        try:
            (endpoint,) = TypeAdapter(Listen).validate_python(port)
        except ValidationError as error:
            why = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise click.UsageError(f"the port {port}: {why}") from None
        bound = listen(self.reactor, endpoint, Switch(site)).getHost()
        host = "localhost" if bound.host in ("127.0.0.1", "0.0.0.0", "::") else bound.host
        return f"http://{host}:{bound.port}"

    def open_store(self, folder: Path | None = None) -> "Store":
        from gamed.store.database import StoreError
        from gamed.store.store import Store

        if not self.store:
            if not folder:
                self._scratch = TemporaryDirectory(prefix="gamed-")
                folder = Path(self._scratch.name)
            store = Store(folder, self.scheduler)
            try:
                store.open()
            except StoreError as error:
                raise click.ClickException(str(error)) from None
            self.store = store
            self.reactor.addSystemEventTrigger(
                "before", "shutdown", lambda: Deferred.fromCoroutine(store.close())
            )
        return self.store


def run(main: Callable[[Host], Awaitable[T]]) -> T:
    """Run the reactor until `main` returns. A signal ends the command, and so its engines."""
    from twisted.internet import reactor as installed

    reactor: Any = installed
    raise_open_files()
    errors = LogLevelFilterPredicate(LogLevel.warn)
    globalLogBeginner.beginLoggingTo(
        [FilteringLogObserver(textFileLogObserver(sys.stderr), [errors])], redirectStandardIO=False
    )
    outcome: list[Any] = []

    def finish(result: Any) -> None:
        if not outcome:
            outcome.append(result)
            reactor.stop()

    def interrupt(number: int, frame: Any) -> None:
        reactor.callFromThread(finish, Failure(SystemExit(128 + number)))

    async def guarded() -> T:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, interrupt)
        try:
            return await main(host)
        except (CannotStart, CannotListen) as error:
            raise click.ClickException(str(error)) from None

    host = Host(reactor)
    host.fail = lambda why: finish(Failure(click.ClickException(why)))
    reactor.callLater(0, lambda: Deferred.fromCoroutine(guarded()).addBoth(finish))
    reactor.run()
    if isinstance(outcome[0], Failure):
        outcome[0].raiseException()
    result: T = outcome[0]
    return result


def from_flags(model: type[M], **flags: Any) -> M:
    """Settings from the flags that were given, checked as a config's would be."""
    try:
        return model.model_validate({k: v for k, v in flags.items() if v is not None})
    except ValidationError as error:
        faults = [
            f"--{dotted(where).replace('_', '-')} {why}" if where else why
            for where, why in explain(model, error)
        ]
        raise click.UsageError("\n".join(faults)) from None
