"""A tournament's ladder matches and marking matches, added up.

There can be half a million of them, which is too many to read at each start. So the tally is saved
now and then, and loading it reads only the matches that were stored since. The saved copy is
derived from the matches alone, so it may be deleted, and `gamed verify` checks it against them.
"""

import struct
from bisect import bisect_left, insort
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import msgspec
from msgspec import Struct, field
from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from gamed.core.record import Outcome, Purpose, Record, Status
from gamed.store import reads, replaced
from gamed.store.schema import matches, tallies
from gamed.tournaments.results import half_points, half_points_at_table, read_key
from gamed.tournaments.roster import VersionId

MEETING = struct.Struct("<IIB?")
"""Two versions by their indexes, the half points of the first, and whether it was a repeat."""
DAY = 86400.0

_RECORDS_AT_A_TIME = 200
# To notice repeats, this many of the latest matches in which an entrant sat first are remembered.
_HASHES_KEPT = 100
_UNFINISHED_TABLES_KEPT = 2000


class VersionTotals(Struct, array_like=True):
    """How one version has done on the ladder."""

    id: VersionId
    wins: int = 0
    draws: int = 0
    losses: int = 0
    half_points: int = 0
    faults: dict[str, int] = {}
    last_match: int = 0
    """How many matches the ladder had played after this version's latest."""

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses


class Tally(Struct, dict=True):
    """The totals. `add` each finished match once."""

    through: int = 0
    """When it was loaded, the `sequence` of the last match that it counts."""
    redo_counts: dict[str, int] = {}
    matches: int = 0
    """This and the fields down to `start_times` are about the ladder's matches only."""
    repeats: int = 0
    versions: list[VersionTotals] = []
    meetings: bytearray = field(default_factory=bytearray)
    """A `MEETING` for each two seats of each match."""
    repeating: set[tuple[int, int]] = set()
    """The pairs of versions that have repeated a match move for move."""
    recent_hashes: dict[str, list[str]] = {}
    next_opening: int = 0
    unfinished_tables: dict[int, list[list[VersionId]]] = {}
    """By opening, the orders of seats that have been played, until each has sat first."""
    start_times: list[float] = []
    """When the matches of the last day began, in order."""
    marks: dict[str, list[float | None]] = {}
    """For each series of marking matches, the entrant's score in each that has been played."""
    guesses: dict[str, float] = {}
    """The strengths of an earlier fit, by `guess_key`, from which the next fit begins."""

    def __post_init__(self) -> None:
        self._indexes = {totals.id: index for index, totals in enumerate(self.versions)}

    def index(self, version: VersionId) -> int:
        """The version's place in `versions`, to which it is added if it is new."""
        if version not in self._indexes:
            self._indexes[version] = len(self.versions)
            self.versions.append(VersionTotals(version))
        return self._indexes[version]

    def totals(self, version: VersionId) -> VersionTotals:
        index = self._indexes.get(version)
        return VersionTotals(version) if index is None else self.versions[index]

    def started_since(self, moment: float) -> int:
        return len(self.start_times) - bisect_left(self.start_times, moment)

    def add(self, record: Record) -> None:
        if record.purpose is Purpose.LADDER:
            self._add_ladder_match(record)
        elif record.purpose in (Purpose.MARKS, Purpose.PROVISIONAL_MARKS):
            self._add_marking_match(record)

    def _add_ladder_match(self, record: Record) -> None:
        assert record.fixture
        _, opening, names = read_key(record.fixture.key)
        seats, ranks = list(map(VersionId, names, record.fixture.versions)), record.ranks
        indexes = list(map(self.index, seats))
        self.matches += 1
        for index, player, rank in zip(indexes, record.players, ranks, strict=True):
            totals, outcome = self.versions[index], Outcome.of(rank, ranks)
            setattr(totals, outcome, getattr(totals, outcome) + 1)
            totals.half_points += half_points_at_table(rank, ranks)
            totals.last_match = self.matches
            if fault := player.fault:
                totals.faults[fault.reason.value] = totals.faults.get(fault.reason.value, 0) + 1
        is_repeat = self._is_repeat(names[0], f"{record.fixture.moves_hash[:12]}{indexes}")
        self.repeats += is_repeat
        for (one, rank), (other, other_rank) in combinations(zip(indexes, ranks, strict=True), 2):
            self.meetings += MEETING.pack(one, other, half_points(rank, other_rank), is_repeat)
            if is_repeat:
                self.repeating.add((one, other))
        self._note_table(opening, seats)
        insort(self.start_times, record.started)
        del self.start_times[: bisect_left(self.start_times, record.started - DAY)]

    def _is_repeat(self, name: str, match_hash: str) -> bool:
        recent = self.recent_hashes.setdefault(name, [])
        if match_hash in recent:
            return True
        recent.append(match_hash)
        del recent[:-_HASHES_KEPT]
        return False

    def _note_table(self, opening: int, seats: list[VersionId]) -> None:
        self.next_opening = max(self.next_opening, opening + 1)
        played = self.unfinished_tables.setdefault(opening, [])
        played.append(seats)
        if len(played) == len(seats):
            del self.unfinished_tables[opening]
        elif len(self.unfinished_tables) > _UNFINISHED_TABLES_KEPT:
            del self.unfinished_tables[next(iter(self.unfinished_tables))]

    def _add_marking_match(self, record: Record) -> None:
        assert record.fixture
        series, number, _ = read_key(record.fixture.key)
        ranks = record.ranks
        own_rank = ranks[number % len(ranks)]
        scores = self.marks.setdefault(str(series), [])
        scores += [None] * (number + 1 - len(scores))
        scores[number] = half_points_at_table(own_rank, ranks) / 2 / (len(ranks) - 1)


