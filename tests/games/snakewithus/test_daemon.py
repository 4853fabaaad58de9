"""Webhook bots against a real twistd."""

import json
import signal
import subprocess
import sys
import threading
from itertools import chain, repeat
from pathlib import Path

import psutil
import pytest

from gamed.games.snakewithus import starter
from tests.net.webhooks.servers import CLOSE, response
from tests.support.clock import SkippingClock
from tests.support.daemon import PATIENCE, eventually, needs

BOTS = Path(__file__).with_name("bots")
MOVE_TIME = 60


def config(**settings):
    # In six turns of circling, a snake can't eat enough to run into itself.
    arena = {"listen": 0, "move_time": MOVE_TIME, "max_turns": 6, "width": 30, "height": 30}
    return {
        "web": {"listen": 0},
        "webhooks": {"allow": ["127.0.0.0/8"]},
        "arenas": {"snakewithus": arena | settings},
    }


def snake(name, tick=lambda request: None):
    """Goes round a square, unless `tick` gives another answer."""

    def answer(request):
        if "/tick" not in request.path:
            return response({"name": name})
        return tick(request) or response({"move": "nesw"[request.json["turn_num"] % 4]})

    return answer


def ticks_answered(bot):
    return sum("/tick" in request.path for request in bot.answered)


class Game:
    def __init__(self, daemon, *urls):
        self.daemon = daemon
        self.id = self._ask("POST", "/game")["id"]
        path = f"/game.addplayerurl/{self.id}"
        self.players = [self._ask("PUT", path, {"player_url": url}) for url in urls]

    def _ask(self, *request):
        status, body = self.daemon.http(*request)
        assert status == 200, body
        return body

    def start(self):
        self._ask("PUT", f"/game.start/{self.id}")
        return self

    def result(self):
        """The snakes of the final state, by name."""
        eventually(lambda: self.daemon.get(f"/game/{self.id}")["game_over"], "the end")
        return {each["name"]: each for each in self.daemon.get(f"/game/{self.id}")["snakes"]}


