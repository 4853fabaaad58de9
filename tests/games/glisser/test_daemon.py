import re
import socket
import subprocess
import sys

import pytest

from gamed.games.glisser.client import GlisserClient
from gamed.games.glisser.settings import STANDARD_BOARDS
from tests.support.daemon import gamed


def arena(**settings):
    return {"arenas": {"glisser": {"listen": 0, "start_delay": 0} | settings}}


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    """The starter bot as a user saves it, run with nothing but the standard library."""
    path = tmp_path_factory.mktemp("starter") / "bot.py"
    path.write_text(gamed("starter", "glisser").stdout)
    return [sys.executable, "-I", "-S", path]


def test_four_players_in_a_named_game(serve):
    daemon = serve(arena())
    clients = {team: daemon.connect("glisser") for team in "BDCA"}
    for team, client in clients.items():
        client.send(f"JOIN_GAME den 4\r\nREQUEST_TEAM {team}\r\n".encode())
        assert [client.line(), client.line()] == ["RESPONSE 1"] * 2
    for team, client in clients.items():
        assert client.line() == f"SET_TEAM {team}"
        assert client.line() == f"SET_BOARD {STANDARD_BOARDS[4]}"
    for team, move in zip("ACDB", ("1,0D", "13,1L", "12,13U", "0,12R"), strict=True):
        assert clients[team].until("TURN_START") == "TURN_START 30"
        clients[team].send(f"SEND_MOVE {move}")
        assert clients[team].line() == "RESPONSE 1"
    assert clients["A"].until("MAKE_MOVE 0") == "MAKE_MOVE 0,12R"
    for team in "ACB":
        clients[team].close()
    assert clients["D"].until("GAME_END") == "GAME_END D"


def test_piped_lines_are_answered_to_the_last(serve):
    client = serve(arena()).connect("glisser")
    client.send(b"PING\n\xff\xfe\nCONNECT\nFORFEIT")
    client.socket.shutdown(socket.SHUT_WR)
    assert client.rest() == ["RESPONSE 1", "RESPONSE 12", "RESPONSE 1", "RESPONSE 13"]


def test_a_full_board_of_100_by_100_arrives_whole_and_the_house_moves_on_it(serve):
    board = "/".join(["49GDaGDa49", *["PaBdPdBa1" * 20] * 98, "49GUdGUd49"])
    client = serve(arena(board=board, house_after=0)).connect("glisser")
    client.send("REQUEST_TEAM D")
    assert client.until("SET_BOARD") == f"SET_BOARD {board}"
    assert client.line().startswith("MAKE_MOVE")
    assert client.line() == "TURN_START 30"


@pytest.mark.parametrize(("vocabulary", "players"), [("current", 2), ("draft", 4)])
def test_the_starter_plays_match_after_match_against_the_client(
    serve, spawn, starter, vocabulary, players
):
    daemon = serve(arena(vocabulary=vocabulary, players=players, max_turns=4, move_time="none"))
    for _ in range(players - 1):
        spawn(*starter, daemon.address("glisser"), stderr=subprocess.DEVNULL)
    connection, bot, results = daemon.connect("glisser"), GlisserClient("house"), []
    connection.send("/verbose", *bot.opening())
    while len(results) < 2 * players:
        line = connection.line()
        connection.send(*bot.reply(line))
        if re.match(r"# \d\.", line):  # One player's line of a result, such as "# 1. house".
            results.append(line)
    assert sum("starter" in line for line in results) == 2 * (players - 1)
    assert all("by turn 4" in line for line in results)


def test_the_starter_on_pipes_tries_another_move_when_one_fails(spawn, starter):
    pipe = subprocess.PIPE
    bot = spawn(*starter, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def exchange(*lines):
        print(*lines, sep="\n", file=bot.stdin, flush=True)
        return bot.stdout.readline().strip()

    assert [bot.stdout.readline() for _ in range(2)] == ["/name starter\n", "CONNECT\n"]
    start = ("SET_TEAM A", "SET_BOARD Pa2GLd/4/Pd2GLa", "TURN_START 30")
    assert exchange(*start) == "SEND_MOVE 0,0R"
    assert exchange("RESPONSE 1", "RESPONSE 10") == "SEND_MOVE 0,0D"
    assert exchange("RESPONSE 1", "MAKE_MOVE 0,2R", "GAME_END D") == "CONNECT"
    bot.stdin.close()
    assert bot.wait() == 0
