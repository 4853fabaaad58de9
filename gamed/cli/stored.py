"""What the commands that read the store share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from sqlalchemy import Connection

from gamed.store import database, reads
from gamed.util.wording import nearest


@contextmanager
def opened(folder: Path, *, write: bool = False) -> Iterator[Connection]:
    with store_errors_end_it(), database.beside_daemon(folder, write=write) as db:
        yield db


@contextmanager
def store_errors_end_it() -> Iterator[None]:
    try:
        yield
    except database.StoreError as error:
        if isinstance(error.__cause__, BrokenPipeError):  # The reader of stdout has had enough.
            raise error.__cause__ from None
        raise click.ClickException(str(error)) from None


def progress() -> Progress:
    """A bar on stderr, if that is a terminal."""
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def check_arena(db: Connection, arena: str | None) -> None:
    """A mistyped name must not pass for an arena with no matches."""
    if arena and arena not in (known := reads.arenas(db)):
        hint = f"; {nearest(arena, known)}" if known else ""
        raise click.ClickException(f"no match is stored for the arena {arena}{hint}")
