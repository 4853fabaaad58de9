"""A Sirpent bot to start from. It needs only Python.

python3 bot.py                 speaks on stdin and stdout
python3 bot.py localhost:7101  connects to an arena
"""

import json
import socket
import sys
from typing import Any, TextIO

NAME = "starter"  # Choose your own: guests of one name share a rating.

STEPS = {
    "hexagon": {
        "north": (0, -1),
        "northeast": (1, -1),
        "southeast": (1, 0),
        "south": (0, 1),
        "southwest": (-1, 1),
        "northwest": (-1, 0),
    },
    "square": {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)},
}


def choose(name: str, grid: dict[str, Any], state: dict[str, Any]) -> str:
    """Step to the free cell that is nearest to food. Your ideas go here."""
    head = state["snakes"][name]["segments"][0]
    taken = {(at["x"], at["y"]) for snake in state["snakes"].values() for at in snake["segments"]}
    hexagons = grid["tiling"] == "hexagon"

    def distance(dx: int, dy: int) -> int:
        return max(abs(dx), abs(dy), abs(dx + dy)) if hexagons else abs(dx) + abs(dy)

    def cost(direction: str) -> tuple[bool, int]:
        dx, dy = STEPS[grid["tiling"]][direction]
        x, y = head["x"] + dx, head["y"] + dy
        if hexagons:
            inside = distance(x, y) <= grid["radius"]
        else:
            inside = 0 <= x < grid["width"] and 0 <= y < grid["height"]
        to_food = min((distance(at["x"] - x, at["y"] - y) for at in state["food"]), default=0)
        return not inside or (x, y) in taken, to_food

    return min(STEPS[grid["tiling"]], key=cost)


def play(lines: TextIO, out: TextIO) -> None:
    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=out, flush=True)  # Without flush it would never be sent.

    name, grid = NAME, {}
    for line in lines:
        match json.loads(line):
            case {"version": _}:
                send({"register": {"desired_name": NAME, "kind": "player"}})
            case {"welcome": welcome}:
                name = welcome["name"]  # It differs from NAME if that was taken.
            case {"game": {"game": game}}:
                grid = game["grid"]
            case {"round": {"round": state}} if name in state["snakes"]:
                send({"move": {"direction": choose(name, grid, state)}})
            case {"outcome": outcome}:
                print("winners:", outcome["winners"], file=sys.stderr)
            case {"error": error}:
                print("error:", error["message"], file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        host, port = sys.argv[1].rsplit(":", 1)
        with socket.create_connection((host, int(port))) as arena:
            play(arena.makefile("r", encoding="utf-8"), arena.makefile("w", encoding="utf-8"))
    else:
        play(sys.stdin, sys.stdout)
