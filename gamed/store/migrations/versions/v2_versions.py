"""Versions and the seats that they played, replaced matches, and pauses."""

from alembic import op

revision = "2"
down_revision = "1"

_CHANGES = """
ALTER TABLE matches ADD COLUMN replaced BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE seats ADD COLUMN version_hash TEXT;
CREATE INDEX seats_by_version ON seats (arena, name, version_hash, "match")
    WHERE version_hash IS NOT NULL;
CREATE TABLE versions (
    arena TEXT NOT NULL, author TEXT NOT NULL, hash TEXT NOT NULL, number INTEGER NOT NULL,
    created FLOAT NOT NULL, command TEXT NOT NULL, build TEXT,
    PRIMARY KEY (arena, author, hash)
) WITHOUT ROWID;
CREATE UNIQUE INDEX versions_by_number ON versions (arena, author, number);
CREATE TABLE pauses (name TEXT NOT NULL PRIMARY KEY)
"""


def upgrade() -> None:
    for statement in _CHANGES.split(";"):
        op.execute(statement)
