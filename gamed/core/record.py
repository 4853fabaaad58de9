"""Everything that is kept of a match."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import compress
from typing import Any, NamedTuple

from msgspec import Struct, field, json

from gamed.core.rules import Move

TICKS_PER_SECOND = 10_000
SECRET = -1
"""Stands for a seed that may not be shown yet."""


class Status(StrEnum):
    LIVE = "live"
    FINISHED = "finished"
    ABORTED = "aborted"


class Kind(StrEnum):
    ACCOUNT = "account"
    GUEST = "guest"
    HOUSE = "house"


class Origin(StrEnum):
    QUEUE = "queue"
    TABLE = "table"
    PRACTICE = "practice"
    EXHIBITION = "exhibition"
    TOURNAMENT = "tournament"


class Fixture(Struct, frozen=True):
    """A match's place in a tournament."""

    tournament: str
    key: str
    start_seed: str
    """Fixes the start position, which other matches share. It is never shown."""
    course: str = ""
    """The same for matches that went the same way, move for move."""
    worker: str | None = None
    """Which machine of a cluster played it."""
    absent: tuple[int, ...] = ()
    """The seats whose entrants didn't come."""


class Reason(StrEnum):
    """The ways to lose by fault. A game's rules name the other reasons."""

    TIMEOUT = "timeout"
    ILLEGAL_MOVE = "illegal_move"
    PROTOCOL_ERROR = "protocol_error"
    DISCONNECTED = "disconnected"
    CRASHED = "crashed"
    FORFEIT = "forfeit"


class Fault(Struct, frozen=True, omit_defaults=True):
    """Why a player made no move."""

    reason: Reason
    detail: str
    line: str | None = None
    time_used: float | None = None
    exit_status: int | None = None
    stderr: str | None = None


class Participant(Struct):
    """Who had a seat, and how it went for them."""

    name: str
    kind: Kind
    entry: Any = None
    rank: int | None = None
    reason: str | None = None
    detail: str | None = None
    fault: Fault | None = None
    version_hash: str | None = None
    """Which version of a local engine played."""


class Answer(NamedTuple):
    """One seat's part in a turn: a move, or the fault that stands in for it."""

    seat: int
    move: Move | None
    seconds: float
    note: str | None
    fault: Reason | None


class Log(Struct):
    """The turns of a match, in columns, which cost little to append to, collect and compress.

    `seats`, `moves` and `ticks` have an item for each answer. Turn n ends before answer `ends[n]`.
    """

    seats: list[int] = []
    moves: list[Move | None] = []
    ticks: list[int] = []
    ends: list[int] = []
    notes: dict[int, str] = {}
    faults: dict[int, Reason] = {}
    draws: list[int] = []

    def turn(self, number: int) -> list[Answer]:
        return [
            Answer(
                self.seats[at],
                self.moves[at],
                self.ticks[at] / TICKS_PER_SECOND,
                self.notes.get(at),
                self.faults.get(at),
            )
            for at in range(self.ends[number - 1] if number else 0, self.ends[number])
        ]

    def turns(self) -> Iterator[list[Answer]]:
        """Goes on to turns that are played meanwhile."""
        for number, _ in enumerate(self.ends):
            yield self.turn(number)

    def ticks_by_seat(self) -> Counter[tuple[int, int]]:
        """How many moves each seat made in each number of ticks."""
        return Counter(compress(zip(self.seats, self.ticks, strict=True), self.moves))


class Record(Struct):
    id: str
    arena: str
    game: str
    settings: dict[str, Any]
    seed: int
    rated: bool
    started: float
    players: list[Participant]
    number: int = 0
    """Rises with each match that starts."""
    ended: float | None = None
    status: Status = Status.LIVE
    detail: str | None = None
    turns: int = 0
    origin: Origin = Origin.TABLE
    fixture: Fixture | None = None
    log: Log = field(default_factory=Log)
    pruned: bool = False
    """Its moves were dropped from the store."""
    replaced: bool = False
    """A redo of one of its entrants has voided it, so it counts for nothing."""

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def ranked(self) -> list[Participant]:
        return sorted(self.players, key=lambda player: player.rank or 0)

    @property
    def ranks(self) -> tuple[int, ...]:
        """By seat. They are 0 unless the match is finished."""
        return tuple(player.rank or 0 for player in self.players)

    def course(self) -> str:
        log = self.log
        told = self.names, self.settings, log.seats, log.moves, log.draws
        return hashlib.sha256(json.encode(told)).hexdigest()[:24]

    def abort(self, why: str) -> None:
        self.status, self.detail, self.rated = Status.ABORTED, why, False
        for player in self.players:
            player.rank = player.reason = player.detail = player.fault = None
