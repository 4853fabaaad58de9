"""The lobby's routes, called in this process. Bots are real servers on loopback."""

import json
import threading
from dataclasses import replace
from ipaddress import ip_network

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.defer import gatherResults
from twisted.internet.task import deferLater

from gamed.core.accounts import new_token, token_hash
from gamed.core.record import Fault, Kind, Reason
from gamed.core.scheduler import Obstacle, Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.games.gomoku.game import GAME as GOMOKU
from gamed.games.snakewithus.game import GAME
from gamed.games.testing import SimulatedHost
from gamed.net.webhooks.calls import BotCall, Greeting
from gamed.net.webhooks.guard import Guard
from gamed.net.webhooks.player import wait_for_end_calls
from gamed.util import wording
from gamed.web import lobby_states
from gamed.web.lobby import EXPIRY, OpenLobbies, new_id
from gamed.web.lobby_states import LobbyStates
from gamed.web.policy import WebPolicy
from gamed.web.replay_cache import ReplayCache
from gamed.web.router import Router
from gamed.web.routes.lobbies import LobbyRoutes
from tests.net.webhooks.servers import CLOSE, response, web_bot
from tests.support.daemon import PATIENCE
from tests.web.fake_request import fake_request

__all__ = ["web_bot"]

STRANGER = "198.51.100.7"


class LobbyWorld(SimulatedHost):
    """A world with the lobby's routes. With `real`, it runs on the reactor, and can call bots."""

    def __init__(self, game=GAME, limits=None, real=False, **settings):
        super().__init__(game, limits, **settings)
        if real:
            self.scheduler = Scheduler(Timekeeper(reactor))
            self.arena = self.add_arena(game.name, game, self.arena.settings)
            self.scheduler.listeners.append(self)
        self.stored = {}
        policy = WebPolicy(allow=[ip_network("127.0.0.0/8")])
        self._router = Router(self.limiter, policy)
        guard = Guard(self.scheduler.timekeeper, self.limiter, policy)
        states = LobbyStates(self.scheduler, ReplayCache(self.scheduler, self.limiter, self._find))
        self.scheduler.listeners.append(states)
        LobbyRoutes(self.arenas, OpenLobbies(self.limiter), states, guard).add_to(self._router)

    async def _find(self, match_id):
        return self.stored.get(match_id)

    def request(self, method, path, body=b"", caller="127.0.0.1"):
        """A Deferred of the response's status and its JSON."""
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        request = fake_request(method, path, content, peer=caller)
        answered = request.notifyFinish()
        self._router.render(request)
        return answered.addCallback(lambda _: (request.responseCode, json.loads(*request.written)))

    def answer(self, *request, **options):
        """The status and the JSON of a request that doesn't wait for a bot."""
        answers = []
        self.request(*request, **options).addCallback(answers.append)
        if not answers:
            self.advance(0)
        return answers[0]

    def refusal(self, *request, **options):
        status, body = self.answer(*request, **options)
        return status, body["error"]["message"]

    def new_game(self, house=0, **body):
        game_id = self.answer("POST", "/game", body)[1]["id"]
        for _ in range(house):
            self.answer("PUT", f"/game.addhouse/{game_id}")
        return game_id

    def add_bot(self, game_id, url, **more):
        return self.request("PUT", f"/game.addplayerurl/{game_id}", {"player_url": url, **more})

    def account(self, name):
        token = new_token()
        self.scheduler.accounts.load({name: token_hash(token)})
        return token


@pytest.fixture
def real_world():
    """Makes a `LobbyWorld` on the reactor, and cancels its timers after the test."""
    before = set(reactor.getDelayedCalls())
    yield lambda game=GAME, **options: LobbyWorld(
        game, real=True, **{"move_time": PATIENCE} | options
    )
    for call in set(reactor.getDelayedCalls()) - before:
        call.cancel()


async def until(condition):
    for _ in range(PATIENCE * 100):
        if condition():
            return
        await deferLater(reactor, 0.01)
    raise AssertionError("gave up waiting")


