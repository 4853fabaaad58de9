"""Commands in a read-only folder, beside an older daemon, and on NFS."""

import errno
import fcntl
import json
import os
import stat
import subprocess
from contextlib import closing, contextmanager

import pytest

from gamed.store import database, locks
from gamed.store.errors import StoreError
from gamed.store.guarded_database import GuardedDatabase
from gamed.store.layout import FILE_NAME, StoreFiles
from tests.support.daemon import BIN
from tests.support.dumps import run
from tests.support.store_files import add_match, copy_as_if_killed, format_1_store

# Without this capability, root obeys a file's mode as any other user does.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.mark.parametrize("left", ["no log", "a log", "a log without its index"])
def test_an_old_store_in_a_read_only_folder_is_listed(folder, tmp_path, spawn, left):
    with format_1_store(tmp_path / "old") as db:
        if left == "no log":
            db.close()
        copy_as_if_killed(tmp_path / "old", folder)
    if left == "a log without its index":
        (folder / f"{FILE_NAME}-shm").unlink()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for path in before:
        path.chmod(0o444)
    folder.chmod(0o555)
    command = spawn(
        *UNPRIVILEGED,
        BIN / "gamed",
        "matches",
        "--json",
        "--data-dir",
        folder,
        stdout=subprocess.PIPE,
    )
    assert len(json.load(command.stdout)["matches"]) == 9 and command.wait() == 0
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_reader_without_locks_fails_if_a_daemon_wrote_meanwhile(open_store, folder, monkeypatch):
    open_store.close()
    monkeypatch.setattr(StoreFiles, "writable", lambda _: False)
    assert "p1" in run("matches", "--data-dir", folder)
    assert "read-only" in run("prune", "--older-than", "1d", "--data-dir", folder, status=1)
    with pytest.raises(StoreError, match="run it again"), database.open_for_command(folder):
        daemon = GuardedDatabase(folder)
        daemon.open()
        with closing(daemon):
            daemon.write(add_match)


@contextmanager
def locked(path, flags):
    file = os.open(path, flags)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
    finally:
        os.close(file)


def test_beside_a_daemon_of_format_1_commands_read_and_change_nothing(folder, tmp_path):
    here = "--data-dir", folder
    prune = "prune", "--older-than", "0s", *here
    with format_1_store(folder), locked(folder, os.O_RDONLY):  # That release locks the folder.
        assert "9 matches verified" in run("verify", *here)
        assert "with 9 matches" in run("backup", tmp_path / "backup", *here)
        assert "in use" in run(*prune, status=1)
        assert "in use" in run("restore", tmp_path / "backup", *here, status=1)
        assert database.format_version(folder / FILE_NAME) == 1
    assert "of 9 matches" in run(*prune)


def test_it_works_where_locks_need_a_file_that_is_open_for_writing(folder, monkeypatch):
    flock = fcntl.flock

    def as_on_nfs(file, operation):
        read_only = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
        if read_only and operation & fcntl.LOCK_EX and stat.S_ISREG(os.fstat(file).st_mode):
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        flock(file, operation)

    monkeypatch.setattr(fcntl, "flock", as_on_nfs)
    daemon = GuardedDatabase(folder)
    daemon.open()
    with closing(daemon):
        daemon.write(add_match)
        assert "of 1 match" in run("prune", "--older-than", "0s", "--data-dir", folder)


def test_a_daemon_on_another_host_keeps_daemons_and_commands_out(open_store, folder):
    open_store.close()
    with locked(folder / locks.LOCK_FILE, os.O_RDWR):  # Its lock on the folder isn't seen here.
        assert "another host" in run("matches", "--data-dir", folder, status=1)
        with pytest.raises(StoreError, match="in use"):
            GuardedDatabase(folder).open()


def test_a_file_system_without_locks_is_refused_with_the_reason(folder, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr(fcntl, "flock", no_locks)
    with pytest.raises(StoreError, match=r"gives no locks.*local disk"):
        GuardedDatabase(folder).open()
