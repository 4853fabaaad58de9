"""How often a punctual bot is timed out on a busy or frozen host, and a late one is not."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from importlib.resources import files
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import Server, daemon, fetch, report
from benchmarks.tournaments import engine_folder, engines, play
from gamed.engines.accounting import cgroups
from gamed.engines.accounting import method as accounting

# A Gomoku bot that takes argv[2] seconds for each move, match after match.
_SLEEPER = """
import socket, sys, time
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as arena:
    for line in arena.makefile():
        word, *rest = line.split()
        if word == "NEW":
            free = [f"{x} {y}" for y in range(15) for x in range(15)]
        if word == "MOVE":
            free.remove(" ".join(rest))
        if word == "TURN":
            time.sleep(float(sys.argv[2]))
        arena.sendall(f"OK {free.pop() if word == 'TURN' else ''}\\n".encode())
"""


@contextmanager
def _running(*commands: list[object]) -> Iterator[list[subprocess.Popen[bytes]]]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    children = [subprocess.Popen(list(map(str, command)), **quiet) for command in commands]
    try:
        yield children
    finally:
        for child in children:
            child.kill()
            child.wait()


def _reasons(server: Server, arena: str) -> Counter[str]:
    matches = json.loads(fetch(server, f"/api/matches?arena={arena}&limit=500")[1])["matches"]
    return Counter(player["reason"] or "live" for match in matches for player in match["players"])


def _crowded() -> None:
    clock = {"total_time": "200ms", "increment": "2ms"}
    with engine_folder() as folder:
        for what, effort, matches in (("1 ms of CPU a move", 1000, 1000), ("instant", 0, 20_000)):
            keys = {"matches_per_pairing": matches, "concurrency": 200, "settings": clock}
            played = play(folder, entrants=engines(2, effort, reuse=True), **keys)
            report(
                f"0.2 s + 2 ms, 200 at once, sandbox, {what}: false timeouts",
                f"{played.timeouts} in {played.matches:,}",
            )


def _thinker(way: str, seconds: float) -> dict[str, Any]:
    if way == "jvm":
        command = ["java", "Thinker", str(seconds)]
        keys = {"dir": "jvm", "build": ["javac", "Thinker.java"], "command": command}
    else:
        keys = {"command": ["python3", "thinker.py", way, str(seconds)]}
    return {"name": f"{way} {seconds}", "reuse": True} | keys


def _whole_engines(what: str, prefix: list[Any]) -> None:
    """Engines that think beyond their main thread, on a host with two busy programs to a core."""
    ways, cores = ["thread", "child", "pool", "jvm"], len(os.sched_getaffinity(0))
    settings = {"protocol": "gamed", "size": 7, "length": 3, "move_time": "200ms"}
    usual = {"settings": settings, "concurrency": 8 * cores, "prefix": prefix}
    with engine_folder() as folder, _running(*[["sh", "-c", "while :; do :; done"]] * 2 * cores):
        (folder / "jvm").mkdir()
        shutil.copy(Path(__file__).with_name("thinker.py"), folder)
        shutil.copy(Path(__file__).with_name("Thinker.java"), folder / "jvm")
        honest = [_thinker(way, 0.03) for way in ways]
        played = play(folder, entrants=honest, matches_per_pairing=168, **usual)
        report(
            f"30 ms of 200 in a thread, child, pool or JVM, {what}: false timeouts",
            f"{played.timeouts} in {played.matches:,}",
        )
        late = [_thinker(way, 0.6) for way in [*ways, "unreaped", "sleep"]]
        entrants = [{"name": "house", "house": True}, *late]
        played = play(folder, entrants=entrants, format="gauntlet", matches_per_pairing=8, **usual)
        with closing(sqlite3.connect(played.folder / "gamed.sqlite3")) as db:
            (lost,) = db.execute(
                "SELECT count(*) FROM seats JOIN matches ON number = match "
                "WHERE reason = 'timeout' AND turns <= 2"
            ).fetchone()
        report(
            f"600 ms in those ways, unreaped or asleep, {what}: lost at once",
            f"{lost} of {played.matches}",
        )


def _whole_engines_both_ways() -> None:
    hidden = []
    if accounting.has_cgroups():
        _whole_engines("cgroups", [])
        hidden = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", *[cgroups.current_folder()] * 2]
    _whole_engines("no cgroups", hidden)


def _start_webhook_match(server: Server, port: int) -> None:
    def ask(method: str, path: str, body: object = None) -> dict[str, str]:
        connection = HTTPConnection("127.0.0.1", server.ports["web"])
        connection.request(method, path, json.dumps(body or {}))
        return dict(json.load(connection.getresponse()))

    game = ask("POST", "/game", {"width": 40, "height": 40})["id"]
    ask("PUT", f"/game.addplayerurl/{game}", {"player_url": f"http://127.0.0.1:{port}"})
    ask("PUT", f"/game.start/{game}")


def _frozen() -> None:
    usual = {"listen": 0, "start_delay": 0, "move_time": "300ms", "requeue": True}
    with engine_folder() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        residents = engines(10, -20_000, protocol="pbrain")
        arenas = {
            "tcp": usual | {"game": "gomoku"},
            "pipes": usual | {"game": "gomoku", "residents": residents},
            "webhooks": usual | {"game": "snakewithus", "max_turns": 10**6},
        }
        config = {"web": {"listen": 0}, "arenas": arenas, "webhooks": {"allow": ["127.0.0.1"]}}
        starter = [sys.executable, files("gamed.games.snakewithus") / "starter.py", port]
        with daemon(config, folder) as server:
            sleepers = [[sys.executable, "-c", _SLEEPER, server.ports["tcp"], 0.02]] * 10
            with _running(starter, *sleepers) as bots:
                time.sleep(2)
                for number in range(10):
                    _start_webhook_match(server, port)
                    bot_processes = [
                        *server.process.children(True),
                        *(psutil.Process(b.pid) for b in bots),
                    ]
                    frozen = [server.process, *bot_processes[: len(bot_processes) * (number % 2)]]
                    for order, signal_number, pause in (
                        (1, signal.SIGSTOP, 1),
                        (-1, signal.SIGCONT, 0.5),
                    ):
                        for process in frozen[::order]:
                            with suppress(psutil.NoSuchProcess):
                                process.send_signal(signal_number)
                        time.sleep(pause)
                for name in arenas:
                    reasons = _reasons(server, name)
                    what = f"10 freezes of 1 s, half with the bots too, {name}: false timeouts"
                    report(what, f"{reasons['timeout']} in {reasons.total()} seats")


def _late() -> None:
    usual = {"listen": 0, "start_delay": 0, "move_time": "300ms", "game": "gomoku"}
    with engine_folder() as folder, ExitStack() as stack:
        arenas = {"tcp": usual | {"house_after": 0}, "junk": usual}
        for name, effort in (("sleeping", -600_000), ("computing", 600_000)):
            residents = engines(1, effort, protocol="pbrain")
            arenas[name] = usual | {"house_after": 0, "residents": residents}
        limits = {"unrequested_lines": 10**9}
        server = stack.enter_context(
            daemon({"web": {"listen": 0}, "arenas": arenas, "limits": limits}, folder)
        )
        end = time.monotonic() + 15

        def pester(number: int) -> None:
            with (
                suppress(OSError),
                socket.create_connection(("127.0.0.1", server.ports["junk"])) as sock,
            ):
                sock.sendall(b"/join alone%d\nOK pest\n" % number)
                while time.monotonic() < end:
                    sock.sendall(b"x\n" * 8000)

        pests = [threading.Thread(target=pester, args=[number], daemon=True) for number in range(4)]
        for pest in pests:
            pest.start()
        while time.monotonic() < end:
            sleeper = [sys.executable, "-c", _SLEEPER, server.ports["tcp"], 0.6]
            with _running(sleeper) as (bot,):
                bot.wait(60)
        for name in ("tcp", "sleeping", "computing"):
            listed = f"/api/matches?arena={name}&status=finished&limit=500"
            matches = json.loads(fetch(server, listed)[1])["matches"]
            lost = sum(m["turns"] <= 2 and "timeout" in str(m["players"]) for m in matches)
            what = f"twice the limit, on a daemon flooded with junk, {name}: lost at once"
            report(what, f"{lost} of {len(matches)}")


def run() -> None:
    _frozen()
    _late()
    _crowded()
    _whole_engines_both_ways()
