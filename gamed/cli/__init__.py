"""The `gamed` command. Each subcommand is imported only when it is used."""

from importlib import import_module
from typing import cast

import click

from gamed import __version__
from gamed.util import garbage_collection

# Each command's module, in which it is called NAME_command. --help lists them in this order.
_COMMAND_MODULES = {
    "init": "gamed.cli.config_file",
    "check": "gamed.cli.config_file",
    "starter": "gamed.cli.starter",
    "connect": "gamed.cli.connect",
    "bot": "gamed.cli.bot",
    "try": "gamed.cli.trial.command",
    "play": "gamed.cli.play",
    "rerun": "gamed.cli.rerun.command",
    "signup": "gamed.cli.submit",
    "submit": "gamed.cli.submit",
    "log": "gamed.cli.log",
    "tournament": "gamed.cli.tournament",
    "ctl": "gamed.cli.ctl",
    "matches": "gamed.cli.matches",
    "show": "gamed.cli.show",
    "leaderboard": "gamed.cli.leaderboard",
    "export": "gamed.cli.export",
    "verify": "gamed.cli.verify",
    "backup": "gamed.cli.backup",
    "restore": "gamed.cli.backup",
    "prune": "gamed.cli.prune",
}


class _LazyGroup(click.Group):
    """Finds gamed's own commands, and the command of each game that has a `command.py`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from gamed import games

        game_commands = [name for name in games.names() if self.get_command(ctx, name)]
        return [*_COMMAND_MODULES, *game_commands]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # This imports the command's modules, which is quicker with no garbage collection.
        garbage_collection.pause()
        resolved = super().resolve_command(ctx, args)
        garbage_collection.freeze_and_resume()
        return resolved

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMAND_MODULES:
            module = import_module(_COMMAND_MODULES[cmd_name])
            return cast(click.Command, getattr(module, f"{cmd_name}_command"))
        from gamed import games

        if cmd_name in games.names():
            game = games.load(cmd_name)
            if (game.folder / "command.py").is_file():
                from gamed.cli import standalone

                ctx.obj = standalone.run  # See gamed/games/command_host.py.
                return cast(click.Command, import_module(f"{game.package}.command").command)
        return None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gamed")
def main() -> None:
    """Host contests between game-playing programs.

    Start the daemon with: twistd -n gamed -c config.yaml
    """
