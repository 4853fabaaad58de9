import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.match_options import MatchOptions
from gamed.games.gomoku.game import GAME
from gamed.games.testing import SimulatedClient, SimulatedHost

LARGEST_NUMBER = 2147483647


class EngineClient(SimulatedClient):
    is_engine = True


def pbrain_world(limits=None, **settings):
    return SimulatedHost(GAME, limits, protocol="pbrain", **settings)


def seat_two(host):
    """Two engines in a match, black first, with all that came before it read."""
    clients = [host.connect(), host.connect()]
    for client, name in zip(clients, ("ann", "bob"), strict=True):
        client.say(f'name="{name}", version="1"', "OK")
        client.heard()
    host.advance(1)
    return sorted(clients, key=lambda client: client.protocol.seat.index)


def local_engine(host, name, memory=0, plays_again=True, **options):
    """A tournament's local engine, and a list that grows each time that it can be seated."""
    protocol = GAME.engine_protocol(
        host.arena, host.limiter, GAME.engine_options(**options), memory
    )
    times_ready = []
    protocol.name, protocol.plays_again_override = name, plays_again
    protocol.on_ready = lambda: times_ready.append(protocol)
    return EngineClient(host, protocol), times_ready


def start(host, *clients, settings=None):
    options = MatchOptions(settings=settings or host.arena.settings, keep_seat_order=True)
    host.arena.start_match([client.protocol for client in clients], options)


def black_wins(black, white):
    for x in range(4):
        black.say(f"{x},0")
        white.say(f"{x},1")
    black.heard(), white.heard()
    black.say("4,0")


def reasons(host):
    return [player.reason for player in host.records[-1].players]


def test_a_whole_match():
    host = pbrain_world(total_time="10s", increment="1s")
    black, white = seat_two(host)
    info = ["INFO rule 1", "INFO timeout_match 10000", "INFO game_type 1"]
    assert black.heard() == [*info, "INFO timeout_turn 10000", "INFO time_left 10000", "BEGIN"]
    assert white.heard() == info
    host.advance(4)
    black.say("7,7")
    assert white.heard() == ["INFO timeout_turn 10000", "INFO time_left 10000", "TURN 7,7"]
    white.say("8,6")
    assert black.heard() == ["INFO timeout_turn 7000", "INFO time_left 7000", "TURN 8,6"]
    black_wins(black, white)
    assert black.heard() == white.heard() == ["END"] and black.is_closed and white.is_closed
    assert reasons(host) == ["won", "lost"] and sorted(host.results()) == ["ann", "bob"]
    assert not host.clock.getDelayedCalls()


@pytest.mark.parametrize(
    ("output", "line"),
    [(b"7,7\n", b"7,7"), (b"MESSAGE depth 9\r\n 07, 7\r\nDEBUG done\r\n", b"07, 7")],
)
def test_a_move_arrives_through_line_received_without_its_chatter(output, line):
    black, white = seat_two(pbrain_world())
    white.heard()
    received, handle = [], black.protocol.lineReceived
    black.protocol.lineReceived = received.append
    black.say(output)
    assert received == [line] and white.heard() == []
    handle(line)
    assert white.heard()[-1] == "TURN 7,7"


def test_a_prompt_is_one_write():
    black, white = seat_two(pbrain_world())
    writes = []
    white.send = lambda data: writes.append(data) or 0
    black.say("7,7")
    assert len(writes) == 1 and writes[0].endswith(b"TURN 7,7\n")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"move_time": "2s"}, {"timeout_turn": 2000, "timeout_match": 180000, "time_left": 180000}),
        ({"move_time": "9s", "total_time": "5s"}, {"timeout_turn": 5000, "time_left": 5000}),
        (
            {"move_time": "2s", "total_time": "none"},
            {"timeout_turn": 2000, "timeout_match": 0, "time_left": LARGEST_NUMBER},
        ),
        (
            {"total_time": "none"},
            {"timeout_turn": LARGEST_NUMBER, "timeout_match": 0, "time_left": LARGEST_NUMBER},
        ),
        (
            {"total_time": "99d"},
            {
                "timeout_turn": LARGEST_NUMBER,
                "timeout_match": LARGEST_NUMBER,
                "time_left": LARGEST_NUMBER,
            },
        ),
        ({"move_time": "0.1ms"}, {"timeout_turn": 1}),
        ({"rule": "freestyle"}, {"rule": 0}),
        ({"rule": "renju"}, {"rule": 4}),
    ],
)
def test_info_gives_the_rule_and_the_time_limits(settings, expected):
    black, _ = seat_two(pbrain_world(**settings))
    sent = {key: int(value) for _, key, value in map(str.split, black.heard()[:-1])}
    assert sent.items() >= expected.items()


