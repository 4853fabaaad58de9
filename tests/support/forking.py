"""Running `gamed` and `twistd` as real processes, without the second that their imports take.

multiprocessing's fork server imports gamed once, and each command is a fork of it. The fork has its
own process id, signals, files and reactor, and runs the same entry point as the installed script.
The tests of the docs, of the wheel and of systemd run the installed scripts themselves.
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import gamed

_ENTRY_POINTS = {"gamed": ("gamed.cli", "main"), "twistd": ("twisted.scripts.twistd", "run")}
_LIBRARIES = ["alembic.command", "numpy", "pytest", "rich.progress", "sqlalchemy.dialects.sqlite"]
# These are scripts, or need Dask, which is slow to import and installs handlers of its own.
_NOT_PRELOADED = ("__main__", "starter", "env", "dask", "dask_tasks", "dask_workers")


def _modules_to_preload():
    package = Path(gamed.__file__).parent
    files = (path for path in package.rglob("*.py") if path.stem not in _NOT_PRELOADED)
    parts = (path.relative_to(package.parent).with_suffix("").parts for path in files)
    own = sorted(".".join(names).removesuffix(".__init__") for names in parts)
    return [*own, *_LIBRARIES, "twisted.scripts.twistd"]


_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(_modules_to_preload())


class ForkedCommand:
    """As much of `subprocess.Popen` as the tests need. Its output is appended to named files."""

    def __init__(self, command, cwd, stdout, stderr):
        self.args = list(map(str, command))
        arguments = (self.args, str(cwd), dict(os.environ), str(stdout), str(stderr))
        self._process = _context.Process(target=_run, args=arguments)
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self._process.kill()


def _run(command, cwd, environment, stdout, stderr):
    # Forks of one reactor would share its epoll file, and so take each other's events.
    assert "twisted.internet.reactor" not in sys.modules
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in ((1, stdout), (2, stderr)):
        with open(path, "ab") as file:
            os.dup2(file.fileno(), number)
    sys.argv = command
    module, function = _ENTRY_POINTS[Path(command[0]).name]
    try:
        getattr(import_module(module), function)()
    finally:
        sys.stdout.flush()
        atexit._run_exitfuncs()  # multiprocessing would end the process without them.
