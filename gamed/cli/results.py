"""`gamed matches`, `gamed show` and `gamed leaderboard`."""

import sys
import time
from datetime import datetime
from pathlib import Path

import click

from gamed import games
from gamed.cli.common import data_options, json_option, print_json
from gamed.cli.stored import check_arena, opened
from gamed.core import narration, report
from gamed.core.record import Record, Status
from gamed.core.replay import replay
from gamed.core.text import columns
from gamed.store import reads


@click.command("matches")
@data_options
@click.option("--arena", metavar="NAME")
@click.option("--player", metavar="NAME")
@click.option("--status", type=click.Choice(["finished", "aborted"]))
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@click.option("--before", type=click.IntRange(0, 2**62), help="The last page's next.")
@json_option
def matches_command(
    folder: Path,
    arena: str | None,
    player: str | None,
    status: str | None,
    limit: int,
    before: int | None,
    as_json: bool,
) -> None:
    """List stored matches, the newest first."""
    wanted = Status(status) if status else None
    with opened(folder) as db:
        found = reads.latest(
            db, arena=arena, player=player, status=wanted, before=before, limit=limit + 1
        )
    page = found[:limit]
    more = str(page[-1].number) if len(found) > limit else None
    if as_json:
        print_json({"matches": [report.summary(r, operator=True) for r in page], "next": more})
        return
    rows = [
        (
            r.id,
            f"{datetime.fromtimestamp(r.started):%Y-%m-%d %H:%M}",
            r.arena,
            narration.result_line(r),
        )
        for r in page
    ]
    click.echo(columns([("match", "started", "arena", "result"), *rows]) if rows else "No matches.")
    if more:
        click.echo(f"For older ones, add: --before {more}")


@click.command("show")
@click.argument("start", metavar="ID")
@data_options
@click.option("--turn", type=click.IntRange(0), help="Draw only the board after this turn.")
@click.option("--delay", type=click.FloatRange(0), default=0.3, help="Seconds for each turn.")
@json_option
def show_command(start: str, folder: Path, turn: int | None, delay: float, as_json: bool) -> None:
    """Replay a match in the terminal. The start of its id will do.

    Piped, it lists the moves and draws the last board.
    """
    with opened(folder) as db:
        record = reads.one(db, reads.whole_id(db, start))
    assert record
    if as_json:
        print_json(report.whole(record, operator=True))
        return
    if turn is not None and turn > record.turns:
        raise click.ClickException(f"the match has only {record.turns} turns")
    if record.pruned:
        click.echo("Its moves were pruned.")
    elif record.game not in games.names():
        click.echo(f"Its game, {record.game}, isn't installed.")
    else:
        try:
            _replay(record, turn, delay)
        except ValueError as error:
            raise click.ClickException(f"the record is damaged: {error}") from None
    click.echo(narration.result_text(record, operator=True))


def _replay(record: Record, only: int | None, delay: float) -> None:
    game, names = games.load(record.game), record.names
    moving = sys.stdout.isatty() and only is None
    for number, (answers, rules) in enumerate(replay(game, record)):
        if moving:
            time.sleep(delay if number else 0)
            click.clear()
        if only in (None, number):
            click.echo(narration.turn_text(number, answers, names))
        if moving or number == (record.turns if only is None else only):
            click.echo(game.draw(rules, names))


@click.command("leaderboard")
@click.argument("arena", required=False)
@data_options
@click.option("--limit", type=click.IntRange(1, 2**62), default=500, show_default=True)
@json_option
def leaderboard_command(arena: str | None, folder: Path, limit: int, as_json: bool) -> None:
    """Show an arena's ladder, or those of all arenas."""
    with opened(folder) as db:
        check_arena(db, arena)
        known = reads.arenas(db)
        ladders = {
            name: reads.leaderboard(db, name, limit) for name in ([arena] if arena else known)
        }
    if as_json:
        listed = [{"arena": name, "players": players} for name, players in ladders.items()]
        print_json(listed[0] if arena else {"ladders": listed})
        return
    tables = [
        f"{name}\n{columns([list(players[0]), *(list(own.values()) for own in players)])}"
        for name, players in ladders.items()
        if players
    ]
    click.echo("\n\n".join(tables) or "No rated matches. For standings: gamed tournament export")
