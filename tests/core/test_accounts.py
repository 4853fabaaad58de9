import pytest

from gamed.core.accounts import new_token, token_hash
from gamed.core.player import AbsentPlayer
from gamed.core.record import Kind
from gamed.games.testing import SimulatedHost
from gamed.net.slash_commands import REPLACED, WRONG_TOKEN
from tests.support.games import RACE, racers

TOKEN = new_token()


@pytest.fixture
def host():
    host = SimulatedHost(RACE, start_delay=0, turns=1, requeue=True)
    host.scheduler.accounts.load({"Ann": token_hash(TOKEN)})
    return host


def log_in(host):
    return racers(host, "whatever", first=[f"/auth {TOKEN}"])[0]


def test_a_guest_never_gets_an_accounts_name(host):
    racers(host, "Ann", "ANN")
    assert sorted(host.started[0].names) == ["ANN_", "Ann_"]


@pytest.mark.parametrize("invisible", "\u200d\u034f\ufe0f")
def test_an_invisible_character_makes_no_other_name(host, invisible):
    racers(host, f"A{invisible}nn", "bob")
    assert sorted(host.started[0].names) == ["Ann_", "bob"]


def test_stored_accounts_keep_their_invisible_characters(host):
    accounts, odd = host.scheduler.accounts, "A\u034fnn"
    accounts.load({odd: token_hash(TOKEN), "Ann": "1", "\u3164": "2", "b\ufe0f": "3"})
    assert [accounts.find(name) for name in (odd, "Ann", "\u3164")] == [odd, "Ann", "\u3164"]
    log_in(host)
    racers(host, "b")
    assert sorted(host.started[0].names) == [odd, "b_"]


def test_the_queue_keeps_accounts_together(host):
    waiting = [
        AbsentPlayer(name, None, kind)
        for name, kind in zip("abcd", [*Kind, Kind.ACCOUNT], strict=True)
    ]
    assert [player.name for player in host.arena.matchmaker.choose_players(waiting, 2)] == [
        "a",
        "d",
    ]


def test_a_wrong_token_closes(host):
    client = host.connect()
    client.say(f"/auth {new_token()}")
    assert client.heard() == [f"# {WRONG_TOKEN}"] and client.is_closed


def test_a_new_login_replaces_an_unseated_one(host):
    old, new = log_in(host), log_in(host)
    assert old.heard() == [f"# {REPLACED}"] and old.is_closed
    assert new.heard() == [] and not host.started
    racers(host, "bob")
    assert {(p.kind, p.name) for p in host.started[0].record.players} == {
        ("account", "Ann"),
        ("guest", "bob"),
    }


def test_a_new_login_waits_for_the_seated_ones_match(host):
    old, (bob, _) = log_in(host), racers(host, "bob", "cy")
    second, third = log_in(host), log_in(host)
    assert second.is_closed and len(host.started) == 1
    old.say("1")
    bob.say("0")
    assert old.heard() == ["go", "end", f"# {REPLACED}"]
    assert host.results()["Ann"] == (1, "sum")
    assert host.arena.players["Ann"] is third.protocol
    assert third.protocol.table or third.protocol.seat


def test_guests_leave_when_an_arena_turns_to_accounts_only(host):
    ann, bob, waiting = racers(host, "x", "y", "z")
    host.arena.configure(RACE.settings(guests=False, requeue=True))
    assert waiting.is_closed and not ann.is_closed
    ann.say("1")
    bob.say("2")
    assert host.results()["y"] == (1, "sum") and ann.is_closed and bob.is_closed


def test_an_arena_for_accounts_refuses_guests():
    host = SimulatedHost(RACE, guests=False)
    (guest,) = racers(host, "bob")
    assert "/auth" in guest.heard()[0] and guest.is_closed