def silent_bot(name):
    """A bot that registers, and then never moves."""
    return lambda request: [] if request.path == "/tick" else response({"name": name})


def test_a_new_game_is_an_empty_board_that_is_listed_nowhere():
    world = LobbyWorld()
    status, state = world.answer("POST", "/game", {"width": 5, "height": "100"})
    assert status == 200 and state["board"] == [[[]] * 5] * 100
    assert (state["snakes"], state["turn_num"], state["game_over"]) == ([], 0, False)
    assert world.answer("GET", f"/game/{state['game_id']}") == (200, state)
    assert not world.scheduler.matches
    assert len(world.answer("POST", "/game")[1]["board"]) == 20


def test_ids_are_words_that_fit_a_table_name():
    ids = {new_id() for _ in range(2000)}
    assert len(ids) == 2000
    assert all(len(each) <= 64 and each.count("-") >= 5 and each.isascii() for each in ids)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"width": 4}, "width: should be greater than or equal to 5"),
        ({"height": 101}, "height: should be less than or equal to 100"),
        ({"width": "wide"}, "width: should be a valid integer"),
        ({"widht": 9}, "did you mean width?"),
        ({"move_time": "none"}, "move_time: unknown key"),
        ({"arena": "gomoku"}, "choose from snakewithus"),
        ([], "the body: should be a set of keys"),
        (b"{", "not valid JSON"),
    ],
)
def test_a_bad_new_game_says_what_and_where(body, message):
    world = LobbyWorld()
    world.add_arena("gomoku", GOMOKU, GOMOKU.settings())
    status, said = world.refusal("POST", "/game", body)
    assert status == 400 and message in said


def test_the_arena_is_the_named_one_or_the_default():
    other = replace(GAME, name="other", calls=replace(GAME.calls, default=False))
    world = LobbyWorld(other, width=5)
    world.add_arena("small", GAME, GAME.settings(width=6))
    world.add_arena("snakewithus", GAME, GAME.settings(width=7))
    boards = [
        world.answer("POST", "/game", {"arena": a})[1]["board"] for a in ("other", "small", None)
    ]
    assert [len(board[0]) for board in boards] == [5, 6, 7]
    assert LobbyWorld(GOMOKU).refusal("POST", "/game")[0] == 404


def test_a_game_runs_by_itself_unrated_and_its_state_outlives_it():
    world = LobbyWorld(max_turns=30)
    game_id = world.new_game()
    assert world.refusal("PUT", f"/game.start/{game_id}")[0] == 409
    _, house = world.answer("PUT", f"/game.addhouse/{game_id}")
    assert "only house" in world.refusal("PUT", f"/game.start/{game_id}", caller=STRANGER)[1]
    status, state = world.answer("PUT", f"/game.start/{game_id}")
    assert status == 200 and not state["game_over"] and state["snakes"][0]["id"] == house["id"]
    world.advance(0)
    _, state = world.answer("GET", f"/game/{game_id}")
    assert (state["game_over"], state["turn_num"], state["snakes"][0]["rank"]) == (True, 30, 1)
    assert (world.records[0].id, world.records[0].rated) == (game_id, False)
    assert not world.arena.tables and not world.clock.getDelayedCalls()
    for route in ("start", "addhouse", "addplayerurl"):
        assert world.refusal("PUT", f"/game.{route}/{game_id}")[0] == 409
        assert world.refusal("PUT", f"/game.{route}/no-such-game")[0] == 404


def test_the_state_gives_nothing_away_until_the_result_is_stored():
    world, stored = LobbyWorld(), []
    world.scheduler.save_record = lambda record, done: stored.append(done)
    game_id, client = world.new_game(), world.connect()
    client.say(f"/join {game_id}", '{"name": "ann"}')
    world.answer("PUT", f"/game.start/{game_id}")
    client.say('{"move": "n", "message": "first"}')
    before = world.answer("GET", f"/game/{game_id}")
    client.say("nonsense")
    assert stored and world.answer("GET", f"/game/{game_id}") == before
    assert before[1]["snakes"][0]["message"] == "first"
    stored.pop()()
    _, state = world.answer("GET", f"/game/{game_id}")
    assert state["game_over"] and state["snakes"][0]["reason"] == "protocol_error"


