import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.accounts import new_token, token_hash
from gamed.games.quidditch import forecast
from gamed.games.quidditch.game import GAME
from gamed.games.testing import SimulatedHost
from tests.games.quidditch.teamsheets import ENDLESS, MATCH, RESULT_KEYS, large, team

ONE = json.dumps(MATCH)
SEEDED = json.dumps({"match": MATCH, "seed": 7})
FORECAST = json.dumps({"match": MATCH, "runs": 100})


def alone(name, **options):
    return json.dumps({"team": team(name, 2)} | options)


def replies(client):
    return [json.loads(line) for line in client.heard()]


def ask(host, *lines):
    client = host.connect()
    client.say(*lines)
    return replies(client)


def message(client):
    [reply] = replies(client)
    return reply["error"]["message"]


def half_close(client):
    client.protocol.readConnectionLost()
    client.host.advance(0)


def with_account(host, name):
    token = new_token()
    host.scheduler.accounts.load({name: token_hash(token)})
    return f"/auth {token}"


def test_a_match_is_stored_unrated_and_only_then_answered():
    host, stored = SimulatedHost(GAME), []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    client = host.connect()
    client.say("/verbose")
    client.heard()
    client.say(ONE)
    host.advance(1000)
    assert client.heard() == []
    stored.pop()()
    host.advance(0)
    *story, reply = client.heard()
    [record], result = host.records, json.loads(reply)
    assert set(result) == RESULT_KEYS and not client.is_closed
    assert record.names == list(result["score"]) == ["Owls", "Bats"] and not record.rated
    assert len(record.log.ends) == result["game_turns"]
    assert all(line.startswith("# ") for line in story)
    assert sum("catches the snitch" in line for line in story) == 1
    assert not host.clock.getDelayedCalls()


def test_a_seed_gives_one_result_on_one_line_or_many():
    pretty = json.dumps({"match": MATCH, "seed": 7}, indent=2).replace("\n", "\n// note\r\n\n")
    first, second, other = ask(SimulatedHost(GAME), SEEDED, pretty, SEEDED.replace("7", "8"))
    assert first == second != other


def test_a_request_overrides_the_arena_for_its_own_match_only():
    host = SimulatedHost(GAME, metadata=True, max_turns=3)
    options = {"metadata": False, "weather": True, "single_roles": True}
    first, second = ask(host, json.dumps({"match": ENDLESS} | options), json.dumps(ENDLESS))
    assert set(first) == RESULT_KEYS and (first["ending_team"], first["game_turns"]) == (None, 3)
    assert len(second["player_results"]["Owls"]["Chaser2"]) == 1
    assert [record.settings["weather"] for record in host.records] == [True, False]


def test_replies_keep_the_order_of_the_requests():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say("\n".join([alone("Ants"), FORECAST, "nonsense", ONE, FORECAST]))
    host.advance(100)
    assert client.heard() == []
    ask(host, alone("Bees"))
    host.advance(1)
    queued, odds, error, match, again = replies(client)
    assert set(queued["score"]) == {"Ants", "Bees"} and set(match["score"]) == {"Owls", "Bats"}
    assert odds["runs"] == again["runs"] == 100 and "line 1" in error["error"]["message"]
    assert len(host.records) == 2


def test_teams_play_the_next_to_arrive_and_their_names_are_told_apart():
    host = SimulatedHost(GAME)
    clients = [host.connect() for _ in range(3)]
    for client, metadata in zip(clients, (True, False, False), strict=True):
        client.say(alone("Ants", metadata=metadata))
    host.advance(1)
    [first], [second], third = map(replies, clients)
    assert set(first.pop("player_results")) == {"Ants", "Ants_"}
    assert first == second and third == []
    assert not host.records[0].rated and list(host.arena.players) == ["Ants__"]


def test_two_teams_on_one_connection_play_each_other():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say(alone("Ants"), alone("Bees"), "/quit")
    host.advance(1)
    first, second = replies(client)
    assert first == second and client.is_closed


def test_join_is_for_the_next_team_only():
    host = SimulatedHost(GAME)
    ants, bees, cats = (host.connect() for _ in range(3))
    ants.say("/join nest", ONE, alone("Ants"))
    bees.say(alone("Bees"))
    cats.say("/join nest", alone("Cats"))
    host.advance(1)
    assert set(host.records[-1].names) == {"Ants", "Cats"}
    ants.say(alone("Ants"))
    host.advance(1)
    assert set(host.records[-1].names) == {"Ants", "Bees"}


@pytest.mark.parametrize("leave", [lambda client: client.hang_up(), lambda c: c.say("/quit")])
def test_a_team_leaves_with_its_connection(leave):
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say(alone("Ants"))
    leave(client)
    assert client.is_closed and not host.arena.players and not host.arena.tables


