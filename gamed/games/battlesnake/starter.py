"""A Battlesnake to start from. It is a web server, and needs only Python.

python3 bot.py [PORT]  serves http://127.0.0.1:PORT, by default on $PORT or 8000
"""

import json
import os
import sys
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

INFO = {"apiversion": "1", "author": "starter", "color": "#2a9d8f"}
STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


def choose(state: dict[str, Any]) -> str:
    """Keep off walls, snakes and hazards, and head for the nearest food. Your ideas go here."""
    board, head = state["board"], state["you"]["head"]
    ruleset, health = state["game"]["ruleset"], state["you"]["health"]
    hazards = Counter((point["x"], point["y"]) for point in board["hazards"])
    food = [(point["x"], point["y"]) for point in board["food"]]
    # The last segment of every snake moves away on this turn.
    taken = {(point["x"], point["y"]) for snake in board["snakes"] for point in snake["body"][:-1]}

    def step(x: int, y: int, move: str) -> tuple[int, int]:
        x, y = x + STEPS[move][0], y + STEPS[move][1]
        return (x % board["width"], y % board["height"]) if "wrapped" in ruleset["name"] else (x, y)

    def damage(x: int, y: int) -> int:
        each: int = ruleset["settings"]["hazardDamagePerTurn"]
        return 0 if (x, y) in food else max(0, each * hazards[x, y])

    def is_free(x: int, y: int) -> bool:
        is_inside = 0 <= x < board["width"] and 0 <= y < board["height"]
        return is_inside and (x, y) not in taken and damage(x, y) < max(1, health - 1)

    def score(move: str) -> tuple[bool, bool, int, int]:
        x, y = step(head["x"], head["y"], move)
        way_out = any(is_free(*step(x, y, onward)) for onward in STEPS)
        distance = min((abs(x - food_x) + abs(y - food_y) for food_x, food_y in food), default=0)
        return is_free(x, y), way_out, -damage(x, y), -distance

    return max(STEPS, key=score)


class Bot(BaseHTTPRequestHandler):
    """Answers the referee's requests."""

    protocol_version = "HTTP/1.1"  # Keeps the connection open from one move to the next.
    disable_nagle_algorithm = True  # Or some referees wait 40 ms for the body of each reply.

    def do_GET(self) -> None:
        self.answer(INFO)

    def do_POST(self) -> None:
        state = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_move = self.path.partition("?")[0].endswith("/move")
        self.answer({"move": choose(state), "shout": ""} if is_move else {})

    def answer(self, reply: dict[str, str]) -> None:
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def handle(self) -> None:
        with suppress(ConnectionError):  # A referee hangs up on a reply that it no longer wants.
            super().handle()

    def log_request(self, code: int | str = "", size: int | str = "") -> None:
        """Log nothing, because a line for each move would bury what you print."""


if __name__ == "__main__":
    port = int(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("PORT", 8000))
    with ThreadingHTTPServer(("127.0.0.1", port), Bot) as server:
        print(f"Serving on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
