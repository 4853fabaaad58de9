"""Coming back to a seat: first on a simulated clock, and then by `gamed connect` and a proxy."""

import os
import signal
import subprocess
import sys
from random import Random

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.accounts import new_token, token_hash
from gamed.games.testing import SimulatedHost
from gamed.net import resumption_wire as wire
from gamed.net.slash_commands import REPLACED, REVOKED
from tests.support.bots import program
from tests.support.cutting import CuttingProxy
from tests.support.daemon import BIN, PATIENCE, eventually
from tests.support.games import RACE, gomoku_config, racers

BYE = wire.BYE.decode().rstrip("\n")


class Resumer:
    """A client that has asked to be able to come back."""

    def __init__(self, host, *lines):
        self.host, self.client = host, host.connect()
        self.client.say(wire.ASK)
        self.secret = self.client.heard()[-1].removeprefix(wire.GRANTED)
        self.sent, self.received = b"", 0
        self.say(*lines)

    def say(self, *lines, lost=False):
        data = "".join(f"{line}\n" for line in lines).encode()
        self.sent += data
        if not lost:
            self.client.say(data)

    def heard(self):
        lines = self.client.heard()
        self.received += sum(len(line.encode()) + 1 for line in lines if line[0] != "\x1e")
        return lines

    def come_back(self):
        """Return the lines that it missed, or None if it is refused."""
        self.client = self.host.connect()
        self.client.say(f"{wire.RESUME} {self.secret} {self.received}")
        first, *missed = self.client.heard()
        if first == wire.REFUSED:
            return None
        self.received += sum(len(line) + 1 for line in missed if line[0] != "\x1e")
        self.client.say(self.sent[int(first.removeprefix(wire.RESUMED)) :])
        return missed


def seated(limits=None, **settings):
    host = SimulatedHost(RACE, limits, **{"start_delay": 0, "move_time": 10} | settings)
    ann = Resumer(host, "ann")
    (bob,) = racers(host, "bob")
    assert ann.heard() == ["go"]
    return host, ann, bob


def moves_of(host, name):
    log, seat = host.records[-1].log, host.records[-1].names.index(name)
    return [move for mover, move in zip(log.seats, log.moves, strict=True) if mover == seat]


@given(st.integers())
def test_wherever_it_is_cut_no_move_is_lost_or_doubled(seed):
    (host, ann, bob), rng, heard = seated(turns=9), Random(seed), []
    for digit in "123456789":
        bob.say("0")
        arrived = rng.randrange(3)  # How many of the move's two bytes get through.
        ann.say(digit, lost=True)
        ann.client.say(f"{digit}\n".encode()[:arrived])
        if rng.random() < 0.3:
            heard += ann.heard()
        if rng.random() < 0.5:  # Otherwise the daemon doesn't notice.
            ann.client.hang_up()
        heard += ann.come_back() + ann.heard()
    assert moves_of(host, "ann") == list("123456789")
    assert [line for line in heard if line != BYE] == ["go"] * 8 + ["end"]


def test_signals_may_come_anywhere_and_in_any_pieces():
    host, ann, bob = seated(turns=1)
    bob.say("0")
    for byte in b"1%b3\n2\n" % wire.SEEN:
        ann.client.say(bytes([byte]))
    assert moves_of(host, "ann") == ["12"] and ann.heard() == ["\x1eseen 5", "end"]


def test_leaving_gains_no_time():
    host, ann, bob = seated()
    bob.say("0")
    ann.client.hang_up()
    host.advance(7)
    ann.say("5", lost=True)
    ann.come_back()
    bob.say("0")
    ann.client.hang_up()
    host.advance(10.1)
    record = host.records[0]
    loser = record.players[record.names.index("ann")]
    assert max(record.log.turn(0), key=lambda answer: answer.seconds).seconds == 7
    assert (loser.reason, loser.detail) == (
        "timeout",
        "no move within 10 s; its connection had dropped",
    )
    assert ann.come_back() == ["go", "end"]


@pytest.mark.parametrize("away_time", [0, 60])
def test_with_no_clock_it_is_waited_for_only_so_long(away_time):
    host, ann, bob = seated({"away_time": away_time}, move_time=None)
    bob.say("0")
    ann.client.hang_up()
    host.advance(max(0, away_time - 1))
    assert len(host.records) == (away_time == 0) and host.limiter.open == (away_time > 0)
    host.advance(1)
    assert host.results()["ann"] == (2, "disconnected") and host.limiter.open == 0
    assert ann.come_back() is None


