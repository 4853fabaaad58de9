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


def _try_to_remove(cgroup):
    try:
        cgroup.rmdir()
    except OSError:
        return False
    return True


@contextmanager
def new_cgroup(controller=""):
    """A new cgroup beneath this process's, and the prefix that starts a command in it."""
    parent = cgroups.current_folder(controller)
    if not (parent and os.access(parent, os.W_OK)):
        pytest.skip("this user can't make a cgroup")
    cgroup = parent / f"test-{uuid.uuid4().hex}"
    cgroup.mkdir()
    try:
        script = f'echo 0 >{shlex.quote(str(cgroup))}/cgroup.procs && exec "$@"'
        yield cgroup, ["sh", "-c", script, ""]
    finally:
        eventually(
            lambda: _try_to_remove(cgroup), "gamed to end and remove the cgroups that it made"
        )


def as_plain_user(folder, *mounts):
    """The prefix that runs a command as an ordinary user, who may write in `folder`."""
    prefix = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
    if os.geteuid() != 0:
        return [*prefix, *mounts]
    os.chown(folder, NOBODY, NOBODY)
    needed = [Path(sys.base_prefix), Path(sys.prefix), ROOT, folder]
    unreadable = {
        parent for path in needed for parent in path.parents if not parent.stat().st_mode & 0o001
    }
    # Cover each folder that the user couldn't pass through, and mount what is needed beneath it.
    for path in sorted(unreadable):
        prefix += ["--tmpfs", path]
    for path in needed:
        prefix += ["--dir", path, "--bind", path, path]
    become = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return [*prefix, *mounts, "--cap-add", "ALL", *become, "--inh-caps=-all", "--ambient-caps=-all"]


@contextmanager
def host(accounting, folder):
    """The prefix that runs a command with a "cgroup" delegated as systemd does, or "no cgroup"."""
    if accounting == "no cgroup":
        unified = cgroups.current_folder()
        read_only = ["--ro-bind", unified, unified] if unified else []
        yield as_plain_user(folder, *read_only)
        return
    with new_cgroup() as (cgroup, join_prefix):
        if os.geteuid() == 0:
            os.chown(cgroup, NOBODY, NOBODY)
            os.chown(cgroup / "cgroup.procs", NOBODY, NOBODY)
        yield [*join_prefix, *as_plain_user(folder)]
