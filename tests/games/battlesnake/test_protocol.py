import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.battlesnake.game import GAME
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.testing import SimulatedHost

INFO = '{"apiversion": "1"}'
LATE = 0.56
PRINTS = ["thinking", '{"depth": 3}']


def calls(client):
    """The calls that have come, as pairs of a name and a body."""
    return [json.loads(line).popitem() for line in client.heard() if not line.startswith("#")]


def names(client):
    return [name for name, _ in calls(client)]


def seat(host, *authors, **info):
    """Players in a match, each with its `start` and its first `move`."""
    clients = [host.connect() for _ in authors]
    for client, author in zip(clients, authors, strict=True):
        client.say(json.dumps({"apiversion": "1", "author": author} | info))
    host.advance(1)
    for client in clients:
        greeting, (_, client.start), (_, client.move) = calls(client)
        assert greeting == ("info", {})
    return clients


def move(client, direction, **more):
    client.say(json.dumps({"move": direction} | more))


def played(host):
    """What the record has for a lone snake."""
    return host.started[-1].record.log.moves


def inward(client):
    """A way in which the snake can go for eight moves on a board of 19."""
    return "right" if client.move["you"]["head"]["x"] < 9 else "left"


def alone(**settings):
    host = SimulatedHost(GAME, min_players=1, width=19, height=19, **settings)
    [ann] = seat(host, "ann")
    return host, ann, inward(ann)


def test_a_request_has_every_field_of_the_api():
    host = SimulatedHost(
        GAME, width=9, height=7, move_time="300ms", minimum_food=2, food_spawn_chance=9
    )
    ann, bob = seat(host, "ann", "bob", color="#ff0000", head="fang")
    state = ann.move
    assert state == ann.start and state.keys() == {"game", "turn", "board", "you"}
    assert state["game"]["ruleset"].pop("version").startswith("gamed-")
    flags = ("allowBodyCollisions", "sharedElimination", "sharedHealth", "sharedLength")
    assert state["game"] == {
        "id": host.started[0].id,
        "map": "standard",
        "timeout": 300,
        "source": "arena",
        "ruleset": {
            "name": "standard",
            "settings": {
                "foodSpawnChance": 9,
                "minimumFood": 2,
                "hazardDamagePerTurn": 14,
                "hazardMap": "",
                "hazardMapAuthor": "",
                "royale": {"shrinkEveryNTurns": 25},
                "squad": dict.fromkeys(flags, False),
            },
        },
    }
    board, you = state["board"], state["you"]
    assert (state["turn"], board["width"], board["height"], board["hazards"]) == (0, 9, 7, [])
    assert len(board["food"]) == len(board["snakes"]) == 2 and you in board["snakes"]
    assert bob.move["board"] == board and bob.move["you"]["id"] != you.pop("id")
    head = you.pop("head")
    assert head.keys() == {"x", "y"} and you.pop("body") == [head] * 3
    assert you == {
        "name": "ann",
        "health": 100,
        "length": 3,
        "latency": "0",
        "shout": "",
        "squad": "",
        "customizations": {"color": "#ff0000", "head": "fang", "tail": "default"},
    }


def test_up_is_y_plus_one_and_a_shout_reaches_everyone_for_one_turn():
    host = SimulatedHost(GAME)
    ann, bob = seat(host, "ann", "bob")
    head = ann.move["you"]["head"]
    ann.say("{}")
    move(ann, " UP ", shout='"hi"\x1b\n' + "!" * 300)
    move(bob, "up", shout=7)
    [(_, state)] = calls(bob)
    [seen] = [snake for snake in state["board"]["snakes"] if snake["name"] == "ann"]
    assert seen["head"] == head | {"y": head["y"] + 1} and seen["health"] == 99
    assert seen["shout"] == '"hi"' + "!" * 252 and state["you"]["shout"] == ""
    move(ann, "left")
    move(bob, "left")
    assert calls(ann)[-1][1]["you"]["shout"] == ""


