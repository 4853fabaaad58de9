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
from gamed.games.snakewithus.rules import Snakewithus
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
    host = LobbyWorld()
    status, state = host.answer("POST", "/game", {"width": 5, "height": "100"})
    assert status == 200 and state["board"] == [[[]] * 5] * 100
    assert (state["snakes"], state["turn_num"], state["game_over"]) == ([], 0, False)
    assert host.answer("GET", f"/game/{state['game_id']}") == (200, state)
    assert not host.scheduler.matches
    assert len(host.answer("POST", "/game")[1]["board"]) == 20


def test_a_player_is_removed_by_name_and_its_seat_is_free_again():
    host = LobbyWorld(max_players=2)
    game_id = host.new_game(house=2)
    route = f"/api/lobbies/{game_id}/players?name=house"
    status, lobby = host.answer("DELETE", route)
    assert (status, lobby["players"]) == (200, [{"name": "house-2", "kind": "house"}])
    assert host.refusal("DELETE", route) == (404, "nobody of that name has a seat here")
    assert host.answer("PUT", f"/game.addhouse/{game_id}")[1]["name"] == "house"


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
    host = LobbyWorld()
    host.add_arena("gomoku", GOMOKU, GOMOKU.settings())
    status, said = host.refusal("POST", "/game", body)
    assert status == 400 and message in said


def test_the_arena_is_the_named_one_or_the_default():
    other = replace(GAME, name="other", calls=replace(GAME.calls, default=False))
    host = LobbyWorld(other, width=5)
    host.add_arena("small", GAME, GAME.settings(width=6))
    host.add_arena("snakewithus", GAME, GAME.settings(width=7))
    boards = [
        host.answer("POST", "/game", {"arena": a})[1]["board"] for a in ("other", "small", None)
    ]
    assert [len(board[0]) for board in boards] == [5, 6, 7]
    assert LobbyWorld(GOMOKU).refusal("POST", "/game")[0] == 404


def test_a_game_runs_by_itself_unrated_and_its_state_outlives_it():
    host = LobbyWorld(max_turns=30)
    game_id = host.new_game()
    assert host.refusal("PUT", f"/game.start/{game_id}")[0] == 409
    _, house = host.answer("PUT", f"/game.addhouse/{game_id}")
    assert "only house" in host.refusal("PUT", f"/game.start/{game_id}", caller=STRANGER)[1]
    status, state = host.answer("PUT", f"/game.start/{game_id}")
    assert status == 200 and not state["game_over"] and state["snakes"][0]["id"] == house["id"]
    host.advance(0)
    _, state = host.answer("GET", f"/game/{game_id}")
    assert (state["game_over"], state["turn_num"], state["snakes"][0]["rank"]) == (True, 30, 1)
    assert (host.records[0].id, host.records[0].rated) == (game_id, False)
    assert not host.arena.tables and not host.clock.getDelayedCalls()
    for route in ("start", "addhouse", "addplayerurl"):
        assert host.refusal("PUT", f"/game.{route}/{game_id}")[0] == 409
        assert host.refusal("PUT", f"/game.{route}/no-such-game")[0] == 404


def test_the_state_gives_nothing_away_until_the_result_is_stored():
    host, stored = LobbyWorld(), []
    host.scheduler.save_record = lambda record, done: stored.append(done)
    game_id, client = host.new_game(), host.connect()
    client.say(f"/join {game_id}", '{"name": "ann"}')
    host.answer("PUT", f"/game.start/{game_id}")
    client.say('{"move": "n", "message": "first"}')
    before = host.answer("GET", f"/game/{game_id}")
    client.say("nonsense")
    assert stored and host.answer("GET", f"/game/{game_id}") == before
    assert before[1]["snakes"][0]["message"] == "first"
    stored.pop()()
    _, state = host.answer("GET", f"/game/{game_id}")
    assert state["game_over"] and state["snakes"][0]["reason"] == "protocol_error"


def test_an_old_state_leaves_the_cache_and_comes_back_from_its_record(monkeypatch):
    monkeypatch.setattr(lobby_states, "_CACHE_BYTES", 5000)
    host, finals = LobbyWorld(max_turns=40), {}
    for _ in range(3):
        game_id = host.new_game(house=3)
        host.answer("PUT", f"/game.start/{game_id}")
        host.advance(0)
        finals[game_id] = host.answer("GET", f"/game/{game_id}")
    first, second, _ = host.records
    assert host.refusal("GET", f"/game/{first.id}")[0] == 404
    host.stored = {record.id: record for record in host.records}
    assert host.answer("GET", f"/game/{first.id}") == finals[first.id]
    second.pruned = True
    assert host.refusal("GET", f"/game/{second.id}")[0] == 410


