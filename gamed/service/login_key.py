"""The key that signs browsers' logins. It is kept out of the store, and so out of backups."""

import secrets
from contextlib import suppress
from pathlib import Path

from gamed.util.files import replacing

_FILE_NAME = "login.key"
_SIZE = 32


def load_or_make(data_folder: Path) -> bytes:
    """Read the key, or make a new one, which ends every login. This blocks."""
    path = data_folder / _FILE_NAME
    with suppress(OSError):
        if len(key := path.read_bytes()) == _SIZE:
            return key
    key = secrets.token_bytes(_SIZE)
    with suppress(OSError), replacing(path) as scratch:  # A full disk must not stop the start.
        scratch.write_bytes(key)
    return key