@pytest.mark.parametrize(
    ("info", "name", "colour"),
    [
        ({"author": "", "color": ""}, "snake", "#888888"),
        ({"author": "\x1b", "color": ["red"]}, "snake", "#888888"),
        ({"author": "Zoë\n", "color": "red\x00" + "!" * 99}, "Zoë", "red" + "!" * 61),
    ],
)
def test_a_name_and_looks_are_cleaned(info, name, colour):
    [client] = seat(SimulatedHost(GAME, min_players=1), info["author"], color=info["color"])
    you = client.move["you"]
    assert (you["name"], you["customizations"]["color"]) == (name, colour)


def test_only_version_1_is_seated():
    host = SimulatedHost(GAME, min_players=1)
    client = host.connect()
    client.say('{"author": "ann"}', '{"apiversion": "2"}')
    host.advance(5)
    _, *errors = calls(client)
    assert ['{"apiversion": "1"}' in error["message"] for _, error in errors] == [True, True]
    assert not host.started


def test_latency_is_the_last_answer_time_and_the_whole_timeout_only_after_a_timeout():
    host, ann, way = alone()
    latencies = []
    for wait in (0.123, 0.53, LATE):
        host.advance(wait)
        move(ann, way)
        latencies.append(calls(ann)[0][1]["you"]["latency"])
    assert latencies == ["123", "499", "500"]


def test_with_no_limit_a_bot_is_told_the_usual_timeout_and_its_real_latency():
    host, ann, way = alone(move_time="none")
    host.advance(7)
    move(ann, way)
    [(_, state)] = calls(ann)
    assert (state["game"]["timeout"], state["you"]["latency"]) == (500, "7000")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"move": "n"}', "illegal_move"),
        ('{"move": ["up"]}', "illegal_move"),
    ],
)
def test_a_bad_reply_repeats_the_last_move_and_the_next_one_counts(line, fault):
    host, ann, way = alone()
    move(ann, way)
    ann.heard()
    ann.say(line)
    (error, _), (_, state) = calls(ann)
    assert error == "error" and state["you"]["head"]["y"] == ann.move["you"]["head"]["y"]
    move(ann, "up")
    assert played(host) == [way, None, "up"]
    assert host.started[0].record.log.faults == {1: fault}


@pytest.mark.parametrize("how", ["silence", "hanging up", "/quit"])
def test_a_snake_whose_bot_has_gone_runs_on_and_its_death_is_explained(how):
    host = SimulatedHost(GAME, min_players=1)
    [ann] = seat(host, "ann")
    if how == "hanging up":
        ann.hang_up()
    elif how == "/quit":
        ann.say(how)
    host.advance(10)
    [player] = host.records[0].players
    assert player.reason == "wall-collision"
    assert "its move was missed, so it went on up" in player.detail
    assert "info" not in names(ann)


def test_a_late_reply_is_not_played_in_the_next_position():
    host, ann, way = alone()
    move(ann, way)
    host.advance(LATE)
    move(ann, "down")
    move(ann, "up")
    assert played(host) == [way, None, "up"] and set(names(ann)) == {"move"}


def skip_a_reply(host, ann, way):
    """Its answer to the next move can't be told from a late one, so that is missed too."""
    move(ann, way)
    host.advance(LATE)
    ann.heard()
    move(ann, way)
    host.advance(LATE)
    assert names(ann) == ["info", "move"]


def test_a_bot_that_skipped_a_reply_is_back_in_step_once_it_answers_info():
    host, ann, way = alone()
    skip_a_reply(host, ann, way)
    ann.say(INFO)
    move(ann, "up")
    move(ann, way)
    assert played(host) == [way, None, None, "up", way] and names(ann) == ["move", "move"]


