"""The store's failures, in words for the operator."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

FAILURES = (DBAPIError, sqlite3.Error, OSError)
"""What SQLAlchemy, SQLite and the file system raise."""


class StoreError(Exception):
    """Its text is for the operator."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure into a `StoreError` that names the path."""
    try:
        yield
    except FAILURES as error:
        if is_damage(error):
            raise damaged(path, cause(error)) from error
        raise StoreError(f"{path}: {cause(error)}") from error


def cause(error: BaseException) -> str:
    """What went wrong, without the statement or the values in it."""
    return getattr(error, "strerror", None) or str(getattr(error, "orig", error))


def is_damage(error: BaseException) -> bool:
    """Whether SQLite met a page that makes no sense."""
    name = getattr(getattr(error, "orig", error), "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def damaged(path: Path, how: str) -> StoreError:
    return StoreError(f"{path} is damaged: {how}. Restore a sound backup with: gamed restore FILE")
