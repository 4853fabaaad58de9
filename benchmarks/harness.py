"""What the benchmarks share: servers to measure, and clients that load them over loopback."""

import json
import os
import re
import selectors
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

BIN = Path(sys.executable).parent
RUNS = int(os.environ.get("RUNS", "5"))


def report(what: str, figure: str) -> None:
    print(f"  {what:<68} {figure}", flush=True)


@dataclass
class Server:
    """A running process that is being measured."""

    process: psutil.Process
    ports: dict[str, int]
    folder: Path

    def cpu(self) -> float:
        """Seconds of CPU used so far, by all its threads."""
        times = self.process.cpu_times()
        return times.user + times.system

    def memory(self) -> int:
        return self.process.memory_info().rss


@contextmanager
def daemon(config: dict[str, Any], folder: Path | None = None) -> Iterator[Server]:
    """Run twistd on a config whose ports are all 0."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        (folder / "config.yaml").write_text(json.dumps(config))
        log = folder / "daemon.log"
        command = [BIN / "twistd", "-n", "--pidfile=", "gamed", "-c", "config.yaml"]
        with log.open("wb") as out, subprocess.Popen(command, cwd=folder, stdout=out) as child:
            try:
                while "gamed is ready" not in (text := log.read_text()):
                    if child.poll() is not None:
                        raise RuntimeError(f"the daemon didn't start:\n{text}")
                    time.sleep(0.01)
                found = re.findall(r"(\S+) is listening on \S*:(\d+)", text)
                yield Server(psutil.Process(child.pid), {n: int(p) for n, p in found}, folder)
            finally:
                child.kill()


def peer(variable: str) -> str | None:
    """The path of another program to measure beside, if one was given."""
    path = os.environ.get(variable)
    if not path:
        report(f"no peer to compare with: set {variable} to its path", "")
    return path


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def timed(*command: Any, **options: Any) -> float:
    """The seconds that a command takes. It must succeed."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not done.returncode, done.stderr
    return time.perf_counter() - start


def fetch(server: "Server", path: str) -> tuple[float, bytes]:
    """The seconds that a GET takes, and its body."""
    start = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", server.ports["web"], timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        body = response.read()
    assert response.status == 200, body
    return time.perf_counter() - start, body


@contextmanager
def echo() -> Iterator[Server]:
    command = [sys.executable, Path(__file__).with_name("echo.py")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            yield Server(psutil.Process(child.pid), {"echo": int(child.stdout.readline())}, Path())
        finally:
            child.kill()


class Bot:
    """An instant client. It adds one to `moves` for each move that it makes."""

    opening = b""
    moves = 0

    def __init__(self, number: int) -> None:
        self.number = number

    def reply(self, line: bytes) -> bytes | None:
        raise NotImplementedError


class EchoBot(Bot):
    opening = b'{"move": {"direction": "north"}}\n'

    def reply(self, line: bytes) -> bytes:
        self.moves += 1
        return self.opening


class Crowd:
    """Many bots, each on its own connection, all served by the calling thread."""

    def __init__(self) -> None:
        self.bots: list[Bot] = []
        self.dropped = 0
        self._selector = selectors.DefaultSelector()

    def join(self, port: int, bot: Bot) -> None:
        sock = socket.create_connection(("127.0.0.1", port))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.sendall(bot.opening)
        self._selector.register(sock, selectors.EVENT_READ, [bot, b""])
        self.bots.append(bot)

    def play(self, seconds: float) -> int:
        """Answer for this long, and return the moves made."""
        before = sum(bot.moves for bot in self.bots)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for key, _ in self._selector.select(0.05):
                self._answer(key.fileobj, key.data)
        return sum(bot.moves for bot in self.bots) - before

    def _answer(self, sock: Any, state: list[Any]) -> None:
        try:
            data = sock.recv(1 << 18)
            *lines, state[1] = (state[1] + data).split(b"\n")
            for line in lines:
                if reply := state[0].reply(line):
                    sock.sendall(reply)
        except ConnectionError:
            data = b""
        if not data:
            self.dropped += 1
            self._selector.unregister(sock)
            sock.close()

    def __enter__(self) -> "Crowd":
        return self

    def __exit__(self, *error: object) -> None:
        for key in list(self._selector.get_map().values()):
            key.fileobj.close()  # type: ignore[union-attr]
        self._selector.close()


def cpu_per_move(server: Server, crowd: Crowd, seconds: float) -> float:
    before = server.cpu()
    moves = crowd.play(seconds)
    all_played = not crowd.dropped and moves
    assert all_played, f"{crowd.dropped} bots were dropped, and {moves} moves were made"
    return (server.cpu() - before) / moves


def report_cpu_for_a_move(
    what: str,
    arena: dict[str, Any],
    bot: Callable[[int], Bot],
    connections: int,
    *,
    beside_echo: bool = False,
) -> None:
    """The echo server is measured in alternate runs, so a change in load affects both."""
    config = {"arenas": {"arena": {"listen": 0, "start_delay": 0, "requeue": True} | arena}}
    moves, ratios = [], []
    with daemon(config) as gamed, echo() as stock, Crowd() as players, Crowd() as talkers:
        for number in range(connections):
            players.join(gamed.ports["arena"], bot(number))
            if beside_echo:
                talkers.join(stock.ports["echo"], EchoBot(number))
        players.play(1)
        talkers.play(0.5 * beside_echo)
        for _ in range(RUNS):
            moves.append(cpu_per_move(gamed, players, 2))
            if beside_echo:
                ratios.append(moves[-1] / cpu_per_move(stock, talkers, 1))
    figure = f"{statistics.median(moves) * 1e6:.1f} us"
    if ratios:
        figure += f", {statistics.median(ratios):.2f} x the echo's for a line"
    report(f"{what}, {connections} connections: CPU for a move", figure)
