"""The functions that run on a Dask worker.

A worker plays matches with the same `LocalExecutor` as a single machine does. Dask calls these
functions from its own threads, so the worker runs a reactor in a further thread, and each function
blocks until the reactor has done the work. Arguments and results travel as JSON.
"""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from distributed import get_client, get_worker
from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.internet.threads import blockingCallFromThread

import gamed
from gamed import games
from gamed.core.scheduler import Scheduler
from gamed.engines import environment, sandbox
from gamed.engines.accounting import memory
from gamed.engines.accounting import method as accounting
from gamed.engines.entrant import Entrant
from gamed.net.limits import Limits, raise_open_file_limit
from gamed.net.twisted_private.poll_watcher import install_timekeeper
from gamed.net.twisted_private.reactor_thread import run_in_daemon_thread
from gamed.tournaments.executors import bundles
from gamed.tournaments.executors.interface import MatchJob, MatchSetup, UrlDown
from gamed.tournaments.executors.local import LocalExecutor
from gamed.util import garbage_collection
from gamed.util.json_types import JsonObject
from gamed.util.reactor import global_reactor

T = TypeVar("T")

BATCH_SECONDS = 1.0
"""How long a batch of short matches is meant to take."""

_executors: dict[str, LocalExecutor] = {}
"""For each run of a tournament that this worker has a part in, by its id."""
_runs_lock = threading.Lock()
# These keep two threads from fetching one version. They are kept by its hash.
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@cache
def code_version() -> str:
    """A text that differs between any two states of gamed's code, not only between releases."""
    digest, root = hashlib.sha256(), Path(gamed.__file__).parent
    for path in sorted(root.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{gamed.__version__} ({digest.hexdigest()[:8]})"


def dataset_name(run_id: str, version_hash: str) -> str:
    """The name under which a version's files are published. Another run may have the same files."""
    return f"gamed-{version_hash}-{run_id}"


def why_unusable(wanted_version: str, game: str, has_engines: bool, in_sandbox: bool) -> str | None:
    if code_version() != wanted_version:
        return f"it has gamed {code_version()}, and not {wanted_version}"
    if game not in games.names():
        return f"it doesn't have the game {game}"
    if has_engines and (why := memory.why_unavailable()):
        return why
    return sandbox.why_unavailable() if in_sandbox else None


def capacity(threads: int, cores_each: int) -> tuple[int, str]:
    """How many matches of local engines this worker can play at once, and how it measures them."""
    return accounting.matches_at_once(threads, cores_each), accounting.describe()


def check_entrant(run_id: str, setup: bytes, encoded_entrant: bytes, opening: JsonObject) -> str:
    executor = _join(run_id, setup)
    entrant = _with_local_files(run_id, msgspec.json.decode(encoded_entrant, type=Entrant))
    log: str = _on_reactor(partial(executor.check_entrant, entrant, opening))
    return log


class PlayedBatch(NamedTuple):
    """What came of the first matches of a batch. Any others weren't played."""

    outcomes: list[bytes | UrlDown]
    """A record as JSON, or `UrlDown`, which is no failure of the worker."""
    seconds: float


def play(run_id: str, setup: bytes, encoded_jobs: bytes) -> PlayedBatch:
    """Play matches one after another. If they take longer than was expected, leave the rest."""
    executor, jobs = _join(run_id, setup), msgspec.json.decode(encoded_jobs, type=list[MatchJob])
    entrants = {entrant.key: entrant for job in jobs for entrant in job.entrants}
    local = {key: _with_local_files(run_id, entrant) for key, entrant in entrants.items()}
    for job in jobs:
        job.entrants = [local[entrant.key] for entrant in job.entrants]
    played: PlayedBatch = _on_reactor(partial(_play_in_turn, executor, jobs))
    return played


async def _play_in_turn(executor: LocalExecutor, jobs: list[MatchJob]) -> PlayedBatch:
    outcomes: list[bytes | UrlDown] = []
    start = time.monotonic()
    for job in jobs:
        try:
            outcomes.append(msgspec.json.encode(await executor.play(job, {}, lambda: None)))
        except UrlDown as error:
            outcomes.append(error)
        except Exception:
            if not outcomes:
                raise
            break  # Keep the results. If the failure lasts, it will meet a batch's first match.
        if time.monotonic() - start > 2 * BATCH_SECONDS:
            break
    return PlayedBatch(outcomes, time.monotonic() - start)


def leave(run_id: str) -> None:
    """End the matches and the engines of a run that is over."""
    if executor := _executors.pop(run_id, None):
        reactor = _scheduler().reactor
        reactor.callFromThread(executor.abort, "the tournament has stopped")
        reactor.callFromThread(lambda: Deferred.fromCoroutine(executor.close()))


def _join(run_id: str, encoded_setup: bytes) -> LocalExecutor:
    with _runs_lock:
        if run_id not in _executors:
            setup = msgspec.json.decode(encoded_setup, type=MatchSetup)
            # An earlier run of the same tournament has lost its coordinator, and can't leave.
            for earlier_id, earlier in list(_executors.items()):
                if earlier.arena.name == setup.name:
                    leave(earlier_id)
            _executors[run_id] = LocalExecutor(_scheduler(), Limits(), setup, _folder() / "builds")
        return _executors[run_id]


def _on_reactor(work: Callable[[], Coroutine[Deferred[T], object, T]]) -> T:
    reactor = _scheduler().reactor
    result: T = blockingCallFromThread(reactor, lambda: Deferred.fromCoroutine(work()))  # type: ignore[arg-type]
    return result


@cache
def _scheduler() -> Scheduler:
    raise_open_file_limit()
    garbage_collection.freeze_and_resume()
    scheduler = Scheduler(install_timekeeper(global_reactor()))
    run_in_daemon_thread(scheduler.reactor)
    return scheduler


def _folder() -> Path:
    return Path(get_worker().local_directory) / "gamed"


def _with_local_files(run_id: str, entrant: Entrant) -> Entrant:
    """Fetch an entrant's version unless this worker has it, and point the entrant at that copy."""
    program = entrant.program
    if not (program and program.version_hash):
        return entrant
    target = _folder() / program.version_hash
    with _locks[program.version_hash]:
        if not target.exists():
            packed = get_client().get_dataset(dataset_name(run_id, program.version_hash))
            bundles.unpack(packed, target)
    # The worker's folder holds other entrants' files, so the sandbox must hide it.
    exposed = environment.lying_in(environment.shown_folders(program), [_folder()])
    secrets = (*program.secrets, *map(str, exposed))
    program = replace(program, files=str(target), secrets=secrets)
    return replace(entrant, program=program, builds_folder=None)
