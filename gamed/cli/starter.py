"""`gamed starter`, which prints a game's example bot."""

import click

from gamed.cli.options import game_argument
from gamed.hosted import HostedGame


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
