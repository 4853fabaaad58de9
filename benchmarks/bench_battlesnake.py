"""Battlesnake beside the official CLI, whose path is in BATTLESNAKE_PEER.

The bots keep the time, in the same way for both referees. They hold their first moves until every
match has asked, and stop the clock at the last `end`. So neither is charged for starting up, and
gamed is charged for storing its results.
"""

import json
import multiprocessing
import re
import selectors
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import pairwise, product
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil

from benchmarks.harness import RUNS, Server, daemon, peer, report

SNAKES = 4
SIDE = 11
# Long enough for the bots to hold a move while the other matches start.
TIMEOUT_MS = 30_000
PATIENCE = 60
RULESETS = ("standard", "royale", "wrapped")
# The bots ignore hazards, so these do no damage. They are still sent, and looked for under heads.
_ARENA = {"game": "battlesnake", "listen": 0, "move_time": f"{TIMEOUT_MS}ms", "hazard_damage": 0}
CONFIG = {
    "web": {"listen": 0},
    "webhooks": {"allow": ["127.0.0.0/8"]},
    "arenas": {ruleset: _ARENA | {"ruleset": ruleset} for ruleset in RULESETS},
}

_LENGTH = re.compile(rb"Content-Length: (\d+)")
_HEAD = b'"head":{'


def _response(**body: str) -> bytes:
    data = json.dumps(body).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(data), data)


def _tour() -> dict[bytes, bytes]:
    """The reply for each place of the head, to go round and round all but one cell of the board.

    It takes no thought, and the snakes eat and grow until one catches the tail of the next.
    """
    cells = [(x, 0) for x in range(SIDE - 1, 0, -1)]
    cells += [(x, y) for y in range(1, SIDE) for x in ((1, 0) if y % 2 else (0, 1))]
    cells += [(x, y if x % 2 else SIDE - y) for x in range(2, SIDE) for y in range(1, SIDE)]
    names = {(0, 1): "up", (1, 0): "right", (0, -1): "down", (-1, 0): "left"}
    return {
        b'%b"x":%d,"y":%d' % (_HEAD, x, y): _response(move=names[to_x - x, to_y - y])
        for (x, y), (to_x, to_y) in pairwise([*cells, cells[0]])
    }


class Outcome(NamedTuple):
    moves: int
    seconds: float
    bots_cpu: float


def _serve(listeners: list[socket.socket], orders: Connection) -> None:
    """Serve every snake. Each order is a number of matches, and its answer is an `Outcome`."""
    tour, other = _tour(), _response(apiversion="1")
    selector = selectors.DefaultSelector()
    for listener in listeners:
        selector.register(listener, selectors.EVENT_READ)
    while True:
        snakes = SNAKES * orders.recv()
        held: list[tuple[socket.socket, bytes]] = []
        moves = ends = 0
        while ends < snakes:
            for sock, request in _requests(selector):
                if not request.startswith(b"POST /move"):
                    ends += request.startswith(b"POST /end")
                    sock.send(other)
                    continue
                head = request.rfind(_HEAD)  # The last head in a request is that of `you`.
                reply = tour[request[head : request.find(b"}", head)]]
                moves += 1
                if moves > snakes:
                    sock.send(reply)
                    continue
                held.append((sock, reply))
                if moves == snakes:
                    began, cpu = time.monotonic(), time.process_time()
                    for sock, reply in held:
                        sock.send(reply)
        orders.send(Outcome(moves, time.monotonic() - began, time.process_time() - cpu))


def _requests(selector: selectors.BaseSelector) -> Iterator[tuple[socket.socket, bytes]]:
    for key, _ in selector.select():
        sock: Any = key.fileobj
        if key.data is None:
            selector.register(sock.accept()[0], selectors.EVENT_READ, [b""])
            continue
        try:
            data = sock.recv(1 << 16)
        except ConnectionError:
            data = b""
        if not data:
            selector.unregister(sock)
            sock.close()
            continue
        request = key.data[0] + data
        head, length = request.find(b"\r\n\r\n"), _LENGTH.search(request)
        whole = head > 0 and len(request) >= head + 4 + (int(length[1]) if length else 0)
        key.data[0] = b"" if whole else request
        if whole:
            yield sock, request


class Bots(NamedTuple):
    urls: list[str]
    """Each has its own port, since the CLI keeps only two idle connections to any one."""
    orders: Connection


@contextmanager
def _bots() -> Iterator[Bots]:
    listeners = [socket.create_server(("127.0.0.1", 0), backlog=4096) for _ in range(SNAKES)]
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.Process(target=_serve, args=(listeners, theirs))
    child.start()
    try:
        yield Bots([f"http://127.0.0.1:{sock.getsockname()[1]}" for sock in listeners], ours)
    finally:
        child.kill()
        child.join()
        for listener in listeners:
            listener.close()


