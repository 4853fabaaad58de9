"""Stores made from the dumps in tests/store/formats, and the commands run in this process."""

import sqlite3
from contextlib import closing

from click.testing import CliRunner

from gamed.cli import main
from gamed.store import database
from tests.support.daemon import ROOT


def from_dump(name, folder):
    """Make a data folder that is still in the dump's format, and return it."""
    folder.mkdir(exist_ok=True)
    edit(folder, (ROOT / f"tests/store/formats/{name}.sql").read_text("utf-8"))
    return folder


def edit(folder, script):
    with closing(sqlite3.connect(folder / database.FILE_NAME)) as db:
        db.executescript(script)


def run(*args, status=0):
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output
