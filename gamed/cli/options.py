"""The options and arguments that several commands share, and reading the config that they name.

Almost every command imports this, so slow imports are left to the functions that need them.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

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
data_dir_option = click.option(
    "--data-dir", type=click.Path(path_type=Path), metavar="DIR", help="In place of a config."
)
package_option = click.option(
    "--package",
    "packages",
    metavar="LANGUAGE:NAME",
    multiple=True,
    help="Offer a hand-in a package, such as python:numpy or node:express.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def exit_on_bad_file() -> Iterator[None]:
    """If the block raises `BadFile`, print its problems and exit."""
    from gamed.util.user_file import EX_CONFIG, BadFile

    try:
        yield
    except BadFile as error:
        click.echo(error, err=True)
        sys.exit(EX_CONFIG)


def load_config(path: Path) -> Config:
    from gamed.config import daemon_config

    with exit_on_bad_file():
        return daemon_config.load(_require_config(path, "write one: gamed init"))


def _require_config(config: Path, alternative: str) -> Path:
    from gamed.util.user_file import BadFile

    if not os.path.lexists(config):
        raise BadFile(f"{config}: No such file; name the config with -c, or {alternative}")
    return config


def find_data_folder(config_path: Path, data_dir: Path | None) -> Path:
    """The folder of results that the values of -c and --data-dir lead to."""
    from gamed.util.user_file import data_folder

    with exit_on_bad_file():
        return data_dir or data_folder(
            _require_config(config_path, "a folder of results with --data-dir")
        )


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add -c and --data-dir to a command, and pass it the resulting data folder as `folder`."""

    @config_option
    @data_dir_option
    @functools.wraps(command)
    def with_folder(config_path: Path, data_dir: Path | None, **others: object) -> None:
        command(folder=find_data_folder(config_path, data_dir), **others)

    return with_folder


def _game_name(ctx: click.Context, param: click.Parameter, name: str) -> str:
    from gamed import games

    if not games.is_installed(name.lower()):
        from gamed.util.wording import nearest

        raise click.BadParameter(f"unknown game {name}; {nearest(name, games.names())}")
    return name.lower()


def _load_game(ctx: click.Context, param: click.Parameter, name: str) -> HostedGame:
    from gamed import games

    return games.load(_game_name(ctx, param, name))


game_name_argument = click.argument("game", callback=_game_name)
game_argument = click.argument("game", callback=_load_game)
