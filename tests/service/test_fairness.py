"""The daemon's own stalls cost no bot a match, and buy none any time."""

import signal
import ssl
import sys
import threading
import time
from contextlib import suppress

import pytest
import trustme

from tests.support.daemon import Client
from tests.support.games import Pair, gomoku_config


def first_result(daemon):
    return [player["reason"] for player in daemon.get("/api/matches")["matches"][-1]["players"]]


@pytest.mark.parametrize("frozen_too", [False, True])
def test_a_stopped_daemon_forfeits_nobody(serve, frozen_too):
    daemon = serve(gomoku_config(total_time="1s", increment="100ms"))
    pair = Pair(daemon)
    daemon.process.send_signal(signal.SIGSTOP)
    if not frozen_too:
        pair.black.send("OK 9 9")
    time.sleep(3)
    daemon.process.send_signal(signal.SIGCONT)
    if frozen_too:
        time.sleep(0.05)
        pair.black.send("OK 9 9")
    assert pair.white.line() == "MOVE 9 9"


def test_a_silent_bot_loses_however_often_the_daemon_is_stopped(serve):
    daemon = serve(gomoku_config(move_time="300ms"))
    pair = Pair(daemon)
    for _ in range(10):
        for number in (signal.SIGSTOP, signal.SIGCONT):
            daemon.process.send_signal(number)
            time.sleep(0.05)
    assert pair.white.rest() == ["EXIT"]
    assert first_result(daemon) == ["timeout", "won"]


def test_keeping_the_daemon_busy_buys_no_time(serve):
    daemon = serve(gomoku_config(move_time="300ms") | {"limits": {"unrequested_lines": 10**9}})
    pair, stop = Pair(daemon), threading.Event()

    def pester(client):
        with suppress(OSError):
            client.send("OK pest", "/join alone" + str(id(client)))
            for _ in range(200):
                if not stop.is_set():
                    client.send(b"x\n" * 30_000)

    pests = [threading.Thread(target=pester, args=[daemon.connect("gomoku")]) for _ in range(4)]
    for pest in pests:
        pest.start()
    time.sleep(0.6)
    pair.black.send("OK 9 9")
    stop.set()
    assert pair.white.rest() == ["EXIT"]
    assert first_result(daemon) == ["timeout", "won"]
    daemon.stop()
    for pest in pests:
        pest.join()


# Runs twistd with one addition: SIGUSR2 keeps the reactor in a single callback for two seconds.
BUSY_ON_REQUEST = """
import runpy, signal, sys, time
def compute():
    print("computing", flush=True, file=sys.__stderr__)
    end = time.monotonic() + 2
    while time.monotonic() < end:
        pass
def on_signal(*_):
    sys.modules["twisted.internet.reactor"].callFromThread(compute)
signal.signal(signal.SIGUSR2, on_signal)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize(
    ("early", "late", "in_time"),
    [
        ([], ["OK 9 9", "/help"], False),
        (["/help"], ["OK 9 9"], False),
        (["OK 9 9"], ["/help"], True),
    ],
    ids=["a line after a late move", "a line before a late move", "a late line after a move"],
)
def test_other_lines_in_the_same_read_do_not_change_when_a_move_came(
    serve, tmp_path, tls, early, late, in_time
):
    listen = "ssl:0:interface=127.0.0.1:privateKey=both.pem" if tls else 0
    daemon_config = gomoku_config(move_time="900ms", listen=listen)
    certificate = trustme.CA().issue_cert("localhost")
    certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    daemon = serve(daemon_config, prefix=[sys.executable, "-c", BUSY_ON_REQUEST])
    if tls:
        context, connect = ssl._create_unverified_context(), daemon.connect
        daemon.connect = lambda name: connect(name, lambda sock: Client(context.wrap_socket(sock)))
    pair = Pair(daemon)
    daemon.process.send_signal(signal.SIGUSR2)
    daemon.logs("computing")
    pair.black.send(*early)
    time.sleep(1.5)
    pair.black.send(*late)
    assert pair.white.line() == ("MOVE 9 9" if in_time else "EXIT")
