"""Matches: listing, drawing and aborting them."""

from gamed import games
from gamed.console.command import Command, Console, Refused
from gamed.core import narration
from gamed.core.match import Match
from gamed.core.scheduler import Listener
from gamed.core.text import columns, listed
from gamed.store import reads

_LATEST = 10


async def _matches(console: Console, name: str) -> str:
    """List the live matches, and the latest results."""
    playing = console.daemon.scheduler.matches.values()
    live = [match.public_record() for match in playing if name in ("", match.arena.name)]
    stored = await console.daemon.store.read(reads.latest, arena=name or None, limit=_LATEST)
    rows = [
        (
            r.id,
            r.arena,
            r.status,
            r.turns,
            narration.result_line(r) if r.ended else listed(narration.shown_names(r)),
        )
        for r in (*live, *stored)
    ]
    return columns([("match", "arena", "status", "turns", "players"), *rows]) if rows else "None."


async def _find(console: Console, start: str) -> str:
    """A live match comes before the stored ones."""
    live = [match_id for match_id in console.daemon.scheduler.matches if match_id.startswith(start)]
    if len(live) > 1:
        raise Refused(
            f"{len(live)} live matches have ids that begin with that; give more of the id"
        )
    return live[0] if live else await console.daemon.store.read(reads.whole_id, start)


async def _playing(console: Console, start: str) -> Match:
    match = console.daemon.scheduler.matches.get(await _find(console, start))
    if not match or not match.playing:
        raise Refused("that match is over; see matches")
    return match


async def _show(console: Console, start: str) -> str:
    """Draw a match as it stands or as it ended. The start of an id will do."""
    record = await console.daemon.store.find(await _find(console, start))
    assert record
    text = narration.result_text(record, operator=True)
    if record.pruned or record.game not in games.names():
        return text
    position = narration.position_text(games.load(record.game), record, record.turns)
    return f"{await console.daemon.scheduler.compute(position)}\n{text}"


async def _watch(console: Console, start: str) -> str:
    """Draw each turn of a match, until it ends or you press Enter."""
    match = await _playing(console, start)

    def draw(match: Match) -> None:
        answers = match.record.log.turn(match.turn - 1) if match.turn else []
        names = narration.shown_names(match.record)
        heading = narration.turn_text(match.turn, answers, names)
        console.write(heading, match.game.draw(match.rules, names))

    class Ending(Listener):
        def match_ended(self, ended: Match) -> None:
            if ended is match:
                console.interrupted()

    ending = Ending()
    draw(match)
    match.watchers.append(draw)
    match.arena.listeners.append(ending)
    await console.follow()
    match.arena.listeners.remove(ending)
    if draw in match.watchers:
        match.watchers.remove(draw)
    return narration.result_text(match.public_record(), operator=True)


async def _abort(console: Console, start: str) -> str:
    """End a match with no result."""
    match = await _playing(console, start)
    match.abort("the operator aborted it")
    return f"Aborted {match.id}."


COMMANDS = [
    Command("matches [ARENA]", _matches),
    Command("show ID", _show),
    Command("watch ID", _watch),
    Command("abort ID", _abort),
]
