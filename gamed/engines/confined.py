"""An engine that is held to its allowance."""

import os
import re
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

from gamed.core.timekeeper import cancel
from gamed.engines import reach, sandbox
from gamed.engines.program import Allowance, Program
from gamed.net.commands import CannotStart, HostRefused, describe_exit
from gamed.net.engine import Engine

SANDBOX_DOWN = "the sandbox failed"

_SAMPLE_EVERY = 0.1
# With many engines each is sampled less often, so that sampling stays a small part of the work.
_SAMPLE_GAP = 0.003
# At most this many processes are bubblewrap's own.
_WRAPPERS = 2


def oom_kills() -> int:
    """How many processes Linux has killed for lack of memory, in a cgroup or altogether."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


class Confined(Engine):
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
        self._memory = self._allowance.memory * (4 if building else 1)
        self._sandboxed = program.sandbox
        self._oom_kills = oom_kills()
        words = reach.locate(program, command or program.command)
        self._reports: tuple[int, ...] = ()
        try:
            if program.sandbox:
                self._reports = os.pipe()
                os.set_blocking(self._reports[0], False)
                words = sandbox.confine(program, words, building=building)
                words[1:1] = ["--json-status-fd", str(self._reports[1])]
            super().__init__(
                reactor,
                protocol,
                words,
                folder=None if program.sandbox else Path(program.files or program.home),
                environment=reach.environment(program),
                stderr=STDOUT if building else PIPE,
                pass_fds=self._reports[1:],
            )
        except (CannotStart, OSError) as error:
            for end in self._reports:
                os.close(end)
            if isinstance(error, CannotStart):
                raise
            raise HostRefused(str(error)) from error
        for end in self._reports[1:]:
            os.close(end)
        Confined._running += 1
        self.meter.wrapped = program.sandbox
        self._volunteered: set[int] = set()
        self._volunteer([self.pid])
        self._sampling = reactor.callLater(_SAMPLE_EVERY / 2, self._sample)

    def exit_status(self, status: int) -> int:
        return 128 - status if self._sandboxed and 128 < status <= 128 + 64 else status

    def exited(self) -> None:
        Confined._running -= 1
        cancel(self._sampling)
        why = self._sandbox_trouble() or self._host_trouble()
        if why and not self.killed and self.host_failed:
            self.host_failed(why)

    def _sandbox_trouble(self) -> str | None:
        if not self._reports:
            return None
        said = b""
        with suppress(BlockingIOError):
            said = os.read(self._reports[0], 4096)
        os.close(self._reports[0])
        # Only a program that has begun gets an exit code, and it can't write to this file.
        if b"exit-code" in said:
            return None
        if self.status and self.status < 0:  # An engine can't signal what is outside its walls.
            return f"{SANDBOX_DOWN}: it {describe_exit(self.status)}"
        return None if self.heard else f"{SANDBOX_DOWN}: {self.stderr.strip()[-300:]}"

    def _host_trouble(self) -> str | None:
        killed = self.status in (-signal.SIGKILL, 128 + signal.SIGKILL)
        if killed and oom_kills() > self._oom_kills:
            return "the host ran out of memory, and killed an engine that was within its allowance"
        return None

    def _sample(self) -> None:
        usage, allowance = self.meter.usage(), self._allowance
        self._volunteer(usage.pids)
        if usage.memory > self._memory and (used := self.meter.own_memory()) > self._memory:
            self.condemn(f"it used {used >> 20} MiB of memory, and may use {self._memory >> 20}")
        elif usage.tasks > allowance.processes + _WRAPPERS:
            self.condemn(f"it ran more than {allowance.processes} processes and threads")
        else:
            gap = max(_SAMPLE_EVERY, _SAMPLE_GAP * Confined._running)
            self._sampling = self._reactor.callLater(gap, self._sample)

    def _volunteer(self, pids: Sequence[int]) -> None:
        """Make these the kernel's first choice when memory runs out."""
        for pid in set(pids) - self._volunteered:
            with suppress(OSError):
                Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
        self._volunteered = set(pids)
