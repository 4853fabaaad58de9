"""Plays matches in the official Battlesnake CLI, and keeps all that it sends to the snakes.

The snakes are served on loopback. They take some care and some risks, so that matches are long
enough for a map to change, and so that snakes die in every way.
"""

import json
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from gamed.util.json_types import JsonObject

_STEPS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
_LONGEST_MATCH = 300
_PATIENCE = 60
_DEATH = re.compile(r"^(snake-\d+) .*Eliminated: ([\w-]+)", re.MULTILINE)


@dataclass
class PeerMatch:
    """One match as the CLI played it. Snakes are known by their names."""

    rng: Random
    recklessness: float
    """The share of moves that are made with no thought."""
    boards: dict[int, JsonObject] = field(default_factory=dict)
    """The `board` of the requests, by turn. The last is that of `/end`."""
    moves: dict[int, dict[str, str]] = field(default_factory=dict)
    last_seen: dict[str, JsonObject] = field(default_factory=dict)
    """Each snake as its `/end` shows it, dead or alive."""
    causes: dict[str, str] = field(default_factory=dict)
    """What each dead snake died of. The CLI says so only with `--viewmap`."""

    def answer(self, path: str, state: JsonObject) -> JsonObject:
        turn, you = state["turn"], state["you"]
        self.boards[turn] = state["board"]
        if path == "/end":
            self.last_seen[you["name"]] = you
        if path != "/move":
            return {}
        move = self.moves.setdefault(turn, {})[you["name"]] = self._choose(state)
        return {"move": move}

    def _choose(self, state: JsonObject) -> str:
        if state["turn"] > _LONGEST_MATCH or self.rng.random() < self.recklessness:
            return self.rng.choice(list(_STEPS))
        board, head = state["board"], state["you"]["head"]
        width, height = board["width"], board["height"]
        bodies = [point for snake in board["snakes"] for point in snake["body"][:-1]]

        def cost(move: str) -> float:
            x, y = head["x"] + _STEPS[move][0], head["y"] + _STEPS[move][1]
            if "wrapped" in state["game"]["ruleset"]["name"]:
                x, y = x % width, y % height
            point = {"x": x, "y": y}
            is_blocked = point in bodies or not (0 <= x < width and 0 <= y < height)
            distances = (abs(x - food["x"]) + abs(y - food["y"]) for food in board["food"])
            danger = 1000 * is_blocked + 4 * (point in board["hazards"])
            return danger + min(distances, default=0) + self.rng.uniform(0, 4)

        return min(_STEPS, key=cost)


class _Snakes(ThreadingHTTPServer):
    request_queue_size = 64
    match: PeerMatch


class _Handler(BaseHTTPRequestHandler):
    server: _Snakes
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._send({"apiversion": "1"})

    def do_POST(self) -> None:
        state = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.match.answer(self.path, state))

    def _send(self, reply: JsonObject) -> None:
        data = json.dumps(reply).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(data), data))


@dataclass
class Peer:
    """The CLI at `path`, with a server for its snakes."""

    path: str
    server: _Snakes

    def play(self, snakes: int, seed: int, flags: list[str]) -> PeerMatch:
        match = self.server.match = PeerMatch(Random(seed), (0, 0, 0.01, 0.1)[seed % 4])
        command = [self.path, "play", "--sequential", "--timeout=10000", *flags]
        url = f"http://127.0.0.1:{self.server.server_port}"
        for seat in range(snakes):
            command += [f"--name=snake-{seat}", f"--url={url}"]
        done = subprocess.run(
            [*command, f"--seed={seed}"], capture_output=True, text=True, timeout=_PATIENCE
        )
        if done.returncode:
            raise RuntimeError(f"the CLI failed: {done.stderr[-300:]}")
        match.causes = dict(_DEATH.findall(done.stdout + done.stderr))
        return match


@contextmanager
def running(path: str) -> Iterator[Peer]:
    with _Snakes(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Peer(path, server)
        finally:
            server.shutdown()
