"""Building a program once, in a copy of its folder."""

import os
import shutil
import stat
from collections import defaultdict
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import DeferredLock
from twisted.internet.threads import deferToThread

from gamed.core.settings import show_duration
from gamed.core.text import blank_tokens
from gamed.core.timekeeper import cancel
from gamed.engines.confined import Confined
from gamed.engines.program import Allowance, Program, digest
from gamed.net.commands import CannotStart, HostRefused, describe_exit
from gamed.net.engine import Sink

_LOG_KEPT = 32 * 1024
_building: defaultdict[Path, DeferredLock] = defaultdict(DeferredLock)


class HostFailed(Exception):
    """Something went wrong that is no entrant's fault."""


class Unfit(Exception):
    """A program can't be built or started."""

    def __init__(self, why: str, log: str = "") -> None:
        super().__init__(why, log)
        self.log = log

    def __str__(self) -> str:
        return str(self.args[0])


def _copy(program: Program, target: Path) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        kinds = stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK
        paths = (Path(folder, name) for name in names)
        return [
            p.name
            for p in paths
            if not program.owns(p) or stat.S_IFMT(p.lstat().st_mode) not in kinds
        ]

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(program.files or program.home, target, symlinks=True, ignore=left_out)
    for folder, _, _ in os.walk(target):
        os.chmod(folder, os.stat(folder).st_mode | stat.S_IRWXU)


async def build(
    reactor: Any, program: Program, prints: dict[str, str], builds: Path
) -> tuple[Program, str]:
    """Return the program as it is to run, and the build's log. Raises `Unfit` or `HostFailed`."""
    if not program.build:
        return program, ""
    target = builds / digest(prints, program.build, program.home, program.sandbox)
    built, log_file = replace(program, files=str(target)), target.with_suffix(".log")
    try:
        async with _building[target]:  # Two entrants may have the same folder.
            if not log_file.exists():
                await deferToThread(_copy, program, target)
                log_file.write_text(await _run(reactor, built, program.build), "utf-8")
        return built, log_file.read_text("utf-8")
    except OSError as error:
        raise HostFailed(f"can't copy its files to {builds}: {error.strerror or error}") from None


async def _run(reactor: Any, program: Program, command: tuple[str, ...]) -> str:
    log, failures = Sink(_LOG_KEPT), list[str]()
    limit = Allowance.model_validate(program.allowance).build_time
    try:
        engine = Confined(reactor, log, program, command, building=True)
    except HostRefused as error:
        raise HostFailed(str(error)) from None
    except CannotStart as error:
        raise Unfit(f"can't build: {error}") from None
    engine.host_failed = failures.append
    timer = reactor.callLater(limit, engine.condemn, f"it took over {show_duration(limit)}")
    await engine.ended
    cancel(timer)
    if failures:
        raise HostFailed(failures[0])
    text = blank_tokens(log.output.decode(errors="replace"))
    if engine.status or engine.verdict:
        how = f"it {describe_exit(engine.exit_status(engine.status or 0))}"
        raise Unfit(f"can't build: {engine.verdict.detail if engine.verdict else how}", text)
    return text
