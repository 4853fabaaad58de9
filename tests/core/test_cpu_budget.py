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


def start_work(world, address):
    """Start 1,000 steps. The list that is returned gains an item for each."""
    done = []
    work = (done.append(step) for step in range(1000))
    budget = world.limiter.cpu_budget(address, world.clock)
    world.scheduler.background.cooperate(budget.throttled(work))
    return done


def test_an_address_gets_its_seconds_at_once_and_as_many_again_each_minute():
    world = SimulatedHost(GAME)
    first, second = start_work(world, STRANGER), start_work(world, STRANGER)
    other, local = start_work(world, "192.0.2.2"), start_work(world, None)
    world.advance(0)
    assert len(first + second) == pytest.approx(100, abs=3)
    assert len(other) == pytest.approx(100, abs=3) and len(local) == 1000
    world.advance(60)
    assert len(first + second) == pytest.approx(200, abs=3)
    world.advance(20 * 60)
    assert len(first) == len(second) == 1000


def test_jobs_that_arrive_together_cannot_all_spend_the_same_budget():
    world, started = SimulatedHost(GAME), []
    budget = world.limiter.cpu_budget(STRANGER, world.clock)

    async def job():
        async with budget.exclusive():
            started.append(world.clock.seconds())
            await world.scheduler.run_in_background(budget.measured(None for _ in range(59)))

    for _ in range(4):
        Deferred.fromCoroutine(job())
    world.advance(100)
    assert started == pytest.approx([0, 0, 12, 48])


def house_world(tmp_path):
    world = SimulatedHost(
        GAME, {"cpu_per_address": 1}, min_players=3, max_turns=30, width=19, height=19
    )
    admission = GuestLimiter(world.scheduler.timekeeper, world.limiter, tmp_path)
    world.scheduler.check_admission = admission.obstacle
    world.scheduler.listeners.append(admission)
    return world


def leave_to_the_house(world, address):
    client = world.connect()
    client.protocol.address = address
    client.say("/practice", "ann")
    client.hang_up()


def test_house_bots_think_at_the_expense_of_the_guest_who_set_them_playing(tmp_path):
    world = house_world(tmp_path)
    leave_to_the_house(world, STRANGER)
    leave_to_the_house(world, None)
    remote, local = world.started
    assert remote.playing and not local.playing
    world.advance(10_000)
    assert remote.record.status == "finished"
    house = {seat for seat, own in enumerate(remote.record.players) if own.kind == "house"}
    assert not house & {remote.record.log.seats[at] for at in remote.record.log.faults}


def test_matches_that_are_left_to_the_house_cannot_pile_up(tmp_path):
    world = house_world(tmp_path)
    for _ in range(MOST_HOUSE_MATCHES + 5):
        leave_to_the_house(world, STRANGER)
    assert len(world.started) == MOST_HOUSE_MATCHES
    world.started[0].abort("the operator said so")
    world.advance(0)
    leave_to_the_house(world, STRANGER)
    assert len(world.started) == MOST_HOUSE_MATCHES + 1
