"""`gamed tournament`: checking one, and running it with no daemon."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from gamed import local
from gamed.cli.common import bad_files_end_it, json_option, load_config, print_json
from gamed.cli.scoreboard import Scoreboard
from gamed.cli.standings import (
    daemon_option,
    export_command,
    file_options,
    report_command,
    serve_command,
)
from gamed.cli.stored import opened
from gamed.core.scheduler import Scheduler
from gamed.core.text import plural
from gamed.core.timekeeper import Timekeeper
from gamed.engines import accounting
from gamed.store import reads
from gamed.store.database import FILE_NAME
from gamed.tournaments import archive, event, text
from gamed.tournaments.venue import Venue
from gamed.userfile import UserFile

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
    folder = data_dir or event.usual_folder(file)
    if cluster:
        try:
            from gamed.tournaments.cluster import Cluster
        except ImportError:
            why = "--cluster needs Dask. In gamed's own folder, run: pip install '.[cluster]'"
            raise click.ClickException(why) from None

    async def main(host: local.Host) -> int:
        store = host.open_store(folder)
        desk = host.desk
        url = port and f"{host.serve_pages(port)}/tournament/{planned.name}"
        board = Scoreboard(host.reactor, desk, planned.name)
        venue: Venue = desk.here(planned)
        if cluster:
            venue = far = await Cluster.open(host.scheduler, store, planned, cluster, board.say)
            far.crew.lost.addErrback(lambda failure: host.fail(str(failure.value)))
        board.say(f"Checking {len(planned.entrants)} entrants...")
        runner = await desk.prepare(planned, venue, redo)
        board.say(text.preview(planned, runner.ledger, runner.room))
        if planned.cores_for_a_match and not cluster:
            board.say(accounting.describe())
        if url:
            board.say(f"Watch it at {url}")
        host.reactor.addSystemEventTrigger("before", "shutdown", runner.halt)
        host.reactor.addSystemEventTrigger("before", "shutdown", board.sign_off, runner)
        await board.follow(runner, Deferred.fromCoroutine(desk.run(runner)))
        page = await desk.page(planned.name, fresh=True)
        assert page
        for failure in runner.failures:
            board.say(f"Unplayed: {failure}")
        if as_json:
            print_json({key: page[key] for key in _SUMMARY if key in page})
        else:
            click.echo("\n\n".join(filter(None, (text.pairings(page), text.standings(page)))))
        report = f"gamed tournament report {file}" + f" --data-dir {folder}" * bool(data_dir)
        board.say(f"The matches are in {folder}. For each entrant's losses: {report}")
        if url:
            await Deferred()
        return bool(runner.failures)

    with bad_files_end_it():
        planned = event.load(file, [folder], travels=bool(cluster))
        sys.exit(int(local.run(main)))


@tournament_command.command("check")
@click.argument("file", type=click.Path(path_type=Path))
@daemon_option
def check_command(file: Path, config: Path | None) -> None:
    """Validate a tournament's file, without building or playing anything."""
    with bad_files_end_it():
        planned = (
            _as_daemon(file, config) if config else event.load(file, [event.usual_folder(file)])
        )
    each = plural(planned.matches_per_pairing, "match")
    terms = (
        f"SPRT, up to {each}" if planned.keys.sprt else f"{planned.keys.format}, {each} a pairing"
    )
    terms += ", with openings" * bool(planned.openings)
    click.echo(f"{file} is valid: {planned.game.title}, {terms}")
    for entrant in planned.entrants:
        click.echo(f"  {entrant.name}{f': {entrant.fault}' if entrant.fault else ''}")


def _as_daemon(file: Path, config: Path) -> event.Event:
    """Read the file as the daemon with this config would."""
    loaded, scheduler, begun = load_config(config), Scheduler(Timekeeper(Clock())), None
    folder = loaded.sections.data_dir
    for name, own in loaded.arenas.items():
        scheduler.add_arena(name, own.game, own.settings)
    if (folder / FILE_NAME).exists():
        with opened(folder) as db:
            scheduler.accounts.load(reads.token_hashes(db))
            begun = archive.begun(db, event.name_of(UserFile(file)))
    return event.load(file, [config, folder], scheduler.arenas, begun=begun)
