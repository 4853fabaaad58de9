import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.gomoku.game import GAME
from gamed.games.testing import SimulatedHost


def seat_two(host, *first_lines):
    """Two players, black first, with black's TURN already read."""
    clients = [host.connect(), host.connect()]
    for client, name in zip(clients, ("ann", "bob"), strict=True):
        assert client.heard() == ["ABOUT"]
        client.say(*first_lines, f"OK {name}")
    host.advance(1)
    clients.sort(key=lambda client: client.protocol.seat.index)
    black, white = clients
    assert black.heard()[-1].endswith("BLACK") and white.heard()[-1].endswith("WHITE")
    black.say("OK")
    white.say("OK")
    assert black.heard()[-1] == "TURN"
    return black, white


def move(mover, other, x, y):
    mover.say(f"OK {x} {y}")
    assert other.heard() == [f"MOVE {x} {y}"]
    other.say("OK")
    return other.heard()


def all_but_the_winning_move(black, white):
    for x in range(4):
        assert move(black, white, x, 0) == ["TURN"]
        assert move(white, black, x, 1) == ["TURN"]


def outcome(host):
    return [(player.rank, player.reason) for player in host.records[-1].players]


def test_the_loser_gets_the_last_move_and_both_are_sent_away():
    host = SimulatedHost(GAME)
    black, white = seat_two(host)
    all_but_the_winning_move(black, white)
    black.say("OK 4 0")
    assert (black.heard(), white.heard()) == (["EXIT"], ["MOVE 4 0", "EXIT"])
    assert black.is_closed and white.is_closed
    assert outcome(host) == [(1, "won"), (2, "lost")]
    assert not host.clock.getDelayedCalls()


def test_nothing_gives_the_result_away_until_it_is_stored():
    host, stored = SimulatedHost(GAME), []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    black, white = seat_two(host)
    all_but_the_winning_move(black, white)
    black.say("OK 4 0")
    host.advance(1000)
    assert black.heard() == white.heard() == []
    stored.pop()()
    assert white.heard() == ["MOVE 4 0", "EXIT"]


def test_requeue_waits_for_the_last_ok_and_swaps_colours():
    host = SimulatedHost(GAME, requeue=True)
    black, white = seat_two(host)
    all_but_the_winning_move(black, white)
    black.say("OK 4 0")
    host.advance(10)
    assert (black.heard(), white.heard()) == ([], ["MOVE 4 0"])
    white.say("OK")
    host.advance(1)
    assert (black.heard(), white.heard()) == (["NEW 15 5 WHITE"], ["NEW 15 5 BLACK"])


@pytest.mark.parametrize(
    ("line", "reason", "detail"),
    [
        ("OK 15 0", "illegal_move", "off the board"),
        ("OK -1 0", "illegal_move", "off the board"),
        ("OK 7 7", "illegal_move", "7,7 is taken"),
        ("OK", "protocol_error", "OK <x> <y>"),
        ("OK 1 2 3", "protocol_error", "OK <x> <y>"),
        ("OK \u0661 2", "protocol_error", "OK <x> <y>"),
        ("OK 1 " + "9" * 5000, "protocol_error", "OK <x> <y>"),
        ("ERROR out of ideas", "protocol_error", "out of ideas"),
        ("/resign", "protocol_error", "OK <x> <y>"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_reply_loses_and_is_kept(line, reason, detail):
    host = SimulatedHost(GAME)
    black, white = seat_two(host)
    move(black, white, 7, 7)
    host.advance(0.25)
    white.say(line)
    assert outcome(host) == [(1, "won"), (2, reason)]
    fault = host.records[0].players[1].fault
    assert detail in fault.detail
    assert line.startswith(fault.line.removesuffix("..."))
    assert fault.time_used == 0.25
    assert black.heard() == white.heard() == ["EXIT"]


@pytest.mark.parametrize("line", [b"ok 7 7\r\n", b"  OK   07\t+7 \n", b"\n\nOK 7 7\r\0\r\n"])
def test_a_move_is_read_however_it_is_typed(line):
    host = SimulatedHost(GAME)
    black, white = seat_two(host)
    black.say(line)
    assert white.heard() == ["MOVE 7 7"]


def test_a_move_arrives_through_line_received():
    black, white = seat_two(SimulatedHost(GAME))
    received, handle = [], black.protocol.lineReceived
    black.protocol.lineReceived = received.append
    black.say("OK 7 7")
    assert received == [b"OK 7 7"] and white.heard() == []
    handle(received[0])
    assert white.heard() == ["MOVE 7 7"]


def test_a_line_out_of_turn_loses():
    host = SimulatedHost(GAME)
    _, white = seat_two(host)
    white.say("thinking...")
    assert outcome(host) == [(1, "won"), (2, "protocol_error")]


def test_leaving_out_of_turn_loses_at_once_and_the_winner_mid_thought_is_not_requeued():
    host = SimulatedHost(GAME, requeue=True)
    black, white = seat_two(host)
    white.hang_up()
    assert outcome(host) == [(1, "won"), (2, "disconnected")]
    assert black.heard() == ["EXIT"]


def test_a_slow_ok_is_charged_to_the_clock():
    host = SimulatedHost(GAME, total_time="10s", increment="1s")
    black, white = seat_two(host, "/clock")
    host.advance(4)
    black.say("OK 7 7")
    host.advance(3)
    white.heard()
    white.say("OK")
    assert white.heard() == ["# clock 7000 1000", "TURN"]
    assert move(white, black, 8, 8) == ["# clock 7000 1000", "TURN"]
    host.advance(7.04)
    assert not host.records
    host.advance(0.02)
    assert outcome(host) == [(2, "timeout"), (1, "won")]


def test_start_up_has_its_own_limit():
    host = SimulatedHost(GAME, total_time="1s")
    ann, bob = host.connect(), host.connect()
    ann.say("OK ann")
    bob.say("OK bob")
    host.advance(59)
    ann.say("OK")
    assert not host.records
    host.advance(3)
    assert host.results() == {"ann": (1, "won"), "bob": (2, "timeout")}


def test_a_match_that_nobody_starts_is_aborted_and_not_a_draw():
    host = SimulatedHost(GAME)
    for _ in range(2):
        host.connect().say("OK")
    host.advance(62)
    assert host.records[0].status == "aborted"
    assert not host.records[0].rated


def test_a_wrong_first_line_is_explained():
    client = SimulatedHost(GAME).connect()
    client.say("hello")
    assert client.heard()[1].startswith("ERROR the answer to ABOUT is OK <name>")
    assert client.is_closed


def test_practice_explains_a_mistake_and_has_no_clock():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say("/practice")
    host.advance(3600)
    client.say("hello", "OK me")
    host.advance(3600)
    client.say("OK")
    if "TURN" not in client.heard():
        client.say("OK")
    host.advance(3600)
    client.say("OK 99 99")
    assert "off the board" in client.heard()[-1]
    client.say("OK 0 0")
    assert any(line.startswith("MOVE") for line in client.heard())
    assert not host.records and not host.started[0].record.rated


@given(
    st.lists(st.tuples(st.booleans(), st.binary(max_size=20) | st.text("OK 17\n/").map(str.encode)))
)
def test_any_input_ends_in_a_result(chunks):
    host = SimulatedHost(GAME)
    clients = seat_two(host)
    for who, chunk in chunks:
        clients[who].say(chunk)
    host.advance(10_000)
    assert [record.status for record in host.records] == ["finished"]
