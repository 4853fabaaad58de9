"""Writing Gomoku programs and tournament files, running the tournaments, and reading results."""

import json
import os
import sys

from click.testing import CliRunner

from gamed.cli.export import export_command
from tests.support.daemon import gamed

# The code in `start` runs once, that in `as_black` before each match as black, and that in `turn`
# before each move. The program plays the first free cell in its list `mine`.
_PROGRAM = """\
import os, socket, subprocess, sys, threading, time
{start}
for line in sys.stdin:
    word, *rest = line.split()
    if word == "EXIT":
        break
    if word == "NEW":
        taken, size = set(), int(rest[0])
        mine = [(x, y) for y in range(size) for x in range(size)]
        mine = {cells} + mine
        if rest[-1] == "BLACK":
            {as_black}
    if word in ("MOVE", "STONE"):
        taken.add((int(rest[0]), int(rest[1])))
    if word == "TURN":
        {turn}
        cell = next(cell for cell in mine if cell not in taken)
        taken.add(cell)
    print("OK", *(cell if word == "TURN" else ["bot"] if word == "ABOUT" else []), flush=True)
"""


def program(turn="pass", start="", row=1, waste=0, as_black="pass"):
    """The source of a bot that wastes `waste` moves and then fills `row`. Less waste wins."""
    cells = [(2 * n % 14, 14 - row) for n in range(waste)] + [(x, row) for x in range(5)]
    return _PROGRAM.format(turn=turn, start=start, as_black=as_black, cells=cells)


class Permits:
    """Lets a test decide how far its bots get, in place of a sleep that it would have to outrun.

    A bot that runs the code in `take` waits until there is a permit. Each is one byte in a named
    pipe, which a bot can read from its sandbox if the tournament has `share=permits.share`.
    """

    def __init__(self, folder):
        pipe = folder / "permits"
        os.mkfifo(pipe)
        self._file = os.open(pipe, os.O_RDWR)
        self.share = [str(folder)]
        self.take = f"os.read(os.open({str(pipe)!r}, os.O_RDONLY), 1)"

    def give(self, count=1000):
        os.write(self._file, b"x" * count)

    def close(self):
        os.close(self._file)


def entrant(folder, name, source=None, **keys):
    """Write a bot in a folder of its own, and return its entry for a tournament file."""
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "bot.py").write_text(source or program())
    return {"name": name, "dir": name, "command": [sys.executable, "-SE", "bot.py"], **keys}


def graded(folder, count, turn="pass", **code):
    """Entrants called e0, e1 and so on. Each beats all that come after it."""
    return [
        entrant(folder, f"e{number}", program(turn, row=number, waste=number, **code))
        for number in range(count)
    ]


def write_tournament(folder, entrants, **keys):
    path = folder / "cup.yaml"
    path.write_text(json.dumps({"game": "gomoku", "entrants": entrants} | keys))
    return path


def run(path, *args):
    """Run `gamed tournament run` on a file, and return the result that it prints."""
    done = gamed("tournament", "run", path, "--json", *args)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def points(result):
    return {row["name"]: row["points"] for row in result["standings"]}


def left_out(result):
    return {row["name"]: row["withdrawn"] for row in result["standings"] if "withdrawn" in row}


def stored(folder):
    """The matches in a data folder, as `gamed export` writes them. It runs in this process."""
    done = CliRunner().invoke(export_command, ["--data-dir", str(folder)], catch_exceptions=False)
    return list(map(json.loads, done.stdout.splitlines()))


def losses(folder, name):
    players = (player for match in stored(folder) for player in match["players"])
    return [player for player in players if player["name"] == name and player["rank"] == 2]
