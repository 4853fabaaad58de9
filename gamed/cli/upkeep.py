"""`gamed verify`, `gamed backup` and `gamed prune`. All are safe beside a running daemon."""

import re
import time
from pathlib import Path

import click

from gamed import games
from gamed.cli.common import data_options
from gamed.cli.stored import opened, progress
from gamed.core.settings import parse_duration
from gamed.core.text import plural
from gamed.store import reads, upkeep
from gamed.store.audit import audit
from gamed.store.database import FILE_NAME


@click.command("verify")
@data_options
def verify_command(folder: Path) -> None:
    """Replay the stored matches through the rules, and work out the ladders again."""
    faults = 0
    with opened(folder) as db, progress() as bar:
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
    with opened(folder) as db:
        try:
            upkeep.backup(db, target)
        except OSError as error:
            raise click.ClickException(f"{target}: {error.strerror}") from None
    click.echo(f"Wrote {target}. To restore it, put it in an empty data_dir as {FILE_NAME}.")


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
    with opened(folder) as reader, opened(folder, write=True) as writer, progress() as bar:
        total = upkeep.count_prunable(reader, before, arena)
        if dry_run:
            click.echo(f"The moves of {plural(total, 'match')} would be dropped.")
            return
        task = bar.add_task("Pruning", total=total)
        for count in upkeep.prune(reader, writer, folder / FILE_NAME, before, arena):
            bar.advance(task, count)
    click.echo(f"Dropped the moves of {plural(total, 'match')}. New matches will reuse the space.")
