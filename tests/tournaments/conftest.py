import pytest

from gamed.tournaments import dispatcher
from tests.support.bots import Permits


@pytest.fixture
def quick_retries(monkeypatch):
    """A tournament in this process waits only a moment before it tries a match again."""
    monkeypatch.setattr(dispatcher, "_RETRY_DELAYS", (0.0, 0.0))
    monkeypatch.setattr(dispatcher, "_CHECK_EVERY", 0.01)


@pytest.fixture
def permits(tmp_path_factory):
    permits = Permits(tmp_path_factory.mktemp("permits"))
    yield permits
    permits.close()
