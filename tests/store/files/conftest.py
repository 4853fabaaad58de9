from contextlib import closing

import pytest

from gamed.store.live import LiveDatabase
from tests.support.store_files import add_match


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def live(folder):
    """A store as a daemon has it open, with three matches that are only in its log."""
    database = LiveDatabase(folder)
    database.open()
    with closing(database):
        for _ in range(3):
            database.write(add_match)
        yield database
