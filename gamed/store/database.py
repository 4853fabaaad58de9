"""Opening a store's SQLite database, in whatever format and state it is found.

A daemon owns its folder and migrates the store when it starts. A command, such as `gamed matches`,
can assume much less: a daemon of any release may be running, and the folder may be read-only.
`open_for_command` deals with all of that, and gives the command a connection in the current format.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Engine, QueuePool, create_engine, event

from gamed.store import checks, locks
from gamed.store.errors import StoreError, as_store_error
from gamed.store.layout import FILE_NAME, StoreFiles
from gamed.util.files import replacing

_MIGRATIONS = Path(__file__).with_name("migrations")
CURRENT_FORMAT = len(list(_MIGRATIONS.glob("versions/v*.py")))

WAL_SIZE_LIMIT = 16 * 2**20
"""SQLite cuts a longer WAL back to this many bytes."""


# Connections


class _OpenMode(Enum):
    """The ways to open a database. Each value is the query string of SQLite's URI."""

    READ_WRITE = "mode=rw"
    READ_ONLY = "mode=ro"
    """This needs the WAL's index to exist, or the right to create it."""
    PRIVATE_INDEX = "mode=ro&vfs=unix-none"
    """This takes no locks, and builds its own index of the WAL in memory."""
    MAIN_FILE_ONLY = "immutable=1"
    """This takes no locks, and ignores the WAL."""


def _open(path: Path, mode: _OpenMode, busy_timeout: float = 30) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?{mode.value}",
        uri=True,
        timeout=busy_timeout,
        isolation_level=None,  # Otherwise the driver leaves reads and DDL outside transactions.
        check_same_thread=False,
    )
    if mode is _OpenMode.PRIVATE_INDEX:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # This keeps the index in memory.
    return connection


def _read_only_mode(files: StoreFiles) -> _OpenMode:
    """Choose how to read a store without writing to it, given the files that are there."""
    if files.wal.exists() and files.wal_index.exists():
        return _OpenMode.READ_ONLY
    if files.wal_size():
        return _OpenMode.READ_ONLY if files.writable() else _OpenMode.PRIVATE_INDEX
    return _OpenMode.MAIN_FILE_ONLY


def open_read_only(path: Path) -> closing[sqlite3.Connection]:
    """A connection that changes neither the main file nor the WAL, even when it closes."""
    return closing(_open(path, _read_only_mode(StoreFiles(path))))


def connection_pool(
    path: Path,
    *,
    write: bool = False,
    busy_timeout: float = 5.0,
    mode: _OpenMode = _OpenMode.READ_WRITE,
) -> Engine:
    """Make SQLAlchemy's source of connections for a file that exists.

    With `write`, each transaction takes SQLite's write lock as it begins, and waits up to
    `busy_timeout` seconds for it.
    """

    def open_connection() -> sqlite3.Connection:
        connection = _open(path, mode, busy_timeout)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA journal_size_limit = {WAL_SIZE_LIMIT}")
        connection.execute(f"PRAGMA query_only = {not write}")
        return connection

    pool = create_engine("sqlite://", creator=open_connection, poolclass=QueuePool)
    begin = "BEGIN IMMEDIATE" if write else "BEGIN"
    event.listen(pool, "begin", lambda db: sqlite_connection(db).execute(begin))
    return pool


@contextmanager
def connected(
    path: Path, *, write: bool = False, mode: _OpenMode = _OpenMode.READ_WRITE
) -> Iterator[Connection]:
    """Open one connection for as long as the block lasts, with no checks of the store."""
    pool = connection_pool(path, write=write, busy_timeout=30, mode=mode)
    try:
        with pool.connect() as connection:
            yield connection
    finally:
        pool.dispose()


def sqlite_connection(db: Connection) -> sqlite3.Connection:
    """The `sqlite3` connection inside one of SQLAlchemy's."""
    connection = db.connection.driver_connection
    assert isinstance(connection, sqlite3.Connection)
    return connection


@contextmanager
def transaction(db: Connection, files: StoreFiles) -> Iterator[None]:
    """Begin a transaction, which is committed when the block ends.

    The commit lock is held until the commit has returned, with any checkpoint that SQLite makes.
    """
    with ExitStack() as after_commit, db.begin():
        after_commit.enter_context(locks.commit_lock(files.wal))
        yield


