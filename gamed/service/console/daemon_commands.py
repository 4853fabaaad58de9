"""Looking at the daemon, and steering it."""

import time
from datetime import timedelta

from twisted.logger import Logger

from gamed import __version__
from gamed.core.arena import Arena
from gamed.service.console.command import Command, CommandRefused, Console
from gamed.service.daemon import NotReloaded
from gamed.store.errors import StoreError
from gamed.tournaments.runner import TournamentRunner
from gamed.util.text import columns
from gamed.util.wording import nearest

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
            ("connections", daemon.limiter.open),
            ("live matches", scheduler.timekeeper.running_matches),
            ("results to store", len(store.waiting)),
            *(("store repaired", repair) for repair in store.repairs[-1:]),
            ("config", daemon.config.path.absolute()),
            ("data", store.folder),
        ]
    )


def _arenas(console: Console, _: str) -> str:
    """List the arenas."""
    rows: list[tuple[object, ...]] = [("arena", "game", "address", "queued", "live", "state")]
    for name, arena in console.daemon.arenas.items():
        address = " ".join(port.address for port in console.daemon.ports.of("arenas", name))
        state = "paused" if arena.paused else "held" if arena.is_held else "open"
        counts = len(arena.queue.waiting), len(arena.matches)
        rows.append((name, arena.game.name, address, *counts, state))
    return columns(rows)


def _pausable(console: Console) -> dict[str, Arena | TournamentRunner]:
    return {**console.daemon.arenas, **console.daemon.tournaments.runners}


async def _set_paused(console: Console, name: str, paused: bool) -> str:
    known = _pausable(console)
    if name and name not in known:
        raise CommandRefused(
            f"there is no such arena or running tournament; {nearest(name, known)}"
        )
    names = [name] if name else list(known)
    daemon = console.daemon
    runners = daemon.tournaments.runners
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
        raise CommandRefused(
            f"{reply}\nA restart would undo that until it is stored: {error}"
        ) from None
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
        raise CommandRefused(str(error)) from None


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
