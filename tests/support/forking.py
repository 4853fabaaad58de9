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
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import gamed

BIN = Path(sys.executable).parent

_ENTRY_POINTS = {
    f"{BIN}/gamed": ("gamed.cli", "main"),
    f"{BIN}/twistd": ("twisted.scripts.twistd", "run"),
}
_LIBRARIES = ["alembic.command", "numpy", "pytest", "rich.progress", "sqlalchemy.dialects.sqlite"]
# These are scripts, or need Dask, which is slow to import and installs handlers of its own.
_NOT_PRELOADED = (
    "__main__",
    "starter",
    "env",
    "dask",
    "dask_batches",
    "dask_tasks",
    "dask_workers",
    "envs",
    "gamed_breakpoint",
)


def _modules_to_preload():
    package = Path(gamed.__file__).parent
    files = (path for path in package.rglob("*.py") if path.stem not in _NOT_PRELOADED)
    parts = (path.relative_to(package.parent).with_suffix("").parts for path in files)
    gamed_modules = sorted(".".join(names).removesuffix(".__init__") for names in parts)
    return [*gamed_modules, *_LIBRARIES, "twisted.scripts.twistd"]


_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(_modules_to_preload())


def start(command, **options):
    """Start a command as `subprocess.Popen` does, but by forking if it is `gamed` or `twistd`.

    A forked command also takes the option `clock`, a `SkippingClock` to run on.
    """
    command = list(map(str, command))
    can_fork = set(options) <= {"cwd", "stdout", "stderr", "text", "clock"}
    if can_fork and command[0] in _ENTRY_POINTS:
        return _ForkedCommand(command, **options)
    return subprocess.Popen(command, **options)


class _ForkedCommand:
    """As much of `subprocess.Popen` as the tests need."""

    def __init__(self, command, cwd=None, stdout=None, stderr=None, text=False, clock=None):
        self.args = command
        self.stdout, its_stdout = _open_output(1 if stdout is None else stdout, text)
        self.stderr, its_stderr = _open_output(2 if stderr is None else stderr, text)
        with its_stdout, its_stderr:
            arguments = (command, cwd or Path.cwd(), dict(os.environ), its_stdout, its_stderr)
            self._process = _context.Process(target=_run, args=(*arguments, clock))
            self._process.start()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()
        self.wait()

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as threads:
            reads = [pipe and threads.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return [read and read.result() for read in reads]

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


def _open_output(target, text):
    """Our end of an output if it is a pipe, and the child's end as an object that can be sent."""
    if target == subprocess.PIPE:
        reading, writing = os.pipe()
        return open(reading, "r" if text else "rb"), Connection(writing)
    if target == subprocess.DEVNULL:
        return None, Connection(os.open(os.devnull, os.O_WRONLY))
    return None, Connection(os.dup(target if isinstance(target, int) else target.fileno()))


def _run(command, cwd, environment, stdout, stderr, clock):
    # Forks of one reactor would share its epoll file, and so take each other's events.
    assert "twisted.internet.reactor" not in sys.modules
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, output in ((1, stdout), (2, stderr)):
        with output:
            os.dup2(output.fileno(), number)
    if clock:
        clock.install()
    sys.argv = command
    module, function = _ENTRY_POINTS[command[0]]
    try:
        getattr(import_module(module), function)()
    finally:
        sys.stdout.flush()
        atexit._run_exitfuncs()  # multiprocessing would end the process without them.
