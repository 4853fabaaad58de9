"""Marking the matches that a tournament's `--redo` has replaced.

Each entrant has an edition, which a redo raises. A match's fixture key records the editions that
played it, and the match is replaced once any of its entrants has a later one.
"""

import json
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from sqlalchemy import Connection, func, select, update

from gamed.core.record import Record, Status
from gamed.store import ratings, reads, rows, writes
from gamed.store.schema import logs, matches, tournaments

Editions = Mapping[str, int]
"""Entrants' editions, by name. An entrant that is left out has the first, which is 0."""

_PAGE = 200


class _Entry(msgspec.Struct):
    name: str
    edition: int = 0


class _Charter(msgspec.Struct):
    """As much of a stored charter as is needed here."""

    entries: list[_Entry]


def stored_editions(db: Connection, tournament: str) -> Editions:
    text = db.scalar(select(tournaments.c.charter).where(tournaments.c.name == tournament))
    entries = msgspec.json.decode(text, type=_Charter).entries if text else []
    return {entry.name: entry.edition for entry in entries}


def is_replaced(key: str, editions: Editions) -> bool:
    """A key is the JSON `[stage, opening, names]`, and then their editions unless all are 0."""
    (_, _, names), end = json.JSONDecoder().raw_decode(key)
    played_by = json.loads(key[end:]) if key[end:] else [0] * len(names)
    return any(editions.get(name, 0) > own for name, own in zip(names, played_by, strict=True))


def mark(db: Connection, tournament: str, editions: Editions) -> None:
    """Mark the matches that these editions replace, and take them out of the players' figures.

    Call it just before the charter with these editions is saved, in the same transaction. It reads
    no match unless an edition differs from the stored one.
    """
    if not any(editions.values()) or editions == stored_editions(db, tournament):
        return
    keys = select(matches.c.number, func.json_extract(matches.c.fixture, "$.key")).where(
        matches.c.tournament == tournament, ~matches.c.replaced
    )
    numbers = [number for number, key in db.execute(keys) if is_replaced(key, editions)]
    for first in range(0, len(numbers), _PAGE):
        page = matches.c.number.in_(numbers[first : first + _PAGE])
        db.execute(update(matches).where(page).values(replaced=True))
        finished = select(matches).where(page, matches.c.status == Status.FINISHED)
        _uncount(db, reads.records(db, finished))


def _uncount(db: Connection, records: list[Record]) -> None:
    figures = writes.load_figures(db, {key for record in records for key in writes.keys(record)})
    wanted = logs.c.match.in_([record.number for record in records])
    moves = dict(db.execute(select(logs.c.match, logs.c.data).where(wanted)).all())
    for record in records:
        if record.number in moves:
            with suppress(ValueError):  # Damaged moves are no reason to refuse a redo.
                record.log = rows.to_log(moves[record.number])
        ratings.uncount(record, [figures[key] for key in writes.keys(record)])
    writes.save_figures(db, figures.values())
