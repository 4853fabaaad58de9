"""`gamed quidditch`, which plays one match or makes a forecast, from teams in a file."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click
from twisted.internet.defer import Deferred

from gamed.core.steps import complete
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.games.quidditch.forecast import Forecast, estimate_rolls, forecast
from gamed.games.quidditch.game import GAME
from gamed.games.quidditch.request import (
    LARGEST_SEED,
    MOST_RUNS,
    Request,
    match_request,
    parse_request,
)
from gamed.games.quidditch.rules import QuidditchResult
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.team_player import MatchReport, start_match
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
    weather: bool,
    single_roles: bool,
    metadata: bool,
    seed: int | None,
    runs: int | None,
) -> None:
    """Play Quidditch between two teams, and print the result as JSON."""
    settings = from_flags(QuidditchSettings, max_turns=max_turns)
    if seed is not None and not 0 <= seed <= LARGEST_SEED:
        raise click.UsageError("--seed should be from 0 to 2^128 - 1")
    in_file = _read_request(paths)
    request = replace(  # A flag that was given overrides the file.
        in_file,
        weather=weather or in_file.weather,
        single_roles=single_roles or in_file.single_roles,
        metadata=metadata or in_file.metadata,
        seed=in_file.seed if seed is None else seed,
        runs=runs or in_file.runs,
    )
    reply: QuidditchResult | Forecast
    if request.runs == 1:
        reply = _play(run_host, request, settings, commentary)
    elif commentary:
        raise click.UsageError("--commentary tells one match, so it can't go with more runs")
    else:
        with _problems_in(paths[0]):
            estimate_rolls(request, settings)
        reply = complete(forecast(request, settings))
    click.echo(json_codec.line(reply), nl=False)


def _read_request(paths: Sequence[Path]) -> Request:
    if len(paths) > 2:
        raise click.UsageError("give --team-file once for a match, or twice for its two teams")
    if len(paths) == 2:
        with _problems_in(paths[0]):
            home = read_team(paths[0])
        with _problems_in(paths[1]):
            return match_request(home, read_team(paths[1]))
    with _problems_in(paths[0]):
        piped = str(paths[0]) == "-"
        request = parse_request(as_text(sys.stdin.buffer.read()) if piped else read_text(paths[0]))
        if len(request.teams) == 1:
            raise ValueError("holds one team, and a match is a list of two")
        return request


@contextmanager
def _problems_in(path: Path) -> Iterator[None]:
    """Turn a ValueError into the command's error, with the file's name on each line."""
    try:
        yield
    except ValueError as error:
        problems = (f"{path}: {problem}" for problem in str(error).split("\n"))
        raise click.ClickException("\n".join(problems)) from None


def _play(
    run_host: RunHost, request: Request, settings: QuidditchSettings, commentary: bool
) -> QuidditchResult:
    async def main(host: CommandHost) -> MatchReport:
        played: Deferred[MatchReport] = Deferred()
        start_match(host.add_arena(GAME, settings), request, played.callback)
        return await played

    result, match = run_host(main)
    assert match
    if not result:
        raise click.ClickException(f"the match was aborted: {match.record.detail}")
    if commentary:
        click.echo("\n".join(match.rules.commentary()).encode())
    return result
