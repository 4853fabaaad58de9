import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.house import HouseBot
from gamed.core.match_options import MatchOptions
from gamed.core.record import Origin
from gamed.games.sirpent.client import SirpentClient
from gamed.games.sirpent.game import GAME
from gamed.games.sirpent.rules import Sirpent
from gamed.games.testing import SimulatedHost

VERSION = '{"version":{"sirpent":"0.1.1","protocol":"0.4"}}'
SQUARE = {"tiling": "square", "width": 12, "height": 9}


def world_with_starts(*heads, food=((9, 9),), **settings):
    """A world whose snakes start on these cells, in the order of their names."""

    def rules(settings, entries, chance):
        grid = settings.grid.build()
        bodies = [[grid.cell(*head)] for head in heads[: len(entries)]]
        return Sirpent(grid, bodies, [grid.cell(*at) for at in food], settings.max_rounds, chance)

    return SimulatedHost(
        replace(GAME, rules=rules, seating=lambda players, rng: players), **settings
    )


def register(name, kind="player"):
    return json.dumps({"register": {"desired_name": name, "kind": kind}})


def move(direction):
    return json.dumps({"move": {"direction": direction}})


def join(host, name, kind="player", *first_lines):
    client = host.connect()
    client.say(*first_lines, register(name, kind))
    client.heard()
    return client


def seat(host, *names):
    """Players who have read round 0."""
    clients = [join(host, name) for name in names]
    host.advance(1)
    for client in clients:
        assert kinds(client) == ["game", "round"]
    return clients


def messages(client):
    return [json.loads(line) for line in client.heard() if not line.startswith("# ")]


def kinds(client):
    return [kind for message in messages(client) for kind in message]


def test_every_line_of_a_match_byte_for_byte():
    host = world_with_starts((1, 2), (-5, 6), food=[(1, 1), (9, 9)])
    spectator, ann, bob = clients = [host.connect() for _ in range(3)]
    grid = '"grid":{"tiling":"hexagon","radius":25}'
    names = {spectator: "n", ann: "n_", bob: "n__"}
    for client in clients:
        assert client.heard() == [VERSION]
        client.say(register("n", "spectator" if client is spectator else "player"))
        welcome = f'{{"welcome":{{"name":"{names[client]}",{grid},"timeout_millis":5000}}}}'
        assert client.heard() == [welcome]

    def all_hear(who, *lines):
        for client in who:
            assert client.heard() == [line.replace("ID", host.started[0].id) for line in lines]

    host.advance(1)
    all_hear(
        clients,
        '{"game":{"game":{"uuid":"ID",' + grid + ',"players":["n_","n__"]}}}',
        '{"round":{"round":{"round_number":0,"food":[{"x":1,"y":1},{"x":9,"y":9}],'
        '"eaten":{},"snakes":{'
        '"n_":{"segments":[{"x":1,"y":2}]},"n__":{"segments":[{"x":-5,"y":6}]}},'
        '"directions":{},"casualties":{}},"game_uuid":"ID"}}',
    )
    bob.say(move("southwest"))
    all_hear(clients)
    ann.say(move("north"))
    all_hear(
        clients,
        '{"round":{"round":{"round_number":1,"food":[{"x":9,"y":9}],'
        '"eaten":{"n_":{"x":1,"y":1}},"snakes":{'
        '"n_":{"segments":[{"x":1,"y":1},{"x":1,"y":2}]},"n__":{"segments":[{"x":-6,"y":7}]}},'
        '"directions":{"n_":"north","n__":"southwest"},"casualties":{}},"game_uuid":"ID"}}',
    )
    bob.say(move("north"))
    host.advance(5.05)
    all_hear(
        [spectator, bob],
        '{"outcome":{"winners":["n__"],"conclusion":{"round_number":2,'
        '"food":[{"x":9,"y":9},{"x":1,"y":2}],"eaten":{},'
        '"snakes":{"n__":{"segments":[{"x":-6,"y":6}]}},"directions":{"n__":"north"},'
        '"casualties":{"n_":"no_move_made"}},"game_uuid":"ID"}}',
    )
    assert ann.heard() == [] and ann.is_closed and not bob.is_closed


