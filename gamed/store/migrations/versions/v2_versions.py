"""Upgrades a store from format 1 to format 2.

Format 2 adds versions, pauses, the mark on replaced matches and a checksum on each rating. It keeps
the seats' entries in a table of their own, and counts an account's score only among accounts.

This file imports nothing from gamed, and has its own copy of each rule that it needs, so that it
does the same whatever later releases change.
"""

import hashlib
import json
import math
import sqlite3
import zlib
from collections import Counter
from contextlib import suppress

import msgspec
from alembic import op

revision = "2"
down_revision = "1"

_NEW_TABLES = """
ALTER TABLE matches ADD COLUMN replaced BOOLEAN NOT NULL DEFAULT 0;
CREATE TABLE versions (
    arena TEXT NOT NULL, author TEXT NOT NULL, hash TEXT NOT NULL, number INTEGER NOT NULL,
    created FLOAT NOT NULL, command TEXT NOT NULL, build TEXT,
    PRIMARY KEY (arena, author, hash)
) WITHOUT ROWID;
CREATE UNIQUE INDEX versions_by_number ON versions (arena, author, number);
CREATE TABLE pauses (name TEXT NOT NULL PRIMARY KEY);
CREATE INDEX players_by_kind ON players (arena, kind, rating) WHERE matches > 0
"""

# The seats are copied to a new table, since SQLite can drop a column only from version 3.35.
# The rows of a match that was deleted by hand are not copied, because their foreign key would stop
# the upgrade.
_MOVE_ENTRIES = """
ALTER TABLE seats RENAME TO old_seats;
CREATE TABLE entries (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY ("match", seat)
);
INSERT INTO entries SELECT "match", seat, entry FROM old_seats
    WHERE entry IS NOT NULL AND +"match" IN (SELECT number FROM matches);
CREATE TABLE seats (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rank INTEGER, reason TEXT, detail TEXT, fault TEXT, version_hash TEXT,
    PRIMARY KEY ("match", seat)
) WITHOUT ROWID;
INSERT INTO seats SELECT "match", seat, arena, kind, name, rank, reason, detail, fault, NULL
    FROM old_seats WHERE +"match" IN (SELECT number FROM matches);
DROP TABLE old_seats;
CREATE INDEX seats_by_name ON seats (name, "match", kind);
CREATE INDEX seats_by_name_and_arena ON seats (name, arena, "match", kind);
CREATE INDEX seats_by_version ON seats (arena, name, version_hash, "match")
    WHERE version_hash IS NOT NULL
"""

# Format 1 already rated accounts among themselves, so no rating changes. But it counted their
# other matches in their scores, their history and their list of opponents.
_COUNT_ACCOUNTS_AMONG_THEMSELVES = """
ALTER TABLE players ADD COLUMN listed BOOLEAN NOT NULL DEFAULT 0;
UPDATE players SET listed = matches > 0;
CREATE TEMPORARY TABLE among_accounts (
    "match" INTEGER PRIMARY KEY, best INTEGER, shared BOOLEAN
);
INSERT INTO among_accounts SELECT "match", min(rank), 0 FROM seats JOIN matches ON number = "match"
    WHERE kind = 'account' AND rated GROUP BY "match" HAVING count(*) > 1;
UPDATE among_accounts SET shared = (
    SELECT count(*) > 1 FROM seats
    WHERE seats."match" = among_accounts."match" AND kind = 'account' AND rank = best
);
UPDATE players SET (matches, wins, draws, losses) = (
    SELECT count(*), total(rank = best AND NOT shared), total(rank = best AND shared),
        total(rank > best)
    FROM seats JOIN among_accounts USING ("match")
    WHERE seats.name = players.name AND seats.arena = players.arena AND seats.kind = 'account'
) WHERE kind = 'account';
DELETE FROM head_to_head WHERE kind = 'account' AND opponent_kind != 'account';
DELETE FROM history WHERE kind = 'account' AND "match" NOT IN (SELECT "match" FROM among_accounts);
DROP TABLE among_accounts
"""

