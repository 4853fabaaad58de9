import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.snakewithus.game import GAME
from gamed.games.testing import SimulatedHost


def calls(client):
    """The calls that have come, as pairs of a name and a body."""
    return [json.loads(line).popitem() for line in client.heard() if not line.startswith("#")]


def names(client):
    return [name for name, _ in calls(client)]


def seat(host, *names_wanted):
    """Registered players, each with its first tick as `tick`."""
    clients = []
    for name in names_wanted:
        clients.append(host.connect())
        clients[-1].say(json.dumps({"name": name, "head_img_url": f"/{name}.png"}))
    host.advance(1)
    for client in clients:
        (_, client.register), (_, client.start), (_, client.tick) = calls(client)
    return clients


def own_snake(state, client):
    return next(snake for snake in state["snakes"] if snake["id"] == client.register["client_id"])


def test_the_four_calls_of_a_match():
    host = SimulatedHost(GAME, width=9, height=7)
    ann, bob = seat(host, "ann", "bob")
    match_id = host.started[0].id
    assert ann.register["game_id"] == match_id
    assert bob.register["board"] == {"width": 9, "height": 7, "num_players": 1}
    assert ann.start == {"game_id": match_id, "num_players": 2}
    tick, me = ann.tick, own_snake(ann.tick, ann)
    assert (tick["id"], tick["game_id"], tick["client_id"]) == (match_id, match_id, me["id"])
    assert (tick["turn_num"], tick["game_over"]) == (0, False)
    assert (len(tick["board"]), len(tick["board"][0])) == (7, 9)
    [[x, y]] = me.pop("queue")
    assert tick["board"][y][x] == [{"type": "snake_head", "id": me.pop("id")}]
    assert me == {
        "name": "ann",
        "status": "alive",
        "last_move": "",
        "facing": "n",
        "message": "",
        "points": {"kills": 0, "food": 0},
        "head_img_url": "/ann.png",
        "ate_last_turn": False,
        "stats": {"kills": 0, "food": 0, "life": 0},
    }
    ann.say("{}", '{"move": " S ", "message": "<b>hi</b>\\u001b\\n"}')
    assert not ann.heard()
    bob.say('{"move": "n", "message": 7}')
    me = own_snake(calls(bob)[0][1], ann)
    assert (me["queue"], me["facing"], me["message"]) == ([[x, y + 1]], "s", "<b>hi</b>")
    ann.say('{"move": "n"}')
    host.advance(1.1)
    assert calls(ann)[1:] == calls(bob) == [("end", {"game_id": match_id})]
    assert ann.is_closed and bob.is_closed and not host.clock.getDelayedCalls()
    assert host.results() == {"ann": (1, "won"), "bob": (2, "timeout")}
    assert {p.entry["head_img_url"] for p in host.records[0].players} == {"/ann.png", "/bob.png"}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"move": "up"}', "illegal_move"),
        ('{"move": ["n"]}', "illegal_move"),
        ('{"message": "hi"}', "protocol_error"),
        ("n", "protocol_error"),
        ("[]", "protocol_error"),
        ("<html>", "protocol_error"),
        ("[" * 5000, "protocol_error"),
    ],
)
def test_a_bad_move_kills_that_snake_which_gets_its_one_end_at_once(line, reason):
    host = SimulatedHost(GAME)
    ann, bob, cat = seat(host, "ann", "bob", "cat")
    cat.say(line)
    for client in (ann, bob):
        client.say('{"move": "n"}')
    assert names(cat) == ["error", "end"]
    tick = calls(ann)[0][1]
    assert own_snake(tick, cat)["status"] == "dead"
    assert own_snake(tick, cat)["id"] not in json.dumps(tick["board"])
    bob.hang_up()
    ann.say('{"move": "s"}')
    assert host.results() == {"ann": (1, "won"), "bob": (2, "disconnected"), "cat": (3, reason)}
    assert not cat.heard() and cat.is_closed
    [fault] = [player.fault for player in host.records[0].players if player.name == "cat"]
    assert fault.line.startswith(line[:100])


def test_only_a_client_that_has_registered_is_seated():
    host = SimulatedHost(GAME)
    ann, bob = host.connect(), host.connect()
    ann.say('{"name": "ann"}')
    bob.say("{}", '{"name": 5}', "hello")
    host.advance(30)
    assert names(bob) == ["register", "error", "error"] and not host.started
    host.advance(31)
    assert "no reply to register" in calls(bob)[0][1]["message"] and bob.is_closed


def test_a_move_that_was_not_asked_for_is_ignored():
    host = SimulatedHost(GAME)
    ann, bob = seat(host, "ann", "bob")
    ann.say('{"move": "n"}', '{"move": "s"}')
    bob.say('{"move": "n"}')
    assert own_snake(calls(ann)[0][1], ann)["last_move"] == "n"
    assert ann.protocol.seat.asked


