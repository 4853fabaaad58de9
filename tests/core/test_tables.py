from collections import Counter

from gamed.core.record import Kind
from gamed.games.testing import SimulatedHost
from tests.support.games import RACE, RACE_IN_TURNS, racers


def tables(host):
    return [sorted(match.names) for match in host.started]


def test_a_full_table_waits_for_the_start_delay_too():
    host = SimulatedHost(RACE)
    racers(host, "ann")
    host.advance(30)
    racers(host, "bob")
    host.advance(0.99)
    assert not host.started
    host.advance(0.02)
    assert tables(host) == [["ann", "bob"]]


def test_the_delay_starts_again_when_too_few_are_left():
    host = SimulatedHost(RACE)
    _, bob = racers(host, "ann", "bob")
    host.advance(0.9)
    bob.hang_up()
    racers(host, "cy")
    host.advance(0.9)
    assert not host.started
    host.advance(0.2)
    assert tables(host) == [["ann", "cy"]]


def test_a_crowd_fills_tables_and_the_latest_is_left_over():
    host = SimulatedHost(RACE, most=10)
    racers(host, *(f"bot{number}" for number in range(501)))
    host.advance(1)
    assert [len(names) for names in tables(host)] == [10] * 50
    assert [player.name for player in host.arena.queue.waiting] == ["bot500"]


def test_the_longest_waiting_meets_the_nearest_rating():
    host = SimulatedHost(RACE)
    for name, rating in {"ann": 1000, "bob": 2000, "cy": 1100, "di": 1900}.items():
        host.arena.matchmaker.set_rating(Kind.GUEST, name, rating)
    racers(host, "ann", "bob", "cy", "di")
    host.advance(1)
    assert tables(host) == [["ann", "cy"], ["bob", "di"]]


def test_pairs_that_end_at_different_times_still_mix():
    host = SimulatedHost(RACE, start_delay=0, requeue=True, turns=1)
    ann, bob, cy, di = racers(host, "ann", "bob", "cy", "di")
    for client in (ann, bob, cy, di):
        client.say("1")
        host.advance(0.3)
    host.advance(3)
    assert len(host.started) == 4
    assert ["ann", "bob"] not in tables(host)[2:]


def test_three_of_unlike_ratings_all_meet_equally_often():
    host = SimulatedHost(RACE, requeue=True, turns=1)
    for name, rating in {"ann": 1000, "bob": 1500, "cy": 2000}.items():
        host.arena.matchmaker.set_rating(Kind.GUEST, name, rating)
    clients = racers(host, "ann", "bob", "cy")
    for _ in range(12):
        host.advance(1)
        for client in clients:
            client.say("1")
    assert sorted(Counter(map(tuple, tables(host))).values()) == [4, 4, 4]


def test_first_moves_are_shared_out():
    host = SimulatedHost(RACE_IN_TURNS, start_delay=0, requeue=True, turns=1)
    ann, _ = racers(host, "ann", "bob")
    for _ in range(40):
        for seat in ann.protocol.seat.match.seats:
            seat.play("1")
        host.advance(0)
    assert Counter(record.names[0] for record in host.records) == {"ann": 20, "bob": 20}


def test_the_house_joins_one_who_has_waited():
    host = SimulatedHost(RACE, house_after="10s", fewest=3, most=5)
    racers(host, "house")
    host.advance(9.9)
    assert not host.started
    host.advance(0.2)
    assert tables(host) == [["house", "house-2", "house-3"]]
    assert not host.arena.queue.waiting


def test_a_private_table_is_apart_unrated_and_gone_afterwards():
    host = SimulatedHost(RACE)
    racers(host, "ann", first=["/join our table"])
    racers(host, "cy")
    (bob,) = racers(host, "bob")
    bob.say("/JOIN our table")
    assert bob.heard() == []
    host.advance(1)
    assert tables(host) == [["ann", "bob"]]
    assert not host.started[0].record.rated and not host.arena.tables


def test_practice_never_changes_a_running_match():
    host = SimulatedHost(RACE, start_delay=0, move_time="1s", requeue=True)
    ann, bob = racers(host, "ann", "bob")
    ann.say("/practice")
    bob.say("1")
    host.advance(2)
    assert host.results()["ann"] == (2, "timeout")
    host.advance(3600)
    assert tables(host)[1] == ["ann", "house"] and host.started[1].playing


def test_a_hold_keeps_matches_from_starting():
    host = SimulatedHost(RACE)
    host.scheduler.hold("test", "why")
    racers(host, "ann", "bob")
    host.advance(100)
    assert not host.started
    host.scheduler.release_hold("test")
    host.advance(0)
    assert tables(host) == [["ann", "bob"]]


def test_a_table_that_fills_during_a_hold_starts_when_the_last_hold_is_released():
    host = SimulatedHost(RACE)
    racers(host, "ann", first=["/join ours"])
    host.scheduler.hold("one", "why")
    host.scheduler.hold("other", "why")
    racers(host, "bob", first=["/join ours"])
    assert host.arena.tables["ours"].full
    host.advance(100)
    host.scheduler.release_hold("one")
    host.advance(100)
    assert not host.started
    host.scheduler.release_hold("other")
    host.advance(0)
    assert tables(host) == [["ann", "bob"]]
