"""Matches: listing, drawing and aborting them."""

from gamed import games
from gamed.core import record_text
from gamed.core.match import Match
from gamed.core.scheduler import Listener
from gamed.service.console.command import Command, CommandRefused, Console
from gamed.store import reads
from gamed.util.text import columns, listed

_LATEST = 10


async def _matches(console: Console, name: str) -> str:
    """List the live matches, and the latest results."""
    playing = console.daemon.scheduler.matches.values()
    live = [match.public_record() for match in playing if name in ("", match.record.arena)]
    stored = await console.daemon.store.read(reads.latest, arena=name or None, limit=_LATEST)
    rows = [
        (
            r.id,
            r.arena,
            r.status,
            r.turns,
            record_text.result_line(r) if r.ended else listed(record_text.shown_names(r)),
        )
        for r in (*live, *stored)
    ]
    return columns([("match", "arena", "status", "turns", "players"), *rows]) if rows else "None."


async def _find(console: Console, start: str) -> str:
    """A live match comes before the stored ones."""
    live = [match_id for match_id in console.daemon.scheduler.matches if match_id.startswith(start)]
    if len(live) > 1:
        raise CommandRefused(
            f"{len(live)} live matches have ids that begin with that; give more of the id"
        )
    return live[0] if live else await console.daemon.store.read(reads.whole_id, start)


async def _playing(console: Console, start: str) -> Match:
    match = console.daemon.scheduler.matches.get(await _find(console, start))
    if not match or not match.playing:
        raise CommandRefused("that match is over; see matches")
    return match


async def _show(console: Console, start: str) -> str:
    """Draw a match as it stands or as it ended. The start of an id will do."""
    record = await console.daemon.store.find(await _find(console, start))
    assert record
    text = record_text.result_text(record, operator=True)
    if record.pruned or record.game not in games.names():
        return text
    position = record_text.position_text(games.load(record.game), record, record.turns)
    return f"{await console.daemon.scheduler.run_in_background(position)}\n{text}"


async def _watch(console: Console, start: str) -> str:
    """Draw each turn of a match, until it ends or you press Enter."""
    match = await _playing(console, start)

    def draw(match: Match) -> None:
        answers = match.record.log.turn(match.turn - 1) if match.turn else []
        names = record_text.shown_names(match.record)
        heading = record_text.turn_text(match.turn, answers, names)
        console.write(heading, match.game.draw(match.rules, names))

    class Ending(Listener):
        def match_ended(self, ended: Match) -> None:
            if ended is match:
                console.interrupted()

    ending = Ending()
    draw(match)
    match.watchers.append(draw)
    console.daemon.scheduler.listeners.append(ending)
    await console.follow()
    console.daemon.scheduler.listeners.remove(ending)
    if draw in match.watchers:
        match.watchers.remove(draw)
    return record_text.result_text(match.public_record(), operator=True)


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
