"""Making a version ready to run: building it once, in a copy of its files.

In the sandbox, a build writes to a folder in memory that has a size of its own, and gamed copies
the outcome to the data folder. So a build that fails is the entrant's failure, and a copy that
fails is the host's, and neither can be taken for the other.
"""

import errno
import os
import select
import shutil
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.task import LoopingCall
from twisted.internet.threads import deferToThread
from twisted.python.failure import Failure

from gamed.core.settings import show_duration
from gamed.engines import folders, working_copy
from gamed.engines.command_line import CannotStart, HostRefused, describe_exit
from gamed.engines.confined_process import ConfinedProcess
from gamed.engines.failures import EntrantFailed, HostFailed
from gamed.engines.process import EngineProcess, OutputCollector
from gamed.engines.program import Allowance, Program, digest
from gamed.util.files import replacing
from gamed.util.reactor import cancel_timer
from gamed.util.text import blank_tokens

_LOG_KEPT = 32 * 1024
_MEASURE_EVERY = 0.2
_building: defaultdict[Path, DeferredLock] = defaultdict(DeferredLock)


async def build(reactor: Any, version: Program, builds: Path) -> tuple[Program, str]:
    """Return a frozen program as it is to run, and its build's log.

    Raises `EntrantFailed` or `HostFailed`. A program with no sandbox could write to its files, so
    it gets a copy even if there is nothing to build.
    """
    if version.sandbox and not version.build:
        return version, ""
    places = [os.path.realpath(path) for path in version.named]
    target = builds / digest(version.version_hash, version.home, places, version.sandbox)
    log_file = target.with_suffix(".log")  # It is written last, and so marks a whole build.
    async with _building[target]:  # Two entrants may have the same folder.
        try:
            if not (log_file.exists() and target.exists()):
                await deferToThread(_clear, target, log_file)
                log = await _build_in(reactor, version, target)
                with replacing(log_file) as scratch:
                    scratch.write_text(log, "utf-8")
            built = replace(version, files=str(target))
            if not (version.sandbox or version.whole):
                built = await deferToThread(working_copy.among_neighbours, version, target)
            return built, log_file.read_text("utf-8")
        except OSError as error:
            raise HostFailed(f"can't copy its files to {builds}: {error.strerror}") from None
        finally:
            if not log_file.exists():
                await deferToThread(shutil.rmtree, target, ignore_errors=True)


def _clear(target: Path, log_file: Path) -> None:
    log_file.unlink(missing_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True, exist_ok=True)


async def _build_in(reactor: Any, version: Program, target: Path) -> str:
    if version.sandbox:
        return await _build_in_sandbox(reactor, version, target)
    if version.whole:
        await deferToThread(working_copy.of_folder, version, target)
    if not version.build:
        return ""
    running = _RunningBuild(reactor, replace(version, files=str(target)))
    try:
        return await running.finish(target)
    except EntrantFailed as error:
        # A program with no sandbox is trusted, so its word that the disk was full is evidence.
        causes = (os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT))
        if full := next((cause for cause in causes if cause in error.log), None):
            raise HostFailed(f"can't build in {target.parent}: {full}") from None
        raise


async def _build_in_sandbox(reactor: Any, version: Program, target: Path) -> str:
    assert version.files
    running = _RunningBuild(reactor, version)
    with ExitStack() as stack:
        stack.callback(running.engine.abort)
        await running.ready
        running.check_host()
        pid = running.engine.sandbox_pid
        # This keeps the folder, and what the build left in it, after the sandbox has gone.
        held = os.open(f"/proc/{pid}/root{version.home}", os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, held)
        sandbox_ended = os.pidfd_open(pid)
        stack.callback(os.close, sandbox_ended)
        folder = Path(f"/proc/self/fd/{held}")
        await deferToThread(folders.copy_contents, Path(version.files), folder)
        running.engine.send(b"\n")
        log = await running.finish(folder, sandbox_ended)
        await deferToThread(folders.copy_contents, folder, target, durably=True)
        return log


class _RunningBuild(OutputCollector):
    """A build's command, held to its limits of time and size."""

    def __init__(self, reactor: Any, program: Program) -> None:
        super().__init__(_LOG_KEPT)
        self.ready: Deferred[None] = Deferred()
        """Fires at its first output, or its end. The sandbox writes a line when it is set up."""
        self._reactor = reactor
        self._allowance = Allowance.model_validate(program.allowance)
        self._host_failures: list[str] = []
        try:
            self.engine = ConfinedProcess(reactor, self, program, program.build, building=True)
        except HostRefused as error:
            raise HostFailed(str(error)) from None
        except CannotStart as error:
            raise EntrantFailed(f"can't build: {error}") from None
        self.engine.host_failed = self._host_failures.append

    def makeConnection(self, engine: EngineProcess) -> None:
        """Its input stays open for the line that the sandbox waits for."""

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)
        if self.output.startswith(b"\n") and not self.ready.called:
            self.ready.callback(None)

    def connectionLost(self) -> None:
        if not self.ready.called:
            self._host_failures.append(f"the build couldn't begin: {self._log.strip()[-300:]}")
            self.ready.callback(None)

    def check_host(self) -> None:
        if self._host_failures:
            raise HostFailed(self._host_failures[0])

    async def finish(self, folder: Path, sandbox_ended: int | None = None) -> str:
        """Wait for the end, and return the log. Raises `EntrantFailed` or `HostFailed`."""
        engine, limit = self.engine, self._allowance.build_time
        if not self.ready.called:
            self.ready.callback(None)
        engine.end_input()
        timer = self._reactor.callLater(
            limit, engine.kill_for_limit, f"it took over {show_duration(limit)}"
        )
        looks = LoopingCall(self._look_at_size, folder)
        looks.clock = self._reactor
        last_look = looks.start(_MEASURE_EVERY, now=False)
        await engine.ended
        cancel_timer(timer)
        if looks.running:
            looks.stop()
        await last_look
        self.check_host()
        try:
            if engine.limit_fault:
                raise EntrantFailed(engine.limit_fault.detail)
            await deferToThread(self._check_outcome, folder, sandbox_ended)
            if engine.status:
                raise EntrantFailed(f"it {describe_exit(engine.exit_status(engine.status))}")
        except EntrantFailed as error:
            raise EntrantFailed(f"can't build: {error}", self._log) from None
        return self._log

    @property
    def _log(self) -> str:
        return blank_tokens(self.output.decode(errors="replace").removeprefix("\n"))

    def _look_at_size(self, folder: Path) -> Deferred[None]:
        def too_large(failure: Failure) -> None:
            failure.trap(EntrantFailed)
            self.engine.kill_for_limit(str(failure.value))

        looking: Deferred[None] = deferToThread(self._check_size, folder)
        return looking.addErrback(too_large)

    def _check_size(self, folder: Path) -> None:
        with suppress(PermissionError):  # That is the final check's business.
            folders.check_size(folder.iterdir(), self._allowance.disk)

    def _check_outcome(self, folder: Path, sandbox_ended: int | None) -> None:
        if sandbox_ended is not None:
            # Only then is nothing left that could change the files while they are being copied.
            waiting = select.poll()
            waiting.register(sandbox_ended)
            waiting.poll()
        folder.chmod(0o700)
        self._check_size(folder)
        for path in folder.iterdir():
            folders.check_readable(path)
