"""Whether anything leaks over 100,000 short matches of all the games.

The clients come and go, some in the middle of a match. Meanwhile eight authors submit new versions
to a course, whose ladder plays them in the sandbox.
"""

import json
import os
import re
import selectors
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import cycle
from random import Random

from benchmarks.courses import course_config, sign_up, starter, submit
from benchmarks.harness import Server, daemon, fetch, report
from gamed import games

_MATCHES = 100_000
_LONGEST = 1800
_CLIENTS_A_GAME = 16
_AUTHORS = 8
_LOG_BUDGET = "512KiB"
_SHORT = {
    "gomoku": {"size": 5, "length": 3, "draw_after": 4},
    "sirpent": {"grid": {"radius": 4}, "max_rounds": 2, "max_players": 2},
    "glisser": {"max_turns": 1, "board": "Pa1GDa/3/GUd1Pd"},
    "snakewithus": {"width": 5, "height": 5, "max_turns": 2, "max_players": 2},
    "battlesnake": {"width": 7, "height": 7, "max_turns": 2, "max_players": 2},
    "quidditch": {},
}


class _QuidditchClient:
    """Asks for one match of Quidditch after another."""

    request = json.dumps(
        json.loads((files("gamed.games.quidditch") / "examples.json").read_text())[:2]
    )

    def opening(self) -> list[str]:
        return [self.request]

    def reply(self, line: str) -> list[str]:
        return [self.request]


def _figures(server: Server) -> tuple[int, str]:
    text = fetch(server, "/metrics")[1].decode()
    played = sum(map(float, re.findall(r"^gamed_matches_total\S* (\S+)", text, re.MULTILINE)))
    timers = float(re.findall(r"^gamed_timers (\S+)", text, re.MULTILINE)[0])
    process = server.process
    held = f"{process.num_fds()} files, {process.num_threads()} threads, {timers:.0f} timers"
    children = len(process.children(recursive=True))
    return int(played), f"{server.memory() / 1e6:.0f} MB, {held}, {children} processes"


def _disk(server: Server) -> str:
    data = server.folder / "data"
    with closing(sqlite3.connect(data / "gamed.sqlite3")) as db:
        versions, played, logs, matches = (
            db.execute(query).fetchone()[0]
            for query in (
                "SELECT count(*) FROM submissions",
                "SELECT count(*) FROM matches WHERE tournament IS NOT NULL",
                "SELECT total(length(data)) FROM seat_logs",
                "SELECT count(*) FROM matches",
            )
        )
    store = (data / "gamed.sqlite3").stat().st_size
    others = sum(len(names) for _, _, names in os.walk(data))
    return (
        f"{versions} versions in {played:,} matches, {logs / 1024:.0f} KiB of logs, "
        f"{store / matches:.0f} bytes of store a match, {others} files in the data folder"
    )


@contextmanager
def _submitting(server: Server) -> Iterator[None]:
    """While the block runs, one author after another submits a version and awaits its verdict."""
    tokens, done = [sign_up(server, f"author{n}") for n in range(_AUTHORS)], threading.Event()

    def submit_in_turn() -> None:
        for number, token in enumerate(cycle(tokens)):
            submit(server, token, "bot.py", f"{starter('gomoku')}# {number}\n".encode())
            if done.wait(0.1):
                return

    with ThreadPoolExecutor(1) as pool:
        submitting = pool.submit(submit_in_turn)
        try:
            yield
        finally:
            done.set()
        submitting.result()


def run() -> None:
    usual = {"listen": 0, "start_delay": 0, "requeue": True}
    arenas = {name: usual | settings for name, settings in _SHORT.items()}
    config = course_config(arenas=arenas, limits={"match_logs": _LOG_BUDGET})
    config["tournaments"][0]["submissions"]["uploads_per_hour"] = 1000
    rng, end = Random(1), time.monotonic() + _LONGEST
    with (
        daemon(config) as server,
        _submitting(server),
        selectors.DefaultSelector() as selector,
    ):

        def join(name: str) -> None:
            make = games.load(name).client
            client = make(f"bot{rng.randrange(300)}") if make else _QuidditchClient()
            sock = socket.create_connection(("127.0.0.1", server.ports[name]))
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.sendall("".join(f"{line}\n" for line in client.opening()).encode())
            selector.register(sock, selectors.EVENT_READ, [name, client, b""])

        def serve(sock: socket.socket, state: list) -> None:
            try:
                data = sock.recv(1 << 16)
                if not data or rng.random() < 0.02:
                    raise EOFError
                *lines, state[2] = (state[2] + data).split(b"\n")
                replies = [reply for line in lines for reply in state[1].reply(line.decode())]
                sock.sendall("".join(f"{reply}\n" for reply in replies).encode())
            except (EOFError, ConnectionError):
                selector.unregister(sock)
                sock.close()
                join(state[0])

        for name in arenas:
            for _ in range(_CLIENTS_A_GAME if games.load(name).client else 2):
                join(name)
        for goal in range(_MATCHES // 4, _MATCHES + 1, _MATCHES // 4):
            while (figures := _figures(server))[0] < goal and time.monotonic() < end:
                pause = time.monotonic() + 1
                while time.monotonic() < pause:
                    for key, _ in selector.select(0.05):
                        serve(key.fileobj, key.data)
            report(f"after {figures[0]:,} matches", figures[1])
            report("", _disk(server))
        for key in list(selector.get_map().values()):
            key.fileobj.close()
        assert "Traceback" not in (server.folder / "daemon.log").read_text()
