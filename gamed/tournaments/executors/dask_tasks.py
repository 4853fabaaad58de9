"""What runs on a Dask worker: the same venue as on one machine, with its reactor in a thread."""

import hashlib
import threading
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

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
from gamed.engines.entrants import Entrant
from gamed.net.limits import Limits, raise_open_file_limit
from gamed.net.twisted_private.poll_watcher import install_timekeeper
from gamed.tournaments.executors import bundles
from gamed.tournaments.executors.interface import MatchJob, MatchSetup
from gamed.tournaments.executors.local import LocalExecutor

_lock = threading.Lock()
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_executors: dict[str, tuple[LocalExecutor, set[str]]] = {}


@cache
def version() -> str:
    """Differs between any two states of the code, and not only between releases."""
    digest, root = hashlib.sha256(), Path(gamed.__file__).parent
    for path in sorted(root.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{gamed.__version__} ({digest.hexdigest()[:8]})"


def dataset(run: str, version_hash: str) -> str:
    """A version's name with the Dask scheduler, where another run may have the same files."""
    return f"gamed-{version_hash}-{run}"


def inspect(wanted: str, game: str, in_sandbox: bool, cores_each: int | None) -> str | None:
    """Why this worker can't be used, if it can't. `cores_each` is None with no local engines."""
    if version() != wanted:
        return f"it has gamed {version()}, and not {wanted}"
    if game not in games.names():
        return f"it doesn't have the game {game}"
    return (memory.trouble() if cores_each else None) or (sandbox.trouble() if in_sandbox else None)


def capacity(threads: int, cores_each: int) -> tuple[int, str]:
    """How many matches of local engines it can play at once, and how it accounts for them."""
    return accounting.matches_at_once(threads, cores_each), accounting.describe()


def check_entrant(run: str, setup: bytes, parcel: bytes) -> str:
    executor, _ = _executor(run, setup)
    entrant = _unpack(run, msgspec.json.decode(parcel, type=Entrant))
    with _locks[entrant.name]:
        log: str = _wait(executor, lambda: executor.check_entrant(entrant))
    return log


def play(run: str, setup: bytes, parcels: list[bytes], job: bytes) -> bytes:
    executor, admitted = _executor(run, setup)
    for parcel in parcels:
        _admit(run, executor, admitted, msgspec.json.decode(parcel, type=Entrant))
    return msgspec.json.encode(
        _wait(
            executor,
            lambda: executor.play(msgspec.json.decode(job, type=MatchJob), {}, lambda: None),
        )
    )


def leave(run: str) -> None:
    """A run is over, or its coordinator has gone and another has come."""
    if run in _executors:
        executor, _ = _executors.pop(run)
        reactor: Any = executor.arena.scheduler.reactor
        reactor.callFromThread(executor.abort, "the tournament has stopped")
        reactor.callFromThread(lambda: Deferred.fromCoroutine(executor.close()))


def _wait(executor: LocalExecutor, work: Any) -> Any:
    reactor: Any = executor.arena.scheduler.reactor
    return blockingCallFromThread(reactor, lambda: Deferred.fromCoroutine(work()))


def _admit(run: str, executor: LocalExecutor, admitted: set[str], entrant: Entrant) -> None:
    with _locks[entrant.name]:
        if entrant.name not in admitted:
            unpacked = _unpack(run, entrant)
            _wait(executor, lambda: executor.admit(unpacked))
            admitted.add(entrant.name)


@cache
def _scheduler() -> Scheduler:
    from twisted.internet import reactor as installed

    reactor: Any = installed
    raise_open_file_limit()
    scheduler = Scheduler(install_timekeeper(reactor))
    threading.Thread(target=reactor.run, args=[False], name="gamed", daemon=True).start()
    # The reactor never stops, so threads of its pool must not keep the process alive.
    reactor.getThreadPool().threadFactory = lambda **kw: threading.Thread(**kw, daemon=True)
    return scheduler


def _folder() -> Path:
    return Path(get_worker().local_directory) / "gamed"


def _executor(run: str, encoded: bytes) -> tuple[LocalExecutor, set[str]]:
    """The venue for one run of a tournament, and the entrants that it has admitted."""
    with _lock:
        if run not in _executors:
            setup = msgspec.json.decode(encoded, type=MatchSetup)
            for earlier, (old, _) in list(_executors.items()):
                if old.arena.name == setup.name:
                    leave(earlier)
            _executors[run] = (
                LocalExecutor(_scheduler(), Limits(), setup, _folder() / "builds"),
                set(),
            )
        return _executors[run]


def _unpack(run: str, entrant: Entrant) -> Entrant:
    """Fetch an entrant's version, unless this worker has it already."""
    program = entrant.program
    if not (program and program.version_hash):
        return entrant
    target = _folder() / program.version_hash
    with _locks[program.version_hash]:
        if not target.exists():
            bundles.unpack(get_client().get_dataset(dataset(run, program.version_hash)), target)
    secrets = (*program.secrets, *map(str, environment.exposed(program, [_folder()])))
    return replace(entrant, program=replace(program, files=str(target), secrets=secrets))
