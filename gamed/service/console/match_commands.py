"""The console's commands for listing, drawing and aborting matches."""

from gamed import games
from gamed.core import record_text
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.scheduler import Listener
from gamed.service.console.command import Command, CommandRefused, ConsoleSession
from gamed.store import reads
from gamed.util.text import columns, listed

_RESULTS_LISTED = 10


class _EndListener(Listener):
    """Stops a console's `watch` when the match ends."""

    def __init__(self, console: ConsoleSession, match: Match) -> None:
        self._console = console
        self._match = match

    def match_ended(self, match: Match) -> None:
        if match is self._match:
            self._console.stop_waiting()


async def _matches(console: ConsoleSession, arena: str) -> str:
    """List the live matches, and the latest results."""
    daemon = console.daemon
    live = [
        match.public_record()
        for match in daemon.scheduler.matches.values()
        if not arena or match.record.arena == arena
    ]
    stored = await daemon.store.read(
        reads.latest_records, arena=arena or None, limit=_RESULTS_LISTED
    )
    rows = [
        (record.id, record.arena, record.status, record.turns, _players_text(record))
        for record in live + stored
    ]
    return columns([("match", "arena", "status", "turns", "players"), *rows]) if rows else "None."


def _players_text(record: Record) -> str:
    if record.ended:
        return record_text.result_line(record)
    return listed(record_text.shown_names(record))


async def _whole_id(console: ConsoleSession, prefix: str) -> str:
    """The id of the match that a prefix stands for. A live match is preferred to a stored one."""
    live = [
        match_id for match_id in console.daemon.scheduler.matches if match_id.startswith(prefix)
    ]
    if len(live) > 1:
        raise CommandRefused(
            f"{len(live)} live matches have ids that begin with that; give more of the id"
        )
    return live[0] if live else await console.daemon.store.read(reads.whole_id, prefix)


async def _running_match(console: ConsoleSession, prefix: str) -> Match:
    match = console.daemon.scheduler.matches.get(await _whole_id(console, prefix))
    if not match or not match.playing:
        raise CommandRefused("that match is over; see matches")
    return match


async def _show(console: ConsoleSession, prefix: str) -> str:
    """Draw a match as it stands or as it ended. The start of an id will do."""
    record = await console.daemon.store.find_record(await _whole_id(console, prefix))
    assert record
    text = record_text.result_text(record, operator=True)
    if record.pruned or record.game not in games.names():
        return text
    drawing = record_text.position_text(games.load(record.game), record, record.turns)
    position = await console.daemon.scheduler.run_in_background(drawing)
    return f"{position}\n{text}"


async def _watch(console: ConsoleSession, prefix: str) -> str:
    """Draw each turn of a match, until it ends or you press Enter."""
    match = await _running_match(console, prefix)

    def draw(match: Match) -> None:
        answers = match.record.log.turn(match.turn - 1) if match.turn else []
        names = record_text.shown_names(match.record)
        heading = record_text.turn_text(match.turn, answers, names)
        console.write(heading, match.game.draw(match.rules, names))

    end_listener = _EndListener(console, match)
    draw(match)
    match.watchers.append(draw)
    console.daemon.scheduler.listeners.append(end_listener)
    await console.wait_for_enter()
    console.daemon.scheduler.listeners.remove(end_listener)
    if draw in match.watchers:
        match.watchers.remove(draw)
    return record_text.result_text(match.public_record(), operator=True)


async def _abort(console: ConsoleSession, prefix: str) -> str:
    """End a match with no result."""
    match = await _running_match(console, prefix)
    match.abort("the operator aborted it")
    return f"Aborted {match.id}."


COMMANDS = [
    Command("matches [ARENA]", _matches),
    Command("show ID", _show),
    Command("watch ID", _watch),
    Command("abort ID", _abort),
]
