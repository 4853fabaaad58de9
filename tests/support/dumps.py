"""Making stores from the dumps in tests/store/formats, and running commands on stores."""

import sqlite3
from contextlib import closing

from click.testing import CliRunner

from gamed.cli import main
from gamed.store.layout import FILE_NAME
from tests.support.daemon import ROOT


def from_dump(name, folder):
    """Make a data folder that is still in the dump's format, and return it."""
    folder.mkdir(exist_ok=True)
    edit(folder, (ROOT / f"tests/store/formats/{name}.sql").read_text("utf-8"))
    return folder


def edit(folder, script):
    """Run SQL on the store in a data folder, behind gamed's back."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as db:
        db.executescript(script)


def run(*args, status=0):
    """Run a gamed command in this process, check its exit status, and return its output."""
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output
