"""Whether memory, files or timers leak over 100,000 short matches of all the games.

The clients come and go, some in the middle of a match.
"""

import json
import re
import selectors
import socket
import time
from importlib.resources import files
from random import Random

from benchmarks.harness import Server, daemon, fetch, report
from gamed import games

_MATCHES = 100_000
_LONGEST = 1800
_CLIENTS_A_GAME = 16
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
    return int(
        played
    ), f"{server.memory() / 1e6:.0f} MB, {server.process.num_fds()} files, {timers:.0f} timers"


def run() -> None:
    usual = {"listen": 0, "start_delay": 0, "requeue": True}
    arenas = {name: usual | settings for name, settings in _SHORT.items()}
    rng, end = Random(1), time.monotonic() + _LONGEST
    with (
        daemon({"web": {"listen": 0}, "arenas": arenas}) as server,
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
        for key in list(selector.get_map().values()):
            key.fileobj.close()
        assert "Traceback" not in (server.folder / "daemon.log").read_text()
