"""`gamed init` and `gamed check`, which write and validate the daemon's config."""

from importlib.resources import files
from pathlib import Path

import click

from gamed.cli.options import config_option, load_config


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
