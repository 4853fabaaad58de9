"""`gamed init` and `gamed check`, which write and validate the daemon's config."""

from importlib.resources import files
from pathlib import Path

import click

from gamed.cli.options import config_option, exit_on_bad_file, load_config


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
    from gamed.cli.tournament_check import load_as_daemon  # It is slow to import.
    from gamed.config.listed_tournaments import why_off

    config = load_config(config_path)
    for name, (source, keys) in config.tournaments.items():
        if why := why_off(keys):
            click.echo(f"The tournament {name} will be off, {why}")
        else:
            with exit_on_bad_file():
                load_as_daemon(source, config)
    click.echo(f"{config.path} is valid. Arenas: {', '.join(config.arenas) or 'none'}")
    if config.tournaments:
        click.echo(f"Tournaments: {', '.join(config.tournaments)}")
