"""Marking the matches that a tournament's `--redo` has replaced, so that they stop counting.

Each entrant has an edition, which starts at 0 and goes up by one with each redo. A match's fixture
key records the editions that played it, and the match is replaced once any of its entrants has a
later one. In a knockout, a redo can also send someone else through to the next round. The stored
tournament then lists the keys of the matches that are no longer in its bracket.
"""

import json
from contextlib import suppress

import msgspec
from sqlalchemy import Connection, func, select, update

from gamed.core.record import Record, Status
from gamed.store import ratings, reads, rows, writes
from gamed.store.schema import logs, matches, tournaments

_BATCH_SIZE = 200


class Redos(msgspec.Struct):
    """What a tournament's redos have changed, which decides whether a match is replaced."""

    editions: dict[str, int] = {}
    """The edition of each entrant, by name. An entrant that is left out has edition 0."""
    out_of_bracket: frozenset[str] = frozenset()
    """The fixture keys of a knockout's matches that are no longer in its bracket."""

    def replaces(self, fixture_key: str) -> bool:
        """Say whether the match with this key is replaced.

        A key is the JSON `[stage, opening, names]`. Unless all the entrants played as edition 0,
        a JSON list of their editions follows.
        """
        (_, _, names), end = json.JSONDecoder().raw_decode(fixture_key)
        suffix = fixture_key[end:]
        played_editions = json.loads(suffix) if suffix else [0] * len(names)
        for name, played_edition in zip(names, played_editions, strict=True):
            if self.editions.get(name, 0) > played_edition:
                return True
        return fixture_key in self.out_of_bracket


class _EntrantEdition(msgspec.Struct):
    name: str
    edition: int = 0


class _TournamentEditions(msgspec.Struct):
    """The fields of a stored tournament's JSON that say what was redone."""

    entries: list[_EntrantEdition]
    out_of_bracket: frozenset[str] = frozenset()


def load_redos(db: Connection, tournament: str) -> Redos:
    text = db.scalar(select(tournaments.c.charter).where(tournaments.c.name == tournament))
    if not text:
        return Redos()
    stored = msgspec.json.decode(text, type=_TournamentEditions)
    editions = {entrant.name: entrant.edition for entrant in stored.entries}
    return Redos(editions, stored.out_of_bracket)


def mark(db: Connection, tournament: str, redos: Redos) -> None:
    """Mark exactly the matches that `redos` replaces, and correct their players' statistics.

    Call this just before saving the tournament, in the same transaction. It reads no match unless
    `redos` differs from what is stored.
    """
    if not any(redos.editions.values()) or redos == load_redos(db, tournament):
        return
    fixture_key = func.json_extract(matches.c.fixture, "$.key")
    marks = select(matches.c.number, fixture_key, matches.c.replaced).where(
        matches.c.tournament == tournament
    )
    wrongly_marked = [
        number for number, key, marked in db.execute(marks) if redos.replaces(key) != marked
    ]
    for start in range(0, len(wrongly_marked), _BATCH_SIZE):
        in_batch = matches.c.number.in_(wrongly_marked[start : start + _BATCH_SIZE])
        db.execute(update(matches).where(in_batch).values(replaced=~matches.c.replaced))
        finished = select(matches).where(in_batch, matches.c.status == Status.FINISHED)
        _correct_stats(db, reads.records(db, finished))


def _correct_stats(db: Connection, records: list[Record]) -> None:
    """Correct the players' statistics for matches whose marks have just changed."""
    keys = {key for record in records for key in ratings.player_keys(record)}
    stats = writes.load_stats(db, keys)
    numbers = [record.number for record in records]
    query = select(logs.c.match, logs.c.data).where(logs.c.match.in_(numbers))
    log_data = dict(db.execute(query).all())
    for record in records:
        if record.number in log_data:
            with suppress(ValueError):  # Damaged moves are no reason to refuse a redo.
                record.log = rows.to_log(log_data[record.number])
        seat_stats = [stats[key] for key in ratings.player_keys(record)]
        if record.replaced:
            ratings.uncount_match(record, seat_stats)
        else:  # A second redo has brought the match back into the bracket.
            ratings.count_match(record, seat_stats)
    writes.save_stats(db, stats.values())
