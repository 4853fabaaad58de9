"""Running the reactor in a thread of a process that gamed doesn't own, such as a Dask worker.

Such a reactor is never stopped, so its thread pool is never joined, and would keep the process from
exiting. The pool has no public way to make daemon threads, so this replaces its `threadFactory`.
"""

from functools import partial
from threading import Thread

from gamed.util.reactor import Reactor


def run_in_daemon_thread(reactor: Reactor) -> None:
    reactor.getThreadPool().threadFactory = partial(Thread, daemon=True)  # type: ignore[assignment]
    Thread(target=reactor.run, kwargs={"installSignalHandlers": False}, daemon=True).start()
