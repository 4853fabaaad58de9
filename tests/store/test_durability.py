"""No result that was announced is lost, whatever happens to the daemon or to its disk."""

import fcntl
import json
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress

import pytest
from sqlalchemy import event

from gamed.store import accounts
from gamed.store.database import migrate, open_for_command, transaction
from gamed.store.layout import FILE_NAME, StoreFiles
from tests.support.daemon import BIN, PATIENCE, Client, eventually
from tests.support.dumps import run
from tests.support.games import Pair, gomoku_config


def store_path(daemon):
    return daemon.folder / "data/gamed.sqlite3"


def lose_repeatedly(port, name, heard):
    """Runs into the wall again and again, and notes each result that it hears."""
    with (
        suppress(OSError, ValueError, TypeError),
        closing(Client(socket.create_connection(("127.0.0.1", port), PATIENCE))) as client,
    ):
        client.send({"register": {"desired_name": name, "kind": "player"}})
        while True:
            message = client.json()
            if "outcome" in message:
                heard[message["outcome"]["game_uuid"]] = message["outcome"]["winners"]
            elif "round" in message and name in message["round"]["round"]["snakes"]:
                client.send({"move": {"direction": "north"}})


def test_no_result_that_was_heard_is_lost_to_sigkill(serve):
    arena = {"listen": 0, "start_delay": 0, "max_players": 2, "grid": {"radius": 4}}
    daemon, heard, rng = serve({"arenas": {"sirpent": arena}}), {}, random.Random(4)
    for _ in range(6):
        before = len(heard)
        bots = [
            threading.Thread(
                target=lose_repeatedly, args=[daemon.port("sirpent"), f"s{number}", heard]
            )
            for number in range(10)
        ]
        for bot in bots:
            bot.start()
        eventually(lambda before=before: len(heard) > before + 5)
        time.sleep(rng.uniform(0, 0.3))
        daemon.stop()
        for bot in bots:
            bot.join()
        daemon.start()
    stored = list(map(json.loads, run("export", "-c", daemon.config).splitlines()))
    by_id = {match["id"]: match for match in stored}
    assert len(by_id) == len(stored) and {match["status"] for match in stored} == {"finished"}
    for match_id, winners in heard.items():
        players = by_id[match_id]["players"]
        assert [p["name"] for p in players if p["rank"] == 1] == winners or not winners
    ladder = json.loads(run("leaderboard", "sirpent", "-c", daemon.config, "--json"))
    played = Counter(player["name"] for match in stored for player in match["players"])
    assert {player["name"]: player["matches"] for player in ladder["players"]} == played
    run("verify", "-c", daemon.config)


@contextmanager
def locked(daemon):
    with closing(sqlite3.connect(store_path(daemon), isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield "locked"


@contextmanager
def disk_full(daemon):
    """Limit the size of the daemon's files, so that it can write its log but not its store."""
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, unlimited))
    yield "disk"
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))


@contextmanager
def folder_moved(daemon):
    (daemon.folder / "data").rename(daemon.folder / "away")
    yield "No such file"
    (daemon.folder / "away").rename(daemon.folder / "data")


@pytest.mark.parametrize("break_store", [locked, disk_full, folder_moved])
def test_a_failing_store_loses_and_announces_nothing_and_recovers(serve, break_store):
    daemon = serve(gomoku_config())
    pair = Pair(daemon)
    with break_store(daemon) as cause:
        pair.last_move()
        eventually(lambda: daemon.http("GET", "/healthz")[0] == 503)
        assert cause in daemon.http("GET", "/healthz")[1]["error"]["message"]
        assert cause in daemon.log
        late = [daemon.connect("gomoku") for _ in range(2)]
        for client in late:
            client.send("OK late")
        eventually(lambda: daemon.get("/api/arenas")["arenas"][0]["queued"] == 2)
        (match,) = daemon.get("/api/matches?status=live")["matches"]
        assert (match["turns"], match["seed"], match["players"][0]["rank"]) == (8, None, None)
        assert "match_ended" not in daemon.log
    assert pair.white.rest() == ["MOVE 4 0", "EXIT"]
    assert late[0].until("NEW") and daemon.get("/healthz")
    assert [p["matches"] for p in daemon.get("/api/leaderboard/gomoku")["players"]] == [1, 1]


def test_stopping_with_results_unstored_logs_them_and_fails(serve):
    daemon = serve(gomoku_config())
    pair = Pair(daemon)
    with locked(daemon):
        pair.last_move()
        daemon.logs("locked")
        daemon.process.send_signal(signal.SIGTERM)
        assert daemon.process.wait(PATIENCE) == 1
    assert f"was not stored: 1. {pair.black.name} (guest) (won)" in daemon.log
    assert pair.white.rest() == []


def failed_start(daemon):
    command = [BIN / "twistd", "-n", "--pidfile=", "gamed", "-c", daemon.config]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode and len(done.stderr.splitlines()) == 1
    return done.stderr


def test_a_second_daemon_and_newer_data_are_refused_and_nothing_is_touched(serve):
    daemon = serve(gomoku_config())
    assert "in use by another gamed" in failed_start(daemon)
    Pair(daemon).finish()
    daemon.stop()
    with closing(sqlite3.connect(store_path(daemon))) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '99'")
    before = {path: path.read_bytes() for path in store_path(daemon).parent.iterdir()}
    assert "newer gamed" in failed_start(daemon)
    assert "newer gamed" in run("matches", "-c", daemon.config, status=1)
    assert {path: path.read_bytes() for path in store_path(daemon).parent.iterdir()} == before
    store_path(daemon).write_text("no database")
    assert "not a database" in failed_start(daemon)


def test_no_other_writer_commits_until_a_commit_and_its_checkpoint_are_over(tmp_path):
    path, was_locked = tmp_path / FILE_NAME, []
    migrate(path)

    def note_whether_locked(*_):
        with open(f"{path}-wal") as wal:
            try:
                fcntl.flock(wal, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                was_locked.append(True)
            else:
                was_locked.append(False)

    with open_for_command(tmp_path, write=True) as db:
        event.listen(db, "commit", note_whether_locked)
        with transaction(db, StoreFiles(path)):
            accounts.add(db, "ann", "hash")
        note_whether_locked()
    assert was_locked == [True, False]
