"""`gamed matches`, `gamed show` and `gamed leaderboard`."""

import sys
import time
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import click

from gamed import games
from gamed.cli.common import data_options, json_option, print_json
from gamed.cli.stored import check_arena, opened
from gamed.core import record_json, record_text
from gamed.core.record import Kind, Record, Status
from gamed.core.replay import replay
from gamed.store import reads
from gamed.util.text import columns

_DELAY = 0.3
_KINDS = click.Choice([kind.value for kind in Kind])


@click.command("matches")
@data_options
@click.option("--arena", metavar="NAME")
@click.option("--player", metavar="NAME")
@click.option("--kind", type=_KINDS, help="Which player of that name is meant.")
@click.option("--status", type=click.Choice(["finished", "aborted"]))
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@click.option("--before", type=click.IntRange(0, 2**62), help="The last page's next.")
@json_option
def matches_command(
    folder: Path,
    arena: str | None,
    player: str | None,
    kind: str | None,
    status: str | None,
    limit: int,
    before: int | None,
    as_json: bool,
) -> None:
    """List stored matches, the newest first."""
    if kind and not player:
        raise click.UsageError("--kind says which player of a name is meant, so it needs --player")
    with opened(folder) as db:
        check_arena(db, arena)
        found = reads.latest(
            db,
            arena=arena,
            player=player,
            kind=Kind(kind) if kind else None,
            status=Status(status) if status else None,
            before=before,
            limit=limit + 1,
        )
    page = found[:limit]
    more = str(page[-1].number) if len(found) > limit else None
    if as_json:
        print_json({"matches": [record_json.summary(r, operator=True) for r in page], "next": more})
        return
    rows = [
        (
            r.id,
            f"{datetime.fromtimestamp(r.started):%Y-%m-%d %H:%M}",
            r.arena,
            record_text.result_line(r),
        )
        for r in page
    ]
    click.echo(columns([("match", "started", "arena", "result"), *rows]) if rows else "No matches.")
    if more:
        click.echo(f"For older ones, add: --before {more}")


@click.command("show")
@click.argument("start", metavar="ID")
@data_options
@click.option("--turn", type=click.IntRange(0), help="Give only the position after this turn.")
@click.option(
    "--delay",
    type=click.FloatRange(0),
    help=f"Seconds for each turn, in a terminal.  [default: {_DELAY}]",
)
@json_option
def show_command(
    start: str, folder: Path, turn: int | None, delay: float | None, as_json: bool
) -> None:
    """Replay a match in the terminal. The start of its id will do.

    Piped, it lists the moves and draws the last board.
    """
    if delay is not None and (as_json or turn is not None):
        raise click.UsageError("--delay paces a replay, and there is none with --turn or --json")
    with opened(folder) as db:
        record = reads.one(db, reads.whole_id(db, start))
    assert record
    obstacle = _why_no_replay(record)
    if turn is not None and obstacle:
        raise click.ClickException(f"turn {turn} can't be shown. {obstacle}")
    if turn is not None and turn > record.turns:
        raise click.ClickException(f"the match has only {record.turns} turns")
    try:
        if as_json:
            print_json(
                record_json.with_moves(record, operator=True) if turn is None else _at(record, turn)
            )
            return
        if obstacle:
            click.echo(obstacle)
        else:
            _replay(record, turn, _DELAY if delay is None else delay)
    except ValueError as error:
        raise click.ClickException(f"the record is damaged: {error}") from None
    click.echo(record_text.result_text(record, operator=True))


def _why_no_replay(record: Record) -> str | None:
    if record.pruned:
        return "Its moves were pruned."
    if record.game not in games.names():
        return f"Its game, {record.game}, isn't installed."
    return None


def _at(record: Record, turn: int) -> dict[str, Any]:
    """The match with its position after this turn, and the moves that led there."""
    for _, rules in islice(replay(games.load(record.game), record), turn, None):
        moves = [move for move in record_json.moves(record) if move["turn"] <= turn]
        heading = record_json.without_moves(record, operator=True)
        return heading | {"turn": turn, "position": rules.view(), "moves": moves}
    raise ValueError(f"its moves stop before turn {turn}")


def _replay(record: Record, only: int | None, delay: float) -> None:
    game, names = games.load(record.game), record_text.shown_names(record)
    moving = sys.stdout.isatty() and only is None
    for number, (answers, rules) in enumerate(replay(game, record)):
        if moving:
            time.sleep(delay if number else 0)
            click.clear()
        if only in (None, number):
            click.echo(record_text.turn_text(number, answers, names))
        if moving or number == (record.turns if only is None else only):
            click.echo(game.draw(rules, names))


@click.command("leaderboard")
@click.argument("arena", required=False)
@data_options
@click.option("--kind", type=_KINDS, help="Only players of this kind.")
@click.option("--limit", type=click.IntRange(1, 2**62), default=500, show_default=True)
@json_option
def leaderboard_command(
    arena: str | None, folder: Path, kind: str | None, limit: int, as_json: bool
) -> None:
    """Show an arena's ladder, or those of all arenas. Accounts come first, and apart."""
    with opened(folder) as db:
        check_arena(db, arena)
        ladders = [
            reads.leaderboard(db, name, limit, kind=Kind(kind) if kind else None)
            for name in ([arena] if arena else reads.arenas(db))
        ]
    if as_json:
        print_json(ladders[0] if arena else {"ladders": ladders})
        return
    tables = [
        _ladder_table(ladder["arena"], of_accounts, list(players))
        for ladder in ladders
        for of_accounts, players in groupby(
            ladder["players"], lambda player: player["kind"] == Kind.ACCOUNT
        )
    ]
    click.echo("\n\n".join(tables) or "No rated matches. For standings: gamed tournament export")


def _ladder_table(arena: str, of_accounts: bool, players: list[dict[str, Any]]) -> str:
    title = "accounts" if of_accounts else "guests and the house (anyone can take a guest's name)"
    table = columns([list(players[0]), *(list(player.values()) for player in players)])
    return f"{arena}: {title}\n{table}"
