"""Questions for the store. Each is answered from an index, in time that doesn't grow with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, exists, func, literal_column, select

from gamed.core.record import Kind, Record, Status
from gamed.core.record_json import timestamp
from gamed.store import ratings, rows
from gamed.store.database import StoreError
from gamed.store.schema import (
    accounts,
    entries,
    head_to_head,
    history,
    logs,
    matches,
    players,
    seats,
    tournaments,
)

_HISTORY_POINTS = 200
_OPPONENTS = 100
_PAGE = 200
_KINDS_FIRST = ("account", "guest", "house")
# Spelled out, since SQLite uses a partial index only when it can see that the condition holds.
_ABORTED = matches.c.status == literal_column("'aborted'")
_RATED = players.c.matches > literal_column("0")
_LISTED = [column for column in matches.c if column is not matches.c.settings]
SCORES = ("matches", "wins", "draws", "losses")
_STANDING = players.c["name", "kind", "rating", "uncertainty", *SCORES]


def last_number(db: Connection) -> int:
    return db.scalar(select(func.max(matches.c.number))) or 0


def count(db: Connection) -> int:
    return db.scalar(select(func.max(matches.c.sequence))) or 0


def token_hashes(db: Connection) -> dict[str, str]:
    return dict(db.execute(select(accounts.c.name, accounts.c.token_hash)).all())


def _with_seats(db: Connection, query: Select[Any]) -> list[tuple[RowMapping, list[RowMapping]]]:
    found = db.execute(query).mappings().all()
    seated = defaultdict(list)
    wanted = seats.c.match.in_([match["number"] for match in found])
    for seat in db.execute(select(seats).where(wanted).order_by(*seats.primary_key)).mappings():
        seated[seat["match"]].append(seat)
    return [(match, seated[match["number"]]) for match in found]


def _entries(db: Connection, match: int) -> dict[int, str]:
    query = select(entries.c.seat, entries.c.entry).where(entries.c.match == match)
    return dict(db.execute(query).all())


def _with_entries(seated: list[RowMapping], by_seat: dict[int, str]) -> list[rows.Row]:
    return [{**seat, "entry": by_seat.get(seat["seat"])} for seat in seated]


def records(db: Connection, query: Select[Any]) -> list[Record]:
    """The records, without their moves and entries, for a query on `matches`."""
    return [rows.to_record(match, seated) for match, seated in _with_seats(db, query)]


def latest(
    db: Connection,
    *,
    arena: str | None = None,
    player: str | None = None,
    kind: Kind | None = None,
    status: Status | None = None,
    before: int | None = None,
    limit: int = 50,
) -> list[Record]:
    """The newest first, without settings. `kind` says which player of that name is meant."""
    query, order = select(*_LISTED), matches.c.number
    named = [seats.c.name == player, *([seats.c.kind == kind] if kind else [])]
    if player and status is not Status.ABORTED:
        # Two seats of one match can have the same name.
        query = query.join(seats).where(*named).group_by(seats.c.match)
        query = query.where(seats.c.arena == arena) if arena else query
        order = seats.c.match
    else:
        if player:  # The aborted are few, so they are gone through, and not the player's matches.
            query = query.where(exists().where(seats.c.match == matches.c.number, *named))
        if arena:
            column = matches.c.arena + "" if status is Status.ABORTED else matches.c.arena
            query = query.where(column == arena)
    if status:
        query = query.where(_ABORTED if status is Status.ABORTED else matches.c.status == status)
    if before is not None:
        query = query.where(order < before)
    return records(db, query.order_by(order.desc()).limit(limit))


def one(db: Connection, match_id: str) -> Record | None:
    """The whole record. If its moves were pruned, its log is empty."""
    for match, seated in _with_seats(db, select(matches).where(matches.c.id == match_id)):
        record = rows.to_record(match, _with_entries(seated, _entries(db, match["number"])))
        data = db.scalar(select(logs.c.data).where(logs.c.match == record.number))
        return rows.with_log(record, data)
    return None


def whole_id(db: Connection, start: str) -> str:
    """The id that begins so. Raises `StoreError`."""
    near = select(matches.c.id).where(matches.c.id.between(start, start + "\U0010ffff"))
    found: Sequence[str] = db.scalars(near.order_by(matches.c.id).limit(2)).all()
    if not found:
        raise StoreError("no match has an id that begins with that")
    if len(found) > 1 and start not in found:
        raise StoreError("several matches have ids that begin with that; give more of the id")
    return found[0]


def every_match(
    db: Connection, with_moves: bool, arena: str | None = None
) -> Iterator[tuple[RowMapping, list[rows.Row], RowMapping | None]]:
    """The rows of each match in the order in which they were stored, a page at a time.

    The seats' entries come only `with_moves`. They can be large, so they are read match by match.
    """
    last = 0
    while page := _with_seats(
        db,
        select(matches).where(matches.c.sequence > last).order_by(matches.c.sequence).limit(_PAGE),
    ):
        last = page[-1][0]["sequence"]
        page = [(match, seated) for match, seated in page if arena in (None, match["arena"])]
        wanted = [match["number"] for match, _ in page] if with_moves else []
        found = db.execute(select(logs).where(logs.c.match.in_(wanted))).mappings()
        moves = {log["match"]: log for log in found}
        have_entries = set(db.scalars(select(entries.c.match).where(entries.c.match.in_(wanted))))
        for match, seated in page:
            number = match["number"]
            by_seat = _entries(db, number) if number in have_entries else {}
            yield match, _with_entries(seated, by_seat), moves.get(number)


def arenas(db: Connection) -> list[str]:
    """Those with a stored match, found by hopping through the index."""
    found = [""]
    while name := db.scalar(select(func.min(matches.c.arena)).where(matches.c.arena > found[-1])):
        found.append(name)
    return found[1:]


def recent_ratings(db: Connection, arena: str, limit: int) -> list[tuple[str, str, float]]:
    query = select(players.c.kind, players.c.name, players.c.rating).where(players.c.arena == arena)
    return [
        tuple(row) for row in db.execute(query.order_by(players.c.last_played.desc()).limit(limit))
    ]


def _standing(row: Any) -> dict[str, Any]:
    return {
        "name": row.name,
        "kind": row.kind,
        "rating": round(row.rating, 1),
        "uncertainty": round(row.uncertainty, 1),
        **{key: getattr(row, key) for key in SCORES},
    }


def leaderboard(
    db: Connection, arena: str, limit: int, offset: int = 0, kind: Kind | None = None
) -> dict[str, Any]:
    """A page of a ladder. The accounts come first, and everyone else's places start again at 1."""
    standings = select(*_STANDING).where(players.c.arena == arena)
    best_first = players.c.rating.desc()
    groups = []
    if kind in (None, Kind.ACCOUNT):
        # Those that have met no other account come last. Accounts are few enough to be sorted.
        listed = standings.where(players.c.kind == Kind.ACCOUNT, players.c.listed)
        groups.append(listed.order_by(_RATED.desc(), best_first))
    if kind is not Kind.ACCOUNT:
        wanted = players.c.kind == kind if kind else players.c.kind != Kind.ACCOUNT
        groups.append(standings.where(wanted, _RATED).order_by(best_first))
    found: list[dict[str, Any]] = []
    skip = offset
    for group in groups:
        page = db.execute(group.limit(limit + 1 - len(found)).offset(skip)).all()
        found += [{"place": place, **_standing(row)} for place, row in enumerate(page, skip + 1)]
        if page:
            skip = 0
        elif skip and group is not groups[-1]:
            skip -= db.execute(select(func.count()).select_from(group.subquery())).scalar_one()
    return {
        "arena": arena,
        "players": found[:limit],
        "next": offset + limit if len(found) > limit else None,
    }


