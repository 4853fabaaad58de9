"""A record as rows, and back."""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from gamed.core.record import Fault, Fixture, Kind, Log, Origin, Participant, Record, Status
from gamed.store.database import StoreError
from gamed.store.ratings import Figures

Row = dict[str, Any]

_encode = msgspec.json.Encoder().encode
# What a digest covers is part of the stored format.
_MATCH_COLUMNS = ("number", "id", "arena", "game", "status", "detail", "rated", "started", "ended")
_MATCH_COLUMNS_TOO = ("turns", "seed", "settings", "origin", "tournament", "fixture")
_SEAT_COLUMNS = ("seat", "arena", "kind", "name", "rank", "reason", "detail", "fault", "entry")
_RATING_COLUMNS = ("arena", "kind", "name", "count", "match", "rating", "uncertainty")


def _json(value: Any) -> str | None:
    return None if value is None else _encode(value).decode()


def digest(match: Mapping[Any, Any], seats: Iterable[Mapping[Any, Any]]) -> bytes:
    """A checksum of a result's rows. It shows damage and edits; it is no signature."""
    values = [match[column] for column in _MATCH_COLUMNS + _MATCH_COLUMNS_TOO]
    for seat in seats:
        values.append([seat[column] for column in _SEAT_COLUMNS])
        if seat["version_hash"]:  # A seat with none has the same checksum as in format 1.
            values.append(seat["version_hash"])
    return _checksum(values)


def rating_digest(point: Mapping[Any, Any]) -> bytes:
    """A checksum of a row of `history`."""
    return _checksum([point[column] for column in _RATING_COLUMNS])


def _checksum(values: list[Any]) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(values)).digest()[:16]


def log_digest(match_id: str, data: bytes) -> bytes:
    return hashlib.sha256(match_id.encode() + data).digest()[:16]


def from_record(record: Record) -> tuple[Row, list[Row], Row]:
    """The rows of `matches`, `seats` and `logs`. A seat's row also serves for `entries`."""
    match: Row = {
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
        "settings": _json(record.settings),
        "origin": record.origin.value,
        "tournament": record.fixture and record.fixture.tournament,
        "fixture": _json(record.fixture),
        "replaced": record.replaced,
    }
    seats = [
        {
            "match": record.number,
            "seat": seat,
            "arena": record.arena,
            "kind": player.kind.value,
            "name": player.name,
            "rank": player.rank,
            "reason": player.reason,
            "detail": player.detail,
            "fault": _json(player.fault),
            "entry": _json(player.entry),
            "version_hash": player.version_hash,
        }
        for seat, player in enumerate(record.players)
    ]
    match["digest"] = digest(match, seats)
    data = zlib.compress(_encode(record.log), 3)
    return (
        match,
        seats,
        {"match": record.number, "data": data, "digest": log_digest(record.id, data)},
    )


def to_record(match: Mapping[Any, Any], seats: Iterable[Mapping[Any, Any]]) -> Record:
    """The record, with no moves. It has settings and entries only if the rows do."""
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
        fixture=match["fixture"] and msgspec.json.decode(match["fixture"], type=Fixture),
        seed=int(match["seed"]),
        settings=msgspec.json.decode(match.get("settings", "{}")),
        replaced=match["replaced"],
        players=[
            Participant(
                seat["name"],
                Kind(seat["kind"]),
                seat.get("entry") and msgspec.json.decode(seat["entry"]),
                seat["rank"],
                seat["reason"],
                seat["detail"],
                seat["fault"] and msgspec.json.decode(seat["fault"], type=Fault),
                seat["version_hash"],
            )
            for seat in seats
        ],
    )


def to_log(data: bytes) -> Log:
    """Raises ValueError on damage."""
    try:
        return msgspec.json.decode(zlib.decompress(data), type=Log)
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise ValueError(f"its moves can't be read: {error}") from error


def with_log(record: Record, data: bytes | None) -> Record:
    try:
        record.log, record.pruned = (to_log(data), False) if data else (Log(), True)
    except ValueError as error:
        raise StoreError(f"match {record.id} is damaged: {error}") from None
    return record


def history_point(figures: Figures, match: int) -> Row:
    """The row of `history` for a player who has just been rated in this match."""
    values = (figures.arena, figures.kind, figures.name, figures.matches, match)
    point = dict(zip(_RATING_COLUMNS, (*values, figures.rating, figures.uncertainty), strict=True))
    return point | {"digest": rating_digest(point)}


def from_figures(figures: Figures) -> Row:
    row = msgspec.structs.asdict(figures)
    return row | {"reasons": _json(figures.reasons), "times": _json(figures.times)}


def to_figures(row: Mapping[Any, Any]) -> Figures:
    reasons = msgspec.json.decode(row["reasons"])
    times = msgspec.json.decode(row["times"], type=dict[int, int])
    return Figures(**{**row, "reasons": reasons, "times": times})