def test_a_square_grid_and_no_time_limit_are_announced():
    client = SimulatedHost(GAME, grid=SQUARE, move_time="none").connect()
    client.say(register("ann"))
    assert client.heard()[1] == (
        '{"welcome":{"name":"ann","grid":{"tiling":"square","width":12,"height":9},'
        '"timeout_millis":null}}'
    )


def test_a_name_is_escaped_and_comes_back_whole():
    host = world_with_starts((0, 0), (5, 5))
    name = 'Zoë "蛇" \\ %s {}'
    client, _ = join(host, name + "\a"), join(host, "bob")
    host.advance(1)
    game, first = messages(client)
    assert game["game"]["game"]["players"] == [name, "bob"]
    assert list(first["round"]["round"]["snakes"]) == [name, "bob"]


@pytest.mark.parametrize(
    "line",
    [
        '{"move":{"direction":"south"}}',
        ' { "move" : { "direction" : "South" } }\r',
        '{"id": 1, "move": {"taunt": "hiss", "direction": "SOUTH"}}',
    ],
)
def test_the_first_valid_move_counts_however_it_is_written(line):
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = seat(host, "ann", "bob")
    ann.say(line, move("north"))
    bob.say(move("north"))
    [message] = messages(ann)
    assert message["round"]["round"]["directions"] == {"ann": "south", "bob": "north"}


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("north", "not valid JSON"),
        (b"\xc3\x28\n", "not valid JSON"),
        ("/dance", "not valid JSON"),
        ("[" * 500 + "]" * 500, "nested"),
        ("[]", "register or move"),
        ('{"kind": "move", "data": {"direction": "north"}}', "register or move"),
        ('{"move": "north"}', "needs a direction"),
        ('{"move": {"direction": null}}', "needs a direction"),
        (move(""), "use one of north, northeast"),
        (move("east"), "'east' is no direction here"),
        (register("eve"), "already registered, as ann"),
    ],
)
def test_a_bad_line_gets_an_error_and_another_try(line, hint):
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = seat(host, "ann", "bob")
    ann.say(line)
    [message] = messages(ann)
    assert hint in message["error"]["message"]
    bob.say(move("north"))
    ann.say(move("north"))
    assert kinds(ann) == kinds(bob) == ["round"]


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        (move("north"), "register first"),
        ('{"register": {"desired_name": "ann"}}', "desired_name and a kind"),
        (register(7), "desired_name and a kind"),
        (register("ann", "referee"), "player or spectator, not referee"),
        (register("\n"), "printable"),
        (register("", "spectator"), "printable"),
    ],
)
def test_a_bad_registration_may_be_tried_again(line, hint):
    client = SimulatedHost(GAME).connect()
    client.say(line, register("ann"))
    _, error, welcome = messages(client)
    assert hint in error["error"]["message"] and welcome["welcome"]["name"] == "ann"


def test_registering_has_a_time_limit():
    host = SimulatedHost(GAME)
    idle, spectator, ann = host.connect(), join(host, "eye", "spectator"), join(host, "ann")
    host.advance(61)
    assert kinds(idle) == ["version", "error"]
    assert idle.is_closed and not spectator.is_closed and not ann.is_closed


def test_a_move_sent_while_waiting_is_ignored():
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = join(host, "ann"), join(host, "bob")
    ann.say(move("north"))
    host.advance(1)
    bob.say(move("north"))
    assert kinds(ann) == ["game", "round"]


def test_bad_tries_buy_no_time_and_explain_the_timeout():
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = seat(host, "ann", "bob")
    host.advance(5.04)
    bob.say(move("north"))
    ann.say(move("up"))
    host.advance(0.02)
    assert kinds(ann) == ["error"] and ann.is_closed
    assert host.results() == {"ann": (2, "timeout"), "bob": (1, "won")}
    assert host.records[0].players[0].fault.line == move("up")


