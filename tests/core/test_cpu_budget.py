from itertools import count
from types import SimpleNamespace

import pytest
from twisted.internet.defer import Deferred

from gamed.core import cpu_budget
from gamed.games.battlesnake.game import GAME
from gamed.games.testing import SimulatedHost
from gamed.service.guest_limiter import MOST_HOUSE_MATCHES, GuestLimiter

STRANGER = "192.0.2.1"


@pytest.fixture(autouse=True)
def _each_step_takes_a_tenth_of_a_second(monkeypatch):
    monkeypatch.setattr(cpu_budget, "time", SimpleNamespace(thread_time=count(0, 0.1).__next__))


def start_work(host, address):
    """Start 1,000 steps. The list that is returned gains an item for each."""
    done = []
    work = (done.append(step) for step in range(1000))
    budget = host.limiter.cpu_budget(address, host.clock)
    host.scheduler.background.cooperate(budget.throttled(work))
    return done


def test_an_address_gets_its_seconds_at_once_and_as_many_again_each_minute():
    host = SimulatedHost(GAME)
    first, second = start_work(host, STRANGER), start_work(host, STRANGER)
    other, local = start_work(host, "192.0.2.2"), start_work(host, None)
    host.advance(0)
    assert len(first + second) == pytest.approx(100, abs=3)
    assert len(other) == pytest.approx(100, abs=3) and len(local) == 1000
    host.advance(60)
    assert len(first + second) == pytest.approx(200, abs=3)
    host.advance(20 * 60)
    assert len(first) == len(second) == 1000


def test_jobs_that_arrive_together_cannot_all_spend_the_same_budget():
    host, started = SimulatedHost(GAME), []
    budget = host.limiter.cpu_budget(STRANGER, host.clock)

    async def job():
        async with budget.exclusive():
            started.append(host.clock.seconds())
            await host.scheduler.run_in_background(budget.measured(None for _ in range(59)))

    for _ in range(4):
        Deferred.fromCoroutine(job())
    host.advance(100)
    assert started == pytest.approx([0, 0, 12, 48])


def host_with_house_limits(tmp_path):
    host = SimulatedHost(
        GAME, {"cpu_per_address": 1}, min_players=3, max_turns=30, width=19, height=19
    )
    guest_limiter = GuestLimiter(host.scheduler.timekeeper, host.limiter, tmp_path)
    host.scheduler.check_admission = guest_limiter.obstacle
    host.scheduler.listeners.append(guest_limiter)
    return host


def leave_to_the_house(host, address):
    client = host.connect()
    client.protocol.address = address
    client.say("/practice", "ann")
    client.hang_up()


def test_house_bots_think_at_the_expense_of_the_guest_who_set_them_playing(tmp_path):
    host = host_with_house_limits(tmp_path)
    leave_to_the_house(host, STRANGER)
    leave_to_the_house(host, None)
    remote, local = host.started
    assert remote.playing and not local.playing
    host.advance(10_000)
    assert remote.record.status == "finished"
    house = {seat for seat, player in enumerate(remote.record.players) if player.kind == "house"}
    assert not house & {remote.record.log.seats[at] for at in remote.record.log.faults}


def test_matches_that_are_left_to_the_house_cannot_pile_up(tmp_path):
    host = host_with_house_limits(tmp_path)
    for _ in range(MOST_HOUSE_MATCHES + 5):
        leave_to_the_house(host, STRANGER)
    assert len(host.started) == MOST_HOUSE_MATCHES
    host.started[0].abort("the operator said so")
    host.advance(0)
    leave_to_the_house(host, STRANGER)
    assert len(host.started) == MOST_HOUSE_MATCHES + 1
