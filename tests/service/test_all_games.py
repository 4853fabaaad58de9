"""One daemon hosts all the games together."""

import subprocess

from gamed import games
from tests.support.daemon import BIN, ROOT, eventually
from tests.support.dumps import run


def test_one_daemon_plays_every_game_at_once(serve, spawn):
    usual = {"listen": 0, "start_delay": 0, "house_after": 0, "move_time": "20s"}
    short = {"sirpent": {"max_rounds": 30}, "gomoku": {}}
    arenas = {name: usual | short.get(name, {"max_turns": 30}) for name in games.names()}
    daemon = serve({"web": {"listen": 0}, "console": {"listen": 0}, "arenas": arenas})
    ask = daemon.console().ask
    ask("pause")
    for name in arenas:
        if games.load(name).client:
            spawn(BIN / "gamed", "bot", name, daemon.address(name), stderr=subprocess.DEVNULL)
    quidditch_client = daemon.connect("quidditch")
    quidditch_client.send((ROOT / "etc/teams/derby.json").read_bytes())
    eventually(
        lambda: sum(a["queued"] for a in daemon.get("/api/arenas")["arenas"]) == len(arenas) - 1
    )
    ask("resume")
    assert len(quidditch_client.json()["score"]) == 2
    for name in arenas:
        path = f"/api/matches?arena={name}&status=finished"
        matches = eventually(lambda path=path: daemon.get(path)["matches"])
        assert not any("line" in player for player in matches[-1]["players"]), matches[-1]
    run("verify", "-c", daemon.config)
