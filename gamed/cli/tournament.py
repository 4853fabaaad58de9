"""`gamed tournament`: checking one, and running it with no daemon."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import click
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from gamed.cli import standalone
from gamed.cli.options import exit_on_bad_file, json_option, load_config
from gamed.cli.output import print_json
from gamed.cli.scoreboard import Scoreboard
from gamed.cli.standings import (
    daemon_option,
    export_command,
    file_options,
    report_command,
    serve_command,
)
from gamed.cli.store_access import open_database
from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.engines.accounting import method as accounting
from gamed.store import reads
from gamed.store.layout import FILE_NAME
from gamed.tournaments import standings_text, storage, tournament_config
from gamed.tournaments.executors.interface import MatchExecutor
from gamed.util.reactor import Reactor
from gamed.util.text import plural
from gamed.util.user_file import UserFile

_SUMMARY = ("name", "matches", "unplayed", "repeats", "faults", "sprt", "standings")


@click.group("tournament", commands=[report_command, export_command, serve_command])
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
        runner = await tournaments.prepare(config, executor, redo)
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
        config = tournament_config.load(file, [folder], on_cluster=bool(cluster))
        sys.exit(int(standalone.run(main)))


@tournament_command.command("check")
@click.argument("file", type=click.Path(path_type=Path))
@daemon_option
def check_command(file: Path, config: Path | None) -> None:
    """Validate a tournament's file, without building or playing anything."""
    with exit_on_bad_file():
        if config:
            checked = _load_as_daemon(file, config)
        else:
            checked = tournament_config.load(file, [tournament_config.default_results_folder(file)])
    each = plural(checked.matches_per_pairing, "match")
    plan = (
        f"SPRT, up to {each}" if checked.keys.sprt else f"{checked.keys.format}, {each} a pairing"
    )
    if checked.openings:
        plan += ", with openings"
    click.echo(f"{file} is valid: {checked.game.title}, {plan}")
    for entrant in checked.entrants:
        click.echo(
            f"  {entrant.name}: {entrant.problem}" if entrant.problem else f"  {entrant.name}"
        )


def _load_as_daemon(file: Path, config_path: Path) -> tournament_config.TournamentConfig:
    """Read the file as the daemon with this config would, with its arenas and its accounts."""
    config, begun = load_config(config_path), None
    scheduler = Scheduler(Timekeeper(cast(Reactor, Clock())))  # No match is played on it.
    folder = config.sections.data_dir
    arenas = {
        name: Arena(scheduler, name, arena.game, arena.settings)
        for name, arena in config.arenas.items()
    }
    if (folder / FILE_NAME).exists():
        with open_database(folder) as db:
            scheduler.accounts.load(reads.token_hashes(db))
            begun = storage.load_if_begun(db, tournament_config.name_of(UserFile(file)))
    return tournament_config.load(file, [config_path, folder], arenas, begun=begun)
