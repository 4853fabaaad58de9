import csv
import json
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from tests.support.daemon import Daemon
from tests.support.dumps import edit, run
from tests.support.games import Pair, gomoku_config

FORMULA = '=HYPERLINK("x")'


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("results"), gomoku_config()).start()
    daemon.winners = [Pair(daemon, ("ann", name)).finish().black.name for name in ("b", FORMULA)]
    yield daemon
    daemon.stop()


@pytest.fixture
def backup_folder(daemon, tmp_path):
    """A backup, taken while the daemon runs, as a data folder."""
    run("backup", "-c", daemon.config, tmp_path)
    return tmp_path


def test_the_commands_print_what_the_api_answers(daemon):
    def printed(*args):
        return json.loads(run(*args, "-c", daemon.config, "--json"))

    assert printed("matches", "--limit", 1) == daemon.get("/api/matches?limit=1")
    match_id = printed("matches")["matches"][0]["id"]
    assert printed("show", match_id[:8]) == daemon.get(f"/api/matches/{match_id}")
    ladder = daemon.get("/api/leaderboard/gomoku?limit=2")
    assert printed("leaderboard", "gomoku", "--limit", 2) == ladder
    assert FORMULA in run("matches", "-c", daemon.config) + run("leaderboard", "-c", daemon.config)
    replay = run("show", match_id, "-c", daemon.config)
    assert f"Turn 9: {daemon.winners[1]} (guest) 4,0" in replay and "[X]" * 5 in replay
    assert "no match" in run("show", "zzz", "-c", daemon.config, status=1)


def test_show_gives_the_position_at_a_turn_as_json(daemon):
    match_id = daemon.get("/api/matches")["matches"][0]["id"]
    frames = daemon.get(f"/api/matches/{match_id}/frames")["frames"]
    for turn in (0, 5, 9):
        shown = json.loads(run("show", match_id, "--turn", turn, "--json", "-c", daemon.config))
        assert (shown["turn"], shown["position"]) == (turn, frames[turn]["view"])
        assert len(shown["moves"]) == len(shown["position"]["stones"]) == turn


def test_an_option_that_cannot_be_honoured_is_refused(daemon, backup_folder):
    def refusal(*args, status=1):
        return run(*args, "--data-dir", backup_folder, status=status)

    show = "show", daemon.get("/api/matches")["matches"][0]["id"]
    assert "only 9 turns" in refusal(*show, "--turn", 10, "--json")
    assert "--delay" in refusal(*show, "--delay", 1, "--json", status=2)
    assert "did you mean gomoku" in refusal("matches", "--arena", "gomuku")
    assert "has the format battlesnake" in refusal("export", "--format", "battlesnake")
    edit(backup_folder, "DELETE FROM logs")
    assert "pruned" in refusal(*show, "--turn", 5)


def test_a_seats_version_is_shown(daemon, backup_folder):
    edit(backup_folder, "UPDATE seats SET version_hash = '0123456789abcdef' WHERE name = 'b'")
    first = daemon.get("/api/matches")["matches"][-1]["id"]
    assert "b (guest) ran version 0123456789ab.\n" in run(
        "show", first, "--data-dir", backup_folder
    )
    heading, *seats = csv.reader(
        run("export", "--format", "csv", "--data-dir", backup_folder).splitlines()
    )
    assert heading[-3:] == ["version_hash", "version", "purpose"]
    assert sorted(seat[-3] for seat in seats) == ["", "", "", "0123456789ab"]


def test_exports(daemon, tmp_path):
    matches = list(map(json.loads, run("export", "-c", daemon.config).splitlines()))
    assert [len(match["moves"]) for match in matches] == [9, 9]
    run("export", "-c", daemon.config, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"ann", "b", f"'{FORMULA}"}


def test_a_backup_serves_and_is_never_written_over(daemon, backup_folder, serve):
    assert "exists" in run("backup", "-c", daemon.config, backup_folder, status=1)
    (backup_folder / "data").mkdir()
    shutil.copy(backup_folder / "gamed.sqlite3", backup_folder / "data")
    assert serve(gomoku_config()).get("/api/matches") == daemon.get("/api/matches")


def test_pruning_drops_only_old_moves(backup_folder):
    def ask(*args, status=0):
        return run(*args, "--data-dir", backup_folder, status=status)

    before = ask("matches"), ask("leaderboard")
    assert "30d" in ask("prune", "--older-than", "30", status=2)
    assert "could be months" in ask("prune", "--older-than", "6m", status=2)
    assert "of 0 matches" in ask("prune", "--older-than", "1d")
    assert "of 2 matches" in ask("prune", "--older-than", "0s")
    assert (ask("matches"), ask("leaderboard")) == before
    assert "pruned" in ask("show", before[0].splitlines()[1].split()[0])
    assert "2 matches verified" in ask("verify")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("UPDATE seats SET rank = 3 - rank", "but the moves give rank"),
        ("UPDATE seats SET detail = 'luck'", "result was altered"),
        ("UPDATE matches SET ended = 0", "result was altered"),
        ("UPDATE logs SET data = swap(data, '\"4,0\"', '\"9,9\"')", "stop before the end"),
        ("UPDATE logs SET data = swap(data, '\"3,1\"', '\"9,9\"')", "moves were altered"),
        ("UPDATE logs SET data = swap(data, '\"3,1\"', '\"0,0\"')", "0,0 is taken"),
        ("UPDATE logs SET data = x'00'", "can't be read"),
        ("UPDATE players SET rating = rating + 1", "its matches give"),
        (
            "UPDATE history SET rating = 2000 WHERE name = 'b'; "
            "UPDATE players SET rating = 2000 WHERE name = 'b'",
            "rating after match 1 was altered",
        ),
        ("DELETE FROM history WHERE name = 'ann' AND count = 1", "1 ratings in its history"),
        ("UPDATE players SET reasons = '{'", "figures that can't be read"),
        ("INSERT INTO entries VALUES (1, 0, '1')", "result was altered"),
        ("DELETE FROM matches WHERE sequence = 1", "1 matches are missing"),
    ],
)
def test_verify_fails_on_an_altered_record(backup_folder, change, complaint):
    def swap(data, old, new):
        return zlib.compress(zlib.decompress(data).replace(old.encode(), new.encode()))

    run("verify", "--data-dir", backup_folder)
    with closing(sqlite3.connect(backup_folder / "gamed.sqlite3")) as db, db:
        db.create_function("swap", 3, swap)
        db.executescript(change)
    assert complaint in run("verify", "--data-dir", backup_folder, status=1)
