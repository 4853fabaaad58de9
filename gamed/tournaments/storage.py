"""Reading and writing tournaments in the store. Each function here runs on a store's thread."""

import math
import os
import time
from collections.abc import Callable, Iterator
from itertools import groupby

import msgspec
from sqlalchemy import Connection, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from gamed.core.record import Fixture, Record
from gamed.core.record_json import timestamp
from gamed.store import reads, replaced
from gamed.store.schema import authors, matches, seats, tournaments
from gamed.tournaments import resume, tally
from gamed.tournaments.attendance import DID_NOT_COME
from gamed.tournaments.formats import FORMATS, make_format
from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.page import ListedTournament
from gamed.tournaments.results import MatchResult
from gamed.tournaments.roster import Roster
from gamed.tournaments.stored import FormatName, State, StoredTournament

_MOST_LISTED = 100
_RECORDS_AT_A_TIME = 200
# This column holds a `StoredTournament` as JSON, with one more key, `paused`.
_JSON = tournaments.c.charter
# A schedule enrols its authors at the deadline. A ladder never does.
_AUTHORS_NOT_ENROLLED = (
    select(func.count())
    .where(
        authors.c.tournament == tournaments.c.name,
        func.json_extract(_JSON, "$.closing").is_(None)
        | (func.json_extract(_JSON, "$.format") == FormatName.LADDER.value),
    )
    .scalar_subquery()
)
_FAULT = func.json_extract(seats.c.fault, "$.reason")
_DID_NOT_COME = func.json_extract(seats.c.fault, "$.detail") == DID_NOT_COME.detail


def saver(
    stored: StoredTournament, state: State, file: str | None, *, paused: bool = False
) -> Callable[[Connection], None]:
    """Copy the tournament as it is now, and return a function that saves that copy.

    `file` is the YAML file that a daemon is to carry on from after a restart.
    """
    text = msgspec.json.encode(msgspec.to_builtins(stored) | {"paused": paused}).decode()
    values = {"state": state.value, "file": file, _JSON.name: text}
    statement = insert(tournaments).values(name=stored.name, created=time.time(), **values)
    redone = replaced.Redos(stored.redo_counts, frozenset(stored.out_of_bracket))

    def save(db: Connection) -> None:
        replaced.mark(db, stored.name, redone)
        db.execute(statement.on_conflict_do_update(["name"], set_=values))

    return save


def load_if_begun(db: Connection, name: str) -> StoredTournament | None:
    """The tournament, if it has a result. Until it has one, its file may be changed at will."""
    played = exists().where(matches.c.tournament == name, matches.c.status == "finished")
    text = db.scalar(select(_JSON).where(tournaments.c.name == name, played))
    return msgspec.json.decode(text, type=StoredTournament) if text else None


def load(
    db: Connection, name: str, through: float = math.inf
) -> tuple[StoredTournament | None, dict[str, MatchResult]]:
    """The tournament, if it has been stored, and its results by their keys.

    The results are those of the matches with a `number` up to `through`.
    """
    text = db.scalar(select(_JSON).where(tournaments.c.name == name))
    if not text:
        return None, _results(db, name, through)
    fields = msgspec.json.decode(text)
    stored = msgspec.convert(fields, StoredTournament)
    results = _results(db, name, through) if FORMATS[stored.format].has_schedule else {}
    if "scoring" not in fields:
        resume.upgrade(stored, results, finished=is_finished(db, name))
    return stored, results


def was_paused(db: Connection, name: str) -> bool:
    paused = func.json_extract(_JSON, "$.paused")
    return bool(db.scalar(select(paused).where(tournaments.c.name == name)))


def load_counted(db: Connection, name: str) -> tuple[TournamentFormat, State] | None:
    """A tournament that isn't being run, with all its results counted."""
    stored, results = load(db, name)
    if not stored:
        return None
    tournament = make_format(stored, results, tally.load(db, name), Roster.load(db, name))
    finished = is_finished(db, name)
    tournament.catch_up(finished)
    return tournament, State.FINISHED if finished else State.STOPPED


