"""`gamed play`, which plays one match of any game with no daemon."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from twisted.internet.defer import Deferred

from gamed.cli import setting_flags, standalone
from gamed.cli.options import game_argument, package_option
from gamed.cli.output import open_output
from gamed.cli.typed_players.maker import PlayerMaker
from gamed.core import record_json, record_text
from gamed.core.house import HOUSE
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Status
from gamed.core.settings import Settings
from gamed.games.command_host import from_flags
from gamed.hosted import HostedGame
from gamed.net import json_codec
from gamed.util.text import plural, unique_name


@click.command("play", cls=setting_flags.CommandWithSettings)
@game_argument
@click.argument("typed_players", metavar="PLAYER...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    "path",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep the record, for gamed show and gamed rerun.",
)
@click.option("--seed", type=click.IntRange(0), help="Fixes the luck and the house bots.")
@click.option("--port", metavar="PORT", help="Show the match in the browser, until Ctrl-C.")
@package_option
def play_command(
    game: HostedGame,
    typed_players: Sequence[str],
    path: Path | None,
    seed: int | None,
    port: str | None,
    packages: Sequence[str],
    **flags: str | None,
) -> None:
    """Play one match of any game.

    A PLAYER is a hand-in's folder or file, a command line in quotes, a URL, or house, house:easy,
    house:medium or house:hard. They are seated in order, and the house fills any seat that is left.

    Each of the game's settings is also a flag, which gamed play GAME --help lists.
    """
    given, options = setting_flags.split(game, flags)
    settings = _settings_for(game, given, len(typed_players))
    typed_players = [*typed_players, *[HOUSE] * (settings.seats()[0] - len(typed_players))]
    if path and str(path) != "-" and not path.resolve().parent.is_dir():
        raise click.UsageError(f"there is no folder {path.parent} for the record")
    if path and _holds_something_else(path):
        raise click.UsageError(f"{path} isn't a record, so -o won't write over it")

    async def main(host: standalone.Host) -> None:
        arena, match_id = host.add_arena(game, settings), game.new_id()
        if port:
            click.echo(f"Watch it at {host.serve_pages(port)}/match/{match_id}", err=True)
        async with PlayerMaker(host, game, arena, options, packages) as maker:
            players: list[Player] = []
            for typed in typed_players:
                is_taken = {other.name for other in players}.__contains__
                players.append(await maker.make([typed], partial(unique_name, taken=is_taken)))
            how = MatchOptions(settings=settings, seed=seed, keep_seat_order=True)
            _report(await arena.play_match(players, how, match_id), path)
        if port:
            await Deferred()  # This never fires, so the page is served until Ctrl-C.

    standalone.run(main)


def _holds_something_else(path: Path) -> bool:
    """With the record's name left out, as in `a.py -o b.py`, a bot would be taken for it."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return not b'{"id":'.startswith(file.read(6))


def _settings_for(game: HostedGame, given: dict[str, object], count: int) -> Settings:
    """The settings that were given, with enough seats for the players unless they say otherwise."""
    settings = from_flags(game.settings, **given)
    if count > settings.seats()[1]:
        settings = from_flags(game.settings, **game.settings.for_table_of(count) | given)
    if count > (most := settings.seats()[1]):
        raise click.UsageError(f"{game.title} seats {most} here, and there are {count} players")
    return settings


def _report(match: Match, path: Path | None) -> None:
    record, to_stderr = match.record, str(path) == "-"
    if path:
        with open_output(path) as file:
            file.write(json_codec.line(record_json.with_moves(record, operator=True)))
    if record.status is Status.ABORTED:
        raise click.ClickException(f"the match was aborted: {record.detail}")
    lines = [match.game.draw(match.rules, match.names)]
    lines.append(f"It took {plural(record.turns, 'turn')}. Its seed was {record.seed}.")
    lines += [record_text.standing_text(player, operator=True) for player in record.ranked]
    click.echo("\n".join(lines), err=to_stderr)
