"""The docs' examples of the library work, and a hand-in can use the library in the sandbox."""

import importlib
import shutil
import subprocess
import sys
from random import Random

import pytest

from gamed import positions
from gamed.engines.environment import OWN_FOLDER
from tests.support.bots import left_out, points, program, run, write_tournament
from tests.support.daemon import ROOT, gamed, needs

EXAMPLES = ROOT / "docs/examples"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_the_examples_are_on_their_pages():
    pages = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("library", "learning"))
    assert [file.name for file in EXAMPLES.glob("*.py") if file.read_text() not in pages] == []


def test_the_unit_test_passes():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "test_search_bot.py"]
    done = subprocess.run(command, cwd=EXAMPLES, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_search_bot_beats_the_easy_house_bot(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    choose, winners = importlib.import_module("search_bot").choose, []
    for seed in range(5):
        position, rng = positions.start("battlesnake", seed=seed, width=7, height=7), Random(seed)
        while not position.over:
            position.play(
                {0: choose(position, 0), 1: positions.house_move(position, 1, "easy", rng)}
            )
        winners.append([standing.rank for standing in position.standings()] == [1, 2])
    assert sum(winners) >= 4


@needs("bwrap")
def test_the_search_bot_plays_as_a_hand_in():
    flags = ["--seed", 1, "--max-turns", 15, "--move-time", "20s"]
    done = gamed("play", "battlesnake", EXAMPLES / "search_bot.py", "house:easy", *flags)
    assert "It took 15 turns" in done.stdout and "missed" not in done.stdout, done.stderr


def test_self_play_learns_to_stay_alive_and_its_policy_plays_as_a_bot(tmp_path):
    for name in ("self_play.py", "learnt_bot.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    subprocess.run([sys.executable, "self_play.py"], cwd=tmp_path, check=True)
    flags = ["--min-players", 1, "--seed", 1, "--max-turns", 40, "--move-time", "20s"]
    done = gamed("play", "battlesnake", f"{sys.executable} learnt_bot.py", *flags, cwd=tmp_path)
    assert "It took 40 turns" in done.stdout and "(won)" in done.stdout, done.stderr


LOOKS_FOR_THE_HOUSE = f"""
import glob, importlib
from gamed import positions
for game in ("gomoku", "glisser", "sirpent", "snakewithus", "battlesnake"):
    position = positions.start(game, **dict(map="arcade_maze") if game == "battlesnake" else dict())
    try:
        positions.house_move(position, 0)
        raise SystemExit("it can ask the house")
    except NotImplementedError:
        pass
for folder in [{str(OWN_FOLDER)!r}, *sys.path]:
    assert not glob.glob(folder + "/**/games/*/house*", recursive="site-pack" not in folder), folder
"""


@needs("bwrap")
def test_a_hand_in_has_the_library_in_the_sandbox_and_no_house_bot(tmp_path):
    (tmp_path / "found.py").write_text(program(start=LOOKS_FOR_THE_HOUSE))
    (tmp_path / "named.py").write_text(program(start=LOOKS_FOR_THE_HOUSE, row=2, waste=1))
    entrants = [{"dir": "found.py"}, {"name": "named", "command": [sys.executable, "named.py"]}]
    # Sharing the folder above gamed shows it just as an installation under /usr would be shown.
    result = run(write_tournament(tmp_path, entrants, share=[str(ROOT)]))
    assert not left_out(result) and points(result) == {"found": 2, "named": 0}


def test_a_hand_in_has_the_library_where_there_is_no_sandbox(tmp_path):
    (tmp_path / "bot.py").write_text(program(start="from gamed import positions"))
    entrants = [{"dir": "bot.py"}, {"name": "house", "house": True}]
    assert run(write_tournament(tmp_path, entrants, sandbox=False))["matches"] == 2


@needs("bwrap")
def test_gamed_may_be_one_of_several_imports_but_has_no_environments(tmp_path):
    (tmp_path / "listed.py").write_text(program(start="import sys, os as o, gamed.positions"))
    (tmp_path / "trainer.py").write_text(program(start="import gamed.envs"))
    entrants = [{"dir": "listed.py"}, {"dir": "trainer.py"}, {"name": "house", "house": True}]
    errors = gamed("tournament", "run", write_tournament(tmp_path, entrants)).stderr
    (failure,) = [line for line in errors.splitlines() if "can't start" in line]
    assert "trainer" in failure and "can import only gamed.positions and gamed.encoding" in failure