def test_time_left_is_never_zero_even_within_the_grace():
    host = pbrain_world(total_time="1s", increment=0)
    black, white = seat_two(host)
    host.advance(1.02)
    black.say("7,7")
    white.say("8,8")
    assert black.heard()[-3:] == ["INFO timeout_turn 1", "INFO time_left 1", "TURN 8,8"]


def test_the_move_limit_holds_beside_the_clock():
    host = pbrain_world(move_time="2s")
    seat_two(host)
    host.advance(2.1)
    assert reasons(host) == ["timeout", "won"]


def test_an_opening_is_sent_to_each_side_as_a_board_in_the_order_of_play():
    black, white = seat_two(pbrain_world(opening="7,7 8,6 1,2"))
    assert white.heard()[-5:] == ["BOARD", "7,7,2", "8,6,1", "1,2,2", "DONE"]
    white.say("3,3")
    assert black.heard()[-6:] == ["BOARD", "7,7,1", "8,6,2", "1,2,1", "3,3,2", "DONE"]
    black.say("4,4")
    assert white.heard()[-1] == "TURN 4,4"


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ([], "unnamed"),
        (["UNKNOWN command"], "unnamed"),
        (["ERROR what?"], "unnamed"),
        ([b"\xfe\x00 7,7\n", "3,3"], "unnamed"),
        (["MESSAGE hello", 'name="Deep Five"'], "Deep Five"),
        (["OK Deep Five"], "Deep Five"),
    ],
)
def test_an_engine_is_queued_at_its_ok_however_it_answers_about(answer, name):
    host = pbrain_world()
    client = host.connect()
    assert client.heard() == ["ABOUT", "START 15"]
    client.say(*answer)
    assert not host.arena.queue.waiting
    client.say("OK")
    assert client.heard() == ["INFO rule 1", "INFO max_memory 0"]
    assert [player.name for player in host.arena.queue.waiting] == [name]
    host.advance(1000)
    assert not client.is_closed


@pytest.mark.parametrize(
    ("lines", "seconds", "reason", "detail"),
    [
        (["ERROR only 20x20"], 5, "protocol_error", "START 15 with OK; it had said: ERROR only"),
        ([], 60, "timeout", "no OK to START 15 within 60 s"),
    ],
)
def test_an_engine_that_does_not_start_is_never_seated(lines, seconds, reason, detail):
    host = pbrain_world()
    client, times_ready = local_engine(host, "ann")
    client.say(*lines)
    host.advance(seconds + 0.01)
    fault = client.protocol.explain(client.protocol.close_reason)
    assert fault.reason == reason and detail in fault.detail and not times_ready
    assert client.heard()[-2:] == ["START 15", "END"]


@pytest.mark.parametrize(
    "chunks",
    [
        [b"7,7\r"],
        [b"7,7\r", b"\n"],
        [b"7", b",7\r\n"],
        [b" 07, +7 \n"],
        [b"MESSAGE best ", b"1,1\n", b"7,7\n"],
        [b"DEBUG 1,1\r 1 . X\r1,1,2\rERROR no book\rUNKNOWN INFO\rOK\r7,7\rMESSAGE done\r"],
        [b"\xff\xf4\xff\xec\x00\x80", b"\x04", b"\nERROR \xff\xec\n", b"7,7\n"],
        [b"x" * 60_000] * 5 + [b"\n7,7\n"],
        [b"MESSAGE depth 9 pv 1,1 2,2\nERROR slow\n" * 1500] * 30 + [b"7,7\n"],
        [b"MESSAGE thinking\n", b"ERROR slow\n"] * 2000 + [b"7,7\n"],
        [b"7,7\n1,1\n"],
    ],
    ids=range(11),
)
@pytest.mark.parametrize("traced", [False, True])
def test_chatter_never_costs_the_match(chunks, traced):
    host = pbrain_world()
    black, white = seat_two(host)
    if traced:
        black.protocol.trace = lambda sent, line: None
    white.say(b"MESSAGE pondering\n2,2\n")
    black.say(*chunks)
    assert white.heard()[-1] == "TURN 7,7" and not host.records
    white.say("8,8")
    assert black.heard()[-1] == "TURN 8,8"


