"""The reactor's poll is played by hand here. tests/service/test_fairness.py has the real one."""

import pytest

from gamed.games.testing import SimulatedHost
from tests.support.games import RACE, racers


@pytest.fixture
def table():
    world = SimulatedHost(RACE, start_delay=0, turns=1, move_time="300ms")
    world.clock.advance(100)
    ann, bob = racers(world, "ann", "bob")
    bob.say("0")
    return world, world.scheduler.timekeeper, ann


def stall(world, seconds):
    """Time passes and no timer runs."""
    world.clock.rightNow += seconds


def test_a_reply_is_charged_only_to_the_last_poll_that_missed_it(table):
    world, timekeeper, ann = table
    stall(world, 5)
    timekeeper.input_arrived_at, timekeeper.input_handled_until = 100.1, 105
    ann.say("1")
    assert world.results()["ann"] == (1, "sum")
    assert world.records[0].log.turn(0)[1].seconds == 0.1


def test_nobody_times_out_before_the_input_has_been_looked_at(table):
    world, timekeeper, _ = table
    stall(world, 5)
    timekeeper.input_handled_until = 100.1
    (timer,) = world.clock.getDelayedCalls()
    world.clock.calls.clear()
    timer.func()
    assert world.started[0].playing
    timekeeper.input_handled_until = 105
    world.advance(0)
    assert world.results()["ann"] == (2, "timeout")


@pytest.mark.parametrize(("after", "reason"), [(0.2, "sum"), (0.3, "timeout")])
def test_a_freeze_is_given_back_and_no_more(table, after, reason):
    world, timekeeper, ann = table
    stall(world, 2.1)
    timekeeper.record_freeze(100.1, 102.1, 2)
    world.advance(after)
    ann.say("1")
    assert world.results()["ann"][1] == reason


def test_a_freeze_before_the_prompt_earns_nothing(table):
    world, timekeeper, _ = table
    timekeeper.record_freeze(90, 100, 10)
    world.advance(0.36)
    assert world.results()["ann"] == (2, "timeout")


def test_a_late_reply_to_a_busy_daemon_loses(table):
    world, timekeeper, ann = table
    stall(world, 1)
    timekeeper.input_arrived_at, timekeeper.input_handled_until = 100.6, 101
    ann.say("1")
    assert world.results()["ann"] == (2, "timeout")