def test_a_hold_delays_a_match_and_a_lost_connection_calls_it_off():
    host = SimulatedHost(GAME)
    host.scheduler.hold("test", "the disk is full")
    patient, hasty = host.connect(), host.connect()
    patient.say(ONE)
    hasty.say(ONE)
    hasty.hang_up()
    assert not host.started
    host.scheduler.release_hold("test")
    host.advance(0)
    assert len(replies(patient)) == len(host.records) == 1


def test_a_closing_arena_lets_nobody_wait():
    host = SimulatedHost(GAME)
    waiting, late = host.connect(), host.connect()
    waiting.say(alone("Ants"))
    host.arena.close("the daemon is stopping")
    late.say(ONE)
    assert waiting.is_closed and message(late) == "the daemon is stopping"


def test_an_aborted_match_closes_with_no_result():
    host = SimulatedHost(GAME)
    host.match_started = lambda match: match.watchers.append(lambda m: m.abort("by the operator"))
    client = host.connect()
    client.say(json.dumps(ENDLESS))
    assert client.heard() == [] and client.is_closed
    assert host.records[0].status == "aborted"


def test_pending_replies_are_sent_after_the_input_ends():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.protocol.dataReceived(f"{FORECAST}\n{alone('Ants')}\n{ONE}".encode())
    half_close(client)
    assert len(replies(client)) == 1 and not client.is_closed
    ask(host, alone("Bees"))
    host.advance(1)
    assert [set(reply) for reply in replies(client)] == [RESULT_KEYS] * 2 and client.is_closed


def test_input_that_ends_early_is_an_error():
    client = SimulatedHost(GAME).connect()
    client.say("[", "{}")
    half_close(client)
    assert "ended in the middle of a request; line 1: a [ is never closed" in message(client)
    assert client.is_closed


def test_a_forecast_is_dropped_with_its_connection():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.protocol.dataReceived(json.dumps({"match": ENDLESS, "runs": 2500}).encode() + b"\n")
    passes = []

    def count():
        passes.append(len(host.clock.getDelayedCalls()))
        if len(passes) == 5:
            client.protocol.connectionLost()
        if len(passes) < 10:
            host.clock.callLater(0, count)

    host.clock.callLater(0, count)
    host.advance(0)
    assert passes[:5] == [1] * 5 and passes[-1] == 0
    assert client.heard() == []


def test_a_forecast_over_the_limit_is_refused_before_any_of_it_is_played(monkeypatch):
    monkeypatch.delattr(forecast, "Simulation")
    client = SimulatedHost(GAME).connect()
    client.say(json.dumps({"match": ENDLESS, "runs": 2501}))
    assert message(client) == (
        "2,501 runs would take about 20,008,000 rolls, and a forecast may take 20,000,000; "
        "ask for at most 2,500 runs, or field better Seekers"
    )


def test_each_remote_address_has_a_budget_of_forecasts_over_all_its_connections():
    host = SimulatedHost(GAME, {"forecast_rolls": 24_000})

    def ask_from(address, runs=2):
        client = host.connect()
        client.protocol.address = address
        client.say(json.dumps({"match": ENDLESS, "runs": runs}))
        [reply] = replies(client)
        return reply.get("runs") or reply["error"]["message"]

    assert "at most 2,500 runs" in ask_from("192.0.2.1", runs=100_000)
    assert ask_from("192.0.2.1") == ask_from("192.0.2.1") == 2
    assert ask_from("192.0.2.1").endswith("(limits.forecast_rolls); try again in 21 s")
    assert [ask_from(address) for address in ("192.0.2.2", None, None, None)] == [2] * 4
    host.advance(21)
    assert ask_from("192.0.2.1") == 2


def test_requests_wait_while_their_address_has_no_cpu_time():
    host = SimulatedHost(GAME)
    host.limiter.cpu_budget("192.0.2.1", host.clock).charge(15)
    client = host.connect()
    client.protocol.address = "192.0.2.1"
    client.say(FORECAST)
    host.advance(29)
    assert client.heard() == []
    host.advance(60)
    assert replies(client)[0]["runs"] == 100


@pytest.mark.parametrize("role", ["Chaser", "Beater"])
def test_a_squad_may_have_1000_players_and_no_more(role):
    host = SimulatedHost(GAME)
    teams = [team("A", **{role: [{"base": 0}] * size}) for size in (1000, 1001)]
    result, error = ask(host, *(json.dumps([MATCH[0], guests]) for guests in teams))
    assert set(result) == RESULT_KEYS and len(host.records) == 1
    assert error["error"]["message"] == f"[1].{role}: has 1,001 players, and a squad may have 1,000"