def test_a_held_arena_says_why_and_the_game_can_start_later():
    host = LobbyWorld()
    game_id = host.new_game(house=1)
    host.scheduler.hold("store", "the disk is full")
    assert host.refusal("PUT", f"/game.start/{game_id}") == (
        503,
        "no match can start now: the disk is full",
    )
    host.scheduler.release_hold("store")
    host.scheduler.check_admission = lambda player: Obstacle("too many matches", 5.0)
    assert host.refusal("PUT", f"/game.start/{game_id}")[0] == 429
    host.scheduler.check_admission = lambda player: None
    assert host.answer("PUT", f"/game.start/{game_id}")[0] == 200


def test_open_games_are_limited_and_expire():
    host = LobbyWorld(limits={"open_lobbies": 3, "lobbies_per_address": 1})
    assert host.answer("POST", "/game", caller=STRANGER)[0] == 200
    status, message = host.refusal("POST", "/game", caller=STRANGER)
    assert status == 429 and "limits.lobbies_per_address" in message
    game_id, client = host.new_game(), host.connect()
    client.say(f"/join {game_id}", '{"name": "ann"}')
    host.new_game(house=1)
    assert "limits.open_lobbies" in host.refusal("POST", "/game")[1]
    host.advance(EXPIRY)
    assert host.refusal("GET", f"/game/{game_id}")[0] == 404
    assert client.is_closed and not host.arena.tables and not host.arena.all_players()
    assert host.answer("POST", "/game", caller=STRANGER)[0] == 200


def test_a_full_game_takes_nobody_else():
    host = LobbyWorld(max_players=2)
    game_id, slow = host.new_game(house=1), host.connect()
    slow.say(f"/join {game_id}")
    host.answer("PUT", f"/game.addhouse/{game_id}")
    slow.say('{"name": "slow"}')
    assert "is full" in slow.heard()[-1] and slow.is_closed
    assert host.refusal("PUT", f"/game.addhouse/{game_id}")[0] == 409
    body = {"player_url": "http://127.0.0.1:1"}
    assert host.refusal("PUT", f"/game.addplayerurl/{game_id}", body)[0] == 409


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
    host = LobbyWorld()  # Its clock can't connect to anything.
    said = host.refusal("PUT", f"/game.addplayerurl/{host.new_game()}", body, caller=caller)
    assert said[0] == status and message in said[1] and "secret" not in said[1]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (response(b"<h1>secret</h1>"), "is HTML"),
        (response(b""), "is empty"),
        (response({"secret": 1}), "should have a name"),
        (response(b"secret", 302, "Location: /secret\r\n"), "redirect was not followed"),
        (response(b"secret", 404), "404"),
        ([CLOSE], "closed the connection"),
        ([], "no reply within"),
    ],
)
@ensureDeferred
async def test_a_bot_that_registers_badly_is_told_how(real_world, web_bot, answer, message):
    host = real_world(limits={"handshake": PATIENCE if answer else 0.05})
    game_id, bot = host.new_game(), web_bot(lambda request: answer)
    status, body = await host.add_bot(game_id, f"{bot.url}/secret")
    said = body["error"]["message"]
    assert status == 422 and "/register" in said and message in said
    assert "secret" not in said and str(bot.port) not in said
    assert host.answer("GET", f"/game/{game_id}")[1]["snakes"] == []


@ensureDeferred
async def test_one_url_is_one_player_even_when_added_twice_at_once(real_world, web_bot):
    host, bot = (
        real_world(max_players=2),
        web_bot(lambda _: response(b'\xef\xbb\xbf{"name": "a\\tb"}')),
    )
    game_id = host.new_game(house=1)
    first, second = await gatherResults([host.add_bot(game_id, bot.url + end) for end in ("", "/")])
    assert first == second == await host.add_bot(game_id, bot.url)
    [request] = bot.requests
    assert first == (200, {"id": request.json["client_id"], "name": "ab", "head_img_url": ""})
    assert request.json["game_id"] == game_id
    assert request.json["board"] == {"width": 20, "height": 20, "num_players": 1}


@ensureDeferred
async def test_a_bot_that_answers_after_the_start_is_left_out(real_world, web_bot):
    host, started = real_world(max_turns=1), threading.Event()
    bot = web_bot(lambda request: started.wait(PATIENCE) and response({"name": "late"}))
    game_id = host.new_game(house=1)
    adding = host.add_bot(game_id, bot.url)
    await host.request("PUT", f"/game.start/{game_id}")
    started.set()
    assert (await adding)[0] == 409
    await until(lambda: host.records)
    assert host.records[0].names == ["house"]


