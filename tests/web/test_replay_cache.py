"""How much reading, CPU time and memory the viewers of stored matches cost."""

import gc
import json
import tracemalloc

import msgspec
import pytest
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from gamed.core import record_json
from gamed.core.record import Log, Record
from gamed.games.quidditch.game import GAME
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.team_player import start_match
from gamed.games.quidditch.teams import LARGEST_SQUAD, check_team
from gamed.games.testing import SimulatedHost
from gamed.web import replay_cache
from gamed.web.replay_cache import REREAD_AFTER, ReplayCache
from tests.games.quidditch.teamsheets import ENDLESS, MATCH

STRANGER = "192.0.2.1"
READ_TIME = 0.01


class CacheWorld(SimulatedHost):
    """A world with a `ReplayCache`, whose store is a dict of encoded records."""

    def __init__(self, limits=None):
        super().__init__(GAME, limits, max_turns=200)
        self.stored, self.reads = {}, []
        self.replays = ReplayCache(self.scheduler, self.limiter, self._read)

    async def _read(self, match_id):
        self.reads.append(match_id)
        await deferLater(self.clock, READ_TIME)
        data = self.stored.get(match_id)
        return data and msgspec.json.decode(data, type=Record)

    def store(self, teams=MATCH, chasers=1):
        """Play a match. Its squads may pass the limit, as those of an earlier version could."""
        teams = [check_team(team) for team in teams]
        for team in teams:
            team["Chaser"] = [team["Chaser"][0] | {"Name": f"C{n}"} for n in range(chasers)]
        start_match(self.arena, Request(tuple(teams)), lambda outcome: None)
        self.advance(0)
        record = self.records[-1]
        self.stored[record.id] = msgspec.json.encode(record)
        return record

    def view(self, match_id, caller=None):
        """Make the requests that a page makes. Each answer is added to the returned list."""
        answers = []

        async def ask():
            replay = await self.replays.find(match_id, caller, fresh=True)
            answers.append(replay.state())
            last = replay.record.turns
            answers.append(await self.replays.frames(replay, range(last, last + 1), caller))
            answers.append(await self.replays.with_moves(replay, caller))

        Deferred.fromCoroutine(ask())
        return answers


def test_many_viewers_of_a_match_with_huge_squads_share_one_read_and_one_encoding():
    host = CacheWorld()
    record = host.store(chasers=3 * LARGEST_SQUAD)
    viewers = [host.view(record.id, f"192.0.2.{number % 2}") for number in range(600)]
    host.advance(1)
    state, frames, with_moves = viewers[0]
    assert host.reads == [record.id] and all(answers[2] is with_moves for answers in viewers)
    assert len(state) < 2000 and json.loads(state)["entries"] == [None, None]
    assert json.loads(frames)[0]["view"]["catcher"] is not None
    assert json.loads(with_moves) == record_json.with_moves(record)


@pytest.mark.parametrize(("chasers", "wait"), [(1, 0), (LARGEST_SQUAD, REREAD_AFTER)])
def test_a_change_to_a_stored_record_is_seen(chasers, wait):
    host = CacheWorld()
    record = host.store(chasers=chasers)
    host.view(record.id)
    host.advance(1 + wait)
    pruned = msgspec.structs.replace(record, pruned=True, log=Log())
    host.stored[record.id] = msgspec.json.encode(pruned)
    found = Deferred.fromCoroutine(host.replays.find(record.id, None, fresh=True))
    host.advance(1)
    assert json.loads(found.result.state())["pruned"]


@pytest.mark.parametrize(("teams", "chasers"), [(MATCH, LARGEST_SQUAD), (ENDLESS, 1)])
def test_the_cache_keeps_to_its_cap(monkeypatch, teams, chasers):
    cap = 2 * 2**20
    monkeypatch.setattr(replay_cache, "MOST_BYTES", cap)
    host = CacheWorld()
    records = [host.store(teams, chasers) for _ in range(9)]
    host.view(records.pop().id)  # What is imported or cached on first use isn't counted.
    host.advance(1)
    tracemalloc.start()
    try:
        for record in records:
            host.view(record.id)
        host.advance(1)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert cap / 3 < held < cap


def test_an_address_that_has_used_its_cpu_time_waits_and_nobody_else_does():
    host = CacheWorld()
    record = host.store()
    host.limiter.cpu_budget(STRANGER, host.clock).charge(15)
    greedy, other = host.view(record.id, STRANGER), host.view(record.id, "192.0.2.2")
    host.advance(29)
    assert (len(greedy), len(other)) == (0, 3)
    host.advance(60)
    assert greedy == other


def test_cancelled_requests_do_not_queue_up_reads():
    host = CacheWorld()
    for number in range(50):
        request = Deferred.fromCoroutine(host.replays.find(str(number), STRANGER))
        request.addErrback(lambda _: None).cancel()
    answers = host.view(host.store().id)
    host.advance(1)
    assert len(host.reads) == 2 and len(answers) == 3