def test_an_abort_sends_each_snake_one_end():
    host = SimulatedHost(GAME)
    ann, bob, cat = seat(host, "ann", "bob", "cat")
    ann.say('{"move": "n"}')
    bob.say('{"move": "n"}')
    host.advance(1.1)
    host.started[0].abort("the operator said so")
    host.advance(0)
    assert [names(client).count("end") for client in (ann, bob, cat)] == [1, 1, 1]
    assert ann.is_closed and cat.is_closed


def test_the_last_end_waits_for_the_store():
    host, stored = SimulatedHost(GAME), []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    ann, bob = seat(host, "ann", "bob")
    ann.say('{"move": "n"}')
    host.advance(100)
    assert ann.heard() == bob.heard() == []
    stored.pop()()
    assert names(ann) == names(bob) == ["end"]


def test_with_requeue_a_bot_registers_again_and_its_late_move_counts_for_nothing():
    host = SimulatedHost(GAME, requeue=True)
    ann, bob = seat(host, "ann", "bob")
    ann.say('{"move": "n"}')
    host.advance(1.1)
    _, (name, again) = calls(bob)
    assert name == "register" and again["client_id"] != bob.register["client_id"]
    bob.say('{"move": "n"}', '{"name": "bob"}')
    ann.say('{"name": "ann"}')
    host.advance(1)
    assert names(bob) == ["start", "tick"] and host.started[1].id == again["game_id"]
    bob.say('{"move": "n"}')
    assert not bob.protocol.seat.asked


def test_a_person_can_practise_by_typing_words():
    host = SimulatedHost(GAME)
    person = host.connect()
    person.say("/help", "/practice", "Zoë")
    host.advance(1000)
    text = "\n".join(person.heard())
    assert '{"name": "Franky"}' in text and "is Zoë (guest), 1 long" in text
    assert text.endswith("Your move. Time: no limit.")
    person.say("sideways", "/nonsense")
    assert [line.startswith("# Not accepted") for line in person.heard()] == [True, True]
    for _ in range(20):
        person.say("North")
    assert host.results()["Zoë"][1].startswith("collided_with") and person.is_closed


def play_out(host, clients, check=lambda tick: None):
    bots = {client: GAME.client(f"bot{number}") for number, client in enumerate(clients)}
    while not host.records:
        for client, bot in bots.items():
            for line in client.heard():
                if line.startswith('{"tick"'):
                    check(json.loads(line)["tick"])
                client.say(*bot.reply(line))
        host.advance(0)


def test_the_house_bot_as_a_client_eats_and_lasts():
    host = SimulatedHost(GAME, start_delay=0, min_players=1, max_turns=200)
    play_out(host, [host.connect()])
    rules = host.started[0].rules
    assert rules.turn > 60 and rules.stats[0].food > 5


@pytest.mark.parametrize(("width", "height"), [(5, 5), (12, 6), (5, 100)])
def test_the_board_and_the_queues_always_show_the_position(width, height):
    host = SimulatedHost(
        GAME, start_delay=0, min_players=3, width=width, height=height, max_turns=80
    )

    def check(tick):
        rules = host.started[0].rules
        board = [[[] for _ in range(width)] for _ in range(height)]
        for x, y in rules.view()["food"]:
            board[y][x].append({"type": "food", "id": None})
        for snake, seen in zip(tick["snakes"], rules.view()["snakes"], strict=True):
            assert all(0 <= x < width and 0 <= y < height for x, y in snake["queue"])
            if snake["status"] == "alive":
                assert snake["queue"] == [list(point) for point in reversed(seen["body"])]
                assert len(snake["queue"]) + snake["ate_last_turn"] == 1 + snake["stats"]["food"]
                for number, (x, y) in enumerate(seen["body"]):
                    kind = "snake" if number else "snake_head"
                    board[y][x].append({"type": kind, "id": snake["id"]})
        assert tick["board"] == board

    play_out(host, [host.connect() for _ in range(3)], check)


values = st.recursive(st.none() | st.integers() | st.text() | st.just("n"), st.lists, max_leaves=3)
replies = st.dictionaries(st.sampled_from(["name", "move", "message", "head_img_url"]), values)


@given(st.lists(replies.map(json.dumps) | st.text(), max_size=8))
def test_no_input_aborts_a_match(lines):
    host = SimulatedHost(GAME)
    ann, _ = seat(host, "ann", "bob")
    ann.say(*lines)
    host.connect().say(*lines)
    host.advance(5)
    assert host.records[0].status == "finished"


@pytest.mark.parametrize("stray", ["thinking", '{"depth": 3}'])
def test_the_reply_after_a_debug_print_is_neither_a_name_nor_a_move_of_the_next_match(stray):
    host = SimulatedHost(GAME, requeue=True)
    ann, bob = seat(host, "ann", "bob")
    ann.say('{"move": "n"}')
    bob.say(stray)
    assert names(bob) == ["error", "end", "register"]
    bob.say('{"move": "s"}', '{"name": "bob"}')
    ann.say('{"name": "ann"}')
    host.advance(1)
    assert names(bob) == ["start", "tick"]
    bob.say('{"move": "e"}')
    assert host.started[1].record.log.moves == ["e"]
