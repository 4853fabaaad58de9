"""Checking that the stored results are intact, follow from their moves, and give the ladders.

Ratings are checked against the checksums that were stored with them, and are not worked out again.
The library that rates may change its arithmetic, and a rating that it gave earlier is still sound.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

from sqlalchemy import Connection, select

from gamed.core.game import Game
from gamed.core.record import Status
from gamed.core.replay import verify
from gamed.store import ratings, reads, replaced, rows, writes
from gamed.store.ratings import Figures
from gamed.store.schema import history, players

_COMPARED = ("rating", "uncertainty", *reads.SCORES, "played", "reasons", "listed")


def audit(
    db: Connection, find_game: Callable[[str], Game], advance: Callable[[], None]
) -> Iterator[str]:
    """Yield each thing that is wrong. Memory grows with the players, and not with the matches."""
    figures: dict[writes.Key, Figures] = {}
    yield from _check_matches(db, find_game, advance, figures)
    yield from _check_history(db, figures)
    yield from _check_players(db, figures)


def _check_matches(
    db: Connection,
    find_game: Callable[[str], Game],
    advance: Callable[[], None],
    figures: dict[writes.Key, Figures],
) -> Iterator[str]:
    """Also count each match into `figures`."""
    redos = cache(partial(replaced.stored, db))
    expected = 1
    for match, seated, log in reads.every_match(db, with_moves=True):
        advance()
        if match["sequence"] != expected:
            yield f"{match['sequence'] - expected} matches are missing before {match['id']}"
        expected = match["sequence"] + 1
        try:
            record = rows.to_record(match, seated)
            if record.status is Status.FINISHED and not record.replaced:
                seats = [figures.setdefault(key, Figures(*key)) for key in writes.keys(record)]
                ratings.count(record, seats)
            if log:
                record.log = rows.to_log(log["data"])
                verify(find_game(record.game), record)
                if log["digest"] != rows.log_digest(record.id, log["data"]):
                    raise ValueError("its moves were altered after they were stored")
            if match["digest"] != rows.digest(match, seated):
                raise ValueError("its result was altered after it was stored")
            fixture = record.fixture
            redone = fixture and redos(fixture.tournament).replaces(fixture.key)
            if record.replaced and not redone:
                raise ValueError("it is marked as replaced, but no redo replaced it")
            if redone and not record.replaced:
                raise ValueError("a redo replaced it, but it isn't marked as replaced")
        except Exception as error:  # Damage can trip the rules in any way at all.
            yield f"match {match['id']}: {error if type(error) is ValueError else repr(error)}"


def _check_history(db: Connection, figures: dict[writes.Key, Figures]) -> Iterator[str]:
    """Also give each of `figures` the rating that it had after its last match."""
    found = dict.fromkeys(figures, 0)
    for point in db.execute(select(history).order_by(*history.primary_key)).mappings():
        key = point["arena"], point["kind"], point["name"]
        if point["digest"] != rows.rating_digest(point):
            yield f"{_about(*key)}: its rating after match {point['count']} was altered"
        found[key] = found.get(key, 0) + 1
        if own := figures.get(key):
            own.rating, own.uncertainty = point["rating"], point["uncertainty"]
    for key, count in found.items():
        due = figures[key].matches if key in figures else 0
        if count != due:
            yield f"{_about(*key)} has {count} ratings in its history; its matches give {due}"


def _check_players(db: Connection, figures: dict[writes.Key, Figures]) -> Iterator[str]:
    for row in db.execute(select(players)).mappings():
        key = row["arena"], row["kind"], row["name"]
        own = figures.pop(key, Figures(*key))
        try:
            stored = rows.to_figures(row)
        except ValueError as error:
            yield f"{_about(*key)} has figures that can't be read: {error}"
            continue
        for name in _COMPARED:
            value, due = getattr(stored, name), getattr(own, name)
            if value != due:
                yield f"{_about(*key)} has {name} {value}; its matches give {due}"
                break
    for key in figures:
        yield f"{_about(*key)} has played, and isn't on it"


def _about(arena: str, kind: str, name: str) -> str:
    return f"ladder {arena}: {name} ({kind})"
