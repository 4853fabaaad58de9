"""Converting records and players' statistics to the rows of the store, and back.

Results, moves and ratings are each stored with a checksum, which `gamed verify` compares. A
checksum shows damage and careless edits. It is not a signature, since anyone can work it out again.
"""

import hashlib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import msgspec
from sqlalchemy import RowMapping

from gamed.core.record import Fault, Fixture, Kind, Log, Origin, Participant, Record, Status
from gamed.store.errors import StoreError
from gamed.store.ratings import PlayerStats

NewRow: TypeAlias = dict[str, object]
"""A row that is to be inserted, by the names of its columns."""
StoredRow: TypeAlias = RowMapping | Mapping[str, Any]
"""A row that was read. SQLAlchemy gives its values no types, and `schema.py` says what they are."""

_encode_json = msgspec.json.Encoder().encode

# The columns that each checksum covers, and their order, are part of the stored format.
_match_values = itemgetter(
    "number",
    "id",
    "arena",
    "game",
    "status",
    "detail",
    "rated",
    "started",
    "ended",
    "turns",
    "seed",
    "settings",
    "origin",
    "tournament",
    "fixture",
)
_seat_values = itemgetter("seat", "arena", "kind", "name", "rank", "reason", "detail", "fault")
_rating_values = itemgetter("arena", "kind", "name", "count", "match", "rating", "uncertainty")


class RecordRows(NamedTuple):
    """The rows to insert for one record."""

    match: NewRow
    seats: list[NewRow]
    """Each of these also has the columns for the `entries` table."""
    log: NewRow


def _json_or_null(value: object) -> str | None:
    return None if value is None else _encode_json(value).decode()


def result_digest(match: StoredRow, seats: Iterable[StoredRow]) -> bytes:
    """The checksum of a match's row and the rows of its seats."""
    values = list(_match_values(match))
    for seat in seats:
        values.append([*_seat_values(seat), seat.get("entry")])
        if seat["version_hash"]:  # A seat with no version has the same checksum as in format 1.
            values.append(seat["version_hash"])
    return _checksum(values)


def rating_digest(row: StoredRow) -> bytes:
    """The checksum of a row of `history`."""
    return _checksum(_rating_values(row))


def _checksum(values: Sequence[object]) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(values)).digest()[:16]


def log_digest(match_id: str, data: bytes) -> bytes:
    """The checksum of a match's compressed moves."""
    return hashlib.sha256(match_id.encode() + data).digest()[:16]


def from_record(record: Record) -> RecordRows:
    match: NewRow = {
        "number": record.number,
        "id": record.id,
        "arena": record.arena,
        "game": record.game,
        "status": record.status.value,
        "detail": record.detail,
        "rated": record.rated,
        "started": float(record.started),
        "ended": float(record.ended or record.started),
        "turns": record.turns,
        "seed": str(record.seed),
        "settings": _json_or_null(record.settings),
        "origin": record.origin.value,
        "tournament": record.fixture.tournament if record.fixture else None,
        "fixture": _json_or_null(record.fixture),
        "replaced": record.replaced,
        "purpose": record.purpose,
        "private_to": record.private_to,
    }
    seats: list[NewRow] = [
        {
            "match": record.number,
            "seat": seat,
            "arena": record.arena,
            "kind": player.kind.value,
            "name": player.name,
            "rank": player.rank,
            "reason": player.reason,
            "detail": player.detail,
            "fault": _json_or_null(player.fault),
            "entry": _json_or_null(player.entry),
            "version_hash": player.version_hash,
        }
        for seat, player in enumerate(record.players)
    ]
    match["digest"] = result_digest(match, seats)
    data = zlib.compress(_encode_json(record.log), level=3)
    log: NewRow = {"match": record.number, "data": data, "digest": log_digest(record.id, data)}
    return RecordRows(match, seats, log)


def to_record(match: StoredRow, seats: Iterable[StoredRow]) -> Record:
    """Make a record with no moves. It has settings and entries only if the rows have them."""
    fixture = match["fixture"]
    return Record(
        number=match["number"],
        id=match["id"],
        arena=match["arena"],
        game=match["game"],
        status=Status(match["status"]),
        detail=match["detail"],
        rated=match["rated"],
        started=match["started"],
        ended=match["ended"],
        turns=match["turns"],
        origin=Origin(match["origin"]),
        fixture=msgspec.json.decode(fixture, type=Fixture) if fixture else None,
        seed=int(match["seed"]),
        settings=msgspec.json.decode(match.get("settings", "{}")),
        replaced=match["replaced"],
        players=[_to_participant(seat) for seat in seats],
    )


def _to_participant(seat: StoredRow) -> Participant:
    entry, fault = seat.get("entry"), seat["fault"]
    return Participant(
        name=seat["name"],
        kind=Kind(seat["kind"]),
        entry=msgspec.json.decode(entry) if entry else None,
        rank=seat["rank"],
        reason=seat["reason"],
        detail=seat["detail"],
        fault=msgspec.json.decode(fault, type=Fault) if fault else None,
        version_hash=seat["version_hash"],
    )


def to_log(data: bytes) -> Log:
    """Decode the `data` of a row of `logs`. Raises `ValueError` if it is damaged."""
    try:
        return msgspec.json.decode(zlib.decompress(data), type=Log)
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise ValueError(f"its moves can't be read: {error}") from error


def with_log(record: Record, data: bytes | None) -> Record:
    """Give a record its stored moves, or mark it as pruned if there are none, and return it."""
    try:
        record.log = to_log(data) if data else Log()
    except ValueError as error:
        raise StoreError(f"match {record.id} is damaged: {error}") from None
    record.pruned = not data
    return record


def history_row(stats: PlayerStats, match_number: int) -> NewRow:
    """The row of `history` for a player who has just been rated in this match."""
    row: NewRow = {
        "arena": stats.arena,
        "kind": stats.kind,
        "name": stats.name,
        "count": stats.matches,
        "match": match_number,
        "rating": stats.rating,
        "uncertainty": stats.uncertainty,
    }
    row["digest"] = rating_digest(row)
    return row


def from_stats(stats: PlayerStats) -> NewRow:
    """The row of `players` for these statistics."""
    row = msgspec.structs.asdict(stats)
    return row | {"reasons": _json_or_null(stats.reasons), "times": _json_or_null(stats.times)}


def to_stats(row: RowMapping) -> PlayerStats:
    """Decode a row of `players`. Raises `ValueError` if it is damaged."""
    reasons = msgspec.json.decode(row["reasons"])
    times = msgspec.json.decode(row["times"], type=dict[int, int])
    return PlayerStats(**{**row, "reasons": reasons, "times": times})
