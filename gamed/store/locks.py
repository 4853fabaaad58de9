"""Keeping two gamed processes out of each other's way, on a local disk or on NFS.

Whoever owns a data folder holds two locks: on the folder itself, and on a file in it. On NFS, a
folder's lock is known only to the host that took it, and a file's lock to every host. So the file
keeps a second daemon out, and the pair tells a command whether the daemon is on its own host. That
matters because SQLite's processes share memory, and so must all be on one host.

NFS gives an exclusive lock only on a file that is open for writing.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from gamed.store.errors import StoreError
from gamed.store.layout import FILE_NAME, StoreFiles

LOCK_FILE = "gamed.lock"

# `find_owner` holds a lock for an instant, and that must not turn a daemon away.
_OWNER_PATIENCE = 0.25
_COMMIT_PATIENCE = 5


class Owner(Enum):
    """Where the process that owns a data folder is."""

    NOBODY = auto()
    THIS_HOST = auto()
    OTHER_HOST = auto()


def in_use(folder: Path) -> StoreError:
    return StoreError(f"{folder} is in use by another gamed; stop that, or choose another data_dir")


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other daemons out of it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as files:
        for path, flags in (
            (folder, os.O_RDONLY),
            (folder / LOCK_FILE, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW),
        ):
            file = os.open(path, flags, 0o666)
            files.callback(os.close, file)
            if not _lock(file, _OWNER_PATIENCE):
                raise in_use(folder)
        StoreFiles(folder / FILE_NAME).give_to_owner(folder / LOCK_FILE)
        yield


def find_owner(folder: Path) -> Owner:
    """This writes nothing, so it works in a read-only folder."""
    # An owner locks the folder first and unlocks it last. Looking at the folder on both sides of
    # the file keeps one that is starting or stopping here from being taken for another host's.
    if _is_locked(folder):
        return Owner.THIS_HOST
    if not _is_locked(folder / LOCK_FILE):
        return Owner.NOBODY
    return Owner.THIS_HOST if _is_locked(folder) else Owner.OTHER_HOST


@contextmanager
def commit_lock(log: Path) -> Iterator[None]:
    """Keep one gamed's commit apart from another's checkpoint.

    Before 3.51.3, SQLite can damage the database when those two meet (its WAL-reset bug). The
    lock is on the log, where SQLite has none that closing the file would drop.
    """
    with ExitStack() as files:
        with suppress(FileNotFoundError):  # A backup has no log.
            file = files.enter_context(log.open("r+b", buffering=0))
            if not _lock(file.fileno(), _COMMIT_PATIENCE):
                raise OSError(f"another gamed has been writing to it for {_COMMIT_PATIENCE} s")
        yield


def _lock(file: int, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        except OSError as error:
            why = f"its file system gives no locks ({error.strerror}); use a folder on a local disk"
            raise OSError(why) from None
        else:
            return True


def _is_locked(path: Path) -> bool:
    with suppress(OSError):  # Nobody holds a lock that is missing or can't be had at all.
        file = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(file)
    return False
