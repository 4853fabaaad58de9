"""Marking the matches that a tournament's `--redo` has replaced, so that they stop counting.

Each entrant has a count of its redos. A match's fixture key records the counts that its entrants
had when they played it, and the match is replaced once any of them has a higher one.

In a knockout, a redo can also send someone else through to the next round. The stored tournament
then lists the keys of the matches that are no longer in its bracket.
"""

import json
from contextlib import suppress

import msgspec
from sqlalchemy import Connection, func, select, update

from gamed.core.record import Record
from gamed.store import ratings, reads, rows, writes
from gamed.store.schema import logs, matches, tournaments

_BATCH_SIZE = 200


class Redos(msgspec.Struct):
    """What a tournament's redos have changed, which decides whether a match is replaced."""

    redo_counts: dict[str, int] = {}
    """By name. An entrant that is left out has never been redone."""
    out_of_bracket: frozenset[str] = frozenset()
    """The fixture keys of a knockout's matches that are no longer in its bracket."""

    def replaces(self, fixture_key: str) -> bool:
        """Say whether the match with this key is replaced.

        A key is the JSON `[round, opening, names]`. If any of the entrants had been redone, a JSON
        list of their counts follows.
        """
        (_, _, names), end = json.JSONDecoder().raw_decode(fixture_key)
        suffix = fixture_key[end:]
        counts_when_played = json.loads(suffix) if suffix else [0] * len(names)
        for name, count_when_played in zip(names, counts_when_played, strict=True):
            if self.redo_counts.get(name, 0) > count_when_played:
                return True
        return fixture_key in self.out_of_bracket


class _EntrantRedos(msgspec.Struct):
    name: str
    redo_count: int = msgspec.field(default=0, name="edition")


class _TournamentRedos(msgspec.Struct):
    """The fields of a stored tournament's JSON that say what was redone."""

    entries: list[_EntrantRedos]
    out_of_bracket: frozenset[str] = frozenset()


def load_redos(db: Connection, tournament: str) -> Redos:
    text = db.scalar(select(tournaments.c.charter).where(tournaments.c.name == tournament))
    if not text:
        return Redos()
    stored = msgspec.json.decode(text, type=_TournamentRedos)
    redo_counts = {entrant.name: entrant.redo_count for entrant in stored.entries}
    return Redos(redo_counts, stored.out_of_bracket)


def mark(db: Connection, tournament: str, redos: Redos) -> None:
    """Mark exactly the matches that `redos` replaces, and correct their players' statistics.

    Call this just before saving the tournament, in the same transaction. It reads no match unless
    `redos` differs from what is stored.
    """
    if not any(redos.redo_counts.values()) or redos == load_redos(db, tournament):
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
        records = reads.records(db, select(matches).where(in_batch))
        _correct_stats(db, [record for record in records if record.is_in_statistics])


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
