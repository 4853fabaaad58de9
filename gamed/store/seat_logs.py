"""Storing the seats' logs within a budget, and reading them back."""

import zlib
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, delete, func, insert, select

from gamed.core.record import Record
from gamed.core.seat_log import SeatLog
from gamed.store.errors import StoreError
from gamed.store.schema import matches, seat_logs

# A row takes about this many bytes besides its data.
_ROW_OVERHEAD = 48


def save(db: Connection, records: Sequence[Record], budget: int) -> None:
    """Add the logs of these records, and drop the oldest until the rest fit in `budget` bytes."""
    logs = [(record.number, *item) for record in records for item in record.seat_logs.items()]
    if not logs:
        return
    running_size = db.scalar(select(func.max(seat_logs.c.running_size))) or 0
    rows = []
    for number, seat, log in logs:
        data = zlib.compress(msgspec.json.encode(log), level=3)
        running_size += len(data) + _ROW_OVERHEAD
        rows.append({"running_size": running_size, "match": number, "seat": seat, "data": data})
    db.execute(insert(seat_logs), rows)
    db.execute(delete(seat_logs).where(seat_logs.c.running_size <= running_size - budget))


def of_match(db: Connection, match_id: str) -> dict[int, SeatLog]:
    """The logs that are still kept of a match, by seat."""
    query = select(seat_logs.c.seat, seat_logs.c.data).join(matches).where(matches.c.id == match_id)
    try:
        return {
            seat: msgspec.json.decode(zlib.decompress(data), type=SeatLog)
            for seat, data in db.execute(query.order_by(seat_logs.c.seat))
        }
    except (zlib.error, msgspec.DecodeError) as error:
        raise StoreError(f"a log of match {match_id} is damaged: {error}") from None
