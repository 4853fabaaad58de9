"""What many connections cost when they are idle, arrive at once, or move once a second."""

import heapq
import json
import selectors
import socket
import time
from contextlib import ExitStack
from random import Random

from benchmarks.harness import Server, daemon, echo, percentile, report

_REGISTER = b'{"register": {"desired_name": "bot%d", "kind": "player"}}\n'
_MOVES = [b'{"move": {"direction": "%s"}}\n' % way for way in (b"north", b"south")]


def _config(**settings: object) -> dict[str, object]:
    return {"arenas": {"sirpent": {"listen": 0} | settings}}


def _connect(stack: ExitStack, server: Server, count: int, line: bytes) -> list[socket.socket]:
    (port,) = server.ports.values()
    socks = [
        stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(count)
    ]
    for number, sock in enumerate(socks):
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.sendall(line % number)
    return socks


def _idle(count: int) -> None:
    sizes = []
    for start, line in ((lambda: daemon(_config(start_delay="1h")), _REGISTER), (echo, b"%d\n")):
        with start() as server, ExitStack() as stack:
            _connect(stack, server, 100, line)
            time.sleep(0.5)
            before = server.memory()
            _connect(stack, server, count, line.replace(b"bot", b"idle"))
            time.sleep(2)
            sizes.append((server.memory() - before) / count / 1000)
    report(
        f"{count:,} idle players: memory for each", "{:.1f} KB (the echo: {:.1f} KB)".format(*sizes)
    )


def _all_at_once(count: int) -> None:
    with daemon(_config()) as server, ExitStack() as stack, selectors.DefaultSelector() as selector:
        start = time.perf_counter()
        for _ in range(count):
            sock = stack.enter_context(socket.socket())
            sock.setblocking(False)
            sock.connect_ex(("127.0.0.1", server.ports["sirpent"]))
            selector.register(sock, selectors.EVENT_READ)
        while selector.get_map() and (ready := selector.select(10)):
            for key, _ in ready:
                selector.unregister(key.fileobj)
        seconds, missed = time.perf_counter() - start, len(selector.get_map())
    report(f"{count:,} connecting at once: all greeted after", f"{seconds:.2f} s, {missed} missed")


def _steady(count: int) -> None:
    """Each table moves once a second. The delay is from its last move to its next round."""
    config = _config(min_players=10, start_delay=0, move_time="60s")
    with daemon(config) as server, ExitStack() as stack, selectors.DefaultSelector() as selector:
        tables: dict[str, list[socket.socket]] = {}
        for sock in _connect(stack, server, count, _REGISTER):
            with sock.makefile("rb") as lines:
                *_, game, _ = (lines.readline() for _ in range(4))
            tables.setdefault(json.loads(game)["game"]["game"]["uuid"], []).append(sock)
        rng, start = Random(1), time.perf_counter()
        due = sorted((start + rng.random(), key, 0) for key in tables)
        moved_at, delays = {}, []
        for key, table in tables.items():
            for sock in table:
                selector.register(sock, selectors.EVENT_READ, key)
        while (now := time.perf_counter()) < start + 15:
            if due[0][0] <= now:
                at, key, turn = heapq.heappop(due)
                for sock in tables[key]:
                    sock.send(_MOVES[turn % 2])
                moved_at[key] = time.perf_counter()
                heapq.heappush(due, (at + 1, key, turn + 1))
            for ready, _ in selector.select(max(0, due[0][0] - now)):
                ready.fileobj.recv(65536)
                delays.append(time.perf_counter() - moved_at[ready.data])
    middle, tail = (1000 * percentile(delays, share) for share in (0.5, 0.99))
    what = f"{count:,} players, {len(delays) / 15:,.0f} moves a second: delay"
    report(what, f"median {middle:.1f} ms, 99th percentile {tail:.1f} ms")


def run() -> None:
    for count in (1000, 10_000):
        _idle(count)
        _steady(count)
    _all_at_once(2000)
