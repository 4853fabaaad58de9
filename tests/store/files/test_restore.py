"""A damaged store is refused at the start, and `gamed restore` replaces it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from gamed.store import checks, database, guarded_database, reads
from gamed.store.errors import StoreError
from gamed.store.guarded_database import GuardedDatabase
from gamed.store.layout import FILE_NAME, StoreFiles
from tests.support.dumps import run
from tests.support.store_files import add_match, contents, copy_as_if_killed, format_1_store


@pytest.fixture
def backup(open_store, folder, tmp_path):
    run("backup", tmp_path / "backup", "--data-dir", folder)
    return tmp_path / "backup"


@pytest.fixture
def killed(open_store, backup, folder, tmp_path):
    """The store of a daemon that was killed at five matches, the last of them only in its WAL."""
    open_store.write(add_match)
    open_store.maintain()
    open_store.write(add_match)
    return copy_as_if_killed(folder, tmp_path / "killed")


def open_and_count(folder):
    """Open and close the store as a daemon does, and return the number of matches."""
    store = GuardedDatabase(folder)
    store.open()
    with closing(store):
        return store.read(reads.match_count)


def why_refused(folder):
    before = contents(folder)
    with pytest.raises(StoreError) as caught:
        open_and_count(folder)
    assert contents(folder) == before
    return str(caught.value)


def spoil_a_page(path):
    with database.open_read_only(path) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'logs'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("made_by", ["gamed backup", "cp"])
def test_a_backup_copied_beside_a_stale_wal_is_refused_and_restored(killed, backup, made_by):
    if made_by == "cp":  # Such a copy is in WAL mode, like the file that it replaces.
        with closing(sqlite3.connect(backup)) as db:
            db.execute("PRAGMA journal_mode = WAL")
    shutil.copy(backup, killed / FILE_NAME)
    assert "doesn't belong with gamed.sqlite3-wal" in run("matches", "--data-dir", killed, status=1)
    assert "gamed restore" in why_refused(killed)
    run("restore", backup, "--data-dir", killed)
    assert open_and_count(killed) == 3


def test_a_store_whose_wal_is_deleted_after_a_crash_is_refused_until_its_state_is_too(
    killed, tmp_path
):
    files = StoreFiles(killed / FILE_NAME)
    files.wal.unlink()
    assert "lacks the last 1 result of 5" in why_refused(killed)
    assert "lacks" in run("backup", tmp_path / "second", "--data-dir", killed, status=1)
    files.state.unlink()
    assert open_and_count(killed) == 4


@pytest.mark.parametrize(
    ("size", "why"), [(0, "0 bytes"), (1, "not a database"), (8192, "damaged")]
)
def test_a_truncated_store_is_refused(folder, size, why):
    open_and_count(folder)
    os.truncate(folder / FILE_NAME, size)
    assert why in why_refused(folder)
    assert why in run("matches", "--data-dir", folder, status=1)


def test_the_wal_of_a_truncated_or_missing_store_is_left_alone(killed):
    os.truncate(killed / FILE_NAME, 0)
    assert "0 bytes" in why_refused(killed)
    (killed / FILE_NAME).unlink()
    assert "is missing" in why_refused(killed)


def test_a_store_that_goes_missing_after_a_clean_stop_is_refused_too(open_store, folder):
    open_store.close()
    (folder / FILE_NAME).unlink()
    assert "is missing" in why_refused(folder)


def test_a_crash_while_a_store_is_made_leaves_none(folder):
    crash = (
        "import os, pathlib, sys, alembic.command; from gamed.store import database;"
        "alembic.command.upgrade = lambda *_: os._exit(9);"
        "database.migrate(pathlib.Path(sys.argv[1]))"
    )
    folder.mkdir()
    assert subprocess.run([sys.executable, "-c", crash, folder / FILE_NAME]).returncode == 9
    assert not (folder / FILE_NAME).exists() and open_and_count(folder) == 0


def test_a_large_store_is_read_through_only_if_it_changed_since_a_clean_stop(
    killed, monkeypatch, tmp_path
):
    checked, check_pages = [], checks.check_pages
    monkeypatch.setattr(guarded_database, "_ALWAYS_CHECKED_SIZE", 0)
    monkeypatch.setattr(checks, "check_pages", lambda *args: checked.append(check_pages(*args)))
    assert open_and_count(killed) == 5 and len(checked) == 1
    run("matches", "--data-dir", killed)
    assert open_and_count(killed) == 5 and len(checked) == 1
    spoil_a_page(killed / FILE_NAME)
    assert "is damaged" in why_refused(killed)
    assert "is damaged" in run("backup", tmp_path / "second", "--data-dir", killed, status=1)
    assert "is damaged" in run("verify", "--data-dir", killed, status=1)
    assert not (tmp_path / "second").exists()


def test_a_restore_keeps_what_it_replaces_and_touches_nothing_else(killed, backup):
    others = [killed / name / "file" for name in ("builds", "versions")]
    for path in others:
        path.parent.mkdir()
        path.write_text("mine")
    output = run("restore", backup, "--data-dir", killed)
    (kept,) = killed.glob("replaced-*")
    assert "Restored 3 matches" in output and str(kept) in output and open_and_count(killed) == 3
    run("restore", kept, "--data-dir", killed)
    assert open_and_count(killed) == 5 and [path.read_text() for path in others] == ["mine", "mine"]


def test_a_restore_is_refused_beside_a_daemon(open_store, folder, backup):
    assert "in use by another gamed" in run("restore", backup, "--data-dir", folder, status=1)


def running_sql(statement):
    def run_statement(path):
        with closing(sqlite3.connect(path)) as db:
            db.executescript(statement)

    return run_statement


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (os.unlink, "there is no file"),
        (lambda path: path.write_text(""), "0 bytes"),
        (lambda path: path.write_text("name,token"), "not a database"),
        (lambda path: os.truncate(path, 8192), "is damaged"),
        (spoil_a_page, "is damaged"),
        (running_sql("DROP TABLE alembic_version"), "not gamed's"),
        (running_sql("UPDATE alembic_version SET version_num = '99'"), "newer gamed"),
    ],
)
def test_a_bad_backup_changes_nothing(killed, backup, damage, why):
    before = contents(killed), set(killed.iterdir())
    damage(backup)
    assert why in run("restore", backup, "--data-dir", killed, status=1)
    assert (contents(killed), set(killed.iterdir())) == before


def test_a_store_is_not_its_own_backup(killed):
    assert "the store itself" in run("restore", killed, "--data-dir", killed, status=1)
    journal = killed / f"{FILE_NAME}-journal"
    assert "own files" in run("backup", journal, "--data-dir", killed, status=1)


def test_a_backup_of_format_1_stays_so_until_it_is_served(folder, tmp_path):
    with format_1_store(tmp_path / "old"):
        old = copy_as_if_killed(tmp_path / "old", tmp_path / "killed")
    run("backup", tmp_path / "backup", "--data-dir", old)
    run("restore", tmp_path / "backup", "--data-dir", folder)
    assert (
        database.format_version(old / FILE_NAME) == database.format_version(folder / FILE_NAME) == 1
    )
    assert open_and_count(folder) == 9 and "9 matches verified" in run(
        "verify", "--data-dir", folder
    )


def test_a_store_behind_a_link_is_served_and_restored_where_it_is(killed, backup, tmp_path):
    linked = tmp_path / "linked"
    linked.mkdir()
    (linked / FILE_NAME).symlink_to(killed / FILE_NAME)
    assert open_and_count(linked) == 5
    run("restore", backup, "--data-dir", linked)
    assert (linked / FILE_NAME).is_symlink() and open_and_count(killed) == 3
