"""The cost of viewers, replays, TLS and WebSockets, and each command's time to start."""

import json
import selectors
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import trustme
from wsproto.frame_protocol import FrameProtocol

from benchmarks.bench_sirpent import PacingSnake
from benchmarks.harness import BIN, RUNS, Crowd, Server, daemon, fetch, percentile, report, timed

_UPGRADE = (
    "GET {} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def _connect(server: Server, name: str, path: str | None = None) -> socket.socket:
    sock = socket.create_connection(("127.0.0.1", server.ports[name]))
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if path:
        sock.sendall(_UPGRADE.format(path).encode())
        sock.recv(65536)
    return sock


def _ping(sock: socket.socket, line: bytes = b"PING\n") -> float:
    start = time.perf_counter()
    sock.sendall(line)
    sock.recv(1000)
    return time.perf_counter() - start


def _delay_to_others(server: Server, work: Callable[[], None]) -> str:
    """Do the work, and say how long another arena's player waited for its replies meanwhile."""
    delays, done = [], threading.Event()

    def ping() -> None:
        with _connect(server, "glisser") as sock:
            while not done.wait(0.003):
                delays.append(_ping(sock))

    pinger = threading.Thread(target=ping)
    pinger.start()
    work()
    done.set()
    pinger.join()
    return f"others wait {percentile(delays, 0.99) * 1000:.1f} ms at the 99th percentile"


def _viewers(server: Server, count: int) -> None:
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        match_id = json.loads(fetch(server, "/api/arenas/sirpent/showing")[1])["id"]
        for _ in range(count):
            sock = stack.enter_context(_connect(server, "web", f"/api/matches/{match_id}/feed"))
            selector.register(sock, selectors.EVENT_READ)

        def read() -> None:
            end = time.monotonic() + 5
            while time.monotonic() < end:
                for key, _ in selector.select(0.1):
                    key.fileobj.recv(1 << 20)

        before = server.cpu()
        others = _delay_to_others(server, read)
        report(
            f"{count:,} viewers of one match",
            f"{(server.cpu() - before) / 5:.0%} of a core; {others}",
        )


def _replay(server: Server) -> None:
    with Crowd() as crowd:
        for number in range(10):
            crowd.join(server.ports["sirpent"], PacingSnake(number))
        while not (
            found := json.loads(fetch(server, "/api/matches?status=finished")[1])["matches"]
        ):
            crowd.play(0.3)
    path, times = f"/api/matches/{found[0]['id']}", {}

    def scrub() -> None:
        times["open"] = sum(fetch(server, path + part)[0] for part in ("/state", "/frames", ""))
        starts = (950, 100, 900, 500, 850, 300)
        times["scrub"] = max(fetch(server, f"{path}/frames?start={at}")[0] for at in starts)

    others = _delay_to_others(server, scrub)
    report(
        f"a replay of {found[0]['turns']:,} rounds and 10 snakes",
        f"opens in {times['open']:.2f} s, jumps in {times['scrub']:.2f} s; {others}",
    )


def run() -> None:
    with TemporaryDirectory() as scratch:
        folder, authority, context = Path(scratch), trustme.CA(), ssl.create_default_context()
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
            folder / "key.pem"
        )
        authority.configure_trust(context)
        idle = {"game": "glisser", "auto_join": "none"}
        arenas = {
            "sirpent": {"listen": 0, "exhibition": True, "min_players": 10, "start_delay": 0},
            "glisser": idle | {"listen": 0},
            "secure": idle | {"listen": "ssl:0:interface=127.0.0.1:privateKey=key.pem"},
        }
        with daemon(
            {"web": {"listen": 0}, "console": {"listen": 0}, "arenas": arenas}, folder
        ) as server:
            for count in (100, 1000):
                _viewers(server, count)
            _replay(server)
            framed = bytes(FrameProtocol(client=True, extensions=[]).send_data("PING"))
            for what, sock, line in (
                ("TCP", _connect(server, "glisser"), b"PING\n"),
                (
                    "TLS",
                    context.wrap_socket(_connect(server, "secure"), server_hostname="localhost"),
                    b"PING\n",
                ),
                ("a WebSocket", _connect(server, "web", "/play/glisser"), framed),
            ):
                with sock:
                    trip = median(_ping(sock, line) for _ in range(3000))
                report(f"a line and its reply over {what}", f"{trip * 1e6:.0f} us")
            for words in (
                "--help",
                "starter gomoku",
                "check",
                "ctl status",
                "matches",
                "gomoku house house",
            ):
                seconds = median(
                    timed(BIN / "gamed", *words.split(), cwd=folder) for _ in range(RUNS)
                )
                report(f"gamed {words}", f"{seconds:.2f} s")
