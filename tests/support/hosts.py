"""Running gamed as a user other than root, with a cgroup of its own or with none."""

import os
import shlex
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from gamed.engines.accounting import cgroups
from tests.support.daemon import ROOT, eventually

NOBODY = 65534


def removed(cgroup):
    try:
        cgroup.rmdir()
    except OSError:
        return False
    return True


@contextmanager
def own_cgroup(controller=""):
    """A new cgroup beneath this process's, and the words that start a command in it."""
    parent = cgroups.own_folder(controller)
    if not (parent and os.access(parent, os.W_OK)):
        pytest.skip("this user can't make a cgroup")
    cgroup = parent / f"test-{uuid.uuid4().hex}"
    cgroup.mkdir()
    try:
        yield (
            cgroup,
            ["sh", "-c", f'echo 0 >{shlex.quote(str(cgroup))}/cgroup.procs && exec "$@"', ""],
        )
    finally:
        eventually(lambda: removed(cgroup), "gamed to end and remove the cgroups that it made")


def as_plain_user(folder, *mounts):
    """The words that run a command as an ordinary user, who may write in `folder`."""
    words = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
    if os.geteuid():
        return [*words, *mounts]
    os.chown(folder, NOBODY, NOBODY)
    needed = [Path(sys.base_prefix), Path(sys.prefix), ROOT, folder]
    closed = {own for path in needed for own in path.parents if not own.stat().st_mode & 0o001}
    for path in sorted(closed):
        words += ["--tmpfs", path]
    for path in needed:
        words += ["--dir", path, "--bind", path, path]
    become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return [*words, *mounts, "--cap-add", "ALL", *become, "--inh-caps=-all", "--ambient-caps=-all"]


@contextmanager
def host(way, folder):
    """The words that run a command in a cgroup that is delegated to it, as systemd does, or not."""
    if way == "no cgroup":
        unified = cgroups.own_folder()
        yield as_plain_user(folder, *(["--ro-bind", unified, unified] if unified else []))
        return
    with own_cgroup() as (cgroup, joining):
        for path in (cgroup, cgroup / "cgroup.procs") if not os.geteuid() else ():
            os.chown(path, NOBODY, NOBODY)
        yield [*joining, *as_plain_user(folder)]