def copy(source: sqlite3.Connection, target: Path) -> None:
    """Copy a store as of one moment, into one file that needs no others."""
    with closing(sqlite3.connect(target)) as db:
        source.backup(db)
        db.execute("PRAGMA journal_mode = DELETE")


# Formats


def format_version(path: Path) -> int:
    """The number of a store's format, or 0 if the store is missing or empty."""
    if not path.exists():
        return 0
    with open_read_only(path) as db:
        return _read_format_version(path, db)


def _read_format_version(path: Path, db: sqlite3.Connection) -> int:
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if not tables:
        return 0
    if "alembic_version" not in tables:
        raise StoreError(f"{path} is a database, but not gamed's")
    (version,) = db.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if version not in map(str, range(1, CURRENT_FORMAT + 1)):
        raise StoreError(
            f"{path} was written by a newer gamed (format {version}; this one knows up to "
            f"{CURRENT_FORMAT}). Upgrade gamed. Nothing was changed."
        )
    return int(version)


def migrate(path: Path) -> None:
    """Create the store or bring it to the current format, wholly or not at all.

    The caller must hold `locks.folder_lock`.
    """
    if path.exists():
        _upgrade(path)
    else:
        # It is made under another name, so a crash leaves nothing that looks like a damaged store.
        with replacing(StoreFiles(path).main) as scratch:
            _upgrade(scratch)


def _upgrade(path: Path) -> None:
    version = format_version(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")  # A restored backup isn't in that mode yet.
    if version == CURRENT_FORMAT:
        return
    from alembic import command, config  # It is slow to import, and seldom needed.

    alembic_config = config.Config()
    alembic_config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with connected(path, write=True) as connection, connection.begin():
        alembic_config.attributes["connection"] = connection
        command.upgrade(alembic_config, str(CURRENT_FORMAT))


# Access for commands


@contextmanager
def open_unmigrated(path: Path, *, write: bool = False) -> Iterator[Connection]:
    """Connect to a store or a backup in the format that it has, even while a daemon is running.

    If the store's files are swapped meanwhile, what was read can't be trusted, and the block ends
    with a `StoreError`.
    """
    files = StoreFiles(path)
    is_backup = path.name != FILE_NAME
    if is_backup or checks.check_daemon_has_same_files(files) is locks.OwnerLocation.NOBODY:
        checks.check_files_belong_together(files)
    if not path.exists():
        raise StoreError(f"{path.parent} holds no results")
    if not format_version(path):
        raise StoreError(f"{path} holds no results")
    if write and not files.writable():
        raise StoreError(f"{path} is read-only for this user")
    mode = _OpenMode.READ_WRITE if files.writable() else _read_only_mode(files)
    takes_no_locks = mode in (_OpenMode.MAIN_FILE_ONLY, _OpenMode.PRIVATE_INDEX)
    fingerprint = files.fingerprint()
    with connected(path, write=write, mode=mode) as db:
        checks.check_no_match_missing(files, sqlite_connection(db))
        inodes = files.inodes()
        yield db
        checks.check_files_not_replaced(files, inodes, fingerprint if takes_no_locks else None)


@contextmanager
def open_for_command(folder: Path, *, write: bool = False) -> Iterator[Connection]:
    """Give a command a connection to a store in the current format. Raises `StoreError`.

    An older store is migrated only in order to write to it. Otherwise a migrated copy is read,
    because the store may be read-only, or in use by the release that wrote it.
    """
    path = folder / FILE_NAME
    with as_store_error(path), ExitStack() as stack:
        db = stack.enter_context(open_unmigrated(path, write=write))
        if _read_format_version(path, sqlite_connection(db)) == CURRENT_FORMAT:
            yield db
        elif write:
            stack.close()
            with locks.folder_lock(folder):
                migrate(path)
            yield stack.enter_context(open_unmigrated(path, write=True))
        else:
            with TemporaryDirectory(prefix="gamed-") as scratch:
                migrated = Path(scratch, FILE_NAME)
                with as_store_error(migrated):
                    copy(sqlite_connection(db), migrated)
                    migrate(migrated)
                stack.close()
                with connected(migrated) as db:
                    yield db
