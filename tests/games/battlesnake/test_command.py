import json
import os
import signal
import subprocess
import sys
import time
import urllib.request

import pytest
from click.testing import CliRunner

from gamed.games.battlesnake.command import command as battlesnake_command
from tests.games.battlesnake.web_snakes import run_starter, snake
from tests.net.webhooks.servers import response
from tests.support.daemon import BIN, PATIENCE, eventually, gamed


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


def test_it_takes_the_official_flags_for_modes_and_more_than_eight_snakes(web_bot):
    bot = web_bot(snake("ann"))
    mode = ("-g", "wrapped", "-m", "royale", "--hazardDamagePerTurn", 3, "--shrinkEveryNTurns", 1)
    flags = ("-W", 19, "-H", 19, "-c", "-d", 1, "--verbose", "--max-turns", 2, "-t", "20s")
    done = gamed("battlesnake", "play", *["--url", bot.url] * 13, *mode, *flags)
    assert done.returncode == 0 and "\x1b[31m#" in done.stdout and "which takes 3" in done.stdout
    assert len(bot.requests[13].json["board"]["snakes"]) == 13
    assert 'To player 13: POST /move {"game"' in done.stderr
    assert 'From player 13: 200 {"move": "up"}' in done.stderr


def test_the_maps_are_listed_and_described():
    def output(*args):
        return CliRunner().invoke(battlesnake_command, ["map", *args]).stdout

    names = output("list").split()
    assert len(names) == 8 and all(f"Name: {name}\n" in output("info", "--all") for name in names)
    assert "Most snakes: 6 on 19 by 21\n#.####" in output("info", "arcade_maze")


def test_sequential_snakes_are_asked_in_order_and_each_has_its_whole_time(web_bot):
    events = []

    def slow(name, seconds):
        def move(request):
            events.append(f"{name}{request.json['turn']}")
            time.sleep(seconds if request.json["turn"] == 0 else 0)
            events.append(name)

        return web_bot(snake(name, move)).url

    urls = slow("late", 5), slow("a", 0.2), slow("b", 0)
    done = gamed("battlesnake", *urls, "-s", "-t", 700, "--max-turns", 2, "-r", 1)
    assert events == ["late0", "a0", "a", "b0", "b", "late1", "late", "a1", "a", "b1", "b"]
    assert done.stderr.count("missed") == 1 and "Turn 0: late missed" in done.stderr


@pytest.mark.parametrize(("greets_at", "gets"), [("/s", ["/s"]), ("/s/", ["/s", "/s/"])])
def test_a_snake_is_greeted_as_given_or_else_with_a_slash(web_bot, greets_at, gets):
    elsewhere = web_bot(snake("ann"))

    def answer(request):
        if request.method == "GET" and request.path != greets_at:
            return response(status=404)
        return response(status=307, headers=f"Location: {elsewhere.url}{request.path}\r\n")

    bot = web_bot(answer)
    done = gamed("battlesnake", f"{bot.url}/s", "--max-turns", 2, "-t", "20s")
    assert "ann played alone" in done.stdout and not done.stderr
    posts = ["/s/start", "/s/move", "/s/move", "/s/end"]
    assert (bot.paths(), elsewhere.paths()) == (gets + posts, [greets_at, *posts])


def test_browser_opens_the_local_page(spawn, tmp_path):
    opened = tmp_path / "opened"
    environment = os.environ | {"BROWSER": f"sh -c 'echo %s > {opened}'"}
    command = (BIN / "gamed", "battlesnake", "house", "--max-turns", 3, "--browser")
    child = spawn(*command, stdout=subprocess.PIPE, text=True, env=environment)
    page = child.stdout.readline().split()[-1]
    assert page.startswith("http://localhost:")
    eventually(lambda: opened.exists() and opened.read_text() == f"{page}\n")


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
