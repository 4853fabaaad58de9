import sys
from subprocess import PIPE

import pytest

from gamed import games
from tests.support.bots import program
from tests.support.daemon import ROOT, gamed

WEB_GAMES = [name for name in games.names() if games.load(name).calls]


def starter(game):
    return ROOT / f"gamed/games/{game}/starter.py"


@pytest.mark.parametrize(
    ("game", "more"),
    [("gomoku", []), ("gomoku", ["127.0.0.1:{port}"]), ("sirpent", []), ("glisser", [])],
)
def test_the_starter_programs_pass(game, more):
    done = gamed("try", game, "--startup-time", 20, "--", sys.executable, starter(game), *more)
    assert done.returncode == 0 and "FAIL" not in done.stdout, done.stdout
    assert "second match" in done.stdout and "moves: usually" in done.stdout


@pytest.mark.parametrize("game", WEB_GAMES)
def test_the_starter_servers_pass(game, spawn, reserved_port):
    url = f"http://127.0.0.1:{reserved_port}"
    assert "FAIL" in gamed("try", game, url).stdout
    spawn(sys.executable, starter(game), reserved_port, stdout=PIPE).stdout.readline()
    done = gamed("try", game, url, "--move-time", 20)
    assert done.returncode == 0 and "being eliminated" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (program().replace(", flush=True", ""), "isn't flushed"),
        (program().replace("flush=True", "flush=True, end=''"), "no newline"),
        (program("print('thinking', flush=True)"), "belongs on stderr"),
        (program("1 / 0"), "stderr: ZeroDivisionError"),
        (program().replace("if cell not in taken", ""), "is taken"),
        (
            program(start="seen = []").replace(
                '"NEW":', '"NEW":\n        seen.append(1); assert len(seen) == 1'
            ),
            "FAIL  It plays a second match",
        ),
        ("input(); print('name=\"x\"', flush=True); input()", "set protocol to pbrain"),
        (program() + "time.sleep(99)", "FAIL  It stops at the end"),
    ],
    ids=[
        "no flush",
        "no newline",
        "debug text",
        "exception",
        "illegal move",
        "one match only",
        "wrong protocol",
        "never exits",
    ],
)
def test_the_usual_mistakes_are_named(tmp_path, source, says):
    (tmp_path / "bot.py").write_text(source)
    done = gamed("try", "gomoku", "--startup-time", 3, "--", sys.executable, tmp_path / "bot.py")
    unwrapped = done.stdout.replace("\n" + " " * 6, " ")
    assert done.returncode == 1 and says in unwrapped, done.stdout


@pytest.mark.parametrize(
    ("game", "old", "new", "says"),
    [
        ("sirpent", 'send({"move"', 'print("hm"); send({"move"', "got an error reply"),
        ("glisser", "{moves.pop(0)}", "3 0 D", "None of its tries"),
    ],
)
def test_the_advice_fits_the_game(tmp_path, game, old, new, says):
    (tmp_path / "bot.py").write_text(starter(game).read_text().replace(old, new))
    generous_limits = ["--startup-time", 20, "--move-time", 2]
    done = gamed("try", game, *generous_limits, "--", sys.executable, tmp_path / "bot.py")
    assert done.returncode == 1 and says in done.stdout and "flush" not in done.stdout, done.stdout


def test_a_bot_that_connects_and_then_crashes_is_told_its_exit_status():
    program = """
import os, socket, sys
connection = socket.create_connection(("127.0.0.1", sys.argv[1]))
connection.recv(99)
os._exit(3)
"""
    done = gamed(
        "try", "gomoku", "--startup-time", 20, "--", sys.executable, "-c", program, "{port}"
    )
    assert "crashed: it exited with status 3" in done.stdout
