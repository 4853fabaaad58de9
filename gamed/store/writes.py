"""Inserting finished matches, and updating the ladders to match, in the caller's transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select
from sqlalchemy.dialects import sqlite

from gamed.core.record import Record
from gamed.store import ratings, rows, schema
from gamed.store.ratings import PlayerKey, PlayerStats

_MOST_PLAYERS_CACHED = 20_000
_SCORE_COLUMNS = ("wins", "draws", "losses")
_PAIR_COLUMNS = ("arena", "kind", "name", "opponent_kind", "opponent")


class _PreparedInsert:
    """An INSERT that is compiled once, because SQLAlchemy would repeat most of that work each time.

    With `upsert`, a row replaces any that has the same primary key, except that the `summed`
    columns are added to.
    """

    def __init__(self, table: Table, *, upsert: bool = False, summed: Iterable[str] = ()) -> None:
        statement = sqlite.insert(table)
        if upsert:
            new_row = statement.excluded
            updates: dict[str, ColumnElement[object]] = {
                column.name: new_row[column.name] for column in table.c if not column.primary_key
            }
            for name in summed:
                updates[name] = table.c[name] + new_row[name]
            statement = statement.on_conflict_do_update(list(table.primary_key), set_=updates)
        compiled = statement.compile(dialect=sqlite.dialect())
        assert compiled.positiontup
        self._sql = str(compiled)
        self._parameters_of = itemgetter(*compiled.positiontup)

    def execute(self, db: Connection, new_rows: Sequence[rows.NewRow]) -> None:
        if new_rows:
            db.exec_driver_sql(self._sql, [self._parameters_of(row) for row in new_rows])


_INSERT_MATCHES = _PreparedInsert(schema.matches)
_INSERT_SEATS = _PreparedInsert(schema.seats)
_INSERT_ENTRIES = _PreparedInsert(schema.entries)
_INSERT_LOGS = _PreparedInsert(schema.logs)
_INSERT_HISTORY = _PreparedInsert(schema.history)
_UPSERT_PLAYERS = _PreparedInsert(schema.players, upsert=True)
_ADD_TO_HEAD_TO_HEAD = _PreparedInsert(schema.head_to_head, upsert=True, summed=_SCORE_COLUMNS)

_SELECT_LAST_SEQUENCE = select(func.coalesce(func.max(schema.matches.c.sequence), 0))
_SELECT_STORED_IDS = select(schema.matches.c.id).where(
    schema.matches.c.id.in_(bindparam("ids", expanding=True))
)
_SELECT_PLAYERS = select(schema.players).where(
    schema.players.c.arena == bindparam("arena"),
    schema.players.c.kind == bindparam("kind"),
    schema.players.c.name.in_(bindparam("names", expanding=True)),
)


@dataclass
class WriteCache:
    """Caches what earlier calls of `save` wrote, so that the next need not read it back.

    It is changed before the commit, so discard it if a transaction fails.
    """

    last_sequence: int | None = None
    stats: dict[PlayerKey, PlayerStats] = field(default_factory=dict)


def not_yet_stored(db: Connection, records: Sequence[Record]) -> list[Record]:
    """Use this before a retry, because a commit that reported an error may have gone through."""
    stored_ids = set(db.scalars(_SELECT_STORED_IDS, {"ids": [record.id for record in records]}))
    return [record for record in records if record.id not in stored_ids]


def save(
    db: Connection, records: Sequence[Record], cache: WriteCache | None = None
) -> list[PlayerStats]:
    """Store the records in this order, and return the statistics of the players that changed."""
    cache = cache or WriteCache()
    _insert_records(db, records, cache)
    finished = [record for record in records if record.is_in_statistics]
    return _update_ladders(db, finished, cache)


def _insert_records(db: Connection, records: Sequence[Record], cache: WriteCache) -> None:
    if cache.last_sequence is None:
        cache.last_sequence = db.execute(_SELECT_LAST_SEQUENCE).scalar_one()
    match_rows, seat_rows, log_rows = [], [], []
    for record in records:
        new_rows = rows.from_record(record)
        cache.last_sequence += 1
        new_rows.match["sequence"] = cache.last_sequence
        match_rows.append(new_rows.match)
        seat_rows.extend(new_rows.seats)
        log_rows.append(new_rows.log)
    _INSERT_MATCHES.execute(db, match_rows)
    _INSERT_SEATS.execute(db, seat_rows)
    _INSERT_ENTRIES.execute(db, [seat for seat in seat_rows if seat["entry"] is not None])
    _INSERT_LOGS.execute(db, log_rows)


def _update_ladders(
    db: Connection, finished: Sequence[Record], cache: WriteCache
) -> list[PlayerStats]:
    stats = _cached_stats(db, finished, cache)
    history_rows = []
    for record in finished:
        keys = ratings.player_keys(record)
        seat_stats = [stats[key] for key in keys]
        ratings.count_match(record, seat_stats)
        ratings.update_ratings(record, seat_stats)
        for comparison in ratings.comparisons(record):
            for seat in comparison.rated:
                history_rows.append(rows.history_row(seat_stats[seat], record.number))
        if record.fixture:
            # A redo changes a tournament's statistics without this cache, so they aren't kept.
            for key in keys:
                cache.stats.pop(key, None)
    _INSERT_HISTORY.execute(db, history_rows)
    _ADD_TO_HEAD_TO_HEAD.execute(db, _head_to_head_rows(finished))
    save_stats(db, stats.values())
    return list(stats.values())


def _cached_stats(
    db: Connection, records: Sequence[Record], cache: WriteCache
) -> dict[PlayerKey, PlayerStats]:
    """The statistics of the records' players. Those that the cache lacks are read into it."""
    keys = {key for record in records for key in ratings.player_keys(record)}
    if len(cache.stats) > _MOST_PLAYERS_CACHED:
        cache.stats.clear()
    cache.stats |= load_stats(db, {key for key in keys if key not in cache.stats})
    return {key: cache.stats[key] for key in keys}


