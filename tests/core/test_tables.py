from collections import Counter

from gamed.core.record import Kind
from gamed.games.testing import SimulatedHost
from tests.support.games import RACE, RACE_IN_TURNS, racers


def tables(world):
    return [sorted(match.names) for match in world.started]


def test_a_full_table_waits_for_the_start_delay_too():
    world = SimulatedHost(RACE)
    racers(world, "ann")
    world.advance(30)
    racers(world, "bob")
    world.advance(0.99)
    assert not world.started
    world.advance(0.02)
    assert tables(world) == [["ann", "bob"]]


def test_the_delay_starts_again_when_too_few_are_left():
    world = SimulatedHost(RACE)
    _, bob = racers(world, "ann", "bob")
    world.advance(0.9)
    bob.hang_up()
    racers(world, "cy")
    world.advance(0.9)
    assert not world.started
    world.advance(0.2)
    assert tables(world) == [["ann", "cy"]]


def test_a_crowd_fills_tables_and_the_latest_is_left_over():
    world = SimulatedHost(RACE, most=10)
    racers(world, *(f"bot{number}" for number in range(501)))
    world.advance(1)
    assert [len(names) for names in tables(world)] == [10] * 50
    assert [player.name for player in world.arena.queue.waiting] == ["bot500"]


def test_the_longest_waiting_meets_the_nearest_rating():
    world = SimulatedHost(RACE)
    for name, rating in {"ann": 1000, "bob": 2000, "cy": 1100, "di": 1900}.items():
        world.arena.matchmaker.set_rating(Kind.GUEST, name, rating)
    racers(world, "ann", "bob", "cy", "di")
    world.advance(1)
    assert tables(world) == [["ann", "cy"], ["bob", "di"]]


def test_pairs_that_end_at_different_times_still_mix():
    world = SimulatedHost(RACE, start_delay=0, requeue=True, turns=1)
    ann, bob, cy, di = racers(world, "ann", "bob", "cy", "di")
    for client in (ann, bob, cy, di):
        client.say("1")
        world.advance(0.3)
    world.advance(3)
    assert len(world.started) == 4
    assert ["ann", "bob"] not in tables(world)[2:]


def test_three_of_unlike_ratings_all_meet_equally_often():
    world = SimulatedHost(RACE, requeue=True, turns=1)
    for name, rating in {"ann": 1000, "bob": 1500, "cy": 2000}.items():
        world.arena.matchmaker.set_rating(Kind.GUEST, name, rating)
    clients = racers(world, "ann", "bob", "cy")
    for _ in range(12):
        world.advance(1)
        for client in clients:
            client.say("1")
    assert sorted(Counter(map(tuple, tables(world))).values()) == [4, 4, 4]


def test_first_moves_are_shared_out():
    world = SimulatedHost(RACE_IN_TURNS, start_delay=0, requeue=True, turns=1)
    ann, _ = racers(world, "ann", "bob")
    for _ in range(40):
        for seat in ann.protocol.seat.match.seats:
            seat.play("1")
        world.advance(0)
    assert Counter(record.names[0] for record in world.records) == {"ann": 20, "bob": 20}


def test_the_house_joins_one_who_has_waited():
    world = SimulatedHost(RACE, house_after="10s", fewest=3, most=5)
    racers(world, "house")
    world.advance(9.9)
    assert not world.started
    world.advance(0.2)
    assert tables(world) == [["house", "house_", "house__"]]
    assert not world.arena.queue.waiting


def test_a_private_table_is_apart_unrated_and_gone_afterwards():
    world = SimulatedHost(RACE)
    racers(world, "ann", first=["/join our table"])
    racers(world, "cy")
    (bob,) = racers(world, "bob")
    bob.say("/JOIN our table")
    assert bob.heard() == []
    world.advance(1)
    assert tables(world) == [["ann", "bob"]]
    assert not world.started[0].record.rated and not world.arena.tables


def test_practice_never_changes_a_running_match():
    world = SimulatedHost(RACE, start_delay=0, move_time="1s", requeue=True)
    ann, bob = racers(world, "ann", "bob")
    ann.say("/practice")
    bob.say("1")
    world.advance(2)
    assert world.results()["ann"] == (2, "timeout")
    world.advance(3600)
    assert tables(world)[1] == ["ann", "house"] and world.started[1].playing


def test_a_hold_keeps_matches_from_starting():
    world = SimulatedHost(RACE)
    world.scheduler.hold("test", "why")
    racers(world, "ann", "bob")
    world.advance(100)
    assert not world.started
    world.scheduler.release_hold("test")
    world.advance(0)
    assert tables(world) == [["ann", "bob"]]