def player(db: Connection, arena: str, name: str, kind: str | None) -> dict[str, Any] | None:
    """A player's page. With no kind, an account comes before a guest of the same name."""
    kinds = [kind] if kind else _KINDS_FIRST
    mine = players.c.arena == arena, players.c.kind.in_(kinds), players.c.name == name
    row = db.execute(select(players).where(*mine).order_by(players.c.kind)).mappings().first()
    if not row:
        return None
    own = rows.to_figures(row)

    def of(table: Any) -> tuple[Any, ...]:
        return table.c.arena == arena, table.c.kind == own.kind, table.c.name == name

    counts = range(own.matches, 0, -max(1, -(-own.matches // _HISTORY_POINTS)))
    points = (
        select(history, matches.c.id, matches.c.ended)
        .join(matches)
        .where(*of(history), history.c.count.in_(counts))
        .order_by(history.c.count)
    )
    met = head_to_head.c.wins + head_to_head.c.draws + head_to_head.c.losses
    opponents = select(head_to_head).where(*of(head_to_head)).order_by(met.desc()).limit(_OPPONENTS)
    return {
        "arena": arena,
        **_standing(own),
        "tournament": db.scalar(select(tournaments.c.name).where(tournaments.c.name == arena)),
        "played": own.played,
        "losses_by_reason": dict(sorted(own.reasons.items(), key=lambda item: -item[1])),
        "answer_ms": ratings.percentiles(own.times),
        "history": [
            {
                "matches": point["count"],
                "match": point["id"],
                "time": timestamp(point["ended"]),
                "rating": round(point["rating"], 1),
                "uncertainty": round(point["uncertainty"], 1),
            }
            for point in db.execute(points).mappings()
        ],
        "head_to_head": [
            {"name": met.opponent, "kind": met.opponent_kind}
            | {"wins": met.wins, "draws": met.draws, "losses": met.losses}
            for met in db.execute(opponents)
        ],
    }
