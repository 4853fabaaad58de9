"""Workers that are alive and don't work, which a real cluster takes 15 s to show."""

import itertools
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.defer import Deferred

from gamed.core.timekeeper import Timekeeper
from gamed.tournaments.executors import dask_workers
from gamed.tournaments.executors.interface import Postponed


class Dask:
    """Like the real client, it runs every future's callback on one thread."""

    def __init__(self):
        self.scheduler = SimpleNamespace(identity=None)
        self.trouble = {}
        self.thawed = threading.Event()
        self._beats = itertools.count(1)
        self._callbacks = ThreadPoolExecutor(1)

    def sync(self, *_, **__):
        usual = {"nthreads": 1, "last_seen": next(self._beats), "status": "running"}
        return {"workers": {own: usual | {"name": own} | self.trouble.get(own, {}) for own in "ab"}}

    def run(self, *_, workers, **__):
        return dict.fromkeys(workers)

    def submit(self, function, workers, pure):
        future = Future()
        future.release = lambda: None
        future.add_done_callback = lambda done: self._callbacks.submit(done, future)
        future.result = lambda timeout: workers[0] in self.trouble and self.thawed.wait()
        return future


@pytest.mark.parametrize("trouble", [{"last_seen": 0}, {"status": "paused"}])
@ensureDeferred
async def test_a_stuck_worker_holds_up_no_other_and_gives_back_its_match(monkeypatch, trouble):
    dask, said = Dask(), []
    event = SimpleNamespace(
        entrants=[], cores_for_a_match=None, game=SimpleNamespace(name="gomoku")
    )
    workers = dask_workers.DaskWorkerPool(Timekeeper(reactor), dask, event, said.append)
    try:
        await workers.gather()
        dask.trouble["a"] = trouble
        stuck = Deferred.fromCoroutine(workers.submit(print))
        assert (await workers.submit(print))[1].name == "b"
        monkeypatch.setattr(dask_workers, "_SILENCE", 0.1)
        with pytest.raises(Postponed):
            await stuck
        assert list(workers.fit) == ["b"] and said[-1] == "Worker a is silent or paused."
    finally:
        workers.stop()
        dask.thawed.set()
