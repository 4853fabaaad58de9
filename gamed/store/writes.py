"""Storing results, with all that follows from them, in the caller's transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, func, select
from sqlalchemy.dialects.sqlite import dialect, insert

from gamed.core.record import Record, Status
from gamed.store import ratings, rows
from gamed.store.ratings import Figures
from gamed.store.schema import entries, head_to_head, history, logs, matches, players, seats

Key = tuple[str, str, str]

_SCORES = ("wins", "draws", "losses")


class _Write(NamedTuple):
    """A statement that is compiled once, which SQLAlchemy would do the dearer half of each time."""

    sql: str
    values: Callable[[rows.Row], Any]

    @classmethod
    def to(cls, table: Table, *, replace: bool = False, add: Iterable[str] = ()) -> "_Write":
        statement = insert(table)
        if replace:
            new = statement.excluded
            values: dict[str, Any] = {c.name: new[c.name] for c in table.c if not c.primary_key}
            values |= {name: table.c[name] + new[name] for name in add}
            statement = statement.on_conflict_do_update(list(table.primary_key), set_=values)
        compiled = statement.compile(dialect=dialect())
        return cls(str(compiled), itemgetter(*compiled.positiontup or ()))


_LAST = select(func.coalesce(func.max(matches.c.sequence), 0))
_KNOWN = select(matches.c.id).where(matches.c.id.in_(bindparam("ids", expanding=True)))
_FIGURES = select(players).where(
    players.c.arena == bindparam("arena"),
    players.c.kind == bindparam("kind"),
    players.c.name.in_(bindparam("names", expanding=True)),
)
_WRITES = {table: _Write.to(table) for table in (matches, seats, entries, logs, history)} | {
    players: _Write.to(players, replace=True),
    head_to_head: _Write.to(head_to_head, replace=True, add=_SCORES),
}
_PAIR_COLUMNS = head_to_head.c.keys()
_MOST_REMEMBERED = 20_000


@dataclass
class Memory:
    """What the last saves wrote, to spare reading it back. Drop it if a transaction fails."""

    sequence: int | None = None
    figures: dict[Key, Figures] = field(default_factory=dict)


def keys(record: Record) -> list[Key]:
    return [(record.arena, player.kind.value, player.name) for player in record.players]


def not_yet_stored(db: Connection, records: Sequence[Record]) -> list[Record]:
    """A commit that reported an error may have gone through all the same."""
    known = set(db.scalars(_KNOWN, {"ids": [record.id for record in records]}))
    return [record for record in records if record.id not in known]


def save(db: Connection, records: Sequence[Record], memory: Memory | None = None) -> list[Figures]:
    """Store the records in this order, and return the figures that changed."""
    new: dict[Table, list[rows.Row]] = {table: [] for table in _WRITES}
    finished = [record for record in records if record.status is Status.FINISHED]
    memory = memory or Memory()
    last = db.execute(_LAST).scalar_one() if memory.sequence is None else memory.sequence
    memory.sequence = last + len(records)
    for sequence, record in enumerate(records, last + 1):
        match, seated, log = rows.from_record(record)
        new[matches].append(match | {"sequence": sequence})
        new[seats] += seated
        new[entries] += [seat for seat in seated if seat["entry"] is not None]
        new[logs].append(log)
    wanted = {key for record in finished for key in keys(record)}
    if len(memory.figures) > _MOST_REMEMBERED:
        memory.figures.clear()
    memory.figures |= load_figures(db, {key for key in wanted if key not in memory.figures})
    figures = {key: memory.figures[key] for key in wanted}
    scores: defaultdict[tuple[str, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
    for record in finished:
        seat_keys = keys(record)
        seat_figures, ranks = [figures[key] for key in seat_keys], record.ranks
        ratings.count(record, seat_figures)
        ratings.rate(record, seat_figures)
        for rated, compared in ratings.comparisons(record):
            new[history] += [rows.history_point(seat_figures[at], record.number) for at in rated]
            for own, other in product(rated, compared):
                if own != other:
                    outcome = (ranks[own] >= ranks[other]) + (ranks[own] > ranks[other])
                    scores[seat_keys[own] + seat_keys[other][1:]][outcome] += 1
        if record.fixture:
            # A redo changes a tournament's figures in the store, so they are read afresh each time.
            for key in seat_keys:
                memory.figures.pop(key, None)
    new[head_to_head] = [dict(zip(_PAIR_COLUMNS, (*k, *v), strict=True)) for k, v in scores.items()]
    for table, values in new.items():
        _write(db, table, values)
    save_figures(db, figures.values())
    return list(figures.values())


def _write(db: Connection, table: Table, values: list[rows.Row]) -> None:
    if values:
        db.exec_driver_sql(_WRITES[table].sql, list(map(_WRITES[table].values, values)))


def save_figures(db: Connection, figures: Iterable[Figures]) -> None:
    _write(db, players, [rows.from_figures(own) for own in figures])


def load_figures(db: Connection, wanted: set[Key]) -> dict[Key, Figures]:
    names = defaultdict(list)
    for arena, kind, name in wanted:
        names[arena, kind].append(name)
    figures = {key: Figures(*key) for key in wanted}
    for (arena, kind), group in names.items():
        for row in db.execute(_FIGURES, {"arena": arena, "kind": kind, "names": group}).mappings():
            figures[arena, kind, row["name"]] = rows.to_figures(row)
    return figures
