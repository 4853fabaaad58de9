"""The `gamed` command. Each subcommand is imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from gamed import __version__
from gamed.util import garbage_collection

_COMMANDS = {
    "init": "setup",
    "check": "setup",
    "starter": "setup",
    "connect": "connect",
    "bot": "connect",
    "try": "trial.command",
    "tournament": "tournament",
    "ctl": "ctl",
    "matches": "results",
    "show": "results",
    "leaderboard": "results",
    "export": "export",
    "verify": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
    "prune": "upkeep",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from gamed import games

        return [*_COMMANDS, *(name for name in games.names() if self.get_command(ctx, name))]

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        garbage_collection.pause()
        found = super().resolve_command(ctx, args)
        garbage_collection.freeze_and_resume()
        return found

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name in _COMMANDS:
            return getattr(import_module(f"gamed.cli.{_COMMANDS[cmd_name]}"), f"{cmd_name}_command")
        from gamed import games

        if cmd_name in games.names():
            game = games.load(cmd_name)
            if (game.folder / "command.py").is_file():
                from gamed.cli import standalone

                ctx.obj = standalone.run  # See gamed/games/command_host.py.
                return import_module(f"{game.package}.command").command
        return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gamed")
def main() -> None:
    """Host contests between game-playing programs.

    Start the daemon with: twistd -n gamed -c config.yaml
    """
