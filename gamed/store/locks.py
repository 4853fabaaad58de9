"""Keeping two gamed processes out of each other's way, on a local disk or on NFS.

The process that writes results to a data folder is its owner. It holds two locks: one on the folder
itself, and one on a file in it. On NFS, a folder's lock is known only to the host that took it,
and a file's lock to every host. So the file's lock keeps a second daemon out, and the two together
tell a command whether the daemon is on the same host. That matters because all the processes that
use an SQLite database share memory, and so must be on one host.

Files are opened for writing in order to lock them, because NFS gives no exclusive lock otherwise.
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

# A daemon waits a little for the lock, because `find_owner` in a command holds it for an instant.
_FOLDER_LOCK_TIMEOUT = 0.25
_COMMIT_LOCK_TIMEOUT = 5


class OwnerLocation(Enum):
    """Where the process that owns a data folder is."""

    NOBODY = auto()
    THIS_HOST = auto()
    OTHER_HOST = auto()


def in_use_error(folder: Path) -> StoreError:
    return StoreError(f"{folder} is in use by another gamed; stop that, or choose another data_dir")


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Make the folder if it is missing, and be its owner for as long as the block lasts."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        for path, flags in (
            (folder, os.O_RDONLY),
            (folder / LOCK_FILE, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW),
        ):
            descriptor = os.open(path, flags, 0o666)
            cleanup.callback(os.close, descriptor)
            if not _try_to_lock(descriptor, _FOLDER_LOCK_TIMEOUT):
                raise in_use_error(folder)
        StoreFiles(folder / FILE_NAME).chown_like_store(folder / LOCK_FILE)
        yield


def find_owner(folder: Path) -> OwnerLocation:
    """Find out where the folder's owner is. This writes nothing, so the folder may be read-only."""
    # An owner locks the folder first and unlocks it last. The folder is checked both before and
    # after the file, or an owner that is starting or stopping here could seem to be elsewhere.
    if _is_locked(folder):
        return OwnerLocation.THIS_HOST
    if not _is_locked(folder / LOCK_FILE):
        return OwnerLocation.NOBODY
    return OwnerLocation.THIS_HOST if _is_locked(folder) else OwnerLocation.OTHER_HOST


@contextmanager
def commit_lock(wal: Path) -> Iterator[None]:
    """Keep one gamed process from committing while another checkpoints.

    Before 3.51.3, SQLite can damage the database when those two meet (its WAL-reset bug). The lock
    is taken on the WAL because SQLite has no locks of its own there, which closing would drop.
    """
    with ExitStack() as cleanup:
        with suppress(FileNotFoundError):  # A backup has no WAL.
            file = cleanup.enter_context(wal.open("r+b", buffering=0))
            if not _try_to_lock(file.fileno(), _COMMIT_LOCK_TIMEOUT):
                raise OSError(f"another gamed has been writing to it for {_COMMIT_LOCK_TIMEOUT} s")
        yield


def _try_to_lock(descriptor: int, timeout: float) -> bool:
    """Take an exclusive lock, or return False if someone else holds it for too long."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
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
    with suppress(OSError):  # A file that is missing, or that can't be locked, is not locked.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
    return False