@pytest.mark.parametrize("line", ["[" + "[]," * 300_000 + "]", "{}" * 400_000], ids=range(2))
def test_a_line_of_little_but_brackets_is_refused(line):
    client = SimulatedHost(GAME).connect()
    client.say(line)
    assert "more than 20,000 brackets" in message(client) and client.is_closed


@pytest.mark.parametrize("start", [b"[\n", b'[{"Name', b"/* a\n"])
def test_an_unfinished_request_times_out_and_the_connection_carries_on(start):
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say(ONE)
    host.advance(1000)
    client.say(start)
    host.advance(30)
    client.say(b" ")
    host.advance(29)
    assert len(replies(client)) == 1
    host.advance(1)
    assert message(client)
    client.say(ONE)
    assert set(replies(client)[0]) == RESULT_KEYS


def test_each_request_has_its_own_time():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say("[")
    host.advance(50)
    client.say(f"{ONE[1:]}\n[")
    host.advance(50)
    client.say(ONE[1:])
    assert [set(reply) for reply in replies(client)] == [RESULT_KEYS] * 2


def test_a_connection_that_never_asks_is_closed():
    host = SimulatedHost(GAME)
    client = host.connect()
    host.advance(60)
    assert message(client) == "no request within 60 s" and client.is_closed


def test_ctrl_c_drops_the_request_being_typed():
    client = SimulatedHost(GAME).connect()
    client.say("[{", b"\xff\xf4", ONE)
    assert set(json.loads(client.heard()[-1])) == RESULT_KEYS


@pytest.mark.parametrize("indent", [None, 1])
def test_squads_of_500_are_one_request(indent):
    request = json.dumps({"match": [large("A"), large("B")], "metadata": True}, indent=indent)
    [result] = ask(SimulatedHost(GAME), request)
    assert len(result["player_results"]["B"]) == 1002


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(large("A")),
        json.dumps(large("A"), indent=1),
        "[\n" + ("1," * 900 + "\n") * 2 + "1," * 900 + "]",
    ],
    ids=range(3),
)
def test_a_request_that_is_too_large_is_refused(text):
    client = SimulatedHost(GAME, {"request_size": 4096}).connect()
    client.say(text)
    assert "limits.request_size" in message(client) and client.is_closed


def test_nesting_is_limited_at_once():
    client = SimulatedHost(GAME, {"json_depth": 8}).connect()
    client.say("[" * 9)
    assert "limits.json_depth" in message(client) and not client.is_closed


def test_replies_cannot_pile_up_behind_a_waiting_team():
    client = SimulatedHost(GAME, {"queued_output": 8192}).connect()
    client.say(*[ONE] * 20)
    assert len(replies(client)) == 20
    client.say(alone("Ants"), *[ONE] * 20)
    assert "limits.queued_output" in message(client) and client.is_closed


@pytest.mark.parametrize("request_text", [ONE, FORECAST, alone("Ants")], ids=range(3))
def test_an_arena_for_accounts(request_text):
    host = SimulatedHost(GAME, guests=False)
    guest, member = host.connect(), host.connect()
    guest.say(request_text)
    assert "/auth" in message(guest) and guest.is_closed
    member.say(with_account(host, "ann"), request_text, alone("Bees"))
    host.advance(1)
    assert "error" not in replies(member)[0]


def test_only_an_account_plays_under_its_name():
    host = SimulatedHost(GAME)
    log_in = with_account(host, "Owls")
    [result] = ask(host, ONE)
    assert "Owls" in result["score"] and host.records[0].names == ["Owls_", "Bats"]
    ask(host, alone("Owls"))
    ask(host, log_in, alone("Owls"))
    host.advance(1)
    kinds = {player.name: player.kind for player in host.records[1].players}
    assert kinds == {"Owls": "account", "Owls_": "guest"}


def test_the_lines_in_help_can_be_copied():
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say("/help")
    match, odds, single = (line[2:] for line in client.heard() if line[2:3] in ("[", "{"))
    client.say(match, odds.replace("10000", "10"), single, single)
    host.advance(1)
    assert ["error" in reply for reply in replies(client)] == [False] * 4


@given(st.lists(st.binary(max_size=9) | st.text('[]{}"/*\n,').map(str.encode) | st.just(ONE)))
def test_any_input_gets_json_and_an_end(chunks):
    host = SimulatedHost(GAME)
    client = host.connect()
    client.say(*chunks)
    half_close(client)
    for line in client.heard():
        text = line.lstrip("\ufffd\x06")  # The answer to a telnet command may come first.
        assert (
            not text or text.startswith("# ") or set(json.loads(text)) in (RESULT_KEYS, {"error"})
        )
    assert client.is_closed and not host.clock.getDelayedCalls()