def _head_to_head_rows(finished: Sequence[Record]) -> list[rows.NewRow]:
    """What these matches add to each player's score against each of its opponents."""
    scores: defaultdict[tuple[str, ...], dict[str, int]]
    scores = defaultdict(lambda: dict.fromkeys(_SCORE_COLUMNS, 0))
    for record in finished:
        keys, ranks = ratings.player_keys(record), record.ranks
        for comparison in ratings.comparisons(record):
            for seat in comparison.rated:
                for opponent in comparison.among:
                    if opponent != seat:
                        _, opponent_kind, opponent_name = keys[opponent]
                        score = scores[*keys[seat], opponent_kind, opponent_name]
                        score[_score_column(ranks[seat], ranks[opponent])] += 1
    return [
        {**dict(zip(_PAIR_COLUMNS, pair, strict=True)), **score} for pair, score in scores.items()
    ]


def _score_column(rank: int, opponent_rank: int) -> str:
    if rank == opponent_rank:
        return "draws"
    return "wins" if rank < opponent_rank else "losses"


def save_stats(db: Connection, changed: Iterable[PlayerStats]) -> None:
    _UPSERT_PLAYERS.execute(db, [rows.from_stats(stats) for stats in changed])


def load_stats(db: Connection, keys: set[PlayerKey]) -> dict[PlayerKey, PlayerStats]:
    """The statistics of these players. One that isn't stored yet gets those of a newcomer."""
    names_by_group = defaultdict(list)
    for arena, kind, name in keys:
        names_by_group[arena, kind].append(name)
    stats = {key: PlayerStats(*key) for key in keys}
    for (arena, kind), names in names_by_group.items():
        found = db.execute(_SELECT_PLAYERS, {"arena": arena, "kind": kind, "names": names})
        for row in found.mappings():
            stats[arena, kind, row["name"]] = rows.to_stats(row)
    return stats
