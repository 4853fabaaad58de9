"""Loading and saving the names of the arenas that the operator has paused."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select

from gamed.store.schema import pauses


def load(db: Connection) -> frozenset[str]:
    return frozenset(db.scalars(select(pauses.c.name)))


def save(db: Connection, names: Iterable[str]) -> None:
    db.execute(delete(pauses))
    for name in names:
        db.execute(insert(pauses).values(name=name))
