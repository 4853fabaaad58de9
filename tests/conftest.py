import os
import socket

import pytest
from hypothesis import settings
from twisted.logger import globalLogPublisher

from gamed.store import database
from gamed.store.layout import FILE_NAME
from tests.support import forking
from tests.support.daemon import Daemon

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def bugs():
    """The failures that were logged. A test that expects some clears the list."""
    found = []

    def observe(event):
        if "log_failure" in event:
            found.append(event["log_failure"])

    globalLogPublisher.addObserver(observe)
    yield found
    globalLogPublisher.removeObserver(observe)
    assert not found, found[0].getTraceback()


@pytest.fixture
def serve(tmp_path):
    """Start a real daemon on a config. Its log must end with no traceback."""
    daemons = []

    def start(config, **options):
        daemons.append(Daemon(tmp_path, config, **options))
        return daemons[-1].start()

    yield start
    for daemon in daemons:
        daemon.stop()


@pytest.fixture
def spawn():
    """Start a process that is killed when the test ends."""
    children = []

    def start(*command, **options):
        children.append(forking.start(command, **options))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        with child:
            pass


@pytest.fixture
def reserved_port():
    """A loopback port that refuses connections until the test starts a server on it.

    Linux gives a bound port to nobody who asks for any port. While this socket doesn't listen, a
    server that names the port and sets SO_REUSEADDR can still have it.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GAMED_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture
def db(tmp_path):
    """A connection that can write to an empty store."""
    database.migrate(tmp_path / FILE_NAME)
    with database.open_for_command(tmp_path, write=True) as connection:
        yield connection
