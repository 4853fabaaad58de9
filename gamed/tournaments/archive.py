"""Tournaments in the store."""

import time
from collections.abc import Callable, Iterator
from itertools import compress, groupby
from typing import Any

import msgspec
from sqlalchemy import Connection, case, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from gamed.core.record import Fixture, Record
from gamed.core.record_json import timestamp
from gamed.store import reads, replaced
from gamed.store.schema import matches, seats, tournaments
from gamed.tournaments import resume
from gamed.tournaments.attendance import ABSENT
from gamed.tournaments.ledger import Ledger, Result
from gamed.tournaments.stored import State, StoredTournament

_LISTED = 100
_PAGE = 200
_FAULT = case((seats.c.fault.is_not(None), seats.c.reason))
_WAS_ABSENT = func.json_extract(seats.c.fault, "$.detail") == ABSENT.detail


def saver(
    charter: StoredTournament, state: State, file: str | None
) -> Callable[[Connection], None]:
    """`file` is what a daemon is to carry on from after a restart."""
    values = {"state": state.value, "file": file, "charter": msgspec.json.encode(charter).decode()}
    statement = insert(tournaments).values(name=charter.name, created=time.time(), **values)
    editions = {entry.name: entry.edition for entry in charter.entries}
    redone = replaced.Redone(editions, frozenset(charter.out_of_bracket))

    def save(db: Connection) -> None:
        replaced.mark(db, charter.name, redone)
        db.execute(statement.on_conflict_do_update(["name"], set_=values))

    return save


def begun(db: Connection, name: str) -> StoredTournament | None:
    """Its charter, if it has a result. Until then it can be changed at will."""
    played = exists().where(matches.c.tournament == name, matches.c.status == "finished")
    text = db.scalar(select(tournaments.c.charter).where(tournaments.c.name == name, played))
    return msgspec.json.decode(text, type=StoredTournament) if text else None


def load(db: Connection, name: str) -> tuple[StoredTournament | None, dict[str, Result]]:
    stored = db.execute(select(tournaments).where(tournaments.c.name == name)).first()
    query = (
        select(matches.c.id, matches.c.fixture, seats.c.rank, _FAULT, _WAS_ABSENT)
        .join(seats)
        .where(matches.c.tournament == name, matches.c.status == "finished")
        .order_by(matches.c.number, seats.c.seat)
    )
    results: dict[str, Result] = {}
    for (match_id, encoded), seated in groupby(db.execute(query), key=lambda row: row[:2]):
        fixture = msgspec.json.decode(encoded, type=Fixture)
        ranks, faults, absences = zip(*(row[2:] for row in seated), strict=True)
        # Format 1 recorded absence only as a fault.
        absent = fixture.absent or tuple(compress(range(len(ranks)), absences))
        result = Result(match_id, ranks, fixture.moves_hash, faults, absent)
        results.setdefault(fixture.key, result)
    if not stored:
        return None, results
    fields = msgspec.json.decode(stored.charter)
    charter = msgspec.convert(fields, StoredTournament)
    if "scoring" not in fields:
        resume.upgrade(charter, results, finished=stored.state == State.FINISHED)
    return charter, results


def ledger(db: Connection, name: str) -> tuple[Ledger, State] | None:
    """A tournament that isn't being run, as it stands."""
    charter, results = load(db, name)
    if not charter:
        return None
    finished = (
        db.scalar(select(tournaments.c.state).where(tournaments.c.name == name)) == "finished"
    )
    counted = Ledger(charter, results)
    counted.catch_up(finished)
    return counted, State.FINISHED if finished else State.STOPPED


def counted(db: Connection, name: str) -> set[str]:
    """The ids of the matches that its standings follow from."""
    found = ledger(db, name)
    return found[0].counted() if found else set()


def listing(db: Connection) -> list[dict[str, Any]]:
    """The newest first. `state` is as it was stored."""
    charter = tournaments.c.charter
    query = select(
        tournaments.c.name,
        tournaments.c.state,
        tournaments.c.created,
        func.json_extract(charter, "$.game").label("game"),
        func.json_extract(charter, "$.format").label("format"),
        func.json_array_length(charter, "$.entries").label("entrants"),
    )
    found = db.execute(query.order_by(tournaments.c.created.desc()).limit(_LISTED)).mappings()
    return [
        {key: row[key] for key in ("name", "state", "game", "format", "entrants")}
        | {"started": timestamp(row["created"])}
        for row in found
    ]


def interrupted(db: Connection) -> list[str]:
    """The files of those that a daemon was running when it stopped."""
    running = tournaments.c.state == State.RUNNING.value, tournaments.c.file.is_not(None)
    return list(db.scalars(select(tournaments.c.file).where(*running)))


def records(db: Connection, name: str) -> Iterator[Record]:
    """Without their moves."""
    last, mine = 0, select(matches).where(matches.c.tournament == name).order_by(matches.c.number)
    while page := reads.records(db, mine.where(matches.c.number > last).limit(_PAGE)):
        yield from page
        last = page[-1].number
