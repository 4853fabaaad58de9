"""A Dask cluster as a tournament's venue. Workers only play: pairing and storing stay here."""

import logging
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from distributed import Client, LocalCluster
from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread

from gamed.core.player import Player
from gamed.core.record import Record, Status
from gamed.core.scheduler import Scheduler
from gamed.engines.confined_process import SANDBOX_DOWN
from gamed.engines.entrants import Entrant
from gamed.engines.failures import EntrantFailed
from gamed.store.store import Store
from gamed.tournaments.executors import bundles, dask_tasks
from gamed.tournaments.executors.dask_workers import MOST_FAILURES, DaskWorkerPool
from gamed.tournaments.executors.interface import Freed, MatchJob, Postponed
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.user_file import BadFile

_MOST_LOCAL = 8


class DaskExecutor:
    def __init__(
        self,
        scheduler: Scheduler,
        store: Store,
        event: TournamentConfig,
        client: Any,
        say: Callable[[str], None],
    ) -> None:
        self._scheduler, self._store, self._event = scheduler, store, event
        self._client = client
        self._reactor: Any = scheduler.reactor
        self._run = secrets.token_hex(8)
        self._setup = msgspec.json.encode(event.setup)
        self._parcels: dict[str, bytes] = {}
        self._datasets: set[str] = set()
        self._closed = False
        self.workers = DaskWorkerPool(scheduler.timekeeper, client, event, say)

    @classmethod
    async def open(
        cls,
        scheduler: Scheduler,
        store: Store,
        event: TournamentConfig,
        address: str,
        say: Callable[[str], None],
    ) -> Self:
        try:
            client = await deferToThread(_connect, address, event)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise BadFile(f"can't use the cluster at {address}: {error}") from None
        cluster = cls(scheduler, store, event, client, say)
        reactor: Any = scheduler.reactor
        reactor.addSystemEventTrigger(
            "before", "shutdown", lambda: Deferred.fromCoroutine(cluster.close())
        )
        await cluster.workers.gather()
        return cluster

    @property
    def room(self) -> int:
        threads = sum(own.threads for own in self.workers.fit.values())
        return min(threads, self._event.keys.concurrency or threads)

    async def check_entrant(self, entrant: Entrant) -> str:
        parcel = self._parcels[entrant.name] = await deferToThread(self._publish, entrant)
        # A worker may lack a compiler that the others have, so no one worker's word is final.
        refused: set[str] = set()
        while True:
            try:
                log, _ = await self.workers.submit(
                    dask_tasks.check_entrant, self._run, self._setup, parcel, avoid=refused
                )
                return str(log)
            except EntrantFailed:
                if len(refused) >= min(MOST_FAILURES, len(self.workers.fit)):
                    raise
            except Postponed:
                if self.workers.stopped:
                    raise
                await deferLater(self._reactor, 0.05)

    async def play(self, job: MatchJob, present: Mapping[str, Player], freed: Freed) -> Record:
        parcels = [self._parcels[name] for name in job.seats]
        encoded, own = await self.workers.submit(
            dask_tasks.play, self._run, self._setup, parcels, msgspec.json.encode(job)
        )
        freed()
        record = msgspec.json.decode(encoded, type=Record)
        if record.status is Status.FINISHED:
            own.failures = 0
        elif (record.detail or "").startswith(SANDBOX_DOWN):
            self.workers.blame(own, record.detail or "")
            raise Postponed
        record.fixture = record.fixture and replace(record.fixture, worker=own.name)
        record.number = self._scheduler.last_number = self._scheduler.last_number + 1
        stored: Deferred[None] = Deferred()
        self._store.keep(record, lambda: stored.callback(None))
        await stored
        return record

    def abort(self, why: str) -> None:
        self.workers.stop()

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.workers.stop()
            await deferToThread(self._hang_up, list(self.workers.fit))

    def _publish(self, entrant: Entrant) -> bytes:
        if (program := entrant.program) and program.files and program.version_hash:
            dataset = dask_tasks.dataset(self._run, program.version_hash)
            self._client.publish_dataset(
                bundles.pack(Path(program.files)), name=dataset, override=True
            )
            self._datasets.add(dataset)
        return msgspec.json.encode(entrant)

    def _hang_up(self, addresses: list[str]) -> None:
        client = self._client
        with suppress(Exception):  # The cluster may be gone, and then there is nothing to tidy.
            if addresses:
                self.workers.run_on(addresses, dask_tasks.leave, self._run, patience=1)
            for name in self._datasets:
                client.unpublish_dataset(name)
        own = client.cluster
        with suppress(Exception):
            client.close(timeout=2)
            if own:
                own.close(timeout=5)


def _connect(address: str, event: TournamentConfig) -> Any:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if address != "local":
        return Client(address, timeout=10, set_as_default=False)
    workers = event.room
    # With TLS and keys of its own, so that no other user of this machine can run code through it.
    local = LocalCluster(
        n_workers=min(workers, _MOST_LOCAL),
        threads_per_worker=-(-workers // min(workers, _MOST_LOCAL)),
        host="127.0.0.1",
        protocol="tls://",
        security=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    return Client(local, set_as_default=False)
