"""An engine that is held to its allowance."""

import fcntl
import os
import re
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

from twisted.internet.task import deferLater

from gamed.engines import environment, sandbox, syscall_filter
from gamed.engines.accounting import cores
from gamed.engines.accounting import method as accounting
from gamed.engines.accounting.cgroups import Cgroup
from gamed.engines.accounting.memory import MemoryGauge, OomWitness
from gamed.engines.command_line import HostRefused, describe_exit
from gamed.engines.process import EngineProcess
from gamed.engines.program import Allowance, Program
from gamed.util.reactor import cancel_timer

SANDBOX_DOWN = "the sandbox failed"

_OUT_OF_MEMORY = (
    "the host ran out of memory, and killed an engine that was within its allowance; "
    "lower memory, disk or concurrency to what the host can give"
)
_LONGEST_LOAD = 10.0
_SAMPLE_EVERY = 0.1
# With many engines each is sampled less often, so that sampling stays a small part of the work.
_SAMPLE_GAP = 0.003
# At most this many processes are bubblewrap's own.
_WRAPPERS = 2


def _pipe(reading_end: ExitStack, writing_end: ExitStack) -> tuple[int, int]:
    """A pipe that is clear of `sandbox.OUTPUT_FILE`. Each end closes with its stack."""
    low = os.pipe()
    try:
        ends = []
        for end, stack in zip(low, (reading_end, writing_end), strict=True):
            ends.append(fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, sandbox.OUTPUT_FILE + 1))
            stack.callback(os.close, ends[-1])
    finally:
        for end in low:
            os.close(end)
    return ends[0], ends[1]


