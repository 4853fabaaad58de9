import json
import signal
import subprocess
import sys
import urllib.request

import pytest
from click.testing import CliRunner

from gamed.games.battlesnake.command import command as battlesnake_command
from tests.games.battlesnake.web_snakes import run_starter, snake
from tests.net.webhooks.servers import response
from tests.support.daemon import BIN, PATIENCE, gamed


def test_it_takes_the_official_flags_and_sends_every_end_before_it_exits(web_bot, tmp_path):
    ann, bob = web_bot(snake("ann")), web_bot(snake("bob", lambda _: response({"move": "no"})))
    file = tmp_path / "turns.jsonl"
    flags = ("-W", 7, "-H", 7, "-t", 20000, "--foodSpawnChance", 0, "-r", 1, "-o", file, "-v")
    done = gamed("battlesnake", "-n", "Zoë", "-u", ann.url, "--url", bob.url, *flags)
    assert done.returncode == 0
    game, *turns, result = map(json.loads, file.read_text().splitlines())
    assert (game["timeout"], game["ruleset"]["settings"]["foodSpawnChance"]) == (20000, 0)
    assert (result["winnerName"], result["isDraw"]) == ("Zoë", False)
    assert turns == [request.json for request in ann.requests[2:]]
    assert ann.paths()[-1] == bob.paths()[-1] == "/end"
    assert done.stdout.count("A is Zoë") == len(turns)
    assert done.stdout.endswith(f"Zoë wins after {len(turns) - 1} turns.\n")
    assert "its move was missed" in done.stdout
    assert done.stderr.startswith("Turn 0: bob missed: move failed: the move should be up, right")


def test_a_seed_fixes_the_match(spawn):
    command = ("battlesnake", run_starter(spawn), "house", "house", "-t", "20s", "--max-turns", 40)
    first = gamed(*command)
    [seed] = [line[6:] for line in first.stdout.splitlines() if line.startswith("Seed: ")]
    assert gamed(*command, "--seed", seed).stdout == first.stdout
    assert "A is starter" in first.stdout and "C is house_" in first.stdout and not first.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "at least one player"),
        (["house", "-n", "ann", "-n", "bob"], "more names (2) than players (1)"),
        (["house"] * 5 + ["-W", 3, "-H", 3], "3 by 3 takes 4 players, and 5 were given"),
        (["house"] * 7 + ["-m", "arcade_maze"], "the map arcade_maze takes 6 players"),
        (["house", "-g", "squad"], "--ruleset is not one of gamed's rulesets"),
        (["house", "-m", "hz_spiral"], "(it is 'hz_spiral')"),
        (["house", "-m", "arcade_maze", "-W", 11], "is for a board of 19 by 21"),
        (["map", "info", "sinkholes"], "sinkholes is neither one of gamed's maps"),
        (["map", "info", "none.txt"], "can't be used: No such file"),
        (["house", "-W", 2], "--width"),
        (["house", "-t", "soon"], "should be milliseconds"),
        (["house", "-o", f"{__file__}/turns"], "Not a directory"),
    ],
)
def test_a_bad_command_is_an_error_and_no_result(args, message):
    done = CliRunner().invoke(battlesnake_command, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code and message in done.stderr and not done.stdout


def test_a_bad_url_is_an_error_and_no_result():
    done = gamed("battlesnake", "house", "localhost:8000")
    assert done.returncode and not done.stdout
    assert "player 2: the URL should begin with http://" in done.stderr


def test_a_snake_that_is_not_running_is_an_error(web_bot):
    bot = web_bot(snake("ann"))
    bot.stop()
    done = gamed("battlesnake", bot.url, "house")
    assert done.returncode == 1 and "player 1: GET / to the bot failed: nothing is" in done.stderr


def test_with_a_port_the_match_is_served_until_ctrl_c(spawn):
    command = ("battlesnake", "house", "--max-turns", 3, "--port", 0)
    child = spawn(BIN / "gamed", *command, stdout=subprocess.PIPE, text=True)
    page = child.stdout.readline().split()[-1]
    assert "house played alone for 3 turns.\n" in iter(child.stdout.readline, "")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(page.replace("/match/", "/api/matches/"), timeout=PATIENCE) as reply:
        assert json.load(reply)["status"] == "finished"
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == 128 + signal.SIGINT


def test_without_a_port_it_loads_no_store_or_web_server():
    command = [sys.executable, "-X", "importtime", "-m", "gamed", "battlesnake", "house"]
    done = subprocess.run([*command, "--max-turns", "1"], capture_output=True, text=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "gamed.cli.standalone" in loaded
    assert not loaded & {"sqlalchemy", "twisted.web", "rich"}
