"""Opening the store from a command, which may run while a daemon is using it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from sqlalchemy import Connection

from gamed.store import database, reads
from gamed.store.errors import StoreError
from gamed.util.wording import nearest


@contextmanager
def open_database(folder: Path, *, write: bool = False) -> Iterator[Connection]:
    """Connect to the store in a data folder. Any `StoreError` ends the command."""
    with exit_on_store_error(), database.open_for_command(folder, write=write) as db:
        yield db


@contextmanager
def exit_on_store_error() -> Iterator[None]:
    """If the block raises `StoreError`, end the command with its message."""
    try:
        yield
    except StoreError as error:
        # The reader of stdout has closed it, as `head` does. Click ends quietly for that.
        if isinstance(error.__cause__, BrokenPipeError):
            raise error.__cause__ from None
        raise click.ClickException(str(error)) from None


def check_arena(db: Connection, arena: str | None) -> None:
    """Refuse an arena that has no stored match, since its name is probably mistyped."""
    if arena and arena not in (known := reads.arenas(db)):
        hint = f"; {nearest(arena, known)}" if known else ""
        raise click.ClickException(f"no match is stored for the arena {arena}{hint}")