def test_a_bot_that_was_only_slow_has_no_old_move_played():
    host, ann, way = alone()
    skip_a_reply(host, ann, way)
    move(ann, "down")
    ann.say(INFO)
    move(ann, "up")
    assert played(host) == [way, None, None, "up"]


def test_a_slow_bot_that_ignores_the_second_info_catches_up_all_the_same():
    host, ann, way = alone()
    skip_a_reply(host, ann, way)
    move(ann, "down")
    move(ann, "up")
    assert played(host) == [way, None, None, "up"]


def test_an_info_that_is_answered_after_the_match_upsets_no_move_of_the_next():
    host, ann, way = alone(requeue=True, max_turns=4)
    skip_a_reply(host, ann, way)
    host.advance(LATE)
    assert names(ann) == ["end", "info"]
    ann.say(INFO)
    host.advance(1)
    ann.say(INFO)
    move(ann, "left")
    assert names(ann) == ["start", "move", "move"] and played(host) == ["left"]


@given(st.lists(st.sampled_from(["answer", "answer", "skip", "stall", *PRINTS]), max_size=14))
def test_a_move_is_only_ever_played_on_the_turn_that_it_answers(habits):
    host = SimulatedHost(GAME, min_players=1, width=99, height=99, start_delay=0)
    bot = host.connect()
    bot.say(INFO)
    bot.heard()
    match, inbox = host.started[0], [("move", {"turn": 0})]
    x, _ = match.rules.grid.api_point(match.rules.snakes[0].body[0])
    way = "right" if x < 50 else "left"

    def act(habit):
        inbox.extend(call for call in calls(bot) if call[0] != "error")
        if habit in PRINTS:
            bot.say(habit)
        elif habit == "stall" or not inbox:
            host.advance(LATE)
        elif (call := inbox.pop(0))[0] == "info":
            bot.say(INFO)
        elif habit == "answer":
            move(bot, way, shout=str(call[1]["turn"]))

    for habit in ["answer", *habits, *["answer"] * 30]:
        act(habit)
    log = match.record.log
    assert all(int(turn) == at for at, turn in log.notes.items())
    assert log.moves[-1] == way


def test_a_person_who_was_too_late_is_heard_on_the_next_move():
    host, ann, way = alone()
    ann.say("/verbose", way)
    host.advance(LATE)
    ann.say("u")
    assert played(host) == [way, None, "up"]


def test_a_dead_snake_gets_no_moves_and_one_end_when_the_match_is_over():
    host = SimulatedHost(GAME)
    ann, bob, cat = clients = seat(host, "ann", "bob", "cat")
    for turn in (["up"] * 3, ["left", "left", "down"]):
        for client, direction in zip(clients, turn, strict=True):
            move(client, direction)
    assert names(cat) == ["move"] and len(calls(ann)[-1][1]["board"]["snakes"]) == 2
    move(ann, "right")
    move(bob, "right")
    [(name, end)] = calls(cat)
    assert (name, end["turn"], end["board"]["snakes"]) == ("end", 3, [])
    assert (end["you"]["name"], end["you"]["head"]) == ("cat", cat.move["you"]["head"])
    assert names(ann) == ["end"] and all(client.is_closed for client in clients)
    cause = "snake-self-collision"
    assert host.results() == {"ann": (1, cause), "bob": (1, cause), "cat": (3, cause)}
    assert not host.clock.getDelayedCalls()


def test_an_abort_sends_each_snake_one_end():
    host = SimulatedHost(GAME)
    ann, bob = seat(host, "ann", "bob")
    move(ann, "up", shout="a secret until the turn is played")
    host.started[0].abort("the operator said so")
    host.advance(0)
    [(name, end)] = calls(bob)
    assert names(ann) == [name] == ["end"] and "secret" not in json.dumps(end)


