"""Snakes that are web servers, for the tests."""

import subprocess
import sys

from gamed.games.battlesnake import starter
from tests.net.webhooks.servers import response


def circle(state):
    """This is safe on a board where no food appears but the first."""
    return {"move": ("up", "right", "down", "left")[state["turn"] % 4]}


def snake(author, move=lambda request: None):
    """Goes round a square, unless `move` gives another answer."""

    def answer(request):
        if request.method == "GET":
            return response({"apiversion": "1", "author": author})
        if request.path.endswith("/move"):
            return move(request) or response(circle(request.json))
        return response(b"ok")

    return answer


def run_starter(spawn):
    """Its URL."""
    child = spawn(sys.executable, "-S", starter.__file__, 0, stdout=subprocess.PIPE, text=True)
    return child.stdout.readline().split()[-1]
