from contextlib import closing

import pytest

from gamed.store.guarded_database import GuardedDatabase
from tests.support.store_files import add_match


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def open_store(folder):
    """A store as a daemon has it open, with three matches that are only in its WAL."""
    database = GuardedDatabase(folder)
    database.open()
    with closing(database):
        for _ in range(3):
            database.write(add_match)
        yield database