def test_saying_bye_or_never_asking_loses_at_once():
    host, ann, bob = seated()
    bob.say("0")
    ann.client.say(wire.BYE)
    assert host.results()["ann"] == (2, "disconnected") and ann.come_back() is None
    host, ann, bob = seated()
    ann.say("0")
    bob.hang_up()
    assert host.results()["bob"] == (2, "disconnected")


@pytest.mark.parametrize("words", ["", "gamed_" + "0" * 40 + " 0", "{} 99", "{} -1", "{} x", "{}"])
def test_a_stranger_cannot_take_a_seat(words):
    host, ann, bob = seated(turns=1)
    stranger = host.connect()
    stranger.say(f"{wire.RESUME} {words.format(ann.secret)}\n9")
    assert stranger.heard() == [wire.REFUSED] and stranger.is_closed
    ann.say("1")
    bob.say("0")
    assert moves_of(host, "ann") == ["1"]


def test_the_old_connection_is_closed_and_no_longer_heard():
    host, ann, bob = seated(turns=1)
    old = ann.client
    ann.come_back()
    old.say("9")
    old.hang_up()
    ann.say("1")
    bob.say("0")
    assert old.is_closed and moves_of(host, "ann") == ["1"]


def test_the_secret_is_in_no_trace():
    host, ann, _ = seated()
    newcomer, traced = host.connect(), []
    newcomer.protocol.trace = lambda sent, line: traced.append(line)
    newcomer.say(f"{wire.RESUME} {ann.secret} 0")
    assert traced == ["/resume gamed_*** 0"]


def test_one_that_is_away_is_not_seated_until_it_is_back():
    host = SimulatedHost(RACE, start_delay=0, requeue=True, turns=1)
    ann = Resumer(host, "ann")
    ann.client.hang_up()
    (bob,) = racers(host, "bob")
    assert not host.started and "ann" not in host.arena.players
    assert ann.come_back() + ann.heard() == ["go"]
    ann.say("1")
    ann.client.hang_up()
    bob.say("0")
    assert len(host.started) == 1 and ann.come_back()[0] == "end" and len(host.started) == 2


def test_one_with_no_seat_gives_way_to_whoever_took_its_name():
    host = SimulatedHost(RACE, fewest=3, most=3)
    ann = Resumer(host, "ann")
    ann.client.hang_up()
    (other,) = racers(host, "ann")
    assert other.protocol.name == "ann" and ann.come_back() == [BYE] and ann.client.is_closed


@pytest.mark.parametrize("why", [REPLACED, REVOKED])
def test_an_account_that_was_replaced_or_revoked_meanwhile_is_told(why):
    host, token = SimulatedHost(RACE, fewest=3, most=3), new_token()
    host.scheduler.accounts.load({"ann": token_hash(token)})
    ann = Resumer(host, f"/auth {token}", "x")
    ann.client.hang_up()
    if why == REPLACED:
        racers(host, "x", first=[f"/auth {token}"])
    else:
        host.scheduler.accounts.load({})
    assert ann.come_back() == [f"# {why}", BYE]


@pytest.mark.parametrize(
    "signals", [b"\x1enonsense\n", b"\x1e" + b"9" * 99, b"\x1eseen 3\n" * 2000]
)
def test_wrong_or_endless_signals_close_it(signals):
    host, ann, bob = seated()
    bob.say("0")
    ann.client.say(signals)
    assert host.results()["ann"] == (2, "protocol_error") and ann.client.is_closed


def test_what_is_kept_for_a_client_is_bounded():
    host, ann, bob = seated({"queued_output": 4096, "unrequested_lines": 10_000})
    bob.say("0")
    for _ in range(3):
        ann.say(*["ping"] * 500)
        ann.heard()
        ann.client.say(b"%b%d\n" % (wire.SEEN, ann.received))
    assert not host.records
    ann.say(*["ping"] * 900)
    assert host.results()["ann"] == (2, "disconnected") and ann.come_back() is None


def finished(daemon, count):
    matches = daemon.get("/api/matches?status=finished&limit=500")["matches"]
    return len(matches) >= count and matches


