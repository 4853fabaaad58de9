"""Backing up, restoring and pruning."""

import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from sqlalchemy import Connection, delete, func, select

from gamed.store import checks, database, locks
from gamed.store.errors import StoreError, explained
from gamed.store.layout import FILE_NAME, StoreFiles
from gamed.store.schema import logs, matches
from gamed.util.files import replacing, sync_folder

_BATCH = 200


def backup(folder: Path, target: Path) -> int:
    """Copy the store in the format that it has, and return the number of matches.

    The target appears whole and sound, or not at all. Raises `StoreError`.
    """
    with explained(target):
        if target.resolve() in map(Path.resolve, StoreFiles(folder / FILE_NAME).companions):
            raise StoreError(f"{target} is the name of one of the store's own files")
        with replacing(target) as scratch:
            return _checked_copy(folder / FILE_NAME, scratch)


def restore(source: Path, folder: Path) -> tuple[int, Path | None]:
    """Make a backup the folder's store. Raises `StoreError`.

    Returns the number of matches, and the folder that keeps the store which was there before.
    The old files are kept before any is touched. A crash then leaves the old store, the new one,
    or the new one beside the old log, which is refused until the restore is run again.
    """
    with explained(folder), locks.owning(folder):
        files = StoreFiles(folder / FILE_NAME)
        if files.main.exists() and source.samefile(files.main):
            raise StoreError(f"{source} is the store itself; name a backup")
        with replacing(files.main) as scratch:
            count = _checked_copy(source, scratch)
            files.give_to_owner(scratch)
            kept = _keep(files)
        for path in files.companions:
            path.unlink(missing_ok=True)
        sync_folder(files.main.parent)
    return count, kept


def _checked_copy(source: Path, target: Path) -> int:
    with explained(source):
        with database.in_any_format(source) as db:
            try:
                database.copy(database.driver(db), target)
            except sqlite3.OperationalError as error:  # The fault may well be the target's.
                raise StoreError(f"can't copy {source} into {target.parent}: {error}") from None
        with database.inspect(target) as copy:
            checks.check_pages(source, copy)
            return checks.count_matches(copy)


def _keep(files: StoreFiles) -> Path | None:
    """Link the store's files into a new folder, which needs no room for a copy."""
    found = [path for path in (files.main, *files.companions) if path.exists()]
    if not found:
        return None
    parent = files.main.parent
    kept = Path(mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=parent))
    for path in found:
        os.link(path, kept / path.name)
    files.give_to_owner(kept)
    sync_folder(kept)
    sync_folder(parent)
    return kept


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
    files, last = StoreFiles(path), 0
    inodes = files.inodes()
    while batch := reader.scalars(query.where(logs.c.match > last).limit(_BATCH)).all():
        reader.rollback()
        started = time.monotonic()
        checks.check_same_files(files, inodes)
        with database.transaction(writer, files):
            writer.execute(delete(logs).where(logs.c.match.in_(batch)))
        yield len(batch)
        last = batch[-1]
        # SQLite's lock isn't fair, so leave the daemon a gap that it is sure to find.
        time.sleep(max(0.01, time.monotonic() - started))
