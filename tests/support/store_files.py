"""Making, copying and comparing the files of a store."""

import sqlite3
import subprocess
from contextlib import closing

from gamed.core.record import Kind, Log, Participant, Record, Status
from gamed.store import reads, writes
from gamed.store.layout import FILE_NAME
from tests.support.daemon import ROOT


def add_match(db):
    """Store one more finished match, between the guests p1 and p2."""
    number = reads.last_number(db) + 1
    players = [Participant(f"p{rank}", Kind.GUEST, None, rank, "why") for rank in (1, 2)]
    record = Record(f"m{number}", "a", "gomoku", {}, 1, True, 0, players, number, 1.0)
    record.status, record.log = Status.FINISHED, Log([0], ["x"], [10], [1])
    writes.save(db, [record])


def copy_as_if_killed(folder, target):
    """Copy a data folder that is in use, which gives what killing its daemon would leave.

    Another process does the copying, because closing the files here would drop SQLite's locks.
    """
    subprocess.run(["cp", "-R", folder, target], check=True)
    return target


def format_1_store(folder):
    """A connection to a store of format 1 with nine matches, all of them still in its WAL."""
    folder.mkdir()
    db = sqlite3.connect(folder / FILE_NAME)
    db.execute("PRAGMA journal_mode = WAL")
    db.executescript((ROOT / "tests/store/formats/v1.sql").read_text("utf-8"))
    return closing(db)


def contents(folder):
    """The bytes of the main file and the WAL, to check that a refused store is left unchanged."""
    paths = folder / FILE_NAME, folder / f"{FILE_NAME}-wal"
    return [path.read_bytes() if path.exists() else None for path in paths]
