"""The store's files are deleted or replaced while a daemon has them open."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from gamed.store import checks, database, reads
from gamed.store.errors import StoreError
from gamed.store.layout import RESCUED
from gamed.store.live import LiveDatabase
from tests.support.daemon import eventually
from tests.support.games import Pair, gomoku_config
from tests.support.store_files import add_match, as_after_a_kill, run


def matches_after_a_kill(live):
    copy = as_after_a_kill(live.files.folder, live.files.folder.with_name("killed"))
    LiveDatabase(copy).check()
    with database.beside_daemon(copy) as db:
        return reads.count(db)


def replace(path):
    other = path.with_name("other")
    other.write_bytes(b"x" * 50_000)
    other.replace(path)


@pytest.mark.parametrize("names", [["log"], ["index"], ["log", "index"]], ids="+".join)
@pytest.mark.parametrize("harm", [os.unlink, replace])
def test_a_lost_log_or_index_is_repaired_before_the_next_write_returns(live, harm, names):
    for name in names:
        harm(getattr(live.files, name))
    assert live.read(reads.count) == 3
    live.write(add_match)
    assert matches_after_a_kill(live) == live.read(reads.count) == 4
    assert len(live.repairs) == 1


def test_so_is_a_log_that_goes_in_the_middle_of_a_write(live):
    live.write(lambda db: (add_match(db), live.files.log.unlink()))
    assert matches_after_a_kill(live) == 4


def test_a_log_that_is_emptied_after_a_checkpoint_loses_nothing(live):
    live.maintain()
    os.truncate(live.files.log, 0)
    live.write(add_match)
    assert matches_after_a_kill(live) == 4 and live.repairs


def test_a_log_that_is_emptied_before_one_stops_all_writes_and_the_next_start(live):
    os.truncate(live.files.log, 0)
    with pytest.raises(OSError, match="can't be repaired"):
        live.write(add_match)
    with pytest.raises(StoreError, match="lacks the last 3 results"):
        matches_after_a_kill(live)


def test_a_reader_that_holds_up_the_repair_costs_no_result(live, folder, tmp_path):
    with closing(sqlite3.connect(live.files.main)) as reader:
        reader.executescript("BEGIN; SELECT * FROM matches")
        live.write(add_match)
        live.files.log.unlink()
        with pytest.raises(OSError, match=r"still reading.*saved in rescued-"):
            live.write(add_match)
        (rescued,) = folder.glob(RESCUED)
        assert "4 matches" in run("restore", rescued, "--data-dir", tmp_path / "elsewhere")
    live.write(add_match)
    assert matches_after_a_kill(live) == 5 and not rescued.exists()


def test_a_store_that_is_wholly_deleted_is_saved_for_restore(live, folder):
    shutil.rmtree(folder)
    with pytest.raises(OSError, match="no copy can be saved"):
        live.write(add_match)
    folder.mkdir()
    with pytest.raises(OSError, match="every result is saved"):
        live.write(add_match)
    live.close()
    (rescued,) = folder.glob(RESCUED)
    with pytest.raises(StoreError, match=f"is missing.*gamed restore {rescued}"):
        LiveDatabase(folder).open()
    assert "3 matches" in run("restore", rescued, "--data-dir", folder)


def test_nothing_is_written_to_a_main_file_that_was_overwritten(live, folder, tmp_path):
    run("backup", tmp_path / "backup", "--data-dir", folder)
    shutil.copy(tmp_path / "backup", live.files.main)
    with pytest.raises(OSError, match="overwritten while in use"):
        live.write(add_match)


def test_a_backup_fails_until_the_daemon_has_repaired_its_files(live, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "_DAEMON_PATIENCE", 0)
    backup = "backup", tmp_path / "backup", "--data-dir", live.files.folder
    live.files.log.unlink()
    live.files.index.unlink()
    assert "deleted or replaced" in run(*backup, status=1)
    assert list(tmp_path.iterdir()) == [live.files.folder]
    live.maintain()
    assert "with 3 matches" in run(*backup)


def test_a_command_whose_files_are_swapped_under_it_fails(live, folder):
    with pytest.raises(StoreError, match="run it again"), database.beside_daemon(folder):
        live.files.log.unlink()
        live.maintain()


def test_a_daemon_repairs_what_it_can_and_is_unhealthy_otherwise(serve, folder):
    daemon = serve(gomoku_config())
    Pair(daemon).finish()
    for suffix in ("wal", "shm"):
        (folder / f"gamed.sqlite3-{suffix}").unlink()
    Pair(daemon).finish()
    assert "gamed.sqlite3-wal was deleted" in daemon.console().ask("status")
    assert "gamed_store_repairs 1" in daemon.get("/metrics")
    daemon.stop()
    assert "2 matches verified" in run("verify", "--data-dir", folder)
    daemon.start()
    (folder / "gamed.sqlite3").rename(folder / "away")
    eventually(lambda: daemon.http("GET", "/healthz")[0] == 503)
    assert "moved, deleted or replaced" in daemon.http("GET", "/healthz")[1]["error"]["message"]
    (folder / "away").rename(folder / "gamed.sqlite3")
    eventually(lambda: daemon.http("GET", "/healthz")[0] == 200)
