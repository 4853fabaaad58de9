from nim import GAME

from gamed.games.testing import SimulatedHost


def start_match(**settings):
    """Return the host, and the two clients in the order of their seats."""
    host = SimulatedHost(GAME, start_delay=0, **settings)
    clients = {name: host.connect() for name in ("ann", "bob")}
    for name, client in clients.items():
        client.say(name)
    return host, *(clients[name] for name in host.started[0].names)


def test_whoever_takes_the_last_stick_wins():
    _, first, second = start_match(sticks=5)
    first.say("2")
    second.say("3")
    assert first.heard() == ["STICKS 5", "RANK 2"]
    assert second.heard() == ["STICKS 3", "RANK 1"]


def test_a_silent_player_loses_on_time():
    host, first, _ = start_match(move_time="10s")
    host.advance(11)
    assert host.results()[first.protocol.name] == (2, "timeout")