class ConfinedProcess(EngineProcess):
    """Its first process is a shell, which joins its cgroup and then waits for a line from gamed.

    So the cgroup, the cores and the priority for the out-of-memory killer are all in place before
    the program exists, and everything that the program starts inherits them.
    """

    _running = 0
    host_failed: Callable[[str], None] | None = None
    """Called if it ended through no fault of its own: the sandbox broke, or memory ran out."""

    def __init__(
        self,
        reactor: Any,
        protocol: Any,
        program: Program,
        command: Sequence[str] | None = None,
        *,
        building: bool = False,
    ) -> None:
        self._allowance = Allowance.model_validate(program.allowance)
        self._memory = MemoryGauge(self._allowance.memory * (4 if building else 1))
        self._oom = OomWitness(_WRAPPERS if program.sandbox else 0)
        self._sandboxed, self._building = program.sandbox, building
        self._host_trouble: str | None = None
        self._reported = b""
        words = environment.locate(program, command or program.command)
        try:
            # What the child inherits is closed here at once, and the rest when the engine ends.
            with ExitStack() as inherited, ExitStack() as kept, ExitStack() as unused:
                processes = accounting.new_group(sandboxed=program.sandbox)
                unused.callback(processes.close)
                steps = [processes.join] if isinstance(processes, Cgroup) else []
                steps += ["read -r _", 'exec "$@"']
                files: tuple[int, ...] = ()
                if program.sandbox:
                    files = self._sandbox_files(inherited, kept)
                    words = sandbox.confine(program, words, building=building)
                    words[1:1] = ["--json-status-fd", str(files[0]), "--seccomp", str(files[1])]
                    steps[-1] += f" {sandbox.OUTPUT_FILE}>&1 >/dev/null"
                super().__init__(
                    reactor,
                    protocol,
                    ["/bin/sh", "-c", " && ".join(steps), "sh", *words],
                    folder=None if program.sandbox else environment.working_folder(program),
                    environment=environment.environment(program),
                    stderr=STDOUT if building else PIPE,
                    pass_fds=files,
                    processes=processes,
                )
                self._kept = kept.pop_all()
                unused.pop_all()
        except OSError as error:
            raise HostRefused(str(error)) from error
        ConfinedProcess._running += 1
        self._sampling = reactor.callLater(_SAMPLE_EVERY / 2, self._sample)

    @property
    def cores(self) -> int:
        """How many it may use at once."""
        return self._allowance.cores

    @property
    def sandbox_pid(self) -> int:
        """The first process inside the sandbox. It is known once the program has written."""
        found = re.search(rb'"child-pid": (\d+)', self._reports())
        if not found:
            raise ProcessLookupError(0, "the sandbox has not begun")
        return int(found[1])

    async def loaded(self) -> None:
        """Wait until it has started up and is waiting for input, for an engine that never says so.

        One that is never idle is taken as loaded after `_LONGEST_LOAD` seconds.
        """
        start, idle_looks = self._reactor.seconds(), 0
        while idle_looks < 2 and self.status is None and not self.output_count:
            waited = self._reactor.seconds() - start
            if waited > _LONGEST_LOAD:
                return
            await deferLater(self._reactor, max(0.005, waited / 10))
            began = self.pid in self.meter.pids()
            idle_looks = idle_looks + 1 if began and not self.meter.busy() else 0

    def started(self) -> None:
        if not self._building:
            self.meter.pin(cores.for_start_up(self.cores))
        with suppress(OSError):  # This makes it the kernel's first choice when memory runs out.
            Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")
        self.send(b"\n")

    def exit_status(self, status: int) -> int:
        return 128 - status if self._sandboxed and 128 < status <= 128 + 64 else status

    def exited(self) -> None:
        ConfinedProcess._running -= 1
        cancel_timer(self._sampling)
        why = self._host_trouble or (not self.killed and self._why_it_ended())
        self._kept.close()
        if why and self.host_failed:
            self.host_failed(why)

    def _sandbox_files(self, inherited: ExitStack, kept: ExitStack) -> tuple[int, int]:
        """The files to which bubblewrap writes its status, and from which it reads the filter."""
        self._status_file, status = _pipe(kept, inherited)
        os.set_blocking(self._status_file, False)
        with ExitStack() as written:
            rules, writing = _pipe(inherited, written)
            os.write(writing, syscall_filter.compiled())
        return status, rules

    def _reports(self) -> bytes:
        with suppress(BlockingIOError):
            self._reported += os.read(self._status_file, 4096)
        return self._reported

    def _why_it_ended(self) -> str | None:
        """The host's failure that ended it, if there is evidence of one."""
        killed = self.status in (-signal.SIGKILL, 128 + signal.SIGKILL)
        if self._oom.explains_end(killed, self._reactor.seconds()):
            return _OUT_OF_MEMORY
        if isinstance(self.meter, Cgroup) and not self.meter.joined:
            return f"it couldn't be put in its cgroup: {self.stderr.strip()[-300:]}"
        # Only a program that has begun gets an exit code, and it can't write to this file.
        if not self._sandboxed or b"exit-code" in self._reports():
            return None
        if self.status and self.status < 0:  # An engine can't signal what is outside its walls.
            return f"{SANDBOX_DOWN}: it {describe_exit(self.status)}"
        return None if self.output_count else f"{SANDBOX_DOWN}: {self.stderr.strip()[-300:]}"

    def _sample(self) -> None:
        if self.killed:
            return
        defiant = self.meter.defies_pause()
        pids, most = self.meter.pids(), self._allowance.processes
        if used := self._memory.excess(pids):
            limit = self._memory.limit
            self.kill_for_limit(f"it used {used >> 20} MiB of memory, and may use {limit >> 20}")
        elif self._oom.lost_process(pids, self._reactor.seconds()):
            self._host_trouble = _OUT_OF_MEMORY
            self.abort()
        elif len(self.meter.thread_ids()) > most + _WRAPPERS:
            self.kill_for_limit(f"it ran more than {most} processes and threads")
        elif defiant:
            self.kill_for_limit(
                "it kept waking itself while it was stopped for its opponent's turn"
            )
        else:
            gap = max(_SAMPLE_EVERY, _SAMPLE_GAP * ConfinedProcess._running)
            self._sampling = self._reactor.callLater(gap, self._sample)
