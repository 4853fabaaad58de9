"""The workers of a Dask cluster: which can be used, and running a function on one.

Each call goes to one named worker that has a thread free. If that worker goes or falls silent,
the call is `Postponed`, and Dask is never left to run it again elsewhere.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Thread
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall, deferLater
from twisted.internet.threads import deferToThread

from gamed.core.timekeeper import Timekeeper
from gamed.engines.failures import EntrantFailed, HostFailed
from gamed.tournaments.executors import dask_tasks
from gamed.tournaments.executors.interface import Postponed
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.text import plural

MOST_FAILURES = 3

_LOOK_EVERY = 0.5
_SILENCE = 15.0


@dataclass
class Worker:
    name: str
    threads: int
    heard: float
    beat: Any = None
    fit: bool | None = None
    """None until it has been looked at."""
    failures: int = 0
    tasks: dict[Any, Deferred[Any]] = field(default_factory=dict)

    def take_back(self) -> None:
        tasks, self.tasks = self.tasks, {}
        for future, answer in tasks.items():
            future.release()
            answer.errback(Postponed())


class DaskWorkerPool:
    def __init__(
        self,
        timekeeper: Timekeeper,
        client: Any,
        event: TournamentConfig,
        say: Callable[[str], None],
    ) -> None:
        self.lost: Deferred[None] = Deferred()
        """Fails if the Dask scheduler goes for good."""
        self.stopped = False
        self._now, self._client, self._say = timekeeper.now, client, say
        self._reactor: Any = timekeeper.reactor
        sandboxed = any(own.program and own.program.sandbox for own in event.entrants)
        self._needs = dask_tasks.version(), event.game.name, sandboxed, event.cores_for_a_match
        self._cores_each = event.cores_for_a_match
        self._workers: dict[str, Worker] = {}
        self._watching = LoopingCall(lambda: Deferred.fromCoroutine(self._look()))
        self._watching.clock = self._reactor
        self._idle_told = False
        self._answered = self._now()

    @property
    def fit(self) -> dict[str, Worker]:
        """Those that can be used, by address."""
        return {address: own for address, own in self._workers.items() if own.fit}

    async def gather(self) -> None:
        """Start with all that are there, though not for long behind one that is slow."""
        await self._look()
        self._say(f"Checking {plural(len(self._workers), 'worker')}...")
        self._watching.start(_LOOK_EVERY, now=False)
        patience = self._now() + 2 * _SILENCE
        while self._now() < patience and any(own.fit is None for own in self._workers.values()):
            await deferLater(self._reactor, 0.05)

    def stop(self) -> None:
        self.stopped = True
        if self._watching.running:
            self._watching.stop()
        for own in self._workers.values():
            own.take_back()

    def blame(self, own: Worker, why: str) -> None:
        own.failures += 1
        if own.failures >= MOST_FAILURES and own.fit:
            own.fit = False
            self._say(f"Worker {own.name} is no longer used: {why}")

    async def submit(
        self, function: Any, *args: Any, avoid: set[str] | None = None
    ) -> tuple[Any, Worker]:
        """Run it on the worker with the most threads free.

        One that finds an entrant unfit is added to `avoid`, and passed over if there are others.
        """
        fit = self.fit
        fit = {address: own for address, own in fit.items() if address not in (avoid or ())} or fit
        address = max(fit, key=lambda key: fit[key].threads - len(fit[key].tasks), default=None)
        if self.stopped or not address:
            raise Postponed
        own = fit[address]
        future = self._client.submit(function, *args, workers=[address], pure=False)
        answer = own.tasks[future] = Deferred()

        def settle(outcome: Any) -> None:
            if own.tasks.pop(future, None):
                (answer.errback if isinstance(outcome, BaseException) else answer.callback)(outcome)

        def done() -> None:
            try:
                outcome = future.result(timeout=_SILENCE)
            except BaseException as error:
                outcome = error
            self._reactor.callFromThread(settle, outcome)

        # Dask has one thread for all callbacks, which fetching from a silent worker would block.
        future.add_done_callback(lambda _: Thread(target=done, daemon=True).start())
        try:
            return await answer, own
        except Postponed:
            raise
        except BaseException as error:
            if isinstance(error, EntrantFailed) and avoid is not None:
                avoid.add(address)
                raise
            self.blame(own, str(error) or type(error).__name__)
            raise Postponed from None

    def run_on(self, addresses: list[str], function: Any, *args: Any, patience: float = 60) -> Any:
        """Blocks, and takes none of the workers' threads."""
        return self._client.run(function, *args, workers=addresses, callback_timeout=patience)

    async def _look(self) -> None:
        """See who has joined, and who has gone or fallen silent."""
        try:
            found = await deferToThread(self._ask_scheduler)
        except (OSError, RuntimeError, AttributeError, TimeoutError):
            if self._now() - self._answered > 2 * _SILENCE and not self.lost.called:
                why = "the Dask scheduler has gone; run this again to carry on"
                self.lost.errback(HostFailed(why))
            return
        now = self._answered = self._now()
        for address, facts in found.items():
            known = self._workers.get(address)
            if not known:
                name = f"{facts['name']} ({address})" if facts["name"] != address else address
                known = self._workers[address] = Worker(name, facts["nthreads"], now)
                Deferred.fromCoroutine(self._inspect(address, known))
            # One that is short of memory pauses, and beats on without running anything.
            if known.beat != facts["last_seen"] and facts["status"] == "running":
                if now - known.heard > _SILENCE and known.fit is None:
                    Deferred.fromCoroutine(self._inspect(address, known))
                known.beat, known.heard = facts["last_seen"], now
        for address, own in list(self._workers.items()):
            gone = address not in found
            if own.fit and (gone or now - own.heard > _SILENCE):
                own.fit = None
                self._say(f"Worker {own.name} {'has gone' if gone else 'is silent or paused'}.")
            if not own.fit:
                own.take_back()
            if gone:
                del self._workers[address]
        nobody = all(own.fit is False for own in self._workers.values())
        if nobody and not self._idle_told:
            self._say("Waiting for a worker that can be used...")
        self._idle_told = nobody

    def _ask_scheduler(self) -> dict[str, Any]:
        client = self._client
        identity = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=_SILENCE)
        return dict(identity["workers"])

    async def _inspect(self, address: str, own: Worker) -> None:
        try:
            answers = await deferToThread(self.run_on, [address], dask_tasks.inspect, *self._needs)
            why = answers[address]
            if self._cores_each and not why:
                needs = own.threads, self._cores_each
                answers = await deferToThread(self.run_on, [address], dask_tasks.capacity, *needs)
                own.threads, how = answers[address]
                self._say(f"Worker {own.name}: {how}")
        except OSError:  # It is slow or unreachable, so it is looked at again as a newcomer.
            self._workers.pop(address, None)
            return
        except Exception as error:
            why = f"it can't run gamed ({error or type(error).__name__})"
        own.fit = not why
        if why and not self.stopped:
            self._say(f"Worker {own.name} is not used: {why}")
