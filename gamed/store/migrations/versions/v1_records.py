"""Creates format 1, which has records, ladders, tournaments and accounts."""

from alembic import op

revision = "1"
down_revision = None

_TABLES = """
CREATE TABLE matches (
    number INTEGER NOT NULL PRIMARY KEY, sequence INTEGER NOT NULL, id TEXT NOT NULL,
    arena TEXT NOT NULL, game TEXT NOT NULL, status TEXT NOT NULL, detail TEXT,
    rated BOOLEAN NOT NULL, started FLOAT NOT NULL, ended FLOAT NOT NULL, turns INTEGER NOT NULL,
    seed TEXT NOT NULL, settings TEXT NOT NULL, origin TEXT NOT NULL, tournament TEXT, fixture TEXT,
    digest BLOB NOT NULL
);
CREATE INDEX matches_by_tournament ON matches (tournament) WHERE tournament IS NOT NULL;
CREATE UNIQUE INDEX matches_by_id ON matches (id);
CREATE UNIQUE INDEX matches_by_sequence ON matches (sequence);
CREATE INDEX matches_by_arena ON matches (arena);
CREATE INDEX matches_aborted ON matches (number, arena) WHERE status = 'aborted';
CREATE TABLE seats (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rank INTEGER, reason TEXT, detail TEXT, fault TEXT, entry TEXT,
    PRIMARY KEY ("match", seat)
) WITHOUT ROWID;
CREATE INDEX seats_by_name ON seats (name, "match");
CREATE INDEX seats_by_name_and_arena ON seats (name, arena, "match");
CREATE TABLE logs (
    "match" INTEGER NOT NULL PRIMARY KEY REFERENCES matches (number),
    data BLOB NOT NULL, digest BLOB NOT NULL
);
CREATE TABLE players (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL, matches INTEGER NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    played INTEGER NOT NULL, last_played FLOAT NOT NULL, reasons TEXT NOT NULL, times TEXT NOT NULL,
    PRIMARY KEY (arena, kind, name)
) WITHOUT ROWID;
CREATE INDEX players_by_rating ON players (arena, rating) WHERE matches > 0;
CREATE INDEX players_by_time ON players (arena, last_played);
CREATE TABLE history (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
    "match" INTEGER NOT NULL REFERENCES matches (number),
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL,
    PRIMARY KEY (arena, kind, name, count)
) WITHOUT ROWID;
CREATE TABLE head_to_head (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    opponent_kind TEXT NOT NULL, opponent TEXT NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    PRIMARY KEY (arena, kind, name, opponent_kind, opponent)
) WITHOUT ROWID;
CREATE TABLE tournaments (
    name TEXT NOT NULL PRIMARY KEY, created FLOAT NOT NULL, state TEXT NOT NULL, file TEXT,
    charter TEXT NOT NULL
);
CREATE TABLE accounts (
    name TEXT NOT NULL PRIMARY KEY, token_hash TEXT NOT NULL, created FLOAT NOT NULL
)
"""


def upgrade() -> None:
    for statement in _TABLES.split(";"):
        op.execute(statement)
