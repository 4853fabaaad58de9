"""Stores made in this process, and the commands that work on them."""

import sqlite3
import subprocess
from contextlib import closing

from click.testing import CliRunner

from gamed.cli import main
from gamed.core.record import Kind, Log, Participant, Record, Status
from gamed.store import reads, writes
from gamed.store.layout import FILE_NAME
from tests.support.daemon import ROOT


def run(*args, status=0):
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def add_match(db):
    number = reads.last_number(db) + 1
    players = [Participant(f"p{rank}", Kind.GUEST, None, rank, "why") for rank in (1, 2)]
    record = Record(f"m{number}", "a", "gomoku", {}, 1, True, 0, players, number, 1.0)
    record.status, record.log = Status.FINISHED, Log([0], ["x"], [10], [1])
    writes.save(db, [record])


def as_after_a_kill(folder, target):
    """Copy a folder that is in use. Reading it in this process would drop SQLite's locks."""
    subprocess.run(["cp", "-R", folder, target], check=True)
    return target


def released_store(folder):
    """A connection to a store of format 1 with nine matches, all of them still in its log."""
    folder.mkdir()
    db = sqlite3.connect(folder / FILE_NAME)
    db.execute("PRAGMA journal_mode = WAL")
    db.executescript((ROOT / "tests/store/formats/v1.sql").read_text("utf-8"))
    return closing(db)


def contents(folder):
    """The main file and the log, which no refusal may change."""
    paths = folder / FILE_NAME, folder / f"{FILE_NAME}-wal"
    return [path.read_bytes() if path.exists() else None for path in paths]