def test_when_all_are_silent_nobody_wins():
    host = world_with_starts((0, 0), (5, 5))
    spectator = join(host, "eye", "spectator")
    ann, bob = seat(host, "ann", "bob")
    host.advance(6)
    assert ann.heard() == bob.heard() == []
    assert messages(spectator)[-1]["outcome"]["winners"] == []
    assert not host.clock.getDelayedCalls()


def test_a_player_who_hangs_up_keeps_its_move_and_is_not_waited_for():
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = seat(host, "ann", "bob")
    ann.say(move("north"))
    ann.hang_up()
    bob.say(move("north"), move("north"))
    first, last = messages(bob)
    assert first["round"]["round"]["directions"] == {"ann": "north", "bob": "north"}
    assert last["outcome"]["conclusion"]["casualties"] == {"ann": "no_move_made"}
    assert host.results()["ann"] == (2, "disconnected")


@pytest.mark.parametrize("requeue", [True, False])
def test_at_the_round_limit_equals_win_together(requeue):
    host = world_with_starts((0, 0), (5, 5), max_rounds=1, requeue=requeue)
    ann, bob = seat(host, "ann", "bob")
    ann.say(move("north"))
    bob.say(move("north"))
    [message] = messages(ann)
    assert message["outcome"]["winners"] == ["ann", "bob"]
    host.advance(1)
    assert (kinds(ann), ann.is_closed) == ((["game", "round"], False) if requeue else ([], True))


def test_the_outcome_waits_for_the_store():
    host = world_with_starts((0, 0), (5, 5), max_rounds=1)
    stored = []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    ann, bob = seat(host, "ann", "bob")
    ann.say(move("north"))
    bob.say(move("north"))
    spectator = host.connect()
    spectator.say(register("eye", "spectator"))
    assert kinds(ann) == [] and kinds(spectator) == ["version", "welcome", "game"]
    stored[0]()
    assert kinds(ann) == kinds(spectator) == ["outcome"]


def test_an_aborted_match_has_no_outcome():
    host = world_with_starts((0, 0), (5, 5))
    ann, _ = seat(host, "ann", "bob")
    spectator = join(host, "eye", "spectator")
    host.started[0].abort("the operator said so")
    host.advance(0)
    assert ann.heard() == spectator.heard() == []
    assert ann.is_closed and not spectator.is_closed