@pytest.mark.parametrize("traced", [False, True])
def test_long_chatter_is_passed_over_even_with_the_lowest_limit_on_line_length(traced):
    host = pbrain_world({"line_length": 1024})
    black, white = seat_two(host)
    if traced:
        black.protocol.trace = lambda sent, line: None
    black.say("MESSAGE " + "x" * 5000, "ERROR " + "x" * 5000, "7,7")
    assert white.heard()[-1] == "TURN 7,7" and not host.records


def test_a_trace_has_the_chatter_in_its_place():
    black, _ = seat_two(pbrain_world())
    traced = []
    black.protocol.trace = lambda sent, line: traced.append(line)
    black.say(b"MESSAGE a\r\nSUGGEST 1,1\r\nMESSAGE b\r\n", "#2,2", "1,1")
    assert traced == ["MESSAGE a", "SUGGEST 1,1", "PLAY 1,1", "MESSAGE b", "#2,2", "1,1"]


@pytest.mark.parametrize(
    "chunk", [b"MESSAGE more\n", b"ERROR\n", b"x", b"\n", b"OK\n", b"SUGGEST 1,1\n"]
)
def test_writing_without_end_loses_even_with_no_clock(chunk):
    host = pbrain_world({"request_size": 65536}, total_time="none")
    black, _ = seat_two(host)
    for _ in range(300):
        black.say(chunk * (4096 // len(chunk)))
    assert reasons(host) == ["protocol_error", "won"]
    assert "more than 1 MiB" in host.records[0].players[0].detail


def test_each_prompt_renews_the_limit_on_output():
    host = pbrain_world({"request_size": 1024})
    black, white = seat_two(host)
    for x in range(4):
        black.say("MESSAGE " + "x" * 10_000, f"{x},0")
        white.say(f"{x},1")
    assert host.started[0].turn == 8 and not host.records


def test_a_suggestion_is_confirmed_and_is_not_yet_the_move():
    black, white = seat_two(pbrain_world())
    black.heard(), white.heard()
    black.say("SUGGEST 3,4")
    assert (black.heard(), white.heard()) == (["PLAY 3,4"], [])
    black.say("3,4")
    assert white.heard()[-1] == "TURN 3,4"


@pytest.mark.parametrize(
    ("output", "reason", "detail"),
    [
        (b"7,7\n", "illegal_move", "7,7 is taken"),
        (b"-1,15\n", "illegal_move", "off the board"),
        (b"ERROR out of ideas\n", "timeout", "it had said: ERROR out of ideas"),
        (b"OK 8 8\n", "timeout", "only a whole line of x,y is a move"),
        (b"8 8\n", "timeout", "only a whole line of x,y is a move"),
        (b"8,8", "timeout", "no newline followed its last output: 8,8"),
    ],
)
def test_a_loss_by_fault_says_why(output, reason, detail):
    host = pbrain_world(requeue=True, move_time="1s")
    black, white = seat_two(host)
    black.say("7,7")
    white.say(output)
    host.advance(2)
    assert reasons(host) == ["won", reason] and detail in host.records[0].players[1].detail
    assert white.is_closed and black.heard()[-1] == "RESTART"


def test_a_warning_is_forgotten_once_a_move_follows():
    host = pbrain_world()
    black, _ = seat_two(host)
    black.say("ERROR no book", "7,7")
    black.hang_up()
    assert host.records[0].players[0].detail == "the connection was closed"


def test_a_forbidden_move_is_recorded_and_loses():
    host = pbrain_world(rule="renju", opening="5,7 0,0 6,7 0,2 7,5 0,4 7,6 0,6")
    black, _ = seat_two(host)
    black.say("7,7")
    assert reasons(host) == ["forbidden_move", "won"] and host.records[0].log.moves == ["7,7"]


def test_nothing_is_sent_into_a_search_when_the_opponent_leaves():
    host = pbrain_world(requeue=True)
    black, white = seat_two(host)
    black.heard()
    white.hang_up()
    assert black.heard() == [] and black.is_closed and reasons(host) == ["won", "disconnected"]


@pytest.mark.parametrize(
    ("memory", "sent"), [(0, 0), (800 << 20, 700 << 20), (8 << 30, LARGEST_NUMBER)]
)
def test_a_local_engine_sizes_its_tables_before_it_starts_and_with_room_to_spare(memory, sent):
    client, _ = local_engine(pbrain_world(rule="renju"), "ann", memory)
    assert client.heard() == ["INFO rule 4", f"INFO max_memory {sent}", "START 15"]


def test_a_reused_engine_is_free_only_after_its_ok_to_restart():
    host = SimulatedHost(GAME)
    (ann, times_ready), (bob, _) = (
        local_engine(host, n, protocol="pbrain") for n in ("ann", "bob")
    )
    ann.say("OK"), bob.say("OK")
    start(host, ann, bob)
    black_wins(ann, bob)
    ann.say("MESSAGE good game", ". . X")
    assert ann.heard() == bob.heard() == ["RESTART"] and len(times_ready) == 1
    ann.say("OK"), bob.say("OK")
    host.advance(1000)
    assert len(times_ready) == 2
    start(host, bob, ann)
    assert (bob.heard()[-1], ann.heard()[0]) == ("BEGIN", "INFO rule 1")


@pytest.mark.parametrize(("answer", "wait"), [("UNKNOWN", 0), ("ERROR", 0), ("7,7", 0), ("?", 3)])
def test_an_engine_that_cannot_restart_is_closed(answer, wait):
    host = pbrain_world(requeue=True)
    black, white = seat_two(host)
    black_wins(black, white)
    black.say(answer)
    host.advance(wait)
    assert black.heard() == ["RESTART", "END"] and black.is_closed and not host.arena.queue.waiting


def test_a_match_of_another_size_starts_the_engine_again():
    host = pbrain_world()
    (ann, _), (bob, _) = local_engine(host, "ann"), local_engine(host, "bob")
    ann.say("OK"), bob.say("OK")
    start(host, ann, bob, settings=GAME.settings(size=20))
    assert ann.heard()[-2:] == ["START 15", "START 20"]
    ann.say("OK"), bob.say("OK")
    ann.say("19,19")
    assert bob.heard()[-1] == "TURN 19,19"


def test_players_of_the_two_protocols_can_meet():
    host = pbrain_world()
    (ann, _), (bob, _) = (
        local_engine(host, "ann"),
        local_engine(host, "bob", protocol="gamed", clock=True),
    )
    ann.say("OK"), bob.say("OK whoever")
    start(host, ann, bob)
    bob.say("OK")
    ann.say("7,7")
    bob.say("OK", "OK 8 6")
    assert bob.heard() == ["ABOUT", "NEW 15 5 WHITE", "MOVE 7 7", "# clock 180000 2000", "TURN"]
    assert ann.heard()[-1] == "TURN 8,6"


def test_a_person_can_practise():
    host = pbrain_world(opening="7,7")
    client = host.connect()
    client.say("/help", "/practice")
    host.advance(3600)
    client.say("OK")
    assert "DONE" in client.heard()
    client.say("7,7")
    assert "7,7 is taken" in client.heard()[-1]
    client.say("0 0")
    assert "x,y" in client.heard()[-1]
    client.say("0,0")
    assert any(line.startswith("TURN") for line in client.heard())
    client.say(b"\x04")
    assert client.is_closed


@pytest.mark.parametrize("settings", [{}, {"rule": "renju", "opening": "7,7 8,6 1,1"}])
def test_the_house_client_plays_match_after_match(settings):
    host = pbrain_world(requeue=True, start_delay=0, draw_after=30, **settings)
    bots = {host.connect(): GAME.client(name) for name in ("ann", "bob")}
    for _ in range(80):
        for client, bot in bots.items():
            for line in client.heard():
                client.say(*bot.reply(line))
    assert len(host.records) > 1 and sorted(host.results()) == ["ann", "bob"]
    assert not any(player.fault for record in host.records for player in record.players)


WORDS = ["OK", "ERROR", "SUGGEST ", "UNKNOWN", "7,7", "1,", "2", ":", " ", "\n", "\r", "/a", "\x1c"]
OUTPUT = st.binary(max_size=20) | st.lists(st.sampled_from(WORDS)).map("".join).map(str.encode)


@given(st.lists(st.tuples(st.booleans(), OUTPUT)))
def test_any_output_ends_in_a_result(chunks):
    host = pbrain_world(requeue=True)
    clients = seat_two(host)
    for who, chunk in chunks:
        clients[who].say(chunk)
    host.advance(10_000)
    assert host.records[0].status == "finished"


@given(st.lists(OUTPUT))
def test_any_greeting_ends_in_the_queue_or_a_close(chunks):
    host = pbrain_world()
    client = host.connect()
    client.say(*chunks)
    host.advance(61)
    assert client.is_closed != bool(host.arena.queue.waiting)
