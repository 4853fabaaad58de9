"""Quidditch's matches a second, and how much a forecast delays another arena's moves.

Set QUIDDITCH_PEER to the original simulator's quidditch.py to measure that as well.
"""

import json
import logging
import runpy
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.bench_gomoku import RandomGomoku
from benchmarks.harness import BIN, RUNS, Server, daemon, fetch, report

_CONFIG = {
    "web": {"listen": 0},
    "arenas": {
        "quidditch": {"listen": 0},
        "gomoku": {"listen": 0, "start_delay": 0, "requeue": True},
    },
}


def _match(chasers: int, beaters: int) -> list[dict[str, Any]]:
    member = {"base": 1, "mod": 0, "temp": 0}
    return [
        {
            "Name": name,
            "Chaser": [{"Name": f"Chaser {n}"} | member for n in range(chasers)],
            "Beater": [{"Name": f"Beater {n}"} | member for n in range(beaters)],
            "Keeper": member,
            "Seeker": member | {"streak": 0},
        }
        for name in ("Home", "Guests")
    ]


_SIZES = {"usual squads": _match(3, 2), "squads of 500": _match(500, 500)}


def _connect(server: Server, arena: str) -> socket.socket:
    sock = socket.create_connection(("127.0.0.1", server.ports[arena]), 60)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _ask(server: Server, request: Any, times: int = 1, at_once: int = 1) -> None:
    line = json.dumps(request).encode() + b"\n"
    with _connect(server, "quidditch") as sock, sock.makefile("rb") as replies:
        for _ in range(times // at_once):
            sock.sendall(line * at_once)
            for _ in range(at_once):
                reply = json.loads(replies.readline())
                assert "error" not in reply, reply


def _run(*command: Any, folder: Path) -> None:
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)


def _peer_plays(simulator: Any, path: Path, times: int) -> None:
    """The original at its best: many matches in one process, with the file read once."""
    teams = json.loads(path.read_text())
    for _ in range(times):
        game = simulator("bench")
        # It keeps a match's state in its class and in the Seekers.
        game.teams = [team | {"Seeker": dict(team["Seeker"])} for team in teams]
        game.score, game.next_chaser, game.next_beater = [0, 0], [0, 0], [0, 0]
        game.run_game()


def _rate(
    what: str, matches: int, work: Callable[[], object], peer: Callable[[], float] | None
) -> None:
    """Report matches a second, also as a multiple of the peer's, which runs alternately."""
    runs = [(matches / _seconds(work), peer() if peer else 1.0) for _ in range(RUNS)]
    figure = f"{statistics.median(ours for ours, _ in runs):,.1f} matches/s"
    if peer:
        ratio = statistics.median(ours / other for ours, other in runs)
        figure += f", {ratio:.2f} x the original ({statistics.median(o for _, o in runs):,.1f})"
    report(what, figure)


def _throughput(server: Server, size: str, folder: Path, peer: Path | None) -> None:
    match, path = _SIZES[size], folder / "match.json"
    path.write_text(json.dumps(match))
    in_a_loop = as_a_command = None
    if peer:
        simulator = runpy.run_path(str(peer))["Base_game"]
        logging.disable()  # It would print every score.

        def in_a_loop() -> float:
            return 200 / _seconds(partial(_peer_plays, simulator, path, 200))

        def as_a_command() -> float:
            return 1 / _seconds(
                partial(_run, sys.executable, peer, "--team-file", path, folder=folder)
            )

    few, runs = 200 if len(match[0]["Chaser"]) < 10 else 10, 100_000
    command = partial(_run, BIN / "gamed", "quidditch", "--team-file", path, folder=folder)
    forecast = partial(_ask, server, {"match": match, "runs": runs})
    _rate(f"Port, {size}: a forecast of 100,000", runs, forecast, in_a_loop)
    _rate(f"Command, {size}: --runs 100000", runs, partial(command, "--runs", runs), in_a_loop)
    _rate(f"Port, {size}: stored, one by one", few, partial(_ask, server, match, few), as_a_command)
    _rate(
        f"Port, {size}: stored, ten at once",
        few,
        partial(_ask, server, match, few, 10),
        as_a_command,
    )
    _rate(f"Command, {size}: one match", 1, command, as_a_command)


def _move_delays(server: Server, request: Any | None) -> list[float]:
    """How long each Gomoku move takes to reach the opponent, until the request is answered."""
    bots = {_connect(server, "gomoku"): RandomGomoku(number) for number in range(2)}
    delays: list[float] = []
    moved = pending = 0.0
    line_to_send = json.dumps(request).encode() + b"\n" if request else b""
    end = time.monotonic() + (60 if request else 2)
    with _connect(server, "quidditch") as asking:
        while asking not in (ready := select.select([asking, *bots], [], [], 1)[0]):
            if time.monotonic() > end:
                break
            if delays and line_to_send:  # Only once the bots are playing.
                asking.sendall(line_to_send)
                line_to_send, moved = b"", time.perf_counter()
            for sock in ready:
                for line in sock.recv(4096).splitlines():
                    # A match's last move has no TURN after it. It waits for the store.
                    if line.startswith(b"MOVE"):
                        pending = time.perf_counter() - moved
                    elif line == b"TURN" and bots[sock].taken:
                        delays.append(pending)
                    reply = bots[sock].reply(line)
                    if line == b"TURN":
                        moved = time.perf_counter()
                    sock.sendall(reply)
    for sock in bots:
        sock.close()
    return delays


def _refused_forecast(server: Server) -> None:
    slow = [team | {"Seeker": {"base": -2, "mod": -1}} for team in _match(3, 2)]
    line = json.dumps({"match": slow, "runs": 100_000, "weather": True}).encode() + b"\n"
    before, times = server.cpu(), 200
    with _connect(server, "quidditch") as sock, sock.makefile("rb") as replies:
        for _ in range(times):
            sock.sendall(line)
            assert b"ask for at most" in replies.readline()
    milliseconds = 1000 * (server.cpu() - before) / times
    report("Refusing a forecast that is over the limit", f"{milliseconds:.1f} ms of CPU")


def _viewers(server: Server) -> None:
    _ask(server, _match(1000, 1000))
    [match] = json.loads(fetch(server, "/api/matches?arena=quidditch&limit=1")[1])["matches"]
    paths = [f"/api/matches/{match['id']}{part}" for part in ("/state", "/frames", "")]
    before = server.cpu()
    with ThreadPoolExecutor(60) as viewers:
        list(viewers.map(partial(fetch, server), paths * 60))
    report("60 viewers of a match with squads of 1,000", f"{server.cpu() - before:.2f} s of CPU")


def run() -> None:
    given = harness.peer("QUIDDITCH_PEER")
    peer = Path(given).resolve() if given else None
    with daemon(_CONFIG) as server, tempfile.TemporaryDirectory() as scratch:
        for size in _SIZES:
            _throughput(server, size, Path(scratch), peer)
        _refused_forecast(server)
        _viewers(server)
        beside = {
            f"a forecast for {size}": {"match": match, "runs": 100_000}
            for size, match in _SIZES.items()
        }
        for what, request in ({"nothing": None} | beside).items():
            delays = sorted(1000 * delay for delay in _move_delays(server, request))
            median, high, worst = (delays[int((len(delays) - 1) * at)] for at in (0.5, 0.99, 1))
            report(
                f"A Gomoku move beside {what}",
                f"{median:.1f} ms, {high:.1f} at the 99th percentile, {worst:.1f} at worst",
            )