class TestDeadSnakes:
    def play(self, answers=0, rounds=4, thinks=0, **settings):
        """Ann leaves the grid at once, and answers some of the rounds that follow."""
        host = world_with_starts((0, -25), (0, 0), (5, 5), max_rounds=rounds + 1, **settings)
        ann, *others = seat(host, "ann", "bob", "cat")
        host.advance(thinks)
        ann.say(move("north"))
        for number in range(rounds + 1):
            for client in others:
                client.say(move(("north", "south")[number % 2]))
            if number < answers:
                ann.say(move("south"))
        assert kinds(ann) == ["round"] * rounds + ["outcome"]
        assert host.results()["ann"] == (3, "collided_with_bounds")
        others[0].hang_up()
        return host, ann

    @pytest.mark.parametrize("answers", [0, 4])
    def test_one_that_answers_all_or_none_is_seated_as_usual(self, answers):
        host, ann = self.play(answers)
        host.advance(1)
        assert kinds(ann) == ["game", "round"]

    def test_answering_every_round_is_no_flood(self):
        _, ann = self.play(answers=50, rounds=50, limits={"unrequested_lines": 1})
        assert not ann.is_closed

    @pytest.mark.parametrize("answers", [0, 1])
    def test_one_that_is_behind_is_seated_once_it_has_caught_up(self, answers):
        host, ann = self.play(answers)
        for _ in range(3 - answers):
            ann.say(move("south"))
            host.advance(4.9)
        assert kinds(ann) == []
        ann.say(move("south"))
        host.advance(1)
        assert kinds(ann) == ["game", "round"]
        assert ann.protocol.seat.asked

    def test_a_slow_one_is_waited_for_before_its_first_answer_too(self):
        host, ann = self.play(thinks=2)
        for _ in range(4):
            host.advance(2)
            assert kinds(ann) == []
            ann.say(move("south"))
        host.advance(1)
        assert kinds(ann) == ["game", "round"] and ann.protocol.seat.asked

    @pytest.mark.parametrize(("thinks", "wait"), [(1, 2), (4, 5)])
    def test_a_slow_one_that_never_answers_waits_only_as_its_own_pace_suggests(self, thinks, wait):
        host, ann = self.play(thinks=thinks)
        host.advance(wait + 0.9)
        assert kinds(ann) == []
        host.advance(0.2)
        assert kinds(ann) == ["game", "round"]

    def test_one_that_falls_silent_is_seated_after_the_move_time(self):
        host, ann = self.play(answers=1)
        host.advance(5.9)
        assert kinds(ann) == []
        host.advance(0.2)
        assert kinds(ann) == ["game", "round"]
        ann.say(move("south"))
        assert not ann.protocol.seat.asked

    def test_one_that_is_held_back_keeps_its_choice_of_table(self):
        _, ann = self.play(answers=3)
        ann.say("/join den", move("south"))
        assert ann.protocol.table.name == "den"

    def test_one_that_leaves_while_held_back_leaves_no_timer(self):
        host, ann = self.play(answers=1)
        ann.hang_up()
        host.advance(1)
        assert not host.clock.getDelayedCalls()


class TestSpectators:
    def test_each_match_is_told_apart_and_begins_with_its_game(self):
        host = world_with_starts((0, 0), (5, 5), max_players=2, max_rounds=2, requeue=False)
        early = join(host, "early", "spectator")
        players = seat(host, "ann", "bob", "cat", "dan")
        for client in players:
            client.say(move("north"))
        late = host.connect()
        late.say(register("late", "spectator"))
        for client in players:
            client.say(move("north"))
        for client, rounds in (early, 2), (late, 1):
            lines = client.heard()
            for match in host.started:
                own = [next(iter(json.loads(line))) for line in lines if match.id in line]
                assert own == ["game", *["round"] * rounds, "outcome"]
        assert len(host.started) == 2

    def test_one_who_stops_sending_still_watches_and_frees_the_name(self):
        host = world_with_starts((0, 0), (5, 5))
        spectator = join(host, "ann", "spectator")
        spectator.protocol.readConnectionLost()
        ann, _ = seat(host, "ann", "bob")
        assert ann.protocol.name == "ann" and kinds(spectator) == ["game", "round"]
        spectator.hang_up()
        assert host.arena.players["ann"] is ann.protocol

    def test_nothing_is_left_of_them_once_they_have_gone(self):
        host = world_with_starts((0, 0), (5, 5))
        first, second = join(host, "one", "spectator"), join(host, "two", "spectator")
        seat(host, "ann", "bob")
        first.hang_up()
        assert len(host.started[0].watchers) == 1
        second.hang_up()
        assert not host.started[0].watchers and not host.arena.listeners

    def test_exhibitions_and_practice_are_not_shown(self):
        host = SimulatedHost(GAME, max_rounds=3)
        early = join(host, "early", "spectator")
        options = MatchOptions(settings=host.arena.settings, origin=Origin.EXHIBITION, pace=1)
        host.arena.start_match(
            [HouseBot(host.scheduler, "a"), HouseBot(host.scheduler, "b")], options
        )
        join(host, "ann", "player", "/practice")
        late = host.connect()
        late.say(register("late", "spectator"))
        host.advance(5)
        assert len(host.started) == 2 and len(host.records) == 1
        assert kinds(early) == [] and kinds(late) == ["version", "welcome"]

    def test_they_need_no_account_and_are_never_seated(self):
        host = SimulatedHost(GAME, guests=False, house_after=0)
        spectator = join(host, "eye", "spectator")
        spectator.say(move("north"), "/join den", "/practice")
        host.advance(10)
        assert kinds(spectator) == [] and not spectator.is_closed and not host.started
        assert join(host, "ann").is_closed


