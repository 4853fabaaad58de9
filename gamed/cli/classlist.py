"""Making accounts from a class list."""

import csv
import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from gamed.cli.classnames import read_names
from gamed.cli.common import as_cell
from gamed.core.accounts import appearance
from gamed.util.text import listed, plural
from gamed.util.user_file import BadFile


def import_accounts(
    connect: Callable[[], Any], source: Path, target: Path | None = None, *, column: str | None
) -> None:
    try:
        names = read_names(source, column)
    except BadFile as error:
        raise click.ClickException(f"{error}\nNo account was made.") from None
    first = listed([*names[:3], *["..."] * (len(names) > 3)])
    click.echo(f"{source} has {plural(len(names), 'name')}: {first}")
    target = target or source.with_name(f"{source.stem}-tokens.csv")
    with closing(connect()) as console:
        _, *rows = console.ask("account list")
        existing = {appearance(row.rsplit(None, 1)[0]) for row in rows}
        new = [name for name in names if appearance(name) not in existing]
        if new:
            _add(console, new, target)
            click.echo(
                f"Made {plural(len(new), 'account')}. The tokens are in {target}, and nowhere else."
            )
    if len(new) < len(names):
        click.echo(f"{len(names) - len(new)} of the names had accounts already, and keep them.")


def _add(console: Any, names: list[str], target: Path) -> None:
    try:
        file = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        why = f"{target}: {error.strerror}. Name a new file: account import FILE TOKENS"
        raise click.ClickException(why) from None
    with open(file, "w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["name", "token"])
        for name in names:
            (reply,) = console.ask(f'account add "{name}"')
            writer.writerow([as_cell(name), reply.split()[-1]])
            out.flush()
        os.fsync(file)
