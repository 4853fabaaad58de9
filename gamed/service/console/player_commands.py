"""The console's commands for listing, tracing and kicking players."""

from datetime import datetime

from twisted.logger import Logger

from gamed.core.arena import Arena
from gamed.core.player import Player
from gamed.service.console.command import Command, CommandRefused, ConsoleSession
from gamed.util.text import columns, excerpt
from gamed.util.wording import nearest

log = Logger()


def _chosen_arenas(console: ConsoleSession, name: str = "") -> list[Arena]:
    """The arena of this name, or all the arenas if there is no name."""
    arenas = console.daemon.arenas
    if name and name not in arenas:
        raise CommandRefused(f"there is no such arena; {nearest(name, arenas)}")
    return [arenas[name]] if name else list(arenas.values())


def _player_state(player: Player) -> str:
    if player.seat:
        return f"playing {player.seat.match.id}"
    if player.table:
        return f"waiting at {player.table.name}" if player.table.name else "queued"
    return "not queued"


def _players(console: ConsoleSession, name: str) -> str:
    """List who is here."""
    rows = [
        (player.name, arena.name, player.kind, player.address or "this host", _player_state(player))
        for arena in _chosen_arenas(console, name)
        for player in arena.all_players()
    ]
    return columns([("player", "arena", "kind", "from", "state"), *rows]) if rows else "Nobody."


async def _trace(console: ConsoleSession, name: str) -> str:
    """Show a player's lines as they pass, until you press Enter. > is to it, < from it."""

    def trace(sent: bool, line: str) -> None:
        when = datetime.now().time().isoformat("milliseconds")
        direction = ">" if sent else "<"
        console.write(f"{when} {direction} {excerpt(line, 2000)}")

    if console.tracer.add(name, trace):
        console.write(f"Tracing {excerpt(name)}.")
    else:
        console.write(f"Tracing {excerpt(name)}, who is not here yet.")
    await console.wait_for_enter()
    console.tracer.remove(name, trace)
    return ""


def _kick(console: ConsoleSession, name: str) -> str:
    """Disconnect a player, who forfeits any match. ARENA/PLAYER picks one arena."""
    found = [
        (arena, player)
        for arena in _chosen_arenas(console)
        for player in arena.all_players()
        if name in (player.name, f"{arena.name}/{player.name}")
    ]
    if not found:
        raise CommandRefused("nobody of that name is here; see players")
    full_names = sorted({f"{arena.name}/{player.name}" for arena, player in found})
    if len(full_names) > 1:
        raise CommandRefused(f"say which: {', '.join(full_names)}")
    for _, player in found:
        player.dismiss("the operator kicked it")
    log.info("the operator kicked {player!r}", player=full_names[0])
    return f"Kicked {full_names[0]}."


COMMANDS = [
    Command("players [ARENA]", _players),
    Command("trace PLAYER", _trace),
    Command("kick PLAYER", _kick),
]
