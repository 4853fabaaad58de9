"""The store's tables in the current format, for building queries.

The tables themselves are made by the files in `migrations/versions`. So a change here needs a new
migration, and a test checks that the two agree.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

# `number` counts matches in the order in which they started, and has gaps for those that weren't
# stored. `sequence` counts them in the order in which they were stored, and has no gaps.
matches = Table(
    "matches",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("sequence", Integer, nullable=False),
    Column("id", Text, nullable=False),
    Column("arena", Text, nullable=False),
    Column("game", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("detail", Text),
    Column("rated", Boolean, nullable=False),
    Column("started", Float, nullable=False),
    Column("ended", Float, nullable=False),
    Column("turns", Integer, nullable=False),
    Column("seed", Text, nullable=False),
    Column("settings", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("tournament", Text),
    Column("fixture", Text),
    Column("digest", LargeBinary, nullable=False),
    Column("replaced", Boolean, nullable=False, server_default=text("0")),
    Index("matches_by_tournament", "tournament", sqlite_where=text("tournament IS NOT NULL")),
    Index("matches_by_id", "id", unique=True),
    Index("matches_by_sequence", "sequence", unique=True),
    Index("matches_by_arena", "arena"),
    Index("matches_aborted", "number", "arena", sqlite_where=text("status = 'aborted'")),
)

MATCH_ARENA_UNINDEXED = matches.c.arena + ""
"""A match's arena as an expression, which keeps SQLite from choosing the index on that column."""

# The arena is repeated here, so that one index finds a player's matches in an arena.
seats = Table(
    "seats",
    metadata,
    Column("match", Integer, ForeignKey("matches.number"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("arena", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("rank", Integer),
    Column("reason", Text),
    Column("detail", Text),
    Column("fault", Text),
    Column("version_hash", Text),
    Index("seats_by_name", "name", "match", "kind"),
    Index("seats_by_name_and_arena", "name", "arena", "match", "kind"),
    Index(
        "seats_by_version",
        "arena",
        "name",
        "version_hash",
        "match",
        sqlite_where=text("version_hash IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

# An entry is what a player brought to a match, such as a team. It can be large, so it is kept out
# of `seats`: to search a table without rowids, SQLite reads the whole of each row that it passes.
entries = Table(
    "entries",
    metadata,
    Column("match", Integer, ForeignKey("matches.number"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("entry", Text, nullable=False),
)

# An author is a name within an arena or a tournament, as it is in `seats`. So two authors with the
# same files have a version each, and share no results.
versions = Table(
    "versions",
    metadata,
    Column("arena", Text, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("hash", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("created", Float, nullable=False),
    Column("command", Text, nullable=False),
    Column("build", Text),
    Index("versions_by_number", "arena", "author", "number", unique=True),
    sqlite_with_rowid=False,
)

# A log is the moves of a match, as compressed JSON. Pruning deletes only these rows.
logs = Table(
    "logs",
    metadata,
    Column("match", Integer, ForeignKey("matches.number"), primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
    Column("digest", LargeBinary, nullable=False),
)


def _player_key_columns() -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in ("arena", "kind", "name")]


def _score_columns() -> list[Column[int]]:
    return [Column(name, Integer, nullable=False) for name in ("wins", "draws", "losses")]


# `ratings.PlayerStats` describes these columns.
players = Table(
    "players",
    metadata,
    *_player_key_columns(),
    Column("rating", Float, nullable=False),
    Column("uncertainty", Float, nullable=False),
    Column("matches", Integer, nullable=False),
    *_score_columns(),
    Column("played", Integer, nullable=False),
    Column("last_played", Float, nullable=False),
    Column("reasons", Text, nullable=False),
    Column("times", Text, nullable=False),
    Column("listed", Boolean, nullable=False, server_default=text("0")),
    Index("players_by_rating", "arena", "rating", sqlite_where=text("matches > 0")),
    Index("players_by_kind", "arena", "kind", "rating", sqlite_where=text("matches > 0")),
    Index("players_by_time", "arena", "last_played"),
    sqlite_with_rowid=False,
)

# Each row is a player's rating after a rated match. `count` numbers a player's rows from 1.
history = Table(
    "history",
    metadata,
    *_player_key_columns(),
    Column("count", Integer, primary_key=True),
    Column("match", Integer, ForeignKey("matches.number"), nullable=False),
    Column("rating", Float, nullable=False),
    Column("uncertainty", Float, nullable=False),
    Column("digest", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

# Each row is one player's score against one opponent.
head_to_head = Table(
    "head_to_head",
    metadata,
    *_player_key_columns(),
    Column("opponent_kind", Text, primary_key=True),
    Column("opponent", Text, primary_key=True),
    *_score_columns(),
    sqlite_with_rowid=False,
)

# `charter` is the JSON of a `StoredTournament`.
tournaments = Table(
    "tournaments",
    metadata,
    Column("name", Text, primary_key=True),
    Column("created", Float, nullable=False),
    Column("state", Text, nullable=False),
    Column("file", Text),
    Column("charter", Text, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("token_hash", Text, nullable=False),
    Column("created", Float, nullable=False),
)

# The arenas that the operator has paused. The empty name stands for the whole daemon.
pauses = Table("pauses", metadata, Column("name", Text, primary_key=True))
