import pytest

from gamed.core.match_options import MatchOptions
from gamed.core.scheduler import Listener
from gamed.games.testing import SimulatedHost
from tests.support.games import RACE, named, racers


def started(*names, **settings):
    host = SimulatedHost(RACE, start_delay=0, most=len(names), fewest=len(names), **settings)
    clients = racers(host, *names)
    assert all(client.heard() == ["go"] for client in clients)
    return host, *clients


def test_a_turn_is_played_as_soon_as_all_have_moved_and_each_answer_is_timed():
    host, ann, bob = started("ann", "bob", turns=1)
    host.advance(0.25)
    ann.say("7")
    host.advance(0.5)
    bob.say("3")
    assert host.results() == {"ann": (1, "sum"), "bob": (2, "sum")}
    (turn,) = host.records[0].log.turns()
    assert [(answer.move, answer.seconds) for answer in turn] == [("7", 0.25), ("3", 0.75)]


@pytest.mark.parametrize(("wait", "reason"), [(1.049, "sum"), (1.051, "timeout")])
def test_the_limit_is_move_time_and_grace(wait, reason):
    host, ann, bob = started("ann", "bob", turns=1, move_time="1s")
    bob.say("1")
    host.advance(wait)
    ann.say("9")
    assert host.results()["ann"][1] == reason


def test_each_move_has_its_own_limit_and_makes_no_timer():
    host, ann, bob = started("ann", "bob", turns=100, move_time="1s")
    (timer,) = host.clock.getDelayedCalls()
    for _ in range(50):
        ann.say("1")
        bob.say("1")
    assert host.clock.getDelayedCalls() == [timer]
    for _ in range(50):
        host.advance(1)
        ann.say("1")
        bob.say("1")
    assert host.results() == {"ann": (1, "sum"), "bob": (1, "sum")}


def test_all_who_are_silent_lose_together_and_a_rejected_try_is_kept():
    host, ann, bob, _ = started("ann", "bob", "cy", move_time="1s")
    ann.say("1")
    bob.say("north")
    host.advance(2)
    assert host.results() == {"ann": (1, "sum"), "bob": (2, "timeout"), "cy": (2, "timeout")}
    fault = next(player.fault for player in host.records[0].players if player.name == "bob")
    assert (fault.line, fault.time_used) == ("north", 1.05)
    assert "not a digit" in fault.detail


def test_a_move_made_before_leaving_counts_and_the_next_is_missed():
    host, ann, bob = started("ann", "bob")
    ann.say("1")
    ann.hang_up()
    bob.say("1", "1")
    assert host.results()["ann"] == (2, "disconnected")
    assert host.records[0].turns == 2


def test_a_bug_aborts_its_match_alone(bugs):
    host = SimulatedHost(RACE, start_delay=0, turns=1)
    ann, bob, cy, di = racers(host, "ann", "bob", "cy", "di")
    ann.say("bug")
    bob.say("1")
    assert ann.is_closed and bob.is_closed and "end" not in ann.heard()
    aborted = host.records[0]
    assert (aborted.status, aborted.rated, aborted.players[0].rank) == ("aborted", False, None)
    cy.say("2")
    di.say("1")
    assert host.results() == {"cy": (1, "sum"), "di": (2, "sum")}
    assert len(bugs) == 1
    bugs.clear()


def test_failing_listeners_and_watchers_break_nothing(bugs):
    class Broken(Listener):
        def match_started(self, match):
            match.watchers.append(lambda match: 1 / 0)
            raise RuntimeError

        def match_ended(self, match):
            raise RuntimeError

    host = SimulatedHost(RACE, start_delay=0, turns=1)
    host.scheduler.listeners.insert(0, Broken())
    for client in racers(host, "ann", "bob"):
        client.say("1")
    assert host.records[0].status == "finished"
    assert len(bugs) == 3
    bugs.clear()


def test_the_public_record_hides_the_seed_the_last_turn_and_the_result_until_they_are_stored():
    host, stored = SimulatedHost(RACE, start_delay=0, turns=1), []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    for client in racers(host, "ann", "bob"):
        client.say("1")
    (match,) = host.started
    public = match.public_record()
    assert (public.status, public.turns, public.players[0].rank) == ("live", 0, None)
    assert public.seed != match.record.seed
    stored.pop()()
    assert match.public_record().turns == 1


def test_the_seed_fixes_seats_and_draws_whatever_the_order_of_arrival():
    def start(seed, names):
        host = SimulatedHost(RACE, most=4)
        options = MatchOptions(settings=host.arena.settings, seed=seed)
        match = host.arena.start_match(list(map(named, names)), options)
        return tuple(match.names), match.rules.luck

    assert start(5, "abcd") == start(5, "dcab")
    assert len({start(seed, "abcd")[0] for seed in range(200)}) == 24


def test_cancelled_background_work_stops():
    host, steps = SimulatedHost(RACE), []

    def endless():
        while True:
            steps.append(1)
            yield

    work = host.scheduler.run_in_background(endless())
    work.addErrback(lambda failure: None)
    work.cancel()
    host.advance(1)
    assert not steps