@ensureDeferred
async def test_a_token_plays_as_its_account_which_holds_one_seat(real_world, web_bot):
    host, bot = real_world(guests=False), web_bot(silent_bot("whatever"))
    token, game_id = host.account("ann"), host.new_game()
    assert (await host.add_bot(game_id, bot.url))[0] == 401 and not bot.requests
    assert (await host.add_bot(game_id, bot.url, token=token))[1]["name"] == "ann"
    await host.request("PUT", f"/game.start/{game_id}")
    assert host.started[0].record.players[0].kind is Kind.ACCOUNT
    assert (await host.add_bot(host.new_game(), bot.url, token=token))[0] == 409
    host.started[0].abort("enough")
    await until(lambda: host.records)
    assert not host.arena.players
    await wait_for_end_calls(host.scheduler)


@ensureDeferred
async def test_a_guest_gets_no_name_that_is_an_accounts_or_in_use(real_world, web_bot):
    host, bot = real_world(), web_bot(lambda request: response({"name": "Ann"}))
    host.account("ann")
    game_id, client = host.new_game(), host.connect()
    added = [await host.add_bot(game_id, f"{bot.url}/{n}", name=n) for n in ("", "bob")]
    assert [body["name"] for _, body in added] == ["Ann_", "bob"]
    client.say(f"/join {game_id}", '{"name": "bob"}')
    assert (await host.add_bot(game_id, f"{bot.url}/3", name="bob"))[1]["name"] == "bob_"
    _, state = await host.request("PUT", f"/game.start/{game_id}")
    assert sorted(snake["name"] for snake in state["snakes"]) == ["Ann_", "bob", "bob_", "bob__"]
    host.started[0].abort("enough")
    await until(lambda: host.records)
    await wait_for_end_calls(host.scheduler)


@ensureDeferred
async def test_an_abort_or_a_kick_sends_one_end_even_to_a_bot_that_hangs_up_on_it(
    real_world, web_bot
):
    host = real_world()
    bots = [
        web_bot(lambda r: [CLOSE] if r.path == "/end" else silent_bot("bot")(r)) for _ in range(2)
    ]
    game_id = host.new_game()
    for bot in bots:
        await host.add_bot(game_id, bot.url)
    await host.request("PUT", f"/game.start/{game_id}")
    await until(lambda: all("/tick" in bot.paths() for bot in bots))
    host.started[0].players[0].withdraw(Fault(Reason.FORFEIT, "kicked"))
    host.started[0].abort("enough")
    await until(lambda: host.records)
    await wait_for_end_calls(host.scheduler)
    assert [bot.paths() for bot in bots] == [["/register", "/start", "/tick", "/end"]] * 2
    _, state = await host.request("GET", f"/game/{game_id}")
    assert (state["game_over"], state["status"]) == (True, "aborted")


class Forgiving(Snakewithus):
    """A missing move is made for the snake."""

    def play(self, moves):
        super().play({seat: move or "ew"[self.turn % 2] for seat, move in moves.items()})


def start_forgiving(settings, entries, chance):
    usual = GAME.rules(settings, entries, chance)
    return Forgiving(usual.grid, [snake.body for snake in usual.snakes], usual.max_turns, chance)


OTHER_GAME = replace(
    GAME,
    rules=start_forgiving,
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

    host, bot = real_world(OTHER_GAME, max_turns=3), web_bot(answer)
    game_id = host.new_game()
    assert (await host.add_bot(game_id, bot.url))[1]["color"] == "red"
    await host.request("PUT", f"/game.start/{game_id}")
    await until(lambda: "/end" in bot.paths())
    assert bot.requests[0][:2] == ("GET", "/")
    assert host.records[0].log.moves == [None, None, "n"]
    await wait_for_end_calls(host.scheduler)


def test_where_a_bot_survives_a_miss_a_late_line_is_not_taken_for_the_next_move():
    host = LobbyWorld(OTHER_GAME, min_players=1, max_turns=2, start_delay=0)
    client = host.connect()
    assert client.heard() == ['{"info":{}}']
    client.say('{"author": "ann", "color": "red"}')
    host.advance(1.1)
    client.say('{"move": "s"}', '{"move": "n"}')
    assert host.records[0].log.moves == [None, "n"]


def test_hints_are_found_only_for_the_problems_that_are_reported(monkeypatch):
    host, hinted = LobbyWorld(), []
    monkeypatch.setattr(wording, "nearest", lambda key, choices: hinted.append(key) or "")
    body = {f"key{number}": 1 for number in range(1000)}
    status, message = host.refusal("PUT", f"/game.addplayerurl/{host.new_game()}", body)
    assert status == 400 and message.count("unknown key") == len(hinted) == 19
