"""Looking at the daemon, and steering it."""

import time
from datetime import timedelta

from twisted.logger import Logger

from gamed import __version__
from gamed.console.command import Command, Console, Refused
from gamed.core.arena import Arena
from gamed.core.text import columns
from gamed.service.daemon import NotReloaded
from gamed.store.errors import StoreError
from gamed.tournaments.runner import Runner
from gamed.wording import nearest

log = Logger()


def _status(console: Console, _: str) -> str:
    """Say how the daemon is."""
    daemon = console.daemon
    scheduler, store = daemon.scheduler, daemon.store
    paused = [name for name, own in _pausable(console).items() if own.paused]
    return columns(
        [
            ("version", __version__),
            ("state", "; ".join(scheduler.holds.values()) or "serving"),
            ("paused", ", ".join(paused) or "nothing"),
            ("uptime", timedelta(seconds=round(time.monotonic() - daemon.started))),
            ("connections", daemon.gate.open),
            ("live matches", scheduler.keeper.matches),
            ("results to store", len(store.waiting)),
            *(("store repaired", repair) for repair in store.repairs[-1:]),
            ("config", daemon.config.path.absolute()),
            ("data", store.folder),
        ]
    )


def _arenas(console: Console, _: str) -> str:
    """List the arenas."""
    rows: list[tuple[object, ...]] = [("arena", "game", "address", "queued", "live", "state")]
    for name, arena in console.daemon.scheduler.arenas.items():
        address = " ".join(port.address for port in console.daemon.ports.of("arenas", name))
        state = "paused" if arena.paused else "held" if arena.held else "open"
        counts = len(arena.queue.waiting), len(arena.matches)
        rows.append((name, arena.game.name, address, *counts, state))
    return columns(rows)


def _pausable(console: Console) -> dict[str, Arena | Runner]:
    return {**console.daemon.scheduler.arenas, **console.daemon.desk.runners}


async def _set_paused(console: Console, name: str, paused: bool) -> str:
    known = _pausable(console)
    if name and name not in known:
        raise Refused(f"there is no such arena or running tournament; {nearest(name, known)}")
    names = [name] if name else list(known)
    daemon = console.daemon
    runners = daemon.desk.runners
    for own in runners.keys() & names:
        runners[own].paused = paused
    if name not in runners:
        daemon.pauses.set(name, paused)
    done = f"{'paused' if paused else 'resumed'} {', '.join(names)}"
    log.info("the operator {done}", done=done)
    reply = f"{done[0].upper()}{done[1:]}."
    try:
        await daemon.pauses.save()  # Writes are in order, so a tournament's pause is stored too.
    except StoreError as error:
        raise Refused(f"{reply}\nA restart would undo that until it is stored: {error}") from None
    return reply


async def _pause(console: Console, name: str) -> str:
    """Start no new matches, in one arena or tournament or in all. Running ones go on."""
    return await _set_paused(console, name, True)


async def _resume(console: Console, name: str) -> str:
    """Start matches again."""
    return await _set_paused(console, name, False)


async def _reload(console: Console, _: str) -> str:
    """Read the config and the certificates again."""
    try:
        return "\n".join([*await console.daemon.reload(), "Reloaded."])
    except NotReloaded as error:
        raise Refused(str(error)) from None


def _quit(console: Console, _: str) -> None:
    """Leave the console."""
    console.close()


COMMANDS = [
    Command("status", _status),
    Command("arenas", _arenas),
    Command("pause [NAME]", _pause),
    Command("resume [NAME]", _resume),
    Command("reload", _reload),
    Command("quit", _quit),
]
