"""`gamed matches`, which lists the stored matches."""

from datetime import datetime
from pathlib import Path

import click

from gamed.cli.options import data_options, json_option
from gamed.cli.output import print_json
from gamed.cli.store_access import check_arena, open_database
from gamed.core import record_json, record_text
from gamed.core.record import Kind, Status
from gamed.store import reads
from gamed.util.text import columns


@click.command("matches")
@data_options
@click.option("--arena", metavar="NAME")
@click.option("--player", metavar="NAME")
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind]),
    help="Which player of that name is meant.",
)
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
    with open_database(folder) as db:
        check_arena(db, arena)
        found = reads.latest_records(
            db,
            arena=arena,
            player=player,
            kind=Kind(kind) if kind else None,
            status=Status(status) if status else None,
            before=before,
            limit=limit + 1,
        )
    page = found[:limit]
    next_page = str(page[-1].number) if len(found) > limit else None
    if as_json:
        summaries = [record_json.summary(record, operator=True) for record in page]
        print_json({"matches": summaries, "next": next_page})
        return
    rows = [("match", "started", "arena", "result")]
    for record in page:
        started = f"{datetime.fromtimestamp(record.started):%Y-%m-%d %H:%M}"
        rows.append((record.id, started, record.arena, record_text.result_line(record)))
    click.echo(columns(rows) if page else "No matches.")
    if next_page:
        click.echo(f"For older ones, add: --before {next_page}")
