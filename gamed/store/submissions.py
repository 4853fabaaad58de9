"""The stored authors and submissions of tournaments.

A submitted file is kept in the store itself, in parts, under its hash. So it is as safe from a
crash as a result is, and a backup has it.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
from sqlalchemy import Connection, delete, exists, select, update
from sqlalchemy.dialects.sqlite import insert

from gamed.store.errors import StoreError
from gamed.store.schema import authors, file_parts, submissions

PART_SIZE = 256 * 1024

_ALL_BUT_THE_LOG = [column for column in submissions.c if column.name != "log"]


class Submission(msgspec.Struct, kw_only=True):
    """A file or a URL that an account sent to a tournament. Its log is read only when needed."""

    id: int = 0
    """The key of its row, once it is stored."""
    tournament: str
    author: str
    version: int | None = None
    """Its number among its author's, from 1. It has none until its files have been looked at."""
    received: float
    chosen: float
    """When its author last sent it, or went back to it. The latest chosen that passed plays."""
    chosen_in_time: float | None = None
    """If it was chosen again during an extension, when it had last been chosen before that."""
    file_name: str | None = None
    file_hash: str | None = None
    size: int = 0
    url: str | None = None
    from_own_host: bool = False
    """It was sent from the daemon's own host, so its URL may lead there."""
    version_hash: str | None = None
    passed: bool | None = None
    """The verdict of its check, or None while that is to come."""
    check_match: str | None = None

    def last_chosen_by(self, moment: float) -> float | None:
        times = (at for at in (self.chosen, self.chosen_in_time) if at and at <= moment)
        return next(times, None)


class StoredAuthor(msgspec.Struct, kw_only=True):
    """An account that has joined a tournament, or submitted to it."""

    tournament: str
    name: str
    extended_to: float | None = None
    withdrawn: bool = False


def load(db: Connection, tournament: str) -> tuple[list[StoredAuthor], list[Submission]]:
    """A tournament's authors, and their submissions in the order in which they were stored."""
    author_rows = db.execute(select(authors).where(authors.c.tournament == tournament))
    query = select(*_ALL_BUT_THE_LOG).where(submissions.c.tournament == tournament)
    return (
        [StoredAuthor(**row) for row in author_rows.mappings()],
        [Submission(**row) for row in db.execute(query.order_by(submissions.c.id)).mappings()],
    )


def logs(db: Connection, tournament: str, author: str) -> dict[int, str]:
    """The log of each of an author's versions."""
    query = select(submissions.c.version, submissions.c.log).where(
        submissions.c.tournament == tournament, submissions.c.author == author
    )
    return dict(db.execute(query).all())


def save_author(db: Connection, author: StoredAuthor) -> None:
    values = msgspec.structs.asdict(author)
    statement = insert(authors).values(values)
    db.execute(statement.on_conflict_do_update(list(authors.primary_key), set_=values))


def add(db: Connection, submission: Submission) -> int:
    """Store a new submission, whose file must be stored already, and return its id."""
    author = {"tournament": submission.tournament, "name": submission.author, "withdrawn": False}
    db.execute(insert(authors).values(author).on_conflict_do_nothing())
    statement = insert(submissions).values(
        msgspec.structs.asdict(submission) | {"id": None, "log": ""}
    )
    return db.execute(statement).lastrowid


def change(db: Connection, submission: Submission, **values: object) -> None:
    db.execute(update(submissions).where(submissions.c.id == submission.id).values(values))


def remove(db: Connection, submission: Submission) -> None:
    """Forget a submission that turned out to be a copy of an earlier one."""
    db.execute(delete(submissions).where(submissions.c.id == submission.id))


# The files


def add_part(db: Connection, file_hash: str, number: int, data: bytes) -> None:
    statement = insert(file_parts).values(file_hash=file_hash, part=number, data=data)
    replacement = {"data": statement.excluded.data}  # That mends a copy that was damaged.
    db.execute(statement.on_conflict_do_update(["file_hash", "part"], set_=replacement))


def drop_unused_file(db: Connection, file_hash: str) -> None:
    is_used = exists().where(submissions.c.file_hash == file_hash)
    db.execute(delete(file_parts).where(file_parts.c.file_hash == file_hash, ~is_used))


def drop_unused_files(db: Connection) -> None:
    """Drop the files that belong to no submission, as after a crash while one was stored."""
    used = select(submissions.c.file_hash).where(submissions.c.file_hash.is_not(None))
    db.execute(delete(file_parts).where(file_parts.c.file_hash.not_in(used)))


def write_file(db: Connection, submission: Submission, target: Path) -> None:
    """Write out a submitted file. Raises `StoreError` if it is damaged, or OSError."""
    with target.open("wb") as file:
        for data in _checked_parts(db, submission):
            file.write(data)


def audit(db: Connection) -> Iterator[str]:
    """Yield a message for each submitted file that is missing or altered."""
    query = select(*_ALL_BUT_THE_LOG).where(submissions.c.file_hash.is_not(None))
    for row in db.execute(query).mappings().all():
        try:
            for _ in _checked_parts(db, Submission(**row)):
                pass
        except StoreError as error:
            yield str(error)


def _checked_parts(db: Connection, submission: Submission) -> Iterator[bytes]:
    query = select(file_parts.c.data).where(file_parts.c.file_hash == submission.file_hash)
    digest = hashlib.sha256()
    for data in db.scalars(query.order_by(file_parts.c.part)):
        digest.update(data)
        yield data
    if digest.hexdigest() != submission.file_hash:
        which = f"version {submission.version} of {submission.author} in {submission.tournament}"
        raise StoreError(f"the stored file of {which} is damaged or missing")