@pytest.fixture
def program(spawn):
    """Run a bot, and give the URL that it prints."""

    def start(*command):
        child = spawn(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        return child.stdout.readline().split()[-1]

    return start


def test_bots_of_every_kind_share_a_match(serve, program):
    daemon = serve(config())
    scripts = (BOTS / "from_the_page.py", BOTS / "for_the_first_server.py")
    game = Game(daemon, *(program(sys.executable, script) for script in scripts))
    line = daemon.connect("snakewithus")
    line.send(f"/join {game.id}", {"name": "line"})
    eventually(lambda: len(daemon.get(f"/game/{game.id}")["snakes"]) == 3)
    game.start()
    while "end" not in (call := line.json()):
        if "tick" in call:
            line.send({"move": "nesw"[call["tick"]["turn_num"] % 4]})
    assert call["end"] == {"game_id": game.id} and line.rest() == []
    snakes = game.result()
    assert {name: each["stats"]["life"] for name, each in snakes.items()} == dict.fromkeys(
        ["flask", "bottle", "line"], 6
    )
    for name in ("flask", "bottle"):  # The last move was to the east.
        assert snakes[name]["message"] == f"row {snakes[name]['queue'][-1][1]}"
    assert snakes["flask"]["head_img_url"] == game.players[0]["head_img_url"] == "path/to/head"


@needs("node")
def test_a_node_bot(serve, program):
    game = Game(serve(config()), program("node", BOTS / "node_bot.js"))
    assert game.start().result()["node"]["stats"]["life"] == 6


@needs("curl")
def test_the_starter_is_added_by_curl_and_finds_food(serve, program):
    daemon = serve(config(max_turns=150, width=10, height=10))
    game = Game(daemon)
    body = json.dumps({"player_url": program(sys.executable, "-S", starter.__file__, 0)})
    url = f"http://{daemon.address('web')}/game.addplayerurl/{game.id}"
    command = ["curl", "--noproxy", "*", "-XPUT", url, "-d", body]
    added = subprocess.run([*command, "-H", "content-type: application/json"], capture_output=True)
    assert json.loads(added.stdout)["name"] == "starter"
    result = game.start().result()["starter"]
    assert result["points"]["food"] >= 3
    assert result["reason"] in ("won", "collided_with_snake", "collided_with_bounds")


def test_a_broken_bot_loses_its_own_snake_and_nothing_else(serve, web_bot):
    daemon = serve(config(max_players=10, width=60, height=60), clock=SkippingClock())
    ticks = {
        "good": lambda request: None,
        "steady": lambda request: None,
        "slow": lambda request: [b"HTTP/1.1 200 OK\r\n"] if request.json["turn_num"] else None,
        "endless": lambda _: chain([b"HTTP/1.0 200 OK\r\n\r\n"], repeat(b"s3cret" * 9999, 999)),
        "html": lambda request: response(b"<html>s3cret</html>"),
        "failing": lambda request: response({"move": "n", "why": "s3cret"}, 500),
        "pathless": lambda request: response(b"s3cret", 404),
        "illegal": lambda request: response({"move": "s3cret"}),
        "rude": lambda request: [CLOSE],
        "down": lambda request: None,
    }
    bots = {name: web_bot(snake(name, tick)) for name, tick in ticks.items()}
    game = Game(daemon, *(f"{bot.url}/s3cret" for bot in bots.values()))
    bots.pop("down").stop()
    game.start()
    # The other broken bots fail on the first turn. On the second, only the slow one is waited for.
    playing = [bots[name] for name in ("good", "steady", "slow")]
    eventually(lambda: all(ticks_answered(bot) == 2 for bot in playing), "the second turn")
    eventually(lambda: all("/s3cret/end" in b.paths() for b in bots.values() if b not in playing))
    daemon.skip(MOVE_TIME + 1)
    snakes = game.result()
    assert {name: each["reason"] for name, each in snakes.items() if each["status"] == "dead"} == {
        "slow": "timeout",
        "endless": "protocol_error",
        "html": "protocol_error",
        "failing": "protocol_error",
        "pathless": "protocol_error",
        "illegal": "illegal_move",
        "rude": "disconnected",
        "down": "disconnected",
    }
    assert "HTML" in snakes["html"]["detail"] and snakes["good"]["stats"]["life"] == 6
    assert "s3cret" not in json.dumps(snakes) + daemon.log
    eventually(lambda: all("/s3cret/end" in bot.paths() for bot in bots.values()), "every end")
    assert {bot.paths().count("/s3cret/end") for bot in bots.values()} == {1}


def test_all_bots_are_called_at_once_after_all_have_started(serve, web_bot):
    together, events = threading.Barrier(3), []

    def answer(request):
        if request.path in ("/start", "/tick"):
            together.wait(PATIENCE)
            events.append(request.path)
        return snake("bot")(request)

    bots = [web_bot(answer) for _ in range(3)]
    snakes = Game(serve(config()), *(bot.url for bot in bots)).start().result()
    assert sorted(snakes) == ["bot", "bot_", "bot__"]
    assert events == ["/start"] * 3 + ["/tick"] * 18
    for bot in bots:
        assert len({r.connection for r in bot.requests if r.path in ("/start", "/tick")}) == 1


def test_a_bot_that_never_answers_start_still_plays(serve, web_bot):
    bot = web_bot(lambda request: [] if request.path == "/start" else snake("bot")(request))
    daemon = serve(config(), clock=SkippingClock())
    game = Game(daemon, bot.url).start()
    eventually(lambda: "/start" in bot.paths())
    daemon.skip(MOVE_TIME + 1)
    assert game.result()["bot"]["status"] == "alive"


def test_the_other_tick_path_is_found_once(serve, web_bot):
    bot = web_bot(snake("bot", lambda request: request.path == "/tick" and response(b"", 405)))
    game = Game(serve(config()), bot.url)
    game.start().result()
    eventually(lambda: "/end" in bot.paths())
    own_path = f"/tick/{game.players[0]['id']}"
    assert bot.paths() == ["/register", "/start", "/tick", *[own_path] * 6, "/end"]


def test_a_frozen_daemon_costs_no_bot_its_snake(serve, web_bot):
    clock, asked, frozen = SkippingClock(), threading.Event(), threading.Event()
    daemon = serve(config(), clock=clock)

    def tick(request):
        if request.json["turn_num"] != 2:
            return None
        asked.set()
        frozen.wait(PATIENCE)
        # This reply is complete only when the connection closes, so it takes two reads.
        return [b'HTTP/1.0 200 OK\r\n\r\n{"move": "s"}', CLOSE]

    bot = web_bot(snake("bot", tick))
    game = Game(daemon, bot.url).start()
    assert asked.wait(PATIENCE)
    daemon.get(f"/game/{game.id}")  # Once this is answered, the bot's clock has started.
    daemon.process.send_signal(signal.SIGSTOP)
    eventually(lambda: psutil.Process(daemon.process.pid).status() == psutil.STATUS_STOPPED)
    clock.skip_frozen(1.5 * MOVE_TIME)
    frozen.set()
    bot.wait_for_close()
    daemon.process.send_signal(signal.SIGCONT)
    assert game.result()["bot"]["reason"] in ("won", "collided_with_bounds")
