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
    # These two repeat what is in `fixture`, so that queries can use them.
    Column("purpose", Text),
    Column("private_to", Text),
    Index(
        "matches_with_purpose", "tournament", "sequence", sqlite_where=text("purpose IS NOT NULL")
    ),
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
    Column("student_id", Text),
    # It made itself, by signing up for a tournament. Otherwise the operator made it.
    Column("signed_up", Boolean, nullable=False, server_default=text("0")),
)

# An author's marks outlast the account, and must still say whose they are.
removed_students = Table(
    "removed_students",
    metadata,
    Column("name", Text, primary_key=True),
    Column("student_id", Text, nullable=False),
)

# `submissions.StoredAuthor` and `submissions.Submission` describe the next two tables.
authors = Table(
    "authors",
    metadata,
    Column("tournament", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("extended_to", Float),
    Column("withdrawn", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tournament", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("version", Integer),
    Column("received", Float, nullable=False),
    Column("chosen", Float, nullable=False),
    Column("chosen_in_time", Float),
    Column("file_name", Text),
    Column("file_hash", Text),
    Column("size", Integer, nullable=False),
    Column("url", Text),
    Column("from_own_host", Boolean, nullable=False),
    Column("version_hash", Text),
    Column("passed", Boolean),
    Column("check_match", Text),
    Column("log", Text, nullable=False),
    Index("submissions_by_version", "tournament", "author", "version", unique=True),
)

# The submitted files as they were sent. `file_hash` is the SHA-256 of a whole file.
file_parts = Table(
    "file_parts",
    metadata,
    Column("file_hash", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# `data` is a `SeatLog` as compressed JSON. `running_size` is the bytes of all the logs that had
# been stored up to this one, so the oldest logs beyond a budget are a range of keys.
seat_logs = Table(
    "seat_logs",
    metadata,
    Column("running_size", Integer, primary_key=True, autoincrement=False),
    Column("match", Integer, ForeignKey("matches.number"), nullable=False),
    Column("seat", Integer, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Index("seat_logs_by_match", "match"),
)

# A tally is a tournament's matches added up so far. It only saves time, and may be deleted.
tallies = Table(
    "tallies",
    metadata,
    Column("tournament", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# The arenas that the operator has paused. The empty name stands for the whole daemon.
pauses = Table("pauses", metadata, Column("name", Text, primary_key=True))
