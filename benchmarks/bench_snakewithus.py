"""The speed of Snakewithus, for bots on the line port and for bots that are web servers."""

import json
import multiprocessing
import re
import selectors
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any

from benchmarks.harness import RUNS, Bot, Server, daemon, report, report_cpu_for_a_move

_TURN = re.compile(rb'"turn_num":(\d+)')
_LENGTH = re.compile(rb"Content-Length: (\d+)")
_MOVES = [b'{"move":"%c"}' % move for move in b"nesw"]


def _circle(tick: bytes) -> bytes:
    """Go round a square, which lasts for hundreds of turns and takes no thought."""
    found = _TURN.search(tick)
    return _MOVES[int(found[1]) % 4] if found else b'{"name":"bot"}'


class LineSnake(Bot):
    def reply(self, line: bytes) -> bytes | None:
        if line.startswith(b'{"tick"'):
            self.moves += 1
            return _circle(line) + b"\n"
        return b'{"name":"bot%d"}\n' % self.number if line.startswith(b'{"register"') else None


def _receive(sock: socket.socket) -> bytes:
    try:
        return sock.recv(1 << 16)
    except ConnectionError:
        return b""


def _serve(listener: socket.socket, think: float) -> None:
    """Any number of webhook bots, on kept-alive connections."""
    selector = selectors.DefaultSelector()
    selector.register(listener, selectors.EVENT_READ)
    while True:
        for key, _ in selector.select():
            sock: Any = key.fileobj
            if sock is listener:
                selector.register(listener.accept()[0], selectors.EVENT_READ, bytearray())
            elif data := _receive(sock):
                request = key.data
                request += data
                length, head = _LENGTH.search(request), request.find(b"\r\n\r\n")
                if length and head > 0 and len(request) >= head + 4 + int(length[1]):
                    if think:
                        time.sleep(think)
                    body = _circle(request)
                    sock.send(
                        b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
                    )
                    request.clear()
            else:
                selector.unregister(sock)
                sock.close()


@contextmanager
def _bots(*think: float) -> Iterator[list[str]]:
    """The URLs of a process for each of these thinking times."""
    listeners = [socket.create_server(("127.0.0.1", 0), backlog=4096) for _ in think]
    children = [
        multiprocessing.Process(target=_serve, args=pair)
        for pair in zip(listeners, think, strict=True)
    ]
    try:
        for child in children:
            child.start()
        yield [f"http://127.0.0.1:{listener.getsockname()[1]}" for listener in listeners]
    finally:
        for child, listener in zip(children, listeners, strict=True):
            child.kill()
            child.join()
            listener.close()


def _play(server: Server, urls: list[str], matches: int) -> tuple[float, float]:
    """Play lobby games at once. Gives the seconds for a turn, and the CPU for a move."""
    web = HTTPConnection("127.0.0.1", server.ports["web"])

    def ask(method: str, path: str, **body: str) -> Any:
        web.request(method, path, json.dumps(body).encode())
        reply = web.getresponse()
        assert reply.status == 200, reply.read()
        return json.load(reply)

    ids = [ask("POST", "/game")["id"] for _ in range(matches)]
    for game_id in ids:
        for number, url in enumerate(urls):
            ask("PUT", f"/game.addplayerurl/{game_id}", player_url=f"{url}/{number}")
    began, cpu = time.monotonic(), server.cpu()
    for game_id in ids:
        ask("PUT", f"/game.start/{game_id}")
    finals = []
    for game_id in ids:
        while not (state := ask("GET", f"/game/{game_id}"))["game_over"]:
            time.sleep(0.01)
        finals.append(state)
    seconds, cpu = time.monotonic() - began, server.cpu() - cpu
    web.close()
    snakes = [snake for state in finals for snake in state["snakes"]]
    faults = {snake["reason"] for snake in snakes} & {"timeout", "disconnected", "protocol_error"}
    assert not faults, f"bots lost by {faults}"
    moves = sum(snake["stats"]["life"] for snake in snakes)
    return seconds / sum(state["turn_num"] for state in finals), cpu / moves


def _measure(urls: list[str], matches: int, **settings: int) -> tuple[float, float]:
    config = {
        "web": {"listen": 0},
        "webhooks": {"allow": ["127.0.0.0/8"]},
        "arenas": {"snakewithus": {"listen": 0} | settings},
    }
    with daemon(config) as server:
        runs = [_play(server, urls, matches) for _ in range(RUNS)]
    turn, move = map(statistics.median, zip(*runs, strict=True))
    return turn, move


def run() -> None:
    for connections in (8, 1000):
        arena = {"game": "snakewithus", "min_players": 8, "max_turns": 300}
        report_cpu_for_a_move("Snakewithus line port", arena, LineSnake, connections)
    with _bots(0) as urls:
        for matches, side, turns in ((1, 20, 1000), (100, 20, 200), (1, 100, 1000)):
            turn, move = _measure(urls * 4, matches, width=side, height=side, max_turns=turns)
            report(
                f"Snakewithus, 4 instant webhooks, {side} by {side}, {matches} at once",
                f"{1 / turn:,.0f} turns a second, {move * 1e6:.0f} us of CPU a move",
            )
    with _bots(0.01, 0.02, 0.03, 0.04) as urls:
        turn, _ = _measure(urls, 1, max_turns=40)
        report("Snakewithus, a tick of bots that take 10, 20, 30 and 40 ms", f"{turn * 1e3:.1f} ms")
