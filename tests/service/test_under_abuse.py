"""An honest match while every port is abused."""

import json
import random
import signal
import threading
from contextlib import suppress

import psutil

from gamed import games
from tests.support.daemon import PATIENCE
from tests.support.dumps import run
from tests.support.games import Pair, gomoku_config

ABUSES = [
    random.Random(1).randbytes(100_000),
    b"x" * 300_000,
    (b"[" * 30_000 + b"\n") * 5,
    b"PING\n" * 20_000,
    b"/help\n" * 500,
    b"GET /api/arenas HTTP/1.1\r\nHost: x\r\n\r\n" * 300,
    b"POST /game HTTP/1.1\r\nHost: x\r\nContent-Length: 60000\r\n\r\n" + b"[" * 60_000,
    b"",
]


def test_an_honest_match_ends_on_time_through_abuse_reloads_and_a_drain(serve):
    config = gomoku_config(move_time="2s")
    config["arenas"] |= {f"{name}2": {"game": name, "listen": 0} for name in games.names()}
    daemon = serve(config | {"drain_time": "30s"})
    ports = ["web", "console", *config["arenas"]]
    process = psutil.Process(daemon.process.pid)
    memory = process.memory_info().rss

    def abuse(port):
        for data in ABUSES * 2:
            with suppress(OSError):
                daemon.connect(port).send(data)

    pair = Pair(daemon, first=[["/join honest"]] * 2)
    abusers = [threading.Thread(target=abuse, args=[port]) for port in ports]
    for abuser in abusers:
        abuser.start()
    for _ in range(2):
        pair.exchange()
        daemon.process.send_signal(signal.SIGHUP)
    pair.exchange()
    daemon.logs("reloaded")
    assert process.memory_info().rss - memory < 100 * 2**20
    daemon.process.send_signal(signal.SIGTERM)
    pair.finish()
    daemon.process.send_signal(signal.SIGINT)
    assert daemon.process.wait(PATIENCE) == 0
    for abuser in abusers:
        abuser.join()
    listed = run("matches", "-c", daemon.config, "--player", "ann", "--json")
    assert [p["reason"] for p in json.loads(listed)["matches"][0]["players"]] == ["won", "lost"]
    assert len(daemon.log.splitlines()) < 100
