import json
import socket
import subprocess
import sys

import pytest

from gamed.games.sirpent import starter

NORTH = {"move": {"direction": "north"}}


def arena(**settings):
    return {"arenas": {"sirpent": {"listen": 0, "start_delay": 0, "move_time": 30} | settings}}


def join(daemon, name, kind="player"):
    client = daemon.connect("sirpent")
    assert client.json()["version"]["protocol"] == "0.4"
    client.send({"register": {"desired_name": name, "kind": kind}})
    assert client.json()["welcome"]["name"] == name
    return client


def outcome(client):
    return json.loads(client.until('{"outcome"'))["outcome"]


def test_players_who_only_go_north_reach_an_outcome_and_are_seated_again(serve):
    daemon = serve(arena(grid={"radius": 4}))
    spectator = join(daemon, "eye", "spectator")
    spectator.socket.shutdown(socket.SHUT_WR)
    players = [join(daemon, "ann"), join(daemon, "bob")]
    while "outcome" not in (message := spectator.json()):
        assert [player.json() for player in players] == [message] * 2
        if "round" in message:
            for player in players:
                player.send(NORTH)
    assert set(message["outcome"]["conclusion"]["casualties"].values()) == {"collided_with_bounds"}
    for player in players:
        assert player.json() == message
        assert player.json()["game"]["game"]["uuid"] != message["outcome"]["game_uuid"]


def test_a_silent_player_is_closed_with_nothing_more_sent(serve):
    daemon = serve(arena(move_time="100ms", house_after=0))
    spectator, ann = join(daemon, "eye", "spectator"), join(daemon, "ann")
    assert [next(iter(json.loads(line))) for line in ann.rest()] == ["game", "round"]
    result = outcome(spectator)
    assert result["winners"] == ["house"]
    assert result["conclusion"]["casualties"] == {"ann": "no_move_made"}


def test_a_person_practises_to_a_result_with_telnet_line_ends(serve):
    person = serve(arena(grid={"radius": 3}, requeue=False)).connect("sirpent")
    person.send(b"/practice\r\n")
    person.send(person.until('# {"register"')[2:].encode() + b"\r\n")
    lines = []
    while (line := person.line()) is not None:
        lines.append(line)
        if line.startswith('{"round"'):
            person.send(b"n\r\n")
    assert lines[-1].startswith('{"outcome"')
    assert any(line.startswith("# * is food") for line in lines)


@pytest.mark.parametrize("grid", [{"radius": 6}, {"tiling": "square", "width": 9, "height": 12}])
def test_the_starter_eats_and_plays_match_after_match(serve, spawn, grid):
    daemon = serve(arena(grid=grid, max_rounds=40))
    spectator, pacer = join(daemon, "eye", "spectator"), join(daemon, "pacer")
    spawn(sys.executable, "-I", "-S", starter.__file__, daemon.address("sirpent"))
    ate, matches = False, 0
    while not ate or matches < 2:
        message = pacer.json()
        if "round" in message:
            state = message["round"]["round"]
            ate = ate or "starter" in state["eaten"]
            pacer.send({"move": {"direction": ("north", "south")[state["round_number"] % 2]}})
        elif "outcome" in message:
            assert "no_move_made" not in outcome(spectator)["conclusion"]["casualties"].values()
            matches += 1
            assert matches < 20


def test_the_starter_speaks_on_pipes_and_is_silent_when_dead():
    snakes = {"me": {"segments": [{"x": 0, "y": 0}]}}
    lines = [
        {"version": {}},
        {"welcome": {"name": "me"}},
        {"game": {"game": {"grid": {"tiling": "hexagon", "radius": 5}}}},
        {"round": {"round": {"snakes": snakes, "food": [{"x": 3, "y": 0}]}}},
        {"round": {"round": {"snakes": {}, "food": []}}},
    ]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    said = subprocess.check_output([sys.executable, "-I", starter.__file__], input=text, text=True)
    assert list(map(json.loads, said.splitlines())) == [
        {"register": {"desired_name": "starter", "kind": "player"}},
        {"move": {"direction": "southeast"}},
    ]
