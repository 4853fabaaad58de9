"""`gamed backup`, which may run beside a daemon, and `gamed restore`, which may not."""

import os
from pathlib import Path

import click

from gamed.cli.options import data_options
from gamed.cli.store_access import exit_on_store_error
from gamed.store import upkeep
from gamed.store.layout import FILE_NAME
from gamed.util.text import plural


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
    with exit_on_store_error():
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
    with exit_on_store_error():
        count, old_store = upkeep.restore(source, folder)
    click.echo(f"Restored {plural(count, 'match')} from {source} to {folder}.")
    if old_store:
        click.echo(f"The store that was there is kept in {old_store}.")
