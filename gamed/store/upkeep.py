"""The work behind `gamed backup`, `gamed restore` and `gamed prune`."""

import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from sqlalchemy import ColumnElement, Connection, delete, func, select

from gamed.store import checks, database, locks
from gamed.store.errors import StoreError, as_store_error
from gamed.store.layout import FILE_NAME, StoreFiles
from gamed.store.schema import MATCH_ARENA_UNINDEXED, logs, matches
from gamed.util.files import replacing, sync_folder

_PRUNE_BATCH_SIZE = 200


def backup(folder: Path, target: Path) -> int:
    """Copy the store in the format that it has, and return the number of matches.

    The target appears whole and sound, or not at all. Raises `StoreError`.
    """
    with as_store_error(target):
        if target.resolve() in map(Path.resolve, StoreFiles(folder / FILE_NAME).side_files):
            raise StoreError(f"{target} is the name of one of the store's own files")
        with replacing(target) as scratch:
            return _checked_copy(folder / FILE_NAME, scratch)


def restore(source: Path, folder: Path) -> tuple[int, Path | None]:
    """Make a backup the folder's store. Raises `StoreError`.

    Returns the number of matches, and the folder that keeps the store which was there before.
    The old files are kept before any is touched. A crash then leaves the old store, the new one,
    or the new one beside the old WAL. That last is refused until the restore is run again.
    """
    with as_store_error(folder), locks.folder_lock(folder):
        files = StoreFiles(folder / FILE_NAME)
        if files.main.exists() and source.samefile(files.main):
            raise StoreError(f"{source} is the store itself; name a backup")
        with replacing(files.main) as scratch:
            count = _checked_copy(source, scratch)
            files.chown_like_store(scratch)
            kept = _keep_old_store(files)
        for path in files.side_files:
            path.unlink(missing_ok=True)
        sync_folder(files.main.parent)
    return count, kept


def _checked_copy(source: Path, target: Path) -> int:
    """Copy a store, check every page of the copy, and return the number of matches in it."""
    with as_store_error(source):
        with database.open_unmigrated(source) as db:
            try:
                database.copy(database.sqlite_connection(db), target)
            except sqlite3.OperationalError as error:  # The problem may be with either file.
                raise StoreError(f"can't copy {source} into {target.parent}: {error}") from None
        with database.open_read_only(target) as copy:
            checks.check_pages(source, copy)
            return checks.count_matches(copy)


def _keep_old_store(files: StoreFiles) -> Path | None:
    """Link the store's files into a new folder and return it. Links need no free space."""
    existing = [path for path in (files.main, *files.side_files) if path.exists()]
    if not existing:
        return None
    parent = files.main.parent
    kept = Path(mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=parent))
    for path in existing:
        os.link(path, kept / path.name)
    files.chown_like_store(kept)
    sync_folder(kept)
    sync_folder(parent)
    return kept


def _prune_conditions(before: float, arena: str | None) -> list[ColumnElement[bool]]:
    conditions = [matches.c.ended < before]
    if arena:
        conditions.append(MATCH_ARENA_UNINDEXED.is_(arena))
    return conditions


def count_prunable(db: Connection, before: float, arena: str | None) -> int:
    """How many matches `prune` would drop the moves of."""
    query = (
        select(func.count())
        .select_from(logs.join(matches))
        .where(*_prune_conditions(before, arena))
    )
    return db.execute(query).scalar_one()


def prune(
    reader: Connection, writer: Connection, path: Path, before: float, arena: str | None
) -> Iterator[int]:
    """Drop the moves of matches that ended before this time, and yield the size of each batch.

    The search is done on `reader`, so that a running daemon is locked out only for the deletions.
    """
    query = (
        select(logs.c.match)
        .join(matches)
        .where(*_prune_conditions(before, arena))
        .order_by(logs.c.match)
    )
    files, last_number = StoreFiles(path), 0
    inodes = files.inodes()
    while batch := reader.scalars(
        query.where(logs.c.match > last_number).limit(_PRUNE_BATCH_SIZE)
    ).all():
        reader.rollback()
        started = time.monotonic()
        checks.check_files_not_replaced(files, inodes)
        with database.transaction(writer, files):
            writer.execute(delete(logs).where(logs.c.match.in_(batch)))
        yield len(batch)
        last_number = batch[-1]
        # SQLite doesn't queue those who wait for its lock, so pause for the daemon to get it.
        time.sleep(max(0.01, time.monotonic() - started))