def test_the_lobby_shows_nothing_of_a_turn_that_is_still_open():
    host = SimulatedHost(GAME)
    ann, _ = seat(host, "ann", "bob")
    move(ann, "up", shout="secret")
    match = host.started[0]
    state = json.loads(CALLS.state(match.public_record(), match.rules))
    assert (state["status"], state["game_over"]) == ("live", False)
    assert state["board"] == ann.move["board"] and "secret" not in json.dumps(state)


def test_a_person_can_practise_by_typing_letters():
    host = SimulatedHost(GAME)
    person = host.connect()
    person.say("/help", "/practice", "Zoë")
    host.advance(1000)
    text = "\n".join(person.heard())
    assert '"author": "Franky"' in text and "is Zoë (guest), 3 long" in text
    person.say("sideways")
    assert person.heard()[0].startswith("# Not accepted: the move should be up, right")
    person.say("U", "down")
    assert host.results()["Zoë"] == (2, "snake-self-collision") and person.is_closed


def test_house_clients_play_a_match_and_the_export_has_what_they_were_sent():
    host = SimulatedHost(GAME, start_delay=0, min_players=3, width=9, height=12, max_turns=120)
    bots = {host.connect(): GAME.client(f"bot{number}") for number in range(3)}
    sent = []
    while not all(client.is_closed for client in bots):
        for client, bot in bots.items():
            for line in client.heard():
                sent += json.loads(line).values()
                client.say(*bot.reply(line))
    [record] = host.records
    game, *turns, result = map(json.loads, GAME.formats["battlesnake"](record).splitlines())
    assert record.turns > 1 and not record.log.faults
    assert [state["turn"] for state in turns] == list(range(record.turns + 1))
    assert all(state in sent and state["game"] == game for state in turns[:-1])
    best = [player for player in record.players if player.rank == 1]
    winner = {"winnerId": best[0].entry["id"], "winnerName": best[0].name, "isDraw": False}
    assert result == (winner if len(best) == 1 else dict.fromkeys(winner, "") | {"isDraw": True})


values = st.recursive(st.none() | st.integers() | st.text() | st.just("1"), st.lists, max_leaves=3)
keys = st.sampled_from(["apiversion", "author", "color", "move", "shout"])


@given(st.lists(st.dictionaries(keys, values).map(json.dumps) | st.text(), max_size=8))
def test_no_input_aborts_a_match(lines):
    host = SimulatedHost(GAME)
    ann, _ = seat(host, "ann", "bob")
    ann.say(*lines)
    host.connect().say(*lines)
    host.advance(10)
    assert host.records[0].status == "finished"


@pytest.mark.parametrize("stray", [*PRINTS, "{'depth': 3}"])
def test_a_debug_print_costs_no_move_and_one_in_place_of_a_reply_costs_one(stray):
    host, ann, way = alone()
    ann.say(stray, stray)
    move(ann, way)
    assert names(ann) == ["error", "error", "move"]
    ann.say(stray)
    host.advance(LATE)
    assert names(ann) == ["error", "info", "move"]
    ann.say(INFO)
    move(ann, way)
    assert played(host) == [way, None, way]
    assert host.started[-1].record.log.faults == {1: "protocol_error"}


@pytest.mark.parametrize("stray", PRINTS)
@pytest.mark.parametrize("print_is_late", [False, True])
def test_a_debug_print_and_a_late_reply_cost_only_that_move(stray, print_is_late):
    host, ann, way = alone()
    move(ann, way)
    ann.say(*[stray] * (not print_is_late))
    host.advance(LATE)
    ann.say(*[stray] * print_is_late)
    move(ann, "down")
    ann.say(*[INFO] * names(ann).count("info"))
    move(ann, "up")
    move(ann, way)
    assert played(host) == [way, None, "up", way]


def test_with_no_limit_the_reply_after_a_debug_print_is_not_played_a_turn_late():
    host, ann, way = alone(move_time="none")
    move(ann, way)
    ann.say("thinking")
    move(ann, "down")
    ann.say(INFO)
    move(ann, "up")
    assert played(host) == [way, None, "up"]