Referee = Callable[[list[str], int, ExitStack], list[psutil.Process]]
"""Starts a number of matches between the URLs, and returns the processes that play them."""


def _gamed(
    server: Server, ruleset: str, urls: list[str], matches: int, stack: ExitStack
) -> list[psutil.Process]:
    web = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.ports["web"])))

    def ask(method: str, path: str, **body: str) -> Any:
        web.request(method, path, json.dumps(body).encode())
        reply = web.getresponse()
        assert reply.status == 200, reply.read()
        return json.load(reply)

    for _ in range(matches):
        game_id = ask("POST", "/game", arena=ruleset)["id"]
        for url in urls:
            ask("PUT", f"/game.addplayerurl/{game_id}", player_url=url)
        ask("PUT", f"/game.start/{game_id}")
    return [server.process]


def _peer(
    path: str, ruleset: str, urls: list[str], matches: int, stack: ExitStack
) -> list[psutil.Process]:
    command = [path, "play", f"--timeout={TIMEOUT_MS}", *(f"--url={url}" for url in urls)]
    command += [f"--gametype={ruleset}", "--hazardDamagePerTurn=0"]
    children = []
    for _ in range(matches):
        children.append(psutil.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(children[-1].wait)
        stack.callback(children[-1].kill)
    return list(children)


def _play(referee: Referee, bots: Bots, matches: int) -> Outcome:
    bots.orders.send(matches)
    with ExitStack() as stack:
        referee(bots.urls, matches, stack)
        assert bots.orders.poll(PATIENCE), "the matches didn't end"
        outcome: Outcome = bots.orders.recv()
    return outcome


def _speed(referee: Referee, bots: Bots, at_once: int) -> tuple[float, float]:
    """Turns a second, where a turn is a move by each of 4 snakes, and how busy the bots were."""
    outcomes = [_play(referee, bots, at_once) for _ in range(max(1, 8 // at_once))]
    moves, seconds, cpu = map(sum, zip(*outcomes, strict=True))
    return moves / SNAKES / seconds, cpu / seconds


def _memory(referee: Referee, bots: Bots, matches: int) -> int:
    """The most that was in use during these matches, with shared pages counted once."""
    bots.orders.send(matches)
    most, end = 0, time.monotonic() + PATIENCE
    with ExitStack() as stack:
        processes = referee(bots.urls, matches, stack)
        while time.monotonic() < end:
            most = max(most, sum(map(_proportional_size, processes)))
            if bots.orders.poll(0.05):
                bots.orders.recv()
                return most
    raise AssertionError("the matches didn't end")


def _proportional_size(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.NoSuchProcess:
        return 0


def _further_match(referee: Referee, bots: Bots, matches: int) -> float:
    one = _memory(referee, bots, 1)
    return (_memory(referee, bots, matches) - one) / (matches - 1)


def _referees(server: Server, path: str | None, ruleset: str) -> dict[str, Referee]:
    ours: dict[str, Referee] = {"gamed": partial(_gamed, server, ruleset)}
    return ours | {"the CLI": partial(_peer, path, ruleset)} if path else ours


def run() -> None:
    path = peer("BATTLESNAKE_PEER")
    with _bots() as bots, daemon(CONFIG) as server:
        referees = _referees(server, path, "standard")
        _play(referees["gamed"], bots, 1)
        # Before any other load, which would leave the daemon with memory to spare.
        sizes = [_further_match(referee, bots, 20) / 1e6 for referee in referees.values()]
        beside = f", {sizes[0] / sizes[1]:.3f} x the CLI ({sizes[1]:.1f} MB)" if path else ""
        report("Battlesnake, memory for each further match", f"{sizes[0]:.2f} MB{beside}")
        for ruleset, at_once in product(RULESETS, (1, 20)):
            referees = _referees(server, path, ruleset)
            runs = [[_speed(one, bots, at_once) for one in referees.values()] for _ in range(RUNS)]
            what = f"Battlesnake, {ruleset}, 4 instant bots, {at_once} at once"
            for name, speeds in zip(referees, zip(*runs, strict=True), strict=True):
                turns, busy = map(statistics.median, zip(*speeds, strict=True))
                report(f"{what}: {name}", f"{turns:,.0f} turns a second, bots {busy:.0%} busy")
            if path:
                ratio = statistics.median(ours / theirs for (ours, _), (theirs, _) in runs)
                report(f"{what}: gamed over the CLI", f"{ratio:.2f} x")
