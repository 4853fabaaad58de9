"""The `gamed` command. Each subcommand is imported only when it is run, and not for --help."""

import ast
import sys
from importlib import import_module
from pathlib import Path
from typing import cast

import click

from gamed import __version__, games
from gamed.util import garbage_collection

# Under each heading of --help: each command's module in this package, where it is NAME_command.
_COMMANDS_BY_USER = {
    "To write a bot": {
        "starter": "starter",
        "try": "trial.command",
        "play": "play",
        "rerun": "rerun.command",
        "connect": "connect",
        "bot": "bot",
    },
    "To enter a course": {"signup": "submit", "submit": "submit", "log": "log"},
    "To run a contest": {
        "init": "config_file",
        "check": "config_file",
        "tournament": "tournament",
        "ctl": "ctl",
    },
    "To read and keep results": {
        "matches": "matches",
        "show": "show",
        "leaderboard": "leaderboard",
        "export": "export",
        "verify": "verify",
        "backup": "backup",
        "restore": "backup",
        "prune": "prune",
    },
}
_MODULES = {name: module for group in _COMMANDS_BY_USER.values() for name, module in group.items()}
_RUN_ANYWHERE = ("starter", "connect", "signup", "submit", "log")
"""These need nothing that only Unix has."""


class _LazyGroup(click.Group):
    """Finds gamed's own commands, and the command of each game that has a `command.py`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_MODULES, *_game_commands()]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        folder = Path(__file__).parent
        for heading, modules in _COMMANDS_BY_USER.items():
            files = {
                name: folder / f"{path.replace('.', '/')}.py" for name, path in modules.items()
            }
            with formatter.section(heading):
                rows = [(name, _summary(file, f"{name}_command")) for name, file in files.items()]
                formatter.write_dl(rows)
        with formatter.section("For one game"):
            rows = [(name, _summary(file, "command")) for name, file in _game_commands().items()]
            formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # This imports the command's modules, which is quicker with no garbage collection.
        garbage_collection.pause()
        resolved = super().resolve_command(ctx, args)
        garbage_collection.freeze_and_resume()
        return resolved

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES and cmd_name not in _game_commands():
            return None
        if cmd_name not in _RUN_ANYWHERE and not _is_unix():
            raise click.ClickException(f"gamed {cmd_name} needs Linux, macOS or WSL")
        if cmd_name in _MODULES:
            module = import_module(f"{__name__}.{_MODULES[cmd_name]}")
            return cast(click.Command, getattr(module, f"{cmd_name}_command"))
        from gamed.cli import standalone

        ctx.obj = standalone.run  # See gamed/games/command_host.py.
        return cast(click.Command, import_module(f"{games.load(cmd_name).package}.command").command)


def _is_unix() -> bool:
    try:
        for module in ("fcntl", "resource"):
            import_module(module)
    except ImportError:
        return False
    return sys.platform != "win32"


def _game_commands() -> dict[str, Path]:
    """The file of each game's own command. Finding another package's loads it, which needs Unix."""
    names = games.names() if _is_unix() else games.folders_with("game.py")
    files = {name: games.folder_of(name) / "command.py" for name in names}
    return {name: file for name, file in files.items() if file.is_file()}


def _summary(file: Path, function: str) -> str:
    """The first line of a function's docstring, which is read without importing its module."""
    for statement in ast.parse(file.read_bytes()).body:
        if isinstance(statement, ast.FunctionDef) and statement.name == function:
            return (ast.get_docstring(statement) or "").partition("\n")[0]
    return ""


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gamed")
def main() -> None:
    """Host contests between game-playing programs.

    Start the daemon with: twistd -n gamed -c config.yaml
    """
