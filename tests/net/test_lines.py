import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.testing import SimulatedHost
from gamed.net import json_codec
from gamed.net.addresses import caller
from gamed.net.limits import ConnectionLimiter, Limits
from tests.support.games import RACE, racers


def heard_from(*chunks, **limits):
    client = SimulatedHost(RACE, limits).connect()
    client.say(*chunks)
    return client


@given(st.data())
def test_lines_are_the_same_however_they_are_cut(data):
    stream = "a\r\n\n  é b \r\0\r\n".encode() + b"\xff\xfd\x03c\xff\xfb\x18\nd\n"
    cuts = sorted(data.draw(st.sets(st.integers(1, len(stream) - 1))))
    chunks = [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert heard_from(*chunks).protocol.heard == ["a", "é b", "c", "d"]


@given(st.lists(st.binary(max_size=50) | st.sampled_from([b"\n", b"\xff\xf4", b"/join", b"/"])))
def test_any_bytes_are_survived(chunks):
    client = heard_from(*chunks)
    assert all(line and "\n" not in line for line in client.protocol.heard)


def test_ctrl_c_drops_the_line_and_lets_telnet_show_output_again():
    client = heard_from(b"pi", b"\xff\xf4\xff\xfd\x06", b"ping\r\n")
    assert b"\xff\xfc\x06" in client._received
    assert client.protocol.heard == ["ping"] and not client.is_closed


@pytest.mark.parametrize("key", [b"\x04", b"\xff\xec"])
def test_ctrl_d_leaves(key):
    assert heard_from(key).is_closed


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_an_overlong_line_is_refused_by_name(end):
    client = heard_from(b"x" * 2000 + end, line_length=1024)
    assert "limits.line_length" in client.heard()[0] and client.is_closed
    assert heard_from(b"x" * 1024 + b"\n", line_length=1024).protocol.heard == ["x" * 1024]


@pytest.mark.parametrize("line", [b"ping\n", b"\n"])
def test_a_flood_is_refused_though_it_is_answered(line):
    client = heard_from(*[line * 40] * 3, unrequested_lines=100)
    assert "limits.unrequested_lines" in client.heard()[-1] and client.is_closed


def test_requests_that_wait_for_their_replies_are_no_flood():
    client = heard_from(*["ping"] * 500, *[b"pi", b"ng\n"] * 500, unrequested_lines=5)
    assert client.heard() == ["pong"] * 1000


def test_a_flooder_loses_with_the_reason():
    host = SimulatedHost(RACE, start_delay=0)
    ann, bob = racers(host, "ann", "bob")
    ann.say(b"junk\n" * 5000)
    bob.say("1")
    assert host.results()["ann"] == (2, "protocol_error")


def test_the_handshake_has_a_limit():
    host = SimulatedHost(RACE)
    idle, (ann,) = host.connect(), racers(host, "ann")
    host.advance(59)
    idle.say("/help")
    host.advance(2)
    assert idle.heard()[-1] == "error no name within 60 s" and idle.is_closed
    assert not ann.is_closed


def test_slash_commands_are_answered_with_comments_and_other_lines_go_to_the_game():
    client = heard_from("/HELP", "/verbose", "/join", "/other")
    assert all(line.startswith("# ") for line in client.heard())
    assert client.protocol.heard == ["/other"]


def test_connections_are_limited_in_all_and_by_address_but_not_for_loopback():
    limiter = ConnectionLimiter(Limits(connections=4, connections_per_address=1))
    assert limiter.enter("a") is None and "connections_per_address" in limiter.enter("a")
    assert [limiter.enter(None) for _ in range(3)] == [None] * 3
    assert "limits.connections)" in limiter.enter("b")
    limiter.leave("a")
    assert limiter.enter("a") is None


def test_callers():
    assert [caller(host) for host in ("127.0.0.9", "::1", "::ffff:127.0.0.1")] == [None] * 3
    assert caller("2001:db8::1") == caller("2001:db8::2") != caller("2001:db8:0:1::1")
    assert caller("::ffff:192.0.2.1") == "192.0.2.1"


@pytest.mark.parametrize("depth", [33, 100_000])
def test_deep_json_is_refused(depth):
    assert json_codec.decode("[" * 32 + " 1" + "]" * 32, 32)
    with pytest.raises(ValueError, match="json_depth"):
        json_codec.decode("[" * depth + "]" * depth, 32)


@given(st.text('[]{}":,\\ud8001 ', max_size=30))
def test_any_json_is_read_rightly_or_refused(text):
    try:
        value = json_codec.decode(text, 32)
    except ValueError as error:
        assert "JSON" in str(error)
    else:
        assert value == json.loads(text)
