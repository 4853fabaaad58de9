"""Turning the failures of SQLite and the file system into messages for the operator."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

STORAGE_ERRORS = (DBAPIError, sqlite3.Error, OSError)
"""The exceptions that SQLAlchemy, SQLite and the file system raise."""


class StoreError(Exception):
    """The store can't be used as asked. The text says why, for the operator."""


@contextmanager
def as_store_error(path: Path) -> Iterator[None]:
    """Turn any of `STORAGE_ERRORS` into a `StoreError` that names the path."""
    try:
        yield
    except STORAGE_ERRORS as error:
        if is_damage(error):
            raise damage_error(path, describe(error)) from error
        raise StoreError(f"{path}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """Say what went wrong, without the SQL statement and the values that SQLAlchemy adds."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(_unwrapped(error))


def is_damage(error: BaseException) -> bool:
    """Whether SQLite found that the file is corrupt, or is not a database."""
    code: str = getattr(_unwrapped(error), "sqlite_errorname", "")
    return code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def damage_error(path: Path, how: str) -> StoreError:
    return StoreError(f"{path} is damaged: {how}. Restore a sound backup with: gamed restore FILE")


def _unwrapped(error: BaseException) -> BaseException:
    """SQLAlchemy wraps the driver's exception in one of its own. Return the driver's."""
    original: BaseException = getattr(error, "orig", error)
    return original
