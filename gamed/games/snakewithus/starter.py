"""A Snakewithus bot to start from. It is a web server, and needs only Python.

python3 bot.py [PORT]  serves http://127.0.0.1:PORT, by default on $PORT or 8000
"""

import json
import os
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

NAME = "starter"  # Choose your own: guests of one name share a rating.
STEPS = {"n": (0, -1), "e": (1, 0), "s": (0, 1), "w": (-1, 0)}


def choose(state: dict[str, Any]) -> str:
    """Keep off walls and snakes, and head for the nearest food. Your ideas go here."""
    squares = {
        (x, y): square[0]["type"] if square else "empty"
        for y, row in enumerate(state["board"])
        for x, square in enumerate(row)
    }
    me = next(snake for snake in state["snakes"] if snake["id"] == state["client_id"])
    head_x, head_y = me["queue"][-1]
    food = [point for point, kind in squares.items() if kind == "food"]

    def is_free(x: int, y: int) -> bool:
        return squares.get((x, y)) in ("empty", "food")

    def score(move: str) -> tuple[bool, bool, int]:
        x, y = head_x + STEPS[move][0], head_y + STEPS[move][1]
        way_out = any(is_free(x + dx, y + dy) for dx, dy in STEPS.values())
        distance = min((abs(x - food_x) + abs(y - food_y) for food_x, food_y in food), default=0)
        return is_free(x, y), way_out, -distance

    return max(STEPS, key=score)


class Bot(BaseHTTPRequestHandler):
    """Answers the referee's requests."""

    protocol_version = "HTTP/1.1"  # Keeps the connection open from one tick to the next.

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {}  # For /start and /end.
        call = self.path.partition("?")[0].rpartition("/")[2]
        if call == "register":
            reply = {"name": NAME}
        elif call == "tick":
            reply = {"move": choose(body), "message": ""}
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
        """Log nothing, because a line for each tick would bury what you print."""


if __name__ == "__main__":
    port = int(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("PORT", 8000))
    with ThreadingHTTPServer(("127.0.0.1", port), Bot) as server:
        print(f"Serving on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
