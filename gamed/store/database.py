"""Opening a store: its connections, its format, and access for commands."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Engine, QueuePool, create_engine, event

from gamed.store import checks, locks
from gamed.store.errors import StoreError as StoreError
from gamed.store.errors import explained
from gamed.store.layout import FILE_NAME as FILE_NAME
from gamed.store.layout import StoreFiles
from gamed.util.files import replacing

_MIGRATIONS = Path(__file__).with_name("migrations")
VERSION = len(list(_MIGRATIONS.glob("versions/v*.py")))

LOG_LIMIT = 16 * 2**20
"""SQLite cuts a longer log back to this many bytes."""

_READ_WRITE = "mode=rw"
_READ_ONLY = "mode=ro"
_MAIN_FILE_ONLY = "immutable=1"
_PRIVATE_INDEX = "mode=ro&vfs=unix-none"


def _open(path: Path, options: str, patience: float = 30) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=patience,
        isolation_level=None,  # Or the driver would leave reads and DDL outside transactions.
        check_same_thread=False,
    )
    if options == _PRIVATE_INDEX:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # The index then stays in memory.
    return connection


def _read_only_options(files: StoreFiles) -> str:
    """How to read a store without writing to it, which depends on the files that are there."""
    if files.log.exists() and files.index.exists():
        return _READ_ONLY
    if files.log_size():
        return _READ_ONLY if files.writable() else _PRIVATE_INDEX
    return _MAIN_FILE_ONLY


def inspect(path: Path) -> closing[sqlite3.Connection]:
    """A connection that changes neither the main file nor the log, even when it closes."""
    return closing(_open(path, _read_only_options(StoreFiles(path))))


def connect(
    path: Path, *, write: bool = False, patience: float = 5.0, options: str = _READ_WRITE
) -> Engine:
    """An engine on a file that exists. A writer's transactions take the write lock up front."""

    def open_file() -> sqlite3.Connection:
        connection = _open(path, options, patience)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA journal_size_limit = {LOG_LIMIT}")
        connection.execute(f"PRAGMA query_only = {not write}")
        return connection

    engine = create_engine("sqlite://", creator=open_file, poolclass=QueuePool)
    begin = "BEGIN IMMEDIATE" if write else "BEGIN"
    event.listen(engine, "begin", lambda db: driver(db).execute(begin))
    return engine


@contextmanager
def connected(
    path: Path, *, write: bool = False, options: str = _READ_WRITE
) -> Iterator[Connection]:
    """One connection, for as long as the block lasts."""
    engine = connect(path, write=write, patience=30, options=options)
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def driver(db: Connection) -> sqlite3.Connection:
    connection = db.connection.driver_connection
    assert isinstance(connection, sqlite3.Connection)
    return connection


@contextmanager
def transaction(db: Connection, files: StoreFiles) -> Iterator[None]:
    """Write, and hold the commit lock until the commit and any checkpoint after it are over."""
    with ExitStack() as after_commit, db.begin():
        after_commit.enter_context(locks.commit_lock(files.log))
        yield


def copy(source: sqlite3.Connection, target: Path) -> None:
    """Copy a store as of one moment, into one file that needs no others."""
    with closing(sqlite3.connect(target)) as db:
        source.backup(db)
        db.execute("PRAGMA journal_mode = DELETE")


def version(path: Path) -> int:
    """The format of the data, or 0 for none. Reading it changes nothing."""
    if not path.exists():
        return 0
    with inspect(path) as db:
        return _version(path, db)


def _version(path: Path, db: sqlite3.Connection) -> int:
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
    """Create the file or bring it up to date, wholly or not at all. Own the folder first."""
    if path.exists():
        _upgrade(path, to)
    else:
        # It is made under another name, so a crash leaves nothing that looks like a damaged store.
        with replacing(StoreFiles(path).main) as scratch:
            _upgrade(scratch, to)


def _upgrade(path: Path, to: int) -> None:
    found = version(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = WAL")  # A restored backup isn't in that mode yet.
    if found == to:
        return
    from alembic import command, config  # Slow to import, and seldom needed.

    settings = config.Config()
    settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with connected(path, write=True) as connection, connection.begin():
        settings.attributes["connection"] = connection
        command.upgrade(settings, str(to))


@contextmanager
def in_any_format(path: Path, *, write: bool = False) -> Iterator[Connection]:
    """A command's connection to a store or a backup as it is, whether or not a daemon is running.

    If the store's files are swapped meanwhile, what was read can't be trusted, and the block ends
    with a `StoreError`.
    """
    files = StoreFiles(path)
    if path.name != FILE_NAME or checks.check_shared_with_owner(files) is locks.Owner.NOBODY:
        checks.check_files_match(files)
    if not path.exists():
        raise StoreError(f"{path.parent} holds no results")
    if not version(path):
        raise StoreError(f"{path} holds no results")
    if write and not files.writable():
        raise StoreError(f"{path} is read-only for this user")
    options = _READ_WRITE if files.writable() else _read_only_options(files)
    takes_no_locks = options in (_MAIN_FILE_ONLY, _PRIVATE_INDEX)
    fingerprint = files.fingerprint()
    with connected(path, write=write, options=options) as db:
        checks.check_none_missing(files, driver(db))
        inodes = files.inodes()
        yield db
        checks.check_same_files(files, inodes, fingerprint if takes_no_locks else None)


@contextmanager
def beside_daemon(folder: Path, *, write: bool = False) -> Iterator[Connection]:
    """A command's connection to a store in the current format.

    An older store is migrated only in order to write to it. It is read through a migrated copy,
    since it may be read-only, or in use by the release that wrote it.
    """
    path = folder / FILE_NAME
    with explained(path), ExitStack() as stack:
        db = stack.enter_context(in_any_format(path, write=write))
        if _version(path, driver(db)) == VERSION:
            yield db
        elif write:
            stack.close()
            with locks.owning(folder):
                migrate(path)
            yield stack.enter_context(in_any_format(path, write=True))
        else:
            with TemporaryDirectory(prefix="gamed-") as scratch:
                migrated = Path(scratch, FILE_NAME)
                with explained(migrated):
                    copy(driver(db), migrated)
                    migrate(migrated)
                stack.close()
                with connected(migrated) as db:
                    yield db
