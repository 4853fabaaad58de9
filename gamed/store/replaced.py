"""Marking the matches that a tournament's `--redo` has replaced.

Each entrant has an edition, which a redo raises. A match's fixture key records the editions that
played it, and the match is replaced once any of its entrants has a later one. In a knockout, a redo
can also send someone else through. The charter then lists the matches that left the bracket.
"""

import json
from contextlib import suppress

import msgspec
from sqlalchemy import Connection, func, select, update

from gamed.core.record import Record, Status
from gamed.store import ratings, reads, rows, writes
from gamed.store.schema import logs, matches, tournaments

_PAGE = 200


class Redone(msgspec.Struct):
    """What a tournament's redos have changed."""

    editions: dict[str, int] = {}
    """By entrant. One that is left out has the first, which is 0."""
    out_of_bracket: frozenset[str] = frozenset()

    def replaces(self, key: str) -> bool:
        """A key is the JSON `[stage, opening, names]`, and then their editions unless all are 0."""
        (_, _, names), end = json.JSONDecoder().raw_decode(key)
        played_by = json.loads(key[end:]) if key[end:] else [0] * len(names)
        seats = zip(names, played_by, strict=True)
        later = any(self.editions.get(name, 0) > own for name, own in seats)
        return later or key in self.out_of_bracket


class _Entry(msgspec.Struct):
    name: str
    edition: int = 0


class _Charter(msgspec.Struct):
    """As much of a stored charter as is needed here."""

    entries: list[_Entry]
    out_of_bracket: frozenset[str] = frozenset()


def stored(db: Connection, tournament: str) -> Redone:
    text = db.scalar(select(tournaments.c.charter).where(tournaments.c.name == tournament))
    if not text:
        return Redone()
    charter = msgspec.json.decode(text, type=_Charter)
    return Redone({own.name: own.edition for own in charter.entries}, charter.out_of_bracket)


def mark(db: Connection, tournament: str, redone: Redone) -> None:
    """Make the marks agree with `redone`, and the players' figures with the marks.

    Call it just before the charter is saved, in the same transaction. It reads no match unless
    something differs from the stored charter.
    """
    if not any(redone.editions.values()) or redone == stored(db, tournament):
        return
    key = func.json_extract(matches.c.fixture, "$.key")
    marks = select(matches.c.number, key, matches.c.replaced)
    found = db.execute(marks.where(matches.c.tournament == tournament))
    numbers = [number for number, own, marked in found if redone.replaces(own) != marked]
    for first in range(0, len(numbers), _PAGE):
        page = matches.c.number.in_(numbers[first : first + _PAGE])
        db.execute(update(matches).where(page).values(replaced=~matches.c.replaced))
        finished = select(matches).where(page, matches.c.status == Status.FINISHED)
        _recount(db, reads.records(db, finished))


def _recount(db: Connection, records: list[Record]) -> None:
    """A match that a second redo brings back into the bracket counts again."""
    figures = writes.load_figures(db, {key for record in records for key in writes.keys(record)})
    wanted = logs.c.match.in_([record.number for record in records])
    moves = dict(db.execute(select(logs.c.match, logs.c.data).where(wanted)).all())
    for record in records:
        if record.number in moves:
            with suppress(ValueError):  # Damaged moves are no reason to refuse a redo.
                record.log = rows.to_log(moves[record.number])
        change = ratings.uncount if record.replaced else ratings.count
        change(record, [figures[key] for key in writes.keys(record)])
    writes.save_figures(db, figures.values())
