"""`gamed battlesnake map`, which lists the maps and describes them."""

from collections.abc import Sequence
from pathlib import Path

import click

from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.maps.choice import chosen_map, read_choice
from gamed.games.battlesnake.maps.fixed import FixedMap
from gamed.games.battlesnake.maps.standard import GameMap
from gamed.games.battlesnake.settings import BattlesnakeSettings


@click.group()
def map_command() -> None:
    """List the maps, or describe some."""


@map_command.command("list")
def list_maps() -> None:
    """Print the name of each map."""
    click.echo("\n".join(sorted(MAPS)))


@map_command.command("info")
@click.argument("names", metavar="NAME|FILE...", nargs=-1)
@click.option("-a", "--all", "show_all", is_flag=True, help="Describe every map.")
def describe_maps(names: Sequence[str], show_all: bool) -> None:
    """Describe maps, or check map files."""
    if not (names or show_all):
        raise click.UsageError("give a map's name, the path of a file, or --all")
    maps = [_find(name) for name in (sorted(MAPS) if show_all else names)]
    click.echo("\n\n".join(map(_describe, maps)))


def _find(name: str) -> GameMap:
    try:
        return chosen_map(read_choice(name, Path()))
    except ValueError as error:
        raise click.ClickException(f"{name} {error}") from None


def _describe(game_map: GameMap) -> str:
    usual = BattlesnakeSettings()
    sizes = game_map.sizes or [(usual.width, usual.height)]
    boards = ", ".join(f"{width} by {height}" for width, height in game_map.sizes)
    capacities = (f"{game_map.capacity(*size)} on {size[0]} by {size[1]}" for size in sizes)
    lines = [
        f"Name: {game_map.name}",
        f"Description: {game_map.summary}",
        f"Boards: {boards or 'any'}",
        f"Most snakes: {', '.join(capacities)}",
    ]
    if isinstance(game_map, FixedMap):
        lines.append(game_map.layout.picture)
    return "\n".join(lines)
