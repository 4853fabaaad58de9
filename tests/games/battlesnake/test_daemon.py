"""Snakes against a real twistd."""

from tests.games.battlesnake.web_snakes import circle, run_starter, snake
from tests.net.webhooks.servers import CLOSE, response
from tests.support.clock import SkippingClock
from tests.support.daemon import BIN, eventually, gamed


def config(**settings):
    arena = {"listen": 0, "move_time": 20, "max_turns": 4, "start_delay": 0, "food_spawn_chance": 0}
    return {
        "web": {"listen": 0},
        "webhooks": {"allow": ["127.0.0.0/8"]},
        "arenas": {"battlesnake": arena | settings, "snakewithus": {"listen": 0}},
    }


def ask(daemon, *request):
    status, body = daemon.http(*request)
    assert status == 200, body
    return body


def gather(daemon, *urls, **options):
    game_id = ask(daemon, "POST", "/game", {"arena": "battlesnake"} | options)["id"]
    for url in urls:
        ask(daemon, "PUT", f"/game.addplayerurl/{game_id}", {"player_url": url})
    return game_id


def result(daemon, game_id):
    """The snakes of the final state, by name."""
    eventually(lambda: daemon.get(f"/game/{game_id}")["game_over"], "the end")
    return {entry["name"]: entry for entry in daemon.get(f"/game/{game_id}")["snakes"]}


def test_a_webhook_a_line_client_and_the_house_share_a_stored_match(serve, web_bot):
    daemon, bot = serve(config()), web_bot(snake(""))
    game_id = gather(daemon, f"{bot.url}/one", width=19, height=19)
    second = {"player_url": f"{bot.url}/two", "name": "Ann"}
    assert ask(daemon, "PUT", f"/game.addplayerurl/{game_id}", second)["name"] == "Ann"
    ask(daemon, "PUT", f"/game.addhouse/{game_id}")
    line = daemon.connect("battlesnake")
    line.send(f"/join {game_id}", {"apiversion": "1", "author": "line"})
    eventually(lambda: len(daemon.get(f"/game/{game_id}")["snakes"]) == 4)
    waiting = daemon.get(f"/game/{game_id}")
    assert (waiting["status"], waiting["board"]["width"]) == ("waiting", 19)
    ask(daemon, "PUT", f"/game.start/{game_id}")
    while "end" not in (call := line.json()):
        if "move" in call:
            line.send(circle(call["move"]))
    assert (call["end"]["game"]["id"], call["end"]["turn"]) == (game_id, 4)
    snakes = result(daemon, game_id)
    assert snakes.keys() == {"snake", "Ann", "house", "line"}
    assert {entry["status"] for entry in snakes.values()} == {"alive"}
    eventually(lambda: "/one/end" in bot.paths())
    calls = [(call.method, call.path) for call in bot.requests if call.path.startswith("/one")]
    posts = ["/one/start", *["/one/move"] * 4, "/one/end"]
    assert calls == [("GET", "/one"), *(("POST", path) for path in posts)]
    final = daemon.get(f"/game/{game_id}")
    daemon.stop()
    assert serve(config()).get(f"/game/{game_id}") == final
    assert gamed("verify", "-c", daemon.config).returncode == 0


def test_a_broken_bot_goes_straight_on_and_is_called_to_the_end(serve, web_bot):
    daemon = serve(config(max_turns=30))
    replies = {
        "html": response(b"<html>s3cret</html>"),
        "failing": response({"move": "left", "why": "s3cret"}, 500),
        "illegal": response({"move": "s3cret"}),
        "rude": [CLOSE],
        "down": None,
    }
    bots = {
        name: web_bot(snake(name, lambda _, reply=reply: reply)) for name, reply in replies.items()
    }
    game_id = gather(daemon, *(bot.url for bot in bots.values()))
    bots.pop("down").stop()
    ask(daemon, "PUT", f"/game.start/{game_id}")
    snakes = result(daemon, game_id)
    dead = [entry for entry in snakes.values() if entry["status"] == "dead"]
    assert len(dead) >= 4 and "s3cret" not in str(snakes) + daemon.log
    for entry in dead:
        assert entry["reason"] == "wall-collision" and "move was missed" in entry["detail"]
    record = daemon.get(f"/api/matches/{game_id}")
    faults = {record["players"][entry["seat"]]["name"]: entry["fault"] for entry in record["moves"]}
    assert faults == {
        "html": "protocol_error",
        "failing": "protocol_error",
        "illegal": "illegal_move",
        "rude": "disconnected",
        "down": "disconnected",
    }
    eventually(lambda: all("/end" in bot.paths() for bot in bots.values()), "every end")
    for name, bot in bots.items():
        [end] = [request.json for request in bot.requests if request.path == "/end"]
        assert end["you"]["name"] == name


def test_a_bot_that_timed_out_is_told_so_and_plays_on(serve, web_bot):
    daemon = serve(config(move_time=60), clock=SkippingClock())
    bot = web_bot(snake("bot", lambda call: [b"HTTP/1.1 200 OK\r\n"] * (call.json["turn"] == 0)))
    game_id = gather(daemon, bot.url)
    ask(daemon, "PUT", f"/game.start/{game_id}")
    eventually(lambda: "/move" in [request.path for request in bot.answered])
    daemon.skip(61)
    assert result(daemon, game_id)["bot"]["status"] == "alive"
    latencies = [call.json["you"]["latency"] for call in bot.requests if call.path == "/move"]
    assert [latency == "60000" for latency in latencies] == [False, True, False, False]


def test_a_server_that_is_no_snake_is_refused(serve, web_bot):
    daemon = serve(config())
    join = {"player_url": web_bot(lambda request: response({"name": "ann"})).url}
    status, body = daemon.http("PUT", f"/game.addplayerurl/{gather(daemon)}", join)
    assert status == 422 and "GET / " in body["error"]["message"]
    assert "apiversion" in body["error"]["message"]


def test_the_starter_finds_food(serve, spawn):
    daemon = serve(config(max_turns=40))
    game_id = gather(daemon, run_starter(spawn))
    ask(daemon, "PUT", f"/game.start/{game_id}")
    starter = result(daemon, game_id)["starter"]
    assert starter["length"] >= 5 and "missed" not in starter["detail"]


def test_the_public_queue_is_rated(serve, spawn):
    daemon = serve(config(max_turns=50))
    spawn(BIN / "gamed", "bot", "battlesnake", daemon.address("battlesnake"), "--name", "ann")
    bob = daemon.connect("battlesnake")
    bob.send({"apiversion": "1", "author": "bob"})
    for direction in ("up", "down"):
        bob.until('{"move"')
        bob.send({"move": direction})
    bob.until('{"end"')
    ladder = eventually(lambda: daemon.get("/api/leaderboard/battlesnake")["players"])
    assert [(entry["name"], entry["matches"]) for entry in ladder] == [("ann", 1), ("bob", 1)]
    assert "snakes/board.js" in daemon.get("/games/battlesnake/board.js")
