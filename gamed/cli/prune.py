"""`gamed prune`, which drops the moves of old matches. It may run beside a daemon."""

import re
import time
from pathlib import Path

import click

from gamed.cli.options import data_options
from gamed.cli.progress import progress_bar
from gamed.cli.store_access import open_database
from gamed.core.settings import parse_duration
from gamed.store import database, upkeep
from gamed.store.layout import FILE_NAME
from gamed.util.text import plural


def _parse_age(ctx: click.Context, param: click.Parameter, text: str) -> float:
    try:
        # A bare 30 would mean seconds, where the user probably means days.
        if text.strip("0") and not text[-1].isalpha():
            raise ValueError(f"needs its unit, as in {text}d for days")
        if re.fullmatch(r"[\d. ]+[mM]", text):
            raise ValueError("could be months; write minutes as 5min, and a month as 30d")
        return parse_duration(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("prune")
@data_options
@click.option(
    "--older-than", "age", metavar="TIME", required=True, callback=_parse_age, help="Say, 30d."
)
@click.option("--arena", metavar="NAME", help="Only this arena's matches.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
def prune_command(folder: Path, age: float, arena: str | None, dry_run: bool) -> None:
    """Drop the moves of old matches. Results and ladders stay."""
    before = time.time() - age
    if dry_run:
        with open_database(folder) as reader:
            total = upkeep.count_prunable(reader, before, arena)
        click.echo(f"The moves of {plural(total, 'match')} would be dropped.")
        return
    path = folder / FILE_NAME
    with (
        open_database(folder, write=True) as writer,
        database.connected(path) as reader,
        progress_bar() as bar,
    ):
        total = upkeep.count_prunable(reader, before, arena)
        task = bar.add_task("Pruning", total=total)
        for count in upkeep.prune(reader, writer, path, before, arena):
            bar.advance(task, count)
    click.echo(f"Dropped the moves of {plural(total, 'match')}. New matches will reuse the space.")
