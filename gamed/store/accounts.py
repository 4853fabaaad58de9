"""Adding, changing and listing the stored accounts.

Each change returns the token hashes of all accounts by name, for the daemon to load.
"""

import time

from sqlalchemy import Connection, delete, insert, select, update

from gamed.store.reads import token_hashes
from gamed.store.schema import accounts


def add(db: Connection, name: str, token_hash: str) -> dict[str, str]:
    db.execute(insert(accounts).values(name=name, token_hash=token_hash, created=time.time()))
    return token_hashes(db)


def rotate(db: Connection, name: str, token_hash: str) -> dict[str, str]:
    db.execute(update(accounts).where(accounts.c.name == name).values(token_hash=token_hash))
    return token_hashes(db)


def remove(db: Connection, name: str) -> dict[str, str]:
    db.execute(delete(accounts).where(accounts.c.name == name))
    return token_hashes(db)


def listing(db: Connection) -> list[tuple[str, float]]:
    """Each account's name and when it was added, in order of name."""
    query = select(accounts.c.name, accounts.c.created).order_by(accounts.c.name)
    return [(name, created) for name, created in db.execute(query)]
