"""`gamed verify`, `backup`, `restore` and `prune`. All but `restore` run beside a daemon."""

import os
import re
import time
from pathlib import Path

import click

from gamed import games
from gamed.cli.common import data_options
from gamed.cli.stored import opened, progress, store_errors_end_it
from gamed.core.settings import parse_duration
from gamed.store import checks, database, reads, upkeep
from gamed.store.audit import audit
from gamed.store.database import FILE_NAME
from gamed.util.text import plural


@click.command("verify")
@data_options
def verify_command(folder: Path) -> None:
    """Replay the stored matches through the rules, and work out the ladders again."""
    faults = 0
    with opened(folder) as db, progress() as bar:
        checks.check_pages(folder / FILE_NAME, database.driver(db))
        total = reads.count(db)
        task = bar.add_task("Verifying", total=total)
        for fault in audit(db, games.load, lambda: bar.advance(task)):
            faults += 1
            click.echo(fault)
    if faults:
        raise click.ClickException(f"{plural(faults, 'fault')} in {plural(total, 'match')}")
    click.echo(f"{plural(total, 'match')} verified, and the ladders agree with them.")


@click.command("backup")
@click.argument("target", metavar="FILE", type=click.Path(path_type=Path))
@data_options
def backup_command(target: Path, folder: Path) -> None:
    """Copy the store to a new file, or into a folder."""
    target = target / FILE_NAME if target.is_dir() else target
    if target.exists():
        raise click.ClickException(f"{target} exists; name a new file")
    if not target.parent.is_dir():
        raise click.ClickException(f"there is no folder {target.parent}")
    with store_errors_end_it():
        count = upkeep.backup(folder, target)
    click.echo(f"Wrote {target}, with {plural(count, 'match')}. gamed restore puts it back.")


@click.command("restore")
@click.argument("source", metavar="FILE", type=click.Path(path_type=Path))
@data_options
def restore_command(source: Path, folder: Path) -> None:
    """Replace the store with a backup, and keep the old one. Stop the daemon first."""
    source = source / FILE_NAME if os.path.isdir(source) else source
    if not os.path.isfile(source):
        raise click.ClickException(f"there is no file {source} that this user can reach")
    with store_errors_end_it():
        count, kept = upkeep.restore(source, folder)
    click.echo(f"Restored {plural(count, 'match')} from {source} to {folder}.")
    if kept:
        click.echo(f"The store that was there is kept in {kept}.")


def _age(ctx: click.Context, param: click.Parameter, text: str) -> float:
    try:
        if text.strip("0") and not text[-1].isalpha():  # 30 would mean seconds, and not days.
            raise ValueError(f"needs its unit, as in {text}d for days")
        if re.fullmatch(r"[\d. ]+[mM]", text):
            raise ValueError("could be months; write minutes as 5min, and a month as 30d")
        return parse_duration(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("prune")
@data_options
@click.option("--older-than", "age", metavar="TIME", required=True, callback=_age, help="Say, 30d.")
@click.option("--arena", metavar="NAME", help="Only this arena's matches.")
@click.option("--dry-run", is_flag=True, help="Only count them.")
def prune_command(folder: Path, age: float, arena: str | None, dry_run: bool) -> None:
    """Drop the moves of old matches. Results and ladders stay."""
    before = time.time() - age
    if dry_run:
        with opened(folder) as reader:
            total = upkeep.count_prunable(reader, before, arena)
        click.echo(f"The moves of {plural(total, 'match')} would be dropped.")
        return
    path = folder / FILE_NAME
    with (
        opened(folder, write=True) as writer,
        database.connected(path) as reader,
        progress() as bar,
    ):
        total = upkeep.count_prunable(reader, before, arena)
        task = bar.add_task("Pruning", total=total)
        for count in upkeep.prune(reader, writer, path, before, arena):
            bar.advance(task, count)
    click.echo(f"Dropped the moves of {plural(total, 'match')}. New matches will reuse the space.")
