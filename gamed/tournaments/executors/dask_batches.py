"""Sending matches to Dask's workers, several in one task when they are short.

A task costs several milliseconds, which is more than a match between fast engines takes. So each
free thread is sent as many matches as it is likely to play in a second, and plays them one after
another. Matches that are longer than that go singly.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from twisted.internet.defer import Deferred

from gamed.tournaments.executors.dask_tasks import BATCH_SECONDS, PlayedBatch
from gamed.tournaments.executors.dask_workers import DaskWorkerPool, Worker
from gamed.tournaments.executors.interface import MatchJob, Postponed, UrlDown
from gamed.util.reactor import Reactor

_LARGEST_BATCH = 200
_BATCHES_REMEMBERED = 16


class _Request(NamedTuple):
    job: MatchJob
    answer: Deferred[tuple[bytes | UrlDown, Worker]]


class MatchBatcher:
    """Gathers the matches that are asked for in one pass of the reactor, and sends them off."""

    def __init__(
        self,
        reactor: Reactor,
        workers: DaskWorkerPool,
        task: Callable[[bytes], PlayedBatch],
    ) -> None:
        """`task` runs on a worker, and is given a list of jobs as JSON."""
        self._reactor, self._workers, self._task = reactor, workers, task
        self._unsent: list[_Request] = []
        self._sent: list[list[_Request]] = []
        self._seconds_a_match = deque([BATCH_SECONDS], maxlen=_BATCHES_REMEMBERED)
        """The mean of each recent batch. The slowest counts, since entrants differ in speed."""

    @property
    def most_jobs(self) -> int:
        """How many matches it has sent, and how many more would occupy the free threads."""
        size = min(_LARGEST_BATCH, int(BATCH_SECONDS / max(*self._seconds_a_match, 1e-6)))
        return sum(map(len, self._sent)) + self._free_threads() * max(1, size)

    def play(self, job: MatchJob) -> Deferred[tuple[bytes | UrlDown, Worker]]:
        """The match's record as JSON, and the worker that played it. Fails with `Postponed`."""
        if not self._unsent:
            self._reactor.callLater(0, self._send_all)
        self._unsent.append(_Request(job, Deferred()))
        return self._unsent[-1].answer

    def _free_threads(self) -> int:
        return max(0, self._workers.threads_to_use - len(self._sent))

    def _send_all(self) -> None:
        requests, self._unsent = self._unsent, []
        # Neighbours in a schedule have the same entrants, whose engines a worker can then reuse.
        for batches_left in range(max(1, min(self._free_threads(), len(requests))), 0, -1):
            size = len(requests) // batches_left
            batch, requests = requests[:size], requests[size:]
            Deferred.fromCoroutine(self._send(batch))

    async def _send(self, batch: list[_Request]) -> None:
        self._sent.append(batch)
        jobs = msgspec.json.encode([request.job for request in batch])
        answers = []
        try:
            played, worker = await self._workers.submit(self._task, jobs)
            answers = [(outcome, worker) for outcome in played.outcomes]
            self._seconds_a_match.append(played.seconds / len(answers))
        except Postponed:
            pass
        finally:
            self._sent.remove(batch)
            # Each of these goes to the front of the dispatcher's queue, so the last goes first.
            for request in reversed(batch[len(answers) :]):
                request.answer.errback(Postponed())
        for request, answer in zip(batch, answers, strict=False):
            request.answer.callback(answer)