def test_an_old_state_leaves_the_cache_and_comes_back_from_its_record(monkeypatch):
    monkeypatch.setattr(lobby_states, "_CACHE_BYTES", 5000)
    world, finals = LobbyWorld(max_turns=40), {}
    for _ in range(3):
        game_id = world.new_game(house=3)
        world.answer("PUT", f"/game.start/{game_id}")
        world.advance(0)
        finals[game_id] = world.answer("GET", f"/game/{game_id}")
    first, second, _ = world.records
    assert world.refusal("GET", f"/game/{first.id}")[0] == 404
    world.stored = {record.id: record for record in world.records}
    assert world.answer("GET", f"/game/{first.id}") == finals[first.id]
    second.pruned = True
    assert world.refusal("GET", f"/game/{second.id}")[0] == 410


def test_a_held_arena_says_why_and_the_game_can_start_later():
    world = LobbyWorld()
    game_id = world.new_game(house=1)
    world.scheduler.hold("store", "the disk is full")
    assert world.refusal("PUT", f"/game.start/{game_id}") == (
        503,
        "no match can start now: the disk is full",
    )
    world.scheduler.release_hold("store")
    world.scheduler.check_admission = lambda player: Obstacle("too many matches", 5.0)
    assert world.refusal("PUT", f"/game.start/{game_id}")[0] == 429
    world.scheduler.check_admission = lambda player: None
    assert world.answer("PUT", f"/game.start/{game_id}")[0] == 200


def test_open_games_are_limited_and_expire():
    world = LobbyWorld(limits={"open_lobbies": 3, "lobbies_per_address": 1})
    assert world.answer("POST", "/game", caller=STRANGER)[0] == 200
    status, message = world.refusal("POST", "/game", caller=STRANGER)
    assert status == 429 and "limits.lobbies_per_address" in message
    game_id, client = world.new_game(), world.connect()
    client.say(f"/join {game_id}", '{"name": "ann"}')
    world.new_game(house=1)
    assert "limits.open_lobbies" in world.refusal("POST", "/game")[1]
    world.advance(EXPIRY)
    assert world.refusal("GET", f"/game/{game_id}")[0] == 404
    assert client.is_closed and not world.arena.tables and not world.arena.all_players()
    assert world.answer("POST", "/game", caller=STRANGER)[0] == 200


def test_a_full_game_takes_nobody_else():
    world = LobbyWorld(max_players=2)
    game_id, slow = world.new_game(house=1), world.connect()
    slow.say(f"/join {game_id}")
    world.answer("PUT", f"/game.addhouse/{game_id}")
    slow.say('{"name": "slow"}')
    assert "is full" in slow.heard()[-1] and slow.is_closed
    assert world.refusal("PUT", f"/game.addhouse/{game_id}")[0] == 409
    body = {"player_url": "http://127.0.0.1:1"}
    assert world.refusal("PUT", f"/game.addplayerurl/{game_id}", body)[0] == 409


