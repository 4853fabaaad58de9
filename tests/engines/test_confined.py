import itertools

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor

from gamed.engines import confined
from gamed.engines.program import Program
from gamed.net.engine import Sink
from tests.support.daemon import needs


@needs("bwrap")
@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize(
    ("script", "kills", "hosts_fault"),
    [("kill -9 $$", 1, True), ("kill -9 $$", 0, False), ("exit 3", 1, False)],
)
@ensureDeferred
async def test_a_kill_for_the_hosts_lack_of_memory_is_no_fault_of_the_engine(
    tmp_path, monkeypatch, sandbox, script, kills, hosts_fault
):
    monkeypatch.setattr(confined, "oom_kills", itertools.count(7, kills).__next__)
    program = Program(command=("sh", "-c", script), home=str(tmp_path), whole=True, sandbox=sandbox)
    engine, failures = confined.Confined(reactor, Sink(), program), []
    engine.host_failed = failures.append
    await engine.ended
    assert ["ran out of memory" in why for why in failures] == [True] * hosts_fault
