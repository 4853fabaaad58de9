"""Gives a command a flag for each setting of the game that it is asked about."""

from collections.abc import Mapping

import click
import yaml

from gamed import games
from gamed.core.settings import SETTINGS_OF_A_QUEUE
from gamed.hosted import HostedGame
from gamed.util import yaml_syntax

_GAME_FLAGS, _HAD_DASHES = "gamed.game_flags", "gamed.had_dashes"


class CommandWithSettings(click.Command):
    """A command whose first argument names a game, and which also takes that game's settings."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_HAD_DASHES] = "--" in args
        own_names = {name for param in self.params for name in param.opts}
        flags = self._game_flags(args)
        ctx.meta[_GAME_FLAGS] = [flag for flag in flags if flag.opts[0] not in own_names]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(_GAME_FLAGS, ())]

    def _game_flags(self, args: list[str]) -> list[click.Option]:
        name = next((word.lower() for word in args if word.lower() in games.names()), None)
        return _flags_of(games.load(name)) if name else []


class CommandWithEngineOptions(CommandWithSettings):
    """A command that learns its game only later, and so takes every game's options for engines."""

    def _game_flags(self, args: list[str]) -> list[click.Option]:
        titles_by_key = {
            key: game.title
            for game in map(games.load, games.names())
            for key in game.engine_options.model_fields
        }
        return [
            _flag(key, f"As an entrant's key in a tournament of {title}.")
            for key, title in titles_by_key.items()
        ]


def had_dashes() -> bool:
    """Whether the command line had `--`, which click doesn't pass on."""
    return bool(click.get_current_context().meta[_HAD_DASHES])


def split(
    game: HostedGame, flags: Mapping[str, object]
) -> tuple[dict[str, object], dict[str, object]]:
    """The settings that were given, and the engine's options. A key may be both."""
    given = {key: value for key, value in flags.items() if value is not None}
    return (
        {key: value for key, value in given.items() if key in game.settings.model_fields},
        {key: value for key, value in given.items() if key in game.engine_options.model_fields},
    )


def _flags_of(game: HostedGame) -> list[click.Option]:
    defaults = game.engine_options().model_dump() | game.settings().model_dump(mode="json")
    return [
        _flag(key, f"[the game's default: {'none' if value in (None, '', {}) else value}]")
        for key, value in defaults.items()
        if key not in SETTINGS_OF_A_QUEUE
    ]


def _flag(key: str, help_text: str) -> click.Option:
    name = f"--{key.replace('_', '-')}"
    return click.Option([name], type=_read_value, metavar="VALUE", help=help_text)


def _read_value(text: str) -> object:
    """A set of keys or a list is written as in a config, such as {radius: 5}."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        return yaml.load(text, yaml_syntax.Loader)
    except yaml.MarkedYAMLError as error:
        raise click.BadParameter(yaml_syntax.describe(error)[1]) from None
