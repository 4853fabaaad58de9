"""Accounts in memory: which name each token belongs to, and which names are reserved.

Only hashes of the tokens are kept. A token is 160 random bits, so a fast hash is safe.

A browser keeps a *login* in place of the token. It is signed together with the token's hash, so it
stands for the token until that is rotated, and the token can't be worked out from it.
"""

import hashlib
import hmac
import secrets
import time
from collections.abc import Collection

from gamed.util.invisible import without_invisible
from gamed.util.text import TOKEN_PREFIX, folded

LOGIN_LIFETIME = 120 * 86400
_LOGIN_PREFIX = "login."


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(20)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def appearance(name: str) -> str:
    """A key that is the same for names which look alike: `folded`, less invisible characters."""
    return folded(without_invisible(name)).strip()


class Accounts:
    """A copy of the stored accounts, so that a login needs no query to the database."""

    def __init__(self) -> None:
        self._owners: dict[str, str] = {}
        self.login_key = secrets.token_bytes(32)
        """The daemon replaces this by one that it keeps, so that logins outlast a restart."""
        self._hashes: dict[str, str] = {}
        self._signed_up: Collection[str] = ()
        self._by_appearance: dict[str, str] = {}

    def load(self, hashes: dict[str, str], signed_up: Collection[str] = ()) -> None:
        """Replace all accounts, given each name's token hash, and those that made themselves."""
        self._owners = {digest: name for name, digest in hashes.items()}
        self._hashes, self._signed_up = hashes, signed_up
        self._by_appearance = {appearance(name): name for name in hashes}

    def owner(self, token: str) -> str | None:
        """The account that this token or login belongs to."""
        if not token.startswith(_LOGIN_PREFIX):
            return self._owners.get(token_hash(token))
        try:
            _, encoded_name, expiry, _ = token.split(".")
            name, expires = bytes.fromhex(encoded_name).decode(), int(expiry)
        except ValueError:
            return None
        if name not in self._hashes or expires < time.time():
            return None
        is_right = hmac.compare_digest(
            token.encode(errors="replace"), self._login(name, expires).encode()
        )
        return name if is_right else None

    def new_login(self, name: str) -> str:
        return self._login(name, int(time.time()) + LOGIN_LIFETIME)

    def signed_up(self, name: str) -> bool:
        return name in self._signed_up

    def find(self, name: str) -> str | None:
        """The account that has this name, or a name that looks like it."""
        # A store from an older release may have two accounts that look the same.
        return name if name in self._hashes else self._by_appearance.get(appearance(name))

    def reserves(self, name: str) -> bool:
        return bool(self._hashes) and appearance(name) in self._by_appearance

    def _login(self, name: str, expires: int) -> str:
        signature = hmac.new(self.login_key, f"{self._hashes[name]} {expires}".encode(), "sha256")
        return f"{_LOGIN_PREFIX}{name.encode().hex()}.{expires}.{signature.hexdigest()}"
