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
from gamed.engines import accounting, memory, reach, sandbox
from gamed.engines.entrants import Entrant
from gamed.net.limits import Limits, raise_open_files
from gamed.net.pollwatch import keep_time
from gamed.tournaments import bundles
from gamed.tournaments.here import Here
from gamed.tournaments.venue import Brief, Job

_lock = threading.Lock()
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_venues: dict[str, tuple[Here, set[str]]] = {}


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


def vet(run: str, brief: bytes, parcel: bytes) -> str:
    venue, _ = _venue(run, brief)
    entrant = _unpack(run, msgspec.json.decode(parcel, type=Entrant))
    with _locks[entrant.name]:
        log: str = _wait(venue, lambda: venue.vet(entrant))
    return log


def play(run: str, brief: bytes, parcels: list[bytes], job: bytes) -> bytes:
    venue, admitted = _venue(run, brief)
    for parcel in parcels:
        _admit(run, venue, admitted, msgspec.json.decode(parcel, type=Entrant))
    return msgspec.json.encode(
        _wait(venue, lambda: venue.play(msgspec.json.decode(job, type=Job), {}, lambda: None))
    )


def leave(run: str) -> None:
    """A run is over, or its coordinator has gone and another has come."""
    if run in _venues:
        venue, _ = _venues.pop(run)
        reactor: Any = venue.arena.scheduler.reactor
        reactor.callFromThread(venue.abort, "the tournament has stopped")
        reactor.callFromThread(lambda: Deferred.fromCoroutine(venue.close()))


def _wait(venue: Here, work: Any) -> Any:
    reactor: Any = venue.arena.scheduler.reactor
    return blockingCallFromThread(reactor, lambda: Deferred.fromCoroutine(work()))


def _admit(run: str, venue: Here, admitted: set[str], entrant: Entrant) -> None:
    with _locks[entrant.name]:
        if entrant.name not in admitted:
            unpacked = _unpack(run, entrant)
            _wait(venue, lambda: venue.admit(unpacked))
            admitted.add(entrant.name)


@cache
def _scheduler() -> Scheduler:
    from twisted.internet import reactor as installed

    reactor: Any = installed
    raise_open_files()
    scheduler = Scheduler(keep_time(reactor))
    threading.Thread(target=reactor.run, args=[False], name="gamed", daemon=True).start()
    # The reactor never stops, so threads of its pool must not keep the process alive.
    reactor.getThreadPool().threadFactory = lambda **kw: threading.Thread(**kw, daemon=True)
    return scheduler


def _folder() -> Path:
    return Path(get_worker().local_directory) / "gamed"


def _venue(run: str, encoded: bytes) -> tuple[Here, set[str]]:
    """The venue for one run of a tournament, and the entrants that it has admitted."""
    with _lock:
        if run not in _venues:
            brief = msgspec.json.decode(encoded, type=Brief)
            for earlier, (old, _) in list(_venues.items()):
                if old.arena.name == brief.name:
                    leave(earlier)
            _venues[run] = Here(_scheduler(), Limits(), brief, _folder() / "builds"), set()
        return _venues[run]


def _unpack(run: str, entrant: Entrant) -> Entrant:
    """Fetch an entrant's version, unless this worker has it already."""
    program = entrant.program
    if not (program and program.version_hash):
        return entrant
    target = _folder() / program.version_hash
    with _locks[program.version_hash]:
        if not target.exists():
            bundles.unpack(get_client().get_dataset(dataset(run, program.version_hash)), target)
    secrets = (*program.secrets, *map(str, reach.exposed(program, [_folder()])))
    return replace(entrant, program=replace(program, files=str(target), secrets=secrets))