# Each player's ratings are numbered again, to close the gaps that the step above left.
_ADD_CHECKSUMS_TO_HISTORY = """
ALTER TABLE history RENAME TO old_history;
CREATE TABLE history (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
    "match" INTEGER NOT NULL REFERENCES matches (number),
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL, digest BLOB NOT NULL,
    PRIMARY KEY (arena, kind, name, count)
) WITHOUT ROWID;
INSERT INTO history SELECT *, checksum(arena, kind, name, count, "match", rating, uncertainty)
FROM (
    SELECT arena, kind, name,
        row_number() OVER (PARTITION BY arena, kind, name ORDER BY count) AS count,
        "match", rating, uncertainty
    FROM old_history WHERE "match" IN (SELECT number FROM matches)
);
DROP TABLE old_history
"""


def upgrade() -> None:
    db = op.get_bind().connection.driver_connection
    assert db
    db.create_function("checksum", -1, _checksum)
    steps = _NEW_TABLES, _MOVE_ENTRIES, _COUNT_ACCOUNTS_AMONG_THEMSELVES, _ADD_CHECKSUMS_TO_HISTORY
    for statement in ";".join(steps).split(";"):
        db.execute(statement)
    for tournament, stored in db.execute("SELECT name, charter FROM tournaments"):
        editions = {entry["name"]: entry["edition"] for entry in json.loads(stored)["entries"]}
        if any(editions.values()):
            _mark_replaced(db, tournament, editions)


def _checksum(*values: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(values)).digest()[:16]


def _mark_replaced(db: sqlite3.Connection, tournament: str, editions: dict[str, int]) -> None:
    """A match is replaced if one of its entrants has a later edition than its key records."""
    query = "SELECT number, status, fixture FROM matches WHERE tournament = ?"
    for number, status, fixture in db.execute(query, [tournament]).fetchall():
        slot, _, suffix = json.loads(fixture)["key"].rpartition("]]")
        names = json.loads(slot + "]]")[2]
        played_editions = dict(zip(names, json.loads(suffix or "[]"), strict=False))
        if any(editions.get(name, 0) > played_editions.get(name, 0) for name in names):
            db.execute("UPDATE matches SET replaced = 1 WHERE number = ?", [number])
            if status == "finished":
                _uncount(db, number)


def _uncount(db: sqlite3.Connection, match: int) -> None:
    """Take a tournament's match, which is never rated, out of its players' statistics."""
    answers = _answer_times(db, match)
    query = """
        SELECT seat, rank, reason, played, reasons, times, arena, kind, name
        FROM seats JOIN players USING (arena, kind, name) WHERE "match" = ?
    """
    for seat, rank, reason, played, reasons, times, *key in db.execute(query, [match]).fetchall():
        reasons = Counter(json.loads(reasons)) - Counter([reason] if rank != 1 else [])
        times = Counter(json.loads(times)) - Counter(
            bucket for mover, bucket in answers if mover == seat
        )
        db.execute(
            "UPDATE players SET played = ?, reasons = ?, times = ?"
            " WHERE arena = ? AND kind = ? AND name = ?",
            [played - 1, json.dumps(reasons), json.dumps(times if played > 1 else {}), *key],
        )


def _answer_times(db: sqlite3.Connection, match: int) -> list[tuple[int, str]]:
    """Each move's seat and the bucket of its time, unless the moves were pruned or are damaged."""
    for (data,) in db.execute('SELECT data FROM logs WHERE "match" = ?', [match]).fetchall():
        with suppress(zlib.error, ValueError):
            log = json.loads(zlib.decompress(data))
            return [
                (seat, str(round(math.log(ticks + 1, 1.05))))
                for seat, move, ticks in zip(log["seats"], log["moves"], log["ticks"], strict=True)
                if move
            ]
    return []