@pytest.mark.parametrize(
    ("game", "bytes_per_cut", "keys"),
    [
        ("gomoku", 300, {}),
        ("gomoku", 900, {"protocol": "pbrain", "size": 9, "requeue": True}),
        ("glisser", 300, {"max_turns": 5}),
        ("sirpent", 3000, {"max_rounds": 20, "grid": {"radius": 5}}),
        ("battlesnake", 12_000, {"max_turns": 20}),
    ],
)
def test_matches_through_a_proxy_that_cuts_at_random(serve, spawn, game, bytes_per_cut, keys):
    arena = {"listen": 0, "start_delay": 0, "house_after": 0, "move_time": "30s"} | keys
    daemon = serve({"web": {"listen": 0}, "arenas": {game: arena}})
    with CuttingProxy(daemon.port(game), bytes_per_cut) as proxy:
        spawn(BIN / "gamed", "bot", game, proxy.address, "--wait", stderr=subprocess.DEVNULL)
        matches = eventually(lambda: proxy.cuts >= 10 and finished(daemon, 4))
    for match in matches:
        assert not any(
            "fault" in move for move in daemon.get(f"/api/matches/{match['id']}")["moves"]
        )
        assert not any("line" in player for player in match["players"])


def test_it_comes_back_over_tls_too(serve, spawn, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "key.pem"
    )
    listen = f"ssl:0:interface=127.0.0.1:privateKey={tmp_path}/key.pem"
    daemon = serve(gomoku_config(listen=listen, house_after=0))
    with CuttingProxy(daemon.port("gomoku"), 3000) as proxy:
        options = ["--ca-file", tmp_path / "ca.pem", "--wait"]
        spawn(BIN / "gamed", "bot", "gomoku", proxy.address, *options, stderr=subprocess.DEVNULL)
        matches = eventually(lambda: proxy.cuts >= 6 and finished(daemon, 3))
    assert not any("line" in player for match in matches for player in match["players"])


def test_a_daemon_that_stops_says_so_and_is_not_waited_for(serve, spawn):
    daemon = serve(gomoku_config())
    arguments = ["bot", "gomoku", daemon.address("gomoku"), "--once"]
    bot = spawn(BIN / "gamed", *arguments, stderr=subprocess.PIPE, text=True)
    eventually(lambda: daemon.get("/api/arenas")["arenas"][0]["queue"])
    os.kill(daemon.process.pid, signal.SIGTERM)
    assert "dropped" not in bot.stderr.read()


@pytest.mark.parametrize("outage", ["is_down", "is_silent"])
def test_the_program_behind_connect_notices_no_outage(serve, spawn, tmp_path, outage):
    daemon, gate = serve(gomoku_config(house_after=0)), tmp_path / "gate"
    turn = f"\n        while len(taken) > 1 and not os.path.exists({str(gate)!r}): time.sleep(0.01)"
    bot = [
        sys.executable,
        "-c",
        program(turn=f"print('asked', len(taken) > 1, file=sys.stderr){turn}"),
    ]
    with CuttingProxy(daemon.port("gomoku")) as proxy:
        arguments = ["connect", proxy.address, "--once", "--", *bot]
        connect = spawn(BIN / "gamed", *arguments, stderr=subprocess.PIPE, text=True)
        assert "asked True\n" in iter(connect.stderr.readline, "")
        setattr(proxy, outage, True)
        if outage == "is_down":
            proxy.cut_all()
        gate.touch()
        assert "the connection has dropped" in connect.stderr.readline()
        setattr(proxy, outage, False)
        assert connect.wait(PATIENCE) == 0 and "it is back" in connect.stderr.read()
    assert {player["reason"] for player in finished(daemon, 1)[0]["players"]} == {"won", "lost"}


@pytest.mark.parametrize("ending", ["the bot exits", "connect is stopped"])
def test_an_ending_on_purpose_loses_at_once(serve, spawn, ending):
    daemon = serve(gomoku_config(house_after=0))
    turn = (
        "sys.exit(3)" if ending == "the bot exits" else "print(file=sys.stderr); sys.stdin.read()"
    )
    arguments = ["connect", daemon.address("gomoku"), "--once", "--", sys.executable, "-c"]
    connect = spawn(BIN / "gamed", *arguments, program(turn), stderr=subprocess.PIPE, text=True)
    if ending == "connect is stopped":
        assert "\n" in iter(connect.stderr.readline, "")
        os.kill(connect.pid, signal.SIGTERM)
    (match,) = eventually(lambda: finished(daemon, 1))
    assert {player["reason"] for player in match["players"]} == {"won", "disconnected"}
    assert connect.wait(PATIENCE) == (1 if ending == "the bot exits" else 128 + signal.SIGTERM)