@pytest.mark.parametrize(
    ("body", "caller", "status", "message"),
    [
        ({}, "127.0.0.1", 400, "player_url: is missing"),
        ({"player_url": "secret:8000"}, "127.0.0.1", 400, "should begin with http://"),
        ({"player_url": "http://10.0.0.1/secret"}, "127.0.0.1", 403, "webhooks.allow"),
        ({"player_url": "http://127.0.0.1/secret"}, STRANGER, 403, "daemon's own host"),
        ({"player_url": "http://127.0.0.1", "token": "secret"}, "127.0.0.1", 401, "no account"),
        ({"player_url": "http://127.0.0.1", "token": ["secret"]}, "127.0.0.1", 401, "no account"),
    ],
)
def test_a_bad_player_is_refused_before_any_call(body, caller, status, message):
    world = LobbyWorld()  # Its clock can't connect to anything.
    said = world.refusal("PUT", f"/game.addplayerurl/{world.new_game()}", body, caller=caller)
    assert said[0] == status and message in said[1] and "secret" not in said[1]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (response(b"<h1>secret</h1>"), "is HTML"),
        (response(b""), "is empty"),
        (response({"secret": 1}), "should have a name"),
        (response(b"secret", 302, "Location: /secret\r\n"), "redirects are not followed"),
        (response(b"secret", 404), "404"),
        ([CLOSE], "closed the connection"),
        ([], "no reply within"),
    ],
)
@ensureDeferred
async def test_a_bot_that_registers_badly_is_told_how(real_world, web_bot, answer, message):
    world = real_world(limits={"handshake": PATIENCE if answer else 0.05})
    game_id, bot = world.new_game(), web_bot(lambda request: answer)
    status, body = await world.add_bot(game_id, f"{bot.url}/secret")
    said = body["error"]["message"]
    assert status == 422 and "/register" in said and message in said
    assert "secret" not in said and str(bot.port) not in said
    assert world.answer("GET", f"/game/{game_id}")[1]["snakes"] == []


@ensureDeferred
async def test_one_url_is_one_player_even_when_added_twice_at_once(real_world, web_bot):
    world, bot = (
        real_world(max_players=2),
        web_bot(lambda _: response(b'\xef\xbb\xbf{"name": "a\\tb"}')),
    )
    game_id = world.new_game(house=1)
    first, second = await gatherResults(
        [world.add_bot(game_id, bot.url + end) for end in ("", "/")]
    )
    assert first == second == await world.add_bot(game_id, bot.url)
    [request] = bot.requests
    assert first == (200, {"id": request.json["client_id"], "name": "ab", "head_img_url": ""})
    assert request.json["game_id"] == game_id
    assert request.json["board"] == {"width": 20, "height": 20, "num_players": 1}


@ensureDeferred
async def test_a_bot_that_answers_after_the_start_is_left_out(real_world, web_bot):
    world, started = real_world(max_turns=1), threading.Event()
    bot = web_bot(lambda request: started.wait(PATIENCE) and response({"name": "late"}))
    game_id = world.new_game(house=1)
    adding = world.add_bot(game_id, bot.url)
    await world.request("PUT", f"/game.start/{game_id}")
    started.set()
    assert (await adding)[0] == 409
    await until(lambda: world.records)
    assert world.records[0].names == ["house"]


@ensureDeferred
async def test_a_token_plays_as_its_account_which_holds_one_seat(real_world, web_bot):
    world, bot = real_world(guests=False), web_bot(silent_bot("whatever"))
    token, game_id = world.account("ann"), world.new_game()
    assert (await world.add_bot(game_id, bot.url))[0] == 401 and not bot.requests
    assert (await world.add_bot(game_id, bot.url, token=token))[1]["name"] == "ann"
    await world.request("PUT", f"/game.start/{game_id}")
    assert world.started[0].record.players[0].kind is Kind.ACCOUNT
    assert (await world.add_bot(world.new_game(), bot.url, token=token))[0] == 409
    world.started[0].abort("enough")
    await until(lambda: world.records)
    assert not world.arena.players
    await wait_for_end_calls(world.scheduler)


