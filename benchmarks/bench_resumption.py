"""Matches over `gamed connect`, through a proxy that cuts the connection at random.

Each bot writes down every move that it makes, and those must be just the moves of the records.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack

from benchmarks.harness import BIN, daemon, fetch, report
from tests.support.cutting import CuttingProxy

MATCHES = int(os.environ.get("MATCHES", "500"))
_NAMES = ("ann", "bob")
_BYTES_PER_CUT = 400
_BOT = """
import random, sys
name = sys.argv[1]
for line in sys.stdin:
    word, *rest = line.split()
    reply = "OK " + name if word == "ABOUT" else "OK"
    if word == "EXIT":
        break
    if word == "NEW":
        free = [f"{x},{y}" for x in range(9) for y in range(9)]
    if word == "MOVE":
        free.remove(",".join(rest))
    if word == "TURN":
        move = free.pop(random.randrange(len(free)))
        with open(name + ".log", "a") as log:
            print(move, file=log)
        reply += " " + move.replace(",", " ")
    print(reply, flush=True)
"""


def run() -> None:
    arena = {"listen": 0, "size": 9, "start_delay": 0, "move_time": "10s"}
    with (
        daemon({"web": {"listen": 0}, "arenas": {"gomoku": arena}}) as server,
        ExitStack() as stack,
    ):
        proxy = stack.enter_context(CuttingProxy(server.ports["gomoku"], _BYTES_PER_CUT))
        for name in _NAMES:
            command = [
                BIN / "gamed",
                "connect",
                proxy.address,
                "--",
                sys.executable,
                "-S",
                "-c",
                _BOT,
            ]
            child = subprocess.Popen([*command, name], cwd=server.folder, stderr=subprocess.DEVNULL)
            stack.enter_context(child)
            stack.callback(child.terminate)
        start = time.perf_counter()
        listing = "/api/leaderboard/gomoku"
        while (
            sum(one["matches"] for one in json.loads(fetch(server, listing)[1])["players"])
            < 2 * MATCHES
        ):
            assert time.perf_counter() - start < MATCHES, "the matches have stopped"
            time.sleep(0.5)
        seconds, cuts = time.perf_counter() - start, proxy.cuts
        exported = subprocess.check_output([BIN / "gamed", "export"], cwd=server.folder)
        matches = list(map(json.loads, exported.splitlines()))
        wrong = 0
        for name in _NAMES:
            recorded = [
                move["move"]
                for match in matches
                for move in match["moves"]
                if match["players"][move["seat"]]["name"].rstrip("_") == name
            ]
            made = (server.folder / f"{name}.log").read_text().split()
            wrong += sum(one != other for one, other in zip(recorded, made, strict=False))
    reasons = Counter(player["reason"] for match in matches for player in match["players"])
    report(f"{len(matches)} matches in {seconds:.0f} s, with {cuts} cuts", str(dict(reasons)))
    report("Moves in the records that differ from those made", str(wrong))