def guess_key(version: VersionId) -> str:
    return f"{version.number} {version.name}"


def load(db: Connection, tournament: str) -> Tally:
    """The tally of all of a tournament's stored matches that no redo has replaced."""
    redo_counts = _redo_counts(db, tournament)
    tally = _saved(db, tournament)
    if not tally or tally.redo_counts != redo_counts:
        tally = Tally(redo_counts=redo_counts)
    return _add_later_matches(db, tournament, tally)


def encode(db: Connection, tournament: str, guesses: dict[str, float]) -> bytes:
    """What `save` is to store. This only reads, so it needn't hold up the store's writer."""
    tally = load(db, tournament)
    tally.guesses = guesses
    return msgspec.msgpack.encode(tally)


def save(db: Connection, tournament: str, data: bytes) -> None:
    statement = insert(tallies).values(tournament=tournament, data=data)
    db.execute(statement.on_conflict_do_update(["tournament"], set_={"data": data}))


def audit(db: Connection) -> Iterator[str]:
    """Yield a message for each saved tally that doesn't follow from its matches."""
    for tournament in db.scalars(select(tallies.c.tournament)).all():
        tally = load(db, tournament)
        fresh = Tally(redo_counts=tally.redo_counts, guesses=tally.guesses)
        if tally != _add_later_matches(db, tournament, fresh):
            yield f"the saved totals of {tournament} don't agree with its matches"


def _redo_counts(db: Connection, tournament: str) -> dict[str, int]:
    counts = replaced.load_redos(db, tournament).redo_counts
    return {name: count for name, count in counts.items() if count}


def _saved(db: Connection, tournament: str) -> Tally | None:
    if data := db.scalar(select(tallies.c.data).where(tallies.c.tournament == tournament)):
        with suppress(msgspec.DecodeError):  # It will be counted afresh.
            return msgspec.msgpack.decode(data, type=Tally)
    return None


def _add_later_matches(db: Connection, tournament: str, tally: Tally) -> Tally:
    with_purpose = matches.c.tournament == tournament, matches.c.purpose.is_not(None)
    while True:
        later = select(matches).where(*with_purpose, matches.c.sequence > tally.through)
        records = reads.records(db, later.order_by(matches.c.sequence).limit(_RECORDS_AT_A_TIME))
        if not records:
            return tally
        for record in records:
            if record.status is Status.FINISHED and not record.replaced:
                tally.add(record)
        last = select(matches.c.sequence).where(matches.c.number == records[-1].number)
        tally.through = db.execute(last).scalar_one()