@ensureDeferred
async def test_a_guest_gets_no_name_that_is_an_accounts_or_in_use(real_world, web_bot):
    world, bot = real_world(), web_bot(lambda request: response({"name": "Ann"}))
    world.account("ann")
    game_id, client = world.new_game(), world.connect()
    added = [await world.add_bot(game_id, f"{bot.url}/{n}", name=n) for n in ("", "bob")]
    assert [body["name"] for _, body in added] == ["Ann_", "bob"]
    client.say(f"/join {game_id}", '{"name": "bob"}')
    assert (await world.add_bot(game_id, f"{bot.url}/3", name="bob"))[1]["name"] == "bob_"
    _, state = await world.request("PUT", f"/game.start/{game_id}")
    assert sorted(snake["name"] for snake in state["snakes"]) == ["Ann_", "bob", "bob_", "bob__"]
    world.started[0].abort("enough")
    await until(lambda: world.records)
    await wait_for_end_calls(world.scheduler)


@ensureDeferred
async def test_an_abort_or_a_kick_sends_one_end_even_to_a_bot_that_hangs_up_on_it(
    real_world, web_bot
):
    world = real_world()
    bots = [
        web_bot(lambda r: [CLOSE] if r.path == "/end" else silent_bot("bot")(r)) for _ in range(2)
    ]
    game_id = world.new_game()
    for bot in bots:
        await world.add_bot(game_id, bot.url)
    await world.request("PUT", f"/game.start/{game_id}")
    await until(lambda: all("/tick" in bot.paths() for bot in bots))
    world.started[0].players[0].withdraw(Fault(Reason.FORFEIT, "kicked"))
    world.started[0].abort("enough")
    await until(lambda: world.records)
    await wait_for_end_calls(world.scheduler)
    assert [bot.paths() for bot in bots] == [["/register", "/start", "/tick", "/end"]] * 2
    _, state = await world.request("GET", f"/game/{game_id}")
    assert (state["game_over"], state["status"]) == (True, "aborted")


class Forgiving(GAME.rules):
    """A missing move is made for the snake."""

    def play(self, moves):
        super().play({seat: move or "ew"[self.turn % 2] for seat, move in moves.items()})


OTHER_GAME = replace(
    GAME,
    rules=Forgiving,
    calls=replace(
        GAME.calls,
        greeting=BotCall("info", lambda table, player_id: b"{}", path="", method="GET"),
        move=BotCall("move", GAME.calls.move.body),
        read_greeting=lambda reply: Greeting(reply["author"], {"color": reply["color"]}),
        other_move_path=None,
        ends_early=lambda seat: False,
    ),
)


@ensureDeferred
async def test_another_game_can_greet_by_get_and_go_on_after_a_bad_move(real_world, web_bot):
    def answer(request):
        if request.path == "/move":
            return [response(b"", 404), response(b"junk"), response({"move": "n"})][
                request.json["turn_num"]
            ]
        return response({"author": "ann", "color": "red"} if request.path == "/" else b"ok")

    world, bot = real_world(OTHER_GAME, max_turns=3), web_bot(answer)
    game_id = world.new_game()
    assert (await world.add_bot(game_id, bot.url))[1]["color"] == "red"
    await world.request("PUT", f"/game.start/{game_id}")
    await until(lambda: "/end" in bot.paths())
    assert bot.requests[0][:2] == ("GET", "/")
    assert world.records[0].log.moves == [None, None, "n"]
    await wait_for_end_calls(world.scheduler)


def test_where_a_bot_survives_a_miss_a_late_line_is_not_taken_for_the_next_move():
    world = LobbyWorld(OTHER_GAME, min_players=1, max_turns=2, start_delay=0)
    client = world.connect()
    assert client.heard() == ['{"info":{}}']
    client.say('{"author": "ann", "color": "red"}')
    world.advance(1.1)
    client.say('{"move": "s"}', '{"move": "n"}')
    assert world.records[0].log.moves == [None, "n"]


def test_hints_are_found_only_for_the_problems_that_are_reported(monkeypatch):
    world, hinted = LobbyWorld(), []
    monkeypatch.setattr(wording, "nearest", lambda key, choices: hinted.append(key) or "")
    body = {f"key{number}": 1 for number in range(1000)}
    status, message = world.refusal("PUT", f"/game.addplayerurl/{world.new_game()}", body)
    assert status == 400 and message.count("unknown key") == len(hinted) == 19
