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

_rotation = itertools.count(random.randrange(1024))


def usable() -> list[int]:
    """The numbers of the cores that gamed may run on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def count() -> int:
    """How many cores gamed may run on."""
    return len(usable())


def for_start_up(wanted: int) -> set[int]:
    """Cores for an engine that has no match yet. They are handed out in rotation."""
    cores = usable()
    return {cores[next(_rotation) % len(cores)] for _ in range(wanted)}


class CoreClaims:
    """Gives each match the cores that have the fewest matches on them.

    The nth claim on a core is an abstract socket with that number in its name. So every gamed on
    the machine sees the others' claims, and a claim ends with its process.
    """

    def __init__(self) -> None:
        self._claims: dict[Match, dict[tuple[int, int], socket.socket | None]] = {}
        """For each match, the socket of each claim, by the claim's number and its core."""

    def claim(self, match: Match, wanted: int) -> set[int]:
        """Claim more cores for a match, until it is over."""
        self.release_ended()
        cores, chosen = usable(), set[int]()
        candidates = self._unclaimed(cores)
        while len(chosen) < min(wanted, len(cores)):
            number, core = next(candidates)
            if core not in chosen:
                try:
                    self._claims.setdefault(match, {})[number, core] = _bind_claim(number, core)
                except _AlreadyClaimed:
                    continue
                chosen.add(core)
        return chosen

    def release_ended(self) -> None:
        """Give up the claims of the matches that are over."""
        for match in [match for match in self._claims if not match.playing]:
            for sock in filter(None, self._claims.pop(match).values()):
                sock.close()

    def all_taken(self) -> bool:
        """Whether this process's matches already have every core."""
        return sum(len(held) for match, held in self._claims.items() if match.playing) >= count()

    def _unclaimed(self, cores: list[int]) -> Iterator[tuple[int, int]]:
        """Every claim that this process doesn't hold, the lowest numbers first."""
        held = {claim for of_match in self._claims.values() for claim in of_match}
        in_order = ((number, core) for number in itertools.count() for core in cores)
        return (claim for claim in in_order if claim not in held)


class _AlreadyClaimed(Exception):
    """Another process has that claim."""


def _bind_claim(number: int, core: int) -> socket.socket | None:
    """Return the claim's socket, or raise `_AlreadyClaimed`.

    It is None if the system can't give such a socket. Other processes then don't see the claim.
    """
    sock = None
    try:
        sock = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        sock.bind(f"\0gamed-core-{core}-{number}")
    except OSError as error:
        if sock:
            sock.close()
        if error.errno == errno.EADDRINUSE:
            raise _AlreadyClaimed from None
        return None
    return sock


claims = CoreClaims()
