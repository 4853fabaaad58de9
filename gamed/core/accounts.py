"""Accounts in memory: which name each token belongs to, and which names are reserved.

Only hashes of the tokens are kept. A token is 160 random bits, so a fast hash is safe.
"""

import hashlib
import secrets
import unicodedata

from gamed.util.invisible import without_invisible
from gamed.util.text import TOKEN_PREFIX


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(20)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def folded(name: str) -> str:
    """A key that is the same for names which differ only in letter case or width."""
    return unicodedata.normalize("NFKC", name).casefold()


def appearance(name: str) -> str:
    """A key that is the same for names which look alike: `folded`, less invisible characters."""
    return folded(without_invisible(name)).strip()


class Accounts:
    """A copy of the stored accounts, so that a login needs no query to the database."""

    def __init__(self) -> None:
        self._owners: dict[str, str] = {}
        self._names: set[str] = set()
        self._by_appearance: dict[str, str] = {}

    def load(self, hashes: dict[str, str]) -> None:
        """Replace all accounts, given each name's token hash."""
        self._owners = {digest: name for name, digest in hashes.items()}
        self._names = set(hashes)
        self._by_appearance = {appearance(name): name for name in hashes}

    def owner(self, token: str) -> str | None:
        return self._owners.get(token_hash(token))

    def find(self, name: str) -> str | None:
        """The account that has this name, or a name that looks like it."""
        # A store from an older release may have two accounts that look the same.
        return name if name in self._names else self._by_appearance.get(appearance(name))

    def reserves(self, name: str) -> bool:
        return bool(self._names) and appearance(name) in self._by_appearance