def test_a_person_can_practise_from_the_help_alone():
    host = world_with_starts((0, -24), (5, 5), food=[(-9, -9)], requeue=False)
    person = host.connect()
    person.say("/help")
    examples = [line[2:] for line in person.heard() if line.startswith("# {")]
    person.say("/practice", examples[0])
    shown = "\n".join(person.heard())
    assert "You are B" in shown and "northeast (ne)" in shown and "Time: no limit" in shown
    host.advance(3600)
    person.say("NE", "south", examples[-1], "sideways")
    assert kinds(person) == ["round"] * 3 + ["error"]
    answers = [answer for turn in host.started[0].record.log.turns() for answer in turn]
    assert [a.move for a in answers if a.seat == 1] == ["northeast", "south", "north"]
    person.say(*["se"] * 16)
    shown = "\n".join(person.heard())
    assert '{"outcome"' in shown and host.records[0].players[1].detail in shown
    assert not host.records[0].rated


def test_a_guest_called_house_can_play_the_house():
    host = SimulatedHost(GAME, house_after=1, min_players=3)
    client = join(host, "house")
    host.advance(3)
    assert sorted(messages(client)[1]["round"]["round"]["snakes"]) == [
        "house",
        "house-2",
        "house-3",
    ]


@pytest.mark.parametrize("grid", [{"radius": 4}, SQUARE])
def test_the_client_plays_under_the_name_that_it_is_given(grid):
    host = SimulatedHost(GAME, grid=grid, max_rounds=60, requeue=False)
    bots = {host.connect(): SirpentClient("twin") for _ in range(3)}
    for client, bot in bots.items():
        client.say(*bot.opening())
    host.advance(1)
    for _ in range(61):
        for client, bot in bots.items():
            for line in client.heard():
                assert "error" not in json.loads(line)
                client.say(*bot.reply(line))
    assert set(host.results()) == {"twin", "twin_", "twin__"}
    assert not host.records[0].log.faults
    assert host.started[0].turn > 1


anything = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "é", "north", "player"]),
    lambda inner: st.dictionaries(
        st.sampled_from(["move", "direction", "register", "desired_name", "kind"]), inner
    ),
    max_leaves=5,
)


@given(
    st.lists(
        anything.map(json.dumps) | st.text('{}[]":, \\é\0/a1').map(lambda text: f"?{text}"),
        max_size=6,
    )
)
def test_no_input_aborts_a_match(lines):
    host = world_with_starts((0, 0), (5, 5))
    ann, bob = seat(host, "ann", "bob")
    ann.say(*lines, move("north"))
    host.connect().say(*lines)
    bob.say(move("north"))
    assert kinds(bob) == ["round"]


def test_a_bot_is_told_when_its_time_is_no_longer_that_of_its_welcome():
    host = SimulatedHost(GAME, move_time=5)
    ann = join(host, "ann")
    host.arena.configure(host.arena.settings.changed({"move_time": 1}))
    bob = join(host, "bob")
    host.advance(1)
    told = [messages(client)[0]["game"]["game"].get("timeout_millis") for client in (ann, bob)]
    assert told == [1000, None]


def test_a_spectator_that_has_stopped_sending_is_sent_away_when_the_arena_closes():
    host = SimulatedHost(GAME)
    spectator = join(host, "eye", "spectator")
    spectator.protocol.readConnectionLost()
    assert not spectator.is_closed
    host.arena.close("It is over.")
    assert spectator.is_closed
