"""`gamed quidditch`: one match or a forecast, from a file."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from twisted.internet.defer import Deferred

from gamed.core.steps import complete
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.games.quidditch.entrants import Outcome, start_match
from gamed.games.quidditch.forecast import checked_rolls, forecast
from gamed.games.quidditch.game import GAME
from gamed.games.quidditch.request import LARGEST_SEED, MOST_RUNS, Request, pairing, parse_request
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import read_team
from gamed.net import json_codec
from gamed.util.files import as_text, read_text


@click.command()
@click.option(
    "--team-file",
    "paths",
    type=click.Path(path_type=Path),
    metavar="FILE",
    multiple=True,
    required=True,
    help="A list of two teams, or - for standard input. Or give it twice, with a team in each.",
)
@click.option("--use-weather", "weather", is_flag=True, help="Roll for the weather.")
@click.option("--single-roles", is_flag=True, help="Only the first Chaser and Beater play.")
@click.option("--collect-metadata", "metadata", is_flag=True, help="Add player_results.")
@click.option("--seed", type=int, metavar="N", help="Fixes the dice.")
@click.option(
    "--runs", type=click.IntRange(1, MOST_RUNS), metavar="N", help="Forecast from N matches."
)
@click.option("--max-turns", metavar="N", help="End a match after N turns.  [default: 1000]")
@click.option("--commentary", is_flag=True, help="Tell the match roll by roll, before the result.")
@click.pass_obj
def command(
    run_host: RunHost,
    /,
    paths: Sequence[Path],
    max_turns: str | None,
    commentary: bool,
    **options: Any,
) -> None:
    """Play Quidditch between two teams, and print the result as JSON."""
    settings = from_flags(QuidditchSettings, max_turns=max_turns)
    if not 0 <= (options["seed"] or 0) <= LARGEST_SEED:
        raise click.UsageError("--seed should be from 0 to 2^128 - 1")
    given = {key: value for key, value in options.items() if not (value is None or value is False)}
    request = replace(_read(paths), **given)
    if request.runs == 1:
        reply = _play(run_host, request, settings, commentary)
    elif commentary:
        raise click.UsageError("--commentary tells one match, so it can't go with more runs")
    else:
        with _faults_of(paths[0]):
            checked_rolls(request, settings)
        reply = complete(forecast(request, settings))
    click.echo(json_codec.line(reply), nl=False)


def _read(paths: Sequence[Path]) -> Request:
    if len(paths) > 2:
        raise click.UsageError("give --team-file once for a match, or twice for its two teams")
    if len(paths) == 2:
        with _faults_of(paths[0]):
            home = read_team(paths[0])
        with _faults_of(paths[1]):
            return pairing(home, read_team(paths[1]))
    with _faults_of(paths[0]):
        piped = str(paths[0]) == "-"
        request = parse_request(as_text(sys.stdin.buffer.read()) if piped else read_text(paths[0]))
        if len(request.teams) == 1:
            raise ValueError("holds one team, and a match is a list of two")
        return request


@contextmanager
def _faults_of(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        faults = (f"{path}: {fault}" for fault in str(error).split("\n"))
        raise click.ClickException("\n".join(faults)) from None


def _play(
    run_host: RunHost, request: Request, settings: QuidditchSettings, commentary: bool
) -> dict[str, Any]:
    async def main(host: CommandHost) -> Outcome:
        played: Deferred[Outcome] = Deferred()
        start_match(host.add_arena(GAME, settings), request, played.callback)
        return await played

    result, match = run_host(main)
    assert match
    if not result:
        raise click.ClickException(f"the match was aborted: {match.record.detail}")
    if commentary:
        click.echo("\n".join(match.rules.commentary()).encode())
    return result
