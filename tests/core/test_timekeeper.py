"""The fair clock's rules, with each test supplying the facts that the poll watcher would.

tests/service/test_fairness.py tests them with the real poll watcher.
"""

import pytest

from gamed.games.testing import SimulatedHost
from tests.support.games import RACE, racers


@pytest.fixture
def awaiting_ann():
    """A match in which bob has moved, and ann was prompted at the time 100."""
    host = SimulatedHost(RACE, start_delay=0, turns=1, move_time="300ms")
    host.clock.advance(100)
    ann, bob = racers(host, "ann", "bob")
    bob.say("0")
    return host, host.scheduler.timekeeper, ann


def stall(host, seconds):
    """Let time pass without running any timer."""
    host.clock.rightNow += seconds


def test_a_reply_is_charged_only_to_the_last_poll_that_missed_it(awaiting_ann):
    host, timekeeper, ann = awaiting_ann
    stall(host, 5)
    timekeeper.input_arrived_at, timekeeper.input_handled_until = 100.1, 105
    ann.say("1")
    assert host.results()["ann"] == (1, "sum")
    assert host.records[0].log.turn(0)[1].seconds == 0.1


def test_nobody_times_out_before_the_input_has_been_looked_at(awaiting_ann):
    host, timekeeper, _ = awaiting_ann
    stall(host, 5)
    timekeeper.input_handled_until = 100.1
    (timer,) = host.clock.getDelayedCalls()
    host.clock.calls.clear()
    timer.func()
    assert host.started[0].playing
    timekeeper.input_handled_until = 105
    host.advance(0)
    assert host.results()["ann"] == (2, "timeout")


@pytest.mark.parametrize(("after", "reason"), [(0.2, "sum"), (0.3, "timeout")])
def test_a_freeze_is_given_back_and_no_more(awaiting_ann, after, reason):
    host, timekeeper, ann = awaiting_ann
    stall(host, 2.1)
    timekeeper.record_freeze(100.1, 102.1, 2)
    host.advance(after)
    ann.say("1")
    assert host.results()["ann"][1] == reason


def test_a_freeze_before_the_prompt_earns_nothing(awaiting_ann):
    host, timekeeper, _ = awaiting_ann
    timekeeper.record_freeze(90, 100, 10)
    host.advance(0.36)
    assert host.results()["ann"] == (2, "timeout")


def test_a_late_reply_to_a_busy_daemon_loses(awaiting_ann):
    host, timekeeper, ann = awaiting_ann
    stall(host, 1)
    timekeeper.input_arrived_at, timekeeper.input_handled_until = 100.6, 101
    ann.say("1")
    assert host.results()["ann"] == (2, "timeout")
