"""Getting started: a config, its check, and a bot."""

from importlib.resources import files
from pathlib import Path

import click

from gamed.cli.common import config_option, game_argument, load_config
from gamed.hosted import HostedGame


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
def init_command(folder: Path) -> None:
    """Write a commented config.yaml."""
    path = folder / "config.yaml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write((files("gamed.config") / "config.yaml").read_bytes())
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}; nothing changed") from None
    click.echo(f"Wrote {path}. Start the daemon with: twistd -n gamed -c {path}")


@click.command("check")
@config_option
def check_command(config_path: Path) -> None:
    """Validate a config without starting."""
    config = load_config(config_path)
    click.echo(f"{config.path} is valid. Arenas: {', '.join(config.arenas) or 'none'}")


@click.command("starter")
@game_argument
def starter_command(game: HostedGame) -> None:
    """Print a short Python bot to start from.

    Save it with: gamed starter GAME > bot.py
    """
    starter = game.folder / "starter.py"
    if not starter.is_file():
        raise click.ClickException(f"{game.title} has no starter bot")
    click.echo(starter.read_bytes(), nl=False)
