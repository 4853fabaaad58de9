"""`gamed tournament`: the group of commands, and `run`, which plays one with no daemon."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from twisted.internet.defer import Deferred

from gamed.cli import standalone
from gamed.cli.options import exit_on_bad_file, json_option
from gamed.cli.output import print_json
from gamed.cli.progress import showing_progress
from gamed.cli.scoreboard import Scoreboard
from gamed.cli.standings import (
    export_command,
    file_options,
    report_command,
    serve_command,
)
from gamed.cli.tournament_check import check_command, load_showing_progress
from gamed.engines.accounting import method as accounting
from gamed.tournaments import standings, standings_text, tournament_config
from gamed.tournaments.executors.interface import MatchExecutor

_SUMMARY = ("name", "matches", "unplayed", "repeats", "faults", "sprt", "standings")


@click.group("tournament", commands=[check_command, report_command, export_command, serve_command])
def tournament_command() -> None:
    """Run a tournament from a file, and look at its results."""


@tournament_command.command("run")
@file_options
@json_option
@click.option("--redo", metavar="NAME", multiple=True, help="Play this entrant's matches again.")
@click.option("--port", metavar="PORT", help="Show it in the browser, until you press Ctrl-C.")
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler, or local to start one.")
def run_command(
    file: Path,
    data_dir: Path | None,
    as_json: bool,
    redo: Sequence[str],
    port: str | None,
    cluster: str | None,
) -> None:
    """Play a tournament, or whatever is still missing of it."""
    folder = data_dir or tournament_config.default_results_folder(file)
    if cluster:
        try:
            from gamed.tournaments.executors.dask import DaskExecutor
        except ImportError:
            why = "--cluster needs Dask. In gamed's own folder, run: pip install '.[cluster]'"
            raise click.ClickException(why) from None

    async def main(host: standalone.Host) -> int:
        store = host.open_store(folder)
        tournaments = host.tournaments
        url = port and f"{host.serve_pages(port)}/tournament/{config.name}"
        scoreboard = Scoreboard(host.reactor, tournaments, config.name)
        executor: MatchExecutor = tournaments.local_executor(config)
        if cluster:
            executor = on_cluster = await DaskExecutor.connect(
                host.scheduler, store, config, cluster, scoreboard.say
            )
            on_cluster.workers.scheduler_lost.addErrback(
                lambda failure: host.fail(str(failure.value))
            )
        scoreboard.say(f"Checking {len(config.entrants)} entrants...")
        with showing_progress("Building and starting") as on_progress:
            runner = await tournaments.prepare(config, executor, redo, on_progress=on_progress)
        scoreboard.say(standings_text.preview(config, runner.format, runner.matches_at_once))
        if config.cores_for_a_match and not cluster:
            scoreboard.say(accounting.describe())
        if url:
            scoreboard.say(f"Watch it at {url}")
        host.reactor.addSystemEventTrigger("before", "shutdown", runner.process_is_ending)
        host.reactor.addSystemEventTrigger(
            "before", "shutdown", scoreboard.say_if_interrupted, runner
        )
        await scoreboard.follow(runner, Deferred.fromCoroutine(tournaments.run(runner)))
        page = await tournaments.page(config.name, fresh=True)
        assert page
        page = standings.for_operator(page, runner.format.stored)
        for failure in runner.failures:
            scoreboard.say(f"Unplayed: {failure}")
        if as_json:
            print_json({key: page.get(key) for key in _SUMMARY if key in page})
        else:
            click.echo(
                "\n\n".join(
                    filter(None, (standings_text.pairings(page), standings_text.standings(page)))
                )
            )
        report = f"gamed tournament report {file}" + (f" --data-dir {folder}" if data_dir else "")
        scoreboard.say(f"The matches are in {folder}. For each entrant's losses: {report}")
        if url:
            await Deferred()
        return bool(runner.failures)

    with exit_on_bad_file():
        config = load_showing_progress(file, folder, on_cluster=bool(cluster))
        sys.exit(int(standalone.run(main)))
