"""The console's commands for the daemon as a whole: its status, pausing and reloading."""

import time
from datetime import timedelta

from twisted.logger import Logger

from gamed import __version__
from gamed.core.arena import Arena
from gamed.service.console.command import Command, CommandRefused, ConsoleSession
from gamed.service.daemon import NotReloaded
from gamed.service.pauses import ALL_ARENAS
from gamed.store.errors import StoreError
from gamed.tournaments.runner import TournamentRunner
from gamed.util.text import columns
from gamed.util.wording import nearest

log = Logger()


def _status(console: ConsoleSession, _: str) -> str:
    """Say how the daemon is."""
    daemon = console.daemon
    scheduler, store = daemon.scheduler, daemon.store
    paused = [name for name, pausable in _pausables(console).items() if pausable.paused]
    rows: list[tuple[str, object]] = [
        ("version", __version__),
        ("state", "; ".join(scheduler.holds.values()) or "serving"),
        ("paused", ", ".join(paused) or "nothing"),
        ("uptime", timedelta(seconds=round(time.monotonic() - daemon.started_at))),
        ("connections", daemon.limiter.open),
        ("live matches", scheduler.timekeeper.running_matches),
        ("results to store", len(store.unstored)),
    ]
    if store.repairs:
        rows.append(("store repaired", store.repairs[-1]))
    rows += [("config", daemon.config.path.absolute()), ("data", store.folder)]
    return columns(rows)


def _arenas(console: ConsoleSession, _: str) -> str:
    """List the arenas."""
    rows: list[tuple[object, ...]] = [("arena", "game", "address", "queued", "live", "state")]
    for name, arena in console.daemon.arenas.items():
        address = " ".join(
            port.address for port in console.daemon.ports.for_section("arenas", name)
        )
        queued, live = len(arena.queue.waiting), len(arena.matches)
        rows.append((name, arena.game.name, address, queued, live, _arena_state(arena)))
    return columns(rows)


def _arena_state(arena: Arena) -> str:
    if arena.paused:
        return "paused"
    return "held" if arena.is_held else "open"


def _pausables(console: ConsoleSession) -> dict[str, Arena | TournamentRunner]:
    """The arenas and the running tournaments, by name."""
    return {**console.daemon.arenas, **console.daemon.tournaments.runners}


async def _set_paused(console: ConsoleSession, name: str, paused: bool) -> str:
    """Pause or resume the arena or the tournament of this name, or with no name all of them."""
    daemon, pausables = console.daemon, _pausables(console)
    if name and name not in pausables:
        raise CommandRefused(
            f"there is no such arena or running tournament; {nearest(name, pausables)}"
        )
    stages = [stage.config.name for stage in daemon.starter.running_stages(name)]
    names = (stages or [name]) if name else list(pausables)
    runners = daemon.tournaments.runners
    for tournament in runners.keys() & names:
        runners[tournament].paused = paused
    if name not in runners:
        daemon.pauses.set_paused(name or ALL_ARENAS, paused)
    verb, targets = "paused" if paused else "resumed", ", ".join(names)
    log.info("the operator {verb} {targets}", verb=verb, targets=targets)
    reply = f"{verb.capitalize()} {targets}."
    try:
        # The store writes in order, so when this is done a tournament's pause is stored too.
        await daemon.pauses.save()
    except StoreError as error:
        raise CommandRefused(
            f"{reply}\nA restart would undo that until it is stored: {error}"
        ) from None
    return reply


async def _pause(console: ConsoleSession, name: str) -> str:
    """Start no new matches, in one arena or tournament or in all. Running ones go on."""
    return await _set_paused(console, name, True)


async def _resume(console: ConsoleSession, name: str) -> str:
    """Start matches again."""
    return await _set_paused(console, name, False)


async def _reload(console: ConsoleSession, _: str) -> str:
    """Read the config and the certificates again."""
    try:
        warnings = await console.daemon.reload()
    except NotReloaded as error:
        raise CommandRefused(str(error)) from None
    return "\n".join([*warnings, "Reloaded."])


def _quit(console: ConsoleSession, _: str) -> None:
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
