"""The store's files are deleted or replaced while a daemon has them open."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from gamed.store import checks, database, reads
from gamed.store.errors import StoreError
from gamed.store.guarded_database import GuardedDatabase
from gamed.store.layout import RESCUE_COPIES
from tests.support.daemon import eventually
from tests.support.dumps import run
from tests.support.games import Pair, gomoku_config
from tests.support.store_files import add_match, copy_as_if_killed


def matches_after_a_kill(open_store):
    copy = copy_as_if_killed(open_store.files.folder, open_store.files.folder.with_name("killed"))
    GuardedDatabase(copy).check()
    with database.open_for_command(copy) as db:
        return reads.match_count(db)


def replace_with_junk(path):
    other = path.with_name("other")
    other.write_bytes(b"x" * 50_000)
    other.replace(path)


@pytest.mark.parametrize("names", [["wal"], ["wal_index"], ["wal", "wal_index"]], ids="+".join)
@pytest.mark.parametrize("damage", [os.unlink, replace_with_junk])
def test_a_lost_wal_or_index_is_repaired_before_the_next_write_returns(open_store, damage, names):
    for name in names:
        damage(getattr(open_store.files, name))
    assert open_store.read(reads.match_count) == 3
    open_store.write(add_match)
    assert matches_after_a_kill(open_store) == open_store.read(reads.match_count) == 4
    assert len(open_store.repairs) == 1


def test_a_wal_that_is_deleted_during_a_write_is_repaired(open_store):
    def add_match_and_delete_wal(db):
        add_match(db)
        open_store.files.wal.unlink()

    open_store.write(add_match_and_delete_wal)
    assert matches_after_a_kill(open_store) == 4


def test_a_wal_that_is_emptied_after_a_checkpoint_loses_nothing(open_store):
    open_store.maintain()
    os.truncate(open_store.files.wal, 0)
    open_store.write(add_match)
    assert matches_after_a_kill(open_store) == 4 and open_store.repairs


def test_a_wal_that_is_emptied_before_a_checkpoint_stops_writes_and_the_next_start(open_store):
    os.truncate(open_store.files.wal, 0)
    with pytest.raises(OSError, match="can't be repaired"):
        open_store.write(add_match)
    with pytest.raises(StoreError, match="lacks the last 3 results"):
        matches_after_a_kill(open_store)


def test_a_reader_that_holds_up_the_repair_costs_no_result(open_store, folder, tmp_path):
    with closing(sqlite3.connect(open_store.files.main)) as reader:
        reader.executescript("BEGIN; SELECT * FROM matches")
        open_store.write(add_match)
        open_store.files.wal.unlink()
        with pytest.raises(OSError, match=r"still reading.*saved in rescued-"):
            open_store.write(add_match)
        (rescued,) = folder.glob(RESCUE_COPIES)
        assert "4 matches" in run("restore", rescued, "--data-dir", tmp_path / "elsewhere")
    open_store.write(add_match)
    assert matches_after_a_kill(open_store) == 5 and not rescued.exists()


def test_a_store_that_is_wholly_deleted_is_saved_for_restore(open_store, folder):
    shutil.rmtree(folder)
    with pytest.raises(OSError, match="no copy can be saved"):
        open_store.write(add_match)
    folder.mkdir()
    with pytest.raises(OSError, match="every result is saved"):
        open_store.write(add_match)
    open_store.close()
    (rescued,) = folder.glob(RESCUE_COPIES)
    with pytest.raises(StoreError, match=f"is missing.*gamed restore {rescued}"):
        GuardedDatabase(folder).open()
    assert "3 matches" in run("restore", rescued, "--data-dir", folder)


def test_nothing_is_written_to_a_main_file_that_was_overwritten(open_store, folder, tmp_path):
    run("backup", tmp_path / "backup", "--data-dir", folder)
    shutil.copy(tmp_path / "backup", open_store.files.main)
    with pytest.raises(OSError, match="overwritten while in use"):
        open_store.write(add_match)


def test_a_backup_fails_until_the_daemon_has_repaired_its_files(open_store, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "_DAEMON_TIMEOUT", 0)
    backup = "backup", tmp_path / "backup", "--data-dir", open_store.files.folder
    open_store.files.wal.unlink()
    open_store.files.wal_index.unlink()
    assert "deleted or replaced" in run(*backup, status=1)
    assert list(tmp_path.iterdir()) == [open_store.files.folder]
    open_store.maintain()
    assert "with 3 matches" in run(*backup)


def test_a_command_whose_files_are_swapped_under_it_fails(open_store, folder):
    with pytest.raises(StoreError, match="run it again"), database.open_for_command(folder):
        open_store.files.wal.unlink()
        open_store.maintain()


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