def counted(db: Connection, name: str) -> Callable[[Record], bool]:
    """Says of each of a tournament's matches whether its standings or its marks follow from it."""
    found = load_counted(db, name)
    return found[0].counts if found else lambda record: False


def listing(db: Connection) -> list[ListedTournament]:
    """The newest tournaments first, each with its state as it was last stored."""
    query = select(
        tournaments.c.name,
        tournaments.c.state,
        func.json_extract(_JSON, "$.paused"),
        func.json_extract(_JSON, "$.game"),
        func.json_extract(_JSON, "$.format"),
        func.json_array_length(_JSON, "$.entries") + _AUTHORS_NOT_ENROLLED,
        tournaments.c.created,
    )
    rows = db.execute(query.order_by(tournaments.c.created.desc()).limit(_MOST_LISTED))
    return [
        ListedTournament(
            name=name,
            state=state,
            paused=bool(paused),
            game=game,
            format=form,
            entrants=size,
            started=timestamp(created),
        )
        for name, state, paused, game, form, size, created in rows
    ]


def interrupted_files(db: Connection) -> list[str]:
    """The files of the tournaments that a daemon was running or serving when it stopped."""
    started_by_hand = tournaments.c.state != State.STOPPED.value, tournaments.c.file.is_not(None)
    query = select(tournaments.c.name, tournaments.c.state, tournaments.c.file).where(
        *started_by_hand
    )
    return [
        file
        for name, state, file in db.execute(query).all()
        if needs_starting(db, name) and (state == State.RUNNING or os.path.exists(file))
    ]


def needs_starting(db: Connection, name: str) -> bool:
    """Whether a daemon has anything to do for a tournament, unasked.

    One that takes submissions is served even after it has finished, for those with an extension.
    """
    fields = (
        func.json_extract(_JSON, f"$.{key}") for key in ("halted", "submissions", "next_stage")
    )
    row = db.execute(select(tournaments.c.state, *fields).where(tournaments.c.name == name)).first()
    if not row:
        return True
    state, halted, takes_submissions, next_stage = row
    if halted or state != State.FINISHED or takes_submissions:
        return not halted
    return bool(next_stage) and needs_starting(db, next_stage)


def takes_submissions(db: Connection, name: str) -> bool:
    rules = func.json_extract(_JSON, "$.submissions")
    return bool(db.scalar(select(rules).where(tournaments.c.name == name)))


def records(db: Connection, name: str) -> Iterator[Record]:
    """All of a tournament's matches, without their moves."""
    query = select(matches).where(matches.c.tournament == name).order_by(matches.c.number)
    query, last = query.limit(_RECORDS_AT_A_TIME), 0
    while batch := reads.records(db, query.where(matches.c.number > last)):
        yield from batch
        last = batch[-1].number


def stored_state(db: Connection, name: str) -> str | None:
    state: str | None = db.scalar(select(tournaments.c.state).where(tournaments.c.name == name))
    return state


def is_finished(db: Connection, name: str) -> bool:
    return stored_state(db, name) == State.FINISHED


def _results(db: Connection, name: str, through: float) -> dict[str, MatchResult]:
    query = (
        select(matches.c.id, matches.c.fixture, seats.c.rank, _FAULT, _DID_NOT_COME)
        .join(seats)
        .where(matches.c.tournament == name, matches.c.status == "finished")
        .where(matches.c.purpose.is_(None), matches.c.number <= through)
        .order_by(matches.c.number, seats.c.seat)
    )
    results: dict[str, MatchResult] = {}
    for (match_id, encoded), seat_rows in groupby(db.execute(query), key=lambda row: row[:2]):
        fixture = msgspec.json.decode(encoded, type=Fixture)
        ranks, faults, did_not_come = zip(*(row[2:] for row in seat_rows), strict=True)
        # Format 1 recorded absence only as a fault.
        absent = fixture.absent or tuple(seat for seat, away in enumerate(did_not_come) if away)
        result = MatchResult(match_id, ranks, fixture.moves_hash, faults, absent)
        results.setdefault(fixture.key, result)
    return results
