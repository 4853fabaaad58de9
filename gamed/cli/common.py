"""Arguments and output that several commands share."""

from __future__ import annotations

import functools
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from gamed.util.files import replacing

if TYPE_CHECKING:
    from gamed.config.daemon_config import Config
    from gamed.hosted import HostedGame

config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    default="config.yaml",
    show_default=True,
    metavar="FILE",
    help="The daemon's config.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def bad_files_end_it() -> Iterator[None]:
    from gamed.util.user_file import EX_CONFIG, BadFile

    try:
        yield
    except BadFile as error:
        click.echo(error, err=True)
        sys.exit(EX_CONFIG)


def load_config(path: Path) -> Config:
    from gamed.config import daemon_config

    with bad_files_end_it():
        return daemon_config.load(_existing(path, "write one: gamed init"))


def _existing(config: Path, otherwise: str) -> Path:
    from gamed.util.user_file import BadFile

    if not os.path.lexists(config):
        raise BadFile(f"{config}: No such file; name the config with -c, or {otherwise}")
    return config


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Pass the command `folder`: the data folder, by itself or from the config."""

    @config_option
    @click.option(
        "--data-dir", type=click.Path(path_type=Path), metavar="DIR", help="In place of a config."
    )
    @functools.wraps(command)
    def with_folder(config_path: Path, data_dir: Path | None, **others: Any) -> None:
        from gamed.util.user_file import data_folder

        with bad_files_end_it():
            folder = data_dir or data_folder(
                _existing(config_path, "a folder of results with --data-dir")
            )
        command(folder=folder, **others)

    return with_folder


def _load_game(ctx: click.Context, param: click.Parameter, name: Any) -> HostedGame:
    from gamed import games
    from gamed.util.wording import nearest

    if name.lower() not in games.names():
        raise click.BadParameter(f"unknown game {name}; {nearest(name, games.names())}")
    return games.load(name.lower())


game_argument = click.argument("game", callback=_load_game)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, ensure_ascii=False))


def as_cell(cell: Any) -> Any:
    """A CSV cell that no spreadsheet takes for a formula."""
    formula = isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@\uff1d\uff0b\uff0d\uff20")
    return f"'{cell}" if formula else cell


@contextmanager
def output(path: Path | None, data_folder: Path) -> Iterator[BinaryIO]:
    """Stdout, or a file that is replaced only once it is whole."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    if path.resolve().parent == data_folder.resolve() and path.name.startswith("gamed.sqlite3"):
        raise click.ClickException(f"{path} is the store itself")
    device = path.exists() and not path.is_file()
    try:
        with (
            nullcontext(path) if device else replacing(path.resolve(), 0o666) as scratch,
            scratch.open("wb") as file,
        ):
            yield file
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror}") from None
