"""Opening the data folder: its lock, its version and its connections."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, Engine, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError

FILE_NAME = "gamed.sqlite3"

_MIGRATIONS = Path(__file__).with_name("migrations")
VERSION = len(list(_MIGRATIONS.glob("versions/v*.py")))


class StoreError(Exception):
    """Its text is for the operator."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error, OSError) as error:
        raise StoreError(f"{path}: {cause(error)}") from error


def cause(error: BaseException) -> str:
    """What went wrong, without the statement or the values in it."""
    return getattr(error, "strerror", None) or str(getattr(error, "orig", error))


def connect(path: Path, *, write: bool = False, patience: float = 5.0) -> Engine:
    """An engine on a file that exists. A writer's transactions take the write lock up front."""

    def open_file() -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=patience,
            isolation_level=None,  # Or the driver would leave reads and DDL outside transactions.
            check_same_thread=False,
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 16777216")
        connection.execute(f"PRAGMA query_only = {not write}")
        return connection

    engine = create_engine("sqlite://", creator=open_file, poolclass=QueuePool)
    begin = "BEGIN IMMEDIATE" if write else "BEGIN"
    event.listen(engine, "begin", lambda db: db.connection.driver_connection.execute(begin))
    return engine


@contextmanager
def transaction(db: Connection, path: Path) -> Iterator[None]:
    """Write, and commit while no other gamed is in the checkpoint that follows its own commit.

    Before 3.51.3, SQLite can damage the database when those two meet (its WAL-reset bug). The
    lock is on the log, where SQLite has none that closing the file would drop.
    """
    with ExitStack() as after_commit, db.begin():
        with suppress(FileNotFoundError):  # A backup has no log.
            _await_lock(after_commit.enter_context(open(f"{path}-wal", "rb")))
        yield


def _await_lock(file: BinaryIO) -> None:
    for _ in range(500):
        with suppress(BlockingIOError):
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.01)
    raise OSError("another gamed has been writing to it for 5 s")


def lock(folder: Path) -> int:
    """Make the folder if need be, and hold it for as long as the returned file is open."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(file)
        raise StoreError(
            f"{folder} is in use by another gamed; stop that, or choose another data_dir"
        ) from None
    return file


def version(path: Path) -> int:
    """The format of the data, or 0 for none. Reading it changes nothing."""
    if not path.exists():
        return 0
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if not tables:
            return 0
        if "alembic_version" not in tables:
            raise StoreError(f"{path} is a database, but not gamed's")
        (found,) = db.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if found not in map(str, range(1, VERSION + 1)):
        raise StoreError(
            f"{path} was written by a newer gamed (format {found}; this one knows up to "
            f"{VERSION}). Upgrade gamed. Nothing was changed."
        )
    return int(found)


def migrate(path: Path, to: int = VERSION) -> None:
    """Create the file or bring it up to date, wholly or not at all. Hold the lock first."""
    found = version(path)
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")  # A restored backup isn't in that mode yet.
    if found == to:
        return
    from alembic import command, config  # Slow to import, and seldom needed.

    settings = config.Config()
    settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    engine = connect(path, write=True)
    try:
        with engine.begin() as connection:
            settings.attributes["connection"] = connection
            command.upgrade(settings, str(to))
    finally:
        engine.dispose()


@contextmanager
def beside_daemon(folder: Path, *, write: bool = False) -> Iterator[Connection]:
    """A connection for a command, whether or not a daemon is running."""
    path = folder / FILE_NAME
    with explained(path):
        found = version(path)
        if not found:
            raise StoreError(f"{folder} holds no results")
        if found < VERSION:
            held = lock(folder)
            try:
                migrate(path)
            finally:
                os.close(held)
        engine = connect(path, write=write, patience=30)
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            engine.dispose()
