"""Backing up and pruning, beside a running daemon."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, func, select

from gamed.files import replacing
from gamed.store.database import transaction
from gamed.store.schema import logs, matches

_BATCH = 200


def backup(db: Connection, target: Path) -> None:
    """Copy the store as of one moment. The target appears whole or not at all."""
    source: Any = db.connection.driver_connection
    with replacing(target) as scratch, closing(sqlite3.connect(scratch)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # One file, that needs no others.


def _old(before: float, arena: str | None) -> list[Any]:
    return [matches.c.ended < before, *([matches.c.arena + "" == arena] if arena else [])]


def count_prunable(db: Connection, before: float, arena: str | None) -> int:
    query = select(func.count()).select_from(logs.join(matches)).where(*_old(before, arena))
    return db.execute(query).scalar_one()


def prune(
    reader: Connection, writer: Connection, path: Path, before: float, arena: str | None
) -> Iterator[int]:
    """Drop the moves of matches that ended before this time. Yields the size of each batch."""
    query = select(logs.c.match).join(matches).where(*_old(before, arena)).order_by(logs.c.match)
    last = 0
    while batch := reader.scalars(query.where(logs.c.match > last).limit(_BATCH)).all():
        reader.rollback()
        started = time.monotonic()
        with transaction(writer, path):
            writer.execute(delete(logs).where(logs.c.match.in_(batch)))
        yield len(batch)
        last = batch[-1]
        # SQLite's lock isn't fair, so leave the daemon a gap that it is sure to find.
        time.sleep(max(0.01, time.monotonic() - started))
