"""Upgrades a store from format 2 to format 3.

Format 3 adds submissions with their files and their authors, the seats' logs, and the purpose of a
tournament's matches. It only adds tables and columns, so every row stays as it was.
"""

from alembic import op

revision = "3"
down_revision = "2"

_STATEMENTS = """
ALTER TABLE matches ADD COLUMN purpose TEXT;
ALTER TABLE matches ADD COLUMN private_to TEXT;
CREATE INDEX matches_with_purpose ON matches (tournament, sequence) WHERE purpose IS NOT NULL;
ALTER TABLE accounts ADD COLUMN student_id TEXT;
ALTER TABLE accounts ADD COLUMN signed_up BOOLEAN NOT NULL DEFAULT 0;
CREATE TABLE authors (
    tournament TEXT NOT NULL, name TEXT NOT NULL, extended_to FLOAT, withdrawn BOOLEAN NOT NULL,
    PRIMARY KEY (tournament, name)
) WITHOUT ROWID;
CREATE TABLE submissions (
    id INTEGER NOT NULL PRIMARY KEY, tournament TEXT NOT NULL, author TEXT NOT NULL,
    version INTEGER, received FLOAT NOT NULL, chosen FLOAT NOT NULL, chosen_in_time FLOAT,
    file_name TEXT, file_hash TEXT, size INTEGER NOT NULL, url TEXT, from_own_host BOOLEAN NOT NULL,
    version_hash TEXT, passed BOOLEAN, check_match TEXT, log TEXT NOT NULL
);
CREATE UNIQUE INDEX submissions_by_version ON submissions (tournament, author, version);
CREATE TABLE file_parts (
    file_hash TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (file_hash, part)
);
CREATE TABLE seat_logs (
    running_size INTEGER NOT NULL PRIMARY KEY,
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX seat_logs_by_match ON seat_logs ("match");
CREATE TABLE removed_students (name TEXT NOT NULL PRIMARY KEY, student_id TEXT NOT NULL);
CREATE TABLE tallies (tournament TEXT NOT NULL PRIMARY KEY, data BLOB NOT NULL)
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";"):
        op.execute(statement)
