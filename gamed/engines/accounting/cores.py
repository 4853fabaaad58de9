"""Which core each engine runs on.

An engine is kept on one core unless it is allowed more. So its results don't depend on how many
cores the host has, its rivals in other matches can't crowd it, and its waiting can be measured.
"""

import errno
import itertools
import os
import random
import socket
from collections.abc import Iterator

from gamed.core.match import Match

_launches = itertools.count(random.randrange(1024))


def usable() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def count() -> int:
    return len(usable())


def for_start_up(wanted: int) -> set[int]:
    """Cores for an engine that has no match yet. They are handed out in rotation."""
    cores = usable()
    return {cores[next(_launches) % len(cores)] for _ in range(wanted)}


class CoreClaims:
    """Gives each match the cores that have the fewest matches on them.

    The nth claim on a core is an abstract socket with that number in its name. So every gamed on
    the machine sees the others' claims, and a claim ends with its process.
    """

    def __init__(self) -> None:
        self._held: dict[Match, dict[tuple[int, int], socket.socket | None]] = {}

    def claim(self, match: Match, wanted: int) -> set[int]:
        """Claim more cores for a match, until it is over."""
        self.release_ended()
        cores, chosen = usable(), set[int]()
        places = self._free_places(cores)
        while len(chosen) < min(wanted, len(cores)):
            layer, core = next(places)
            if core not in chosen:
                try:
                    self._held.setdefault(match, {})[layer, core] = _lock(layer, core)
                except _Taken:
                    continue
                chosen.add(core)
        return chosen

    def release_ended(self) -> None:
        for match in [match for match in self._held if not match.playing]:
            for lock in filter(None, self._held.pop(match).values()):
                lock.close()

    def all_taken(self) -> bool:
        """Whether this process's matches already have every core."""
        playing = (places for match, places in self._held.items() if match.playing)
        return sum(map(len, playing)) >= count()

    def _free_places(self, cores: list[int]) -> Iterator[tuple[int, int]]:
        own = {place for places in self._held.values() for place in places}
        places = ((layer, core) for layer in itertools.count() for core in cores)
        return (place for place in places if place not in own)


class _Taken(Exception):
    """Another process has that claim."""


def _lock(layer: int, core: int) -> socket.socket | None:
    """None if the system has no such sockets to give. The claim is then this process's alone."""
    lock = None
    try:
        lock = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        lock.bind(f"\0gamed-core-{core}-{layer}")
    except OSError as error:
        if lock:
            lock.close()
        if error.errno == errno.EADDRINUSE:
            raise _Taken from None
        return None
    return lock


claims = CoreClaims()
