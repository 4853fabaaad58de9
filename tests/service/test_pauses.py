"""The operator's pauses are stored, and apply only to the daemon."""

import json
import sqlite3
from contextlib import closing

from tests.support.bots import run, write_tournament
from tests.support.daemon import eventually


def config(*names):
    arenas = {name: {"game": "gomoku", "listen": 0, "start_delay": 0} for name in names}
    return {"web": {"listen": 0}, "console": {"listen": 0}, "arenas": arenas}


def paused(daemon):
    return [arena["name"] for arena in daemon.get("/api/arenas")["arenas"] if arena["paused"]]


def test_pauses_outlast_a_restart_and_hold_only_the_daemon(serve, tmp_path):
    daemon = serve(config("a", "b"))
    daemon.console().ask("pause")
    daemon.stop()
    house_bots = [{"name": name, "house": True} for name in ("h1", "h2")]
    tournament_file = write_tournament(tmp_path, house_bots, settings={"size": 5})
    assert run(tournament_file, "--data-dir", tmp_path / "data")["matches"] == 2

    ask = daemon.start().console().ask
    daemon.config.write_text(json.dumps(config("a", "b", "c")))
    ask("reload")
    assert paused(daemon) == ["a", "b", "c"]
    ask("resume b")
    daemon.stop()

    ask = daemon.start().console().ask
    assert paused(daemon) == ["a", "c"] and "a is paused" in daemon.log
    clients = [daemon.connect("a") for _ in range(2)]
    for client in clients:
        client.send("OK")
    eventually(lambda: ask("players").count("queued") == 2)
    ask("resume")
    assert clients[0].until("NEW") and not paused(daemon)

    with closing(sqlite3.connect(tmp_path / "data/gamed.sqlite3", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert "A restart would undo that" in ask("pause b", fails=True)
        assert paused(daemon) == ["b"]
        db.execute("ROLLBACK")
        eventually(lambda: db.execute("SELECT name FROM pauses").fetchall() == [("b",)])
