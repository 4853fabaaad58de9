"""A damaged store is refused at the start, and `gamed restore` replaces it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gamed.store import checks, database, reads
from gamed.store import live as live_module
from gamed.store.errors import StoreError
from gamed.store.layout import FILE_NAME, StoreFiles
from gamed.store.live import LiveDatabase
from tests.support.store_files import add_match, as_after_a_kill, contents, released_store, run


@pytest.fixture
def backup(live, folder, tmp_path):
    run("backup", tmp_path / "backup", "--data-dir", folder)
    return tmp_path / "backup"


@pytest.fixture
def killed(live, backup, folder, tmp_path):
    """The store of a daemon that was killed at five matches, the last of them only in its log."""
    live.write(add_match)
    live.maintain()
    live.write(add_match)
    return as_after_a_kill(folder, tmp_path / "killed")


def start(folder):
    """Open and close the store as a daemon does, and return the number of matches."""
    store = LiveDatabase(folder)
    store.open()
    with closing(store):
        return store.read(reads.count)


def refusal(folder):
    before = contents(folder)
    with pytest.raises(StoreError) as caught:
        start(folder)
    assert contents(folder) == before
    return str(caught.value)


def spoil_a_page(path):
    with database.inspect(path) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'logs'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("made_by", ["gamed backup", "cp"])
def test_a_backup_that_is_copied_over_a_stale_log_is_refused_and_restored(killed, backup, made_by):
    if made_by == "cp":  # Such a copy is in WAL mode, like the file that it replaces.
        with closing(sqlite3.connect(backup)) as db:
            db.execute("PRAGMA journal_mode = WAL")
    shutil.copy(backup, killed / FILE_NAME)
    assert "doesn't belong with gamed.sqlite3-wal" in run("matches", "--data-dir", killed, status=1)
    assert "gamed restore" in refusal(killed)
    run("restore", backup, "--data-dir", killed)
    assert start(killed) == 3


def test_a_log_that_is_deleted_after_a_crash_is_missed_until_that_is_accepted(killed, tmp_path):
    files = StoreFiles(killed / FILE_NAME)
    files.log.unlink()
    assert "lacks the last 1 result of 5" in refusal(killed)
    assert "lacks" in run("backup", tmp_path / "second", "--data-dir", killed, status=1)
    files.state.unlink()
    assert start(killed) == 4


@pytest.mark.parametrize(
    ("size", "why"), [(0, "0 bytes"), (1, "not a database"), (8192, "damaged")]
)
def test_a_truncated_store_is_refused(folder, size, why):
    start(folder)
    os.truncate(folder / FILE_NAME, size)
    assert why in refusal(folder)
    assert why in run("matches", "--data-dir", folder, status=1)


def test_the_log_of_a_truncated_or_missing_store_is_left_alone(killed):
    os.truncate(killed / FILE_NAME, 0)
    assert "0 bytes" in refusal(killed)
    (killed / FILE_NAME).unlink()
    assert "is missing" in refusal(killed)


def test_a_store_that_goes_missing_after_a_clean_stop_is_refused_too(live, folder):
    live.close()
    (folder / FILE_NAME).unlink()
    assert "is missing" in refusal(folder)


def test_a_crash_while_a_store_is_made_leaves_none(folder):
    crash = (
        "import os, pathlib, sys, alembic.command; from gamed.store import database;"
        "alembic.command.upgrade = lambda *_: os._exit(9);"
        "database.migrate(pathlib.Path(sys.argv[1]))"
    )
    folder.mkdir()
    assert subprocess.run([sys.executable, "-c", crash, folder / FILE_NAME]).returncode == 9
    assert not (folder / FILE_NAME).exists() and start(folder) == 0


def test_a_large_store_is_read_through_only_if_it_changed_since_a_clean_stop(
    killed, monkeypatch, tmp_path
):
    checked, check_pages = [], checks.check_pages
    monkeypatch.setattr(live_module, "_SMALL", 0)
    monkeypatch.setattr(checks, "check_pages", lambda *args: checked.append(check_pages(*args)))
    assert start(killed) == 5 and len(checked) == 1
    run("matches", "--data-dir", killed)
    assert start(killed) == 5 and len(checked) == 1
    spoil_a_page(killed / FILE_NAME)
    assert "is damaged" in refusal(killed)
    assert "is damaged" in run("backup", tmp_path / "second", "--data-dir", killed, status=1)
    assert "is damaged" in run("verify", "--data-dir", killed, status=1)
    assert not (tmp_path / "second").exists()


def test_a_restore_keeps_what_it_replaces_and_touches_nothing_else(killed, backup):
    others = [killed / name / "file" for name in ("builds", "versions")]
    for path in others:
        path.parent.mkdir()
        path.write_text("mine")
    said = run("restore", backup, "--data-dir", killed)
    (kept,) = killed.glob("replaced-*")
    assert "Restored 3 matches" in said and str(kept) in said and start(killed) == 3
    run("restore", kept, "--data-dir", killed)
    assert start(killed) == 5 and [path.read_text() for path in others] == ["mine", "mine"]


def test_a_restore_is_refused_beside_a_daemon(live, folder, backup):
    assert "in use by another gamed" in run("restore", backup, "--data-dir", folder, status=1)


def change(statement):
    def run_statement(path):
        with closing(sqlite3.connect(path)) as db:
            db.executescript(statement)

    return run_statement


@pytest.mark.parametrize(
    ("harm", "why"),
    [
        (os.unlink, "there is no file"),
        (lambda path: path.write_text(""), "0 bytes"),
        (lambda path: path.write_text("name,token"), "not a database"),
        (lambda path: os.truncate(path, 8192), "is damaged"),
        (spoil_a_page, "is damaged"),
        (change("DROP TABLE alembic_version"), "not gamed's"),
        (change("UPDATE alembic_version SET version_num = '99'"), "newer gamed"),
    ],
)
def test_a_bad_backup_changes_nothing(killed, backup, harm, why):
    before = contents(killed), set(killed.iterdir())
    harm(backup)
    assert why in run("restore", backup, "--data-dir", killed, status=1)
    assert (contents(killed), set(killed.iterdir())) == before


def test_a_store_is_not_its_own_backup(killed):
    assert "the store itself" in run("restore", killed, "--data-dir", killed, status=1)
    journal = killed / f"{FILE_NAME}-journal"
    assert "own files" in run("backup", journal, "--data-dir", killed, status=1)


def test_a_backup_of_format_1_stays_so_until_it_is_served(folder, tmp_path):
    with released_store(tmp_path / "old"):
        old = as_after_a_kill(tmp_path / "old", tmp_path / "killed")
    run("backup", tmp_path / "backup", "--data-dir", old)
    run("restore", tmp_path / "backup", "--data-dir", folder)
    assert database.version(old / FILE_NAME) == database.version(folder / FILE_NAME) == 1
    assert start(folder) == 9 and "9 matches verified" in run("verify", "--data-dir", folder)


def test_a_store_behind_a_link_is_served_and_restored_where_it_is(killed, backup, tmp_path):
    linked = tmp_path / "linked"
    linked.mkdir()
    (linked / FILE_NAME).symlink_to(killed / FILE_NAME)
    assert start(linked) == 5
    run("restore", backup, "--data-dir", linked)
    assert (linked / FILE_NAME).is_symlink() and start(killed) == 3
