"""`gamed tournament`: running one with no daemon, and its results."""

import csv
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from sqlalchemy import Connection
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from gamed import games, local
from gamed.cli.common import as_text, bad_files_end_it, json_option, load_config, output, print_json
from gamed.cli.scoreboard import Scoreboard
from gamed.cli.stored import opened
from gamed.core.scheduler import Scheduler
from gamed.core.settings import ARENA_NAME
from gamed.core.text import plural
from gamed.core.timekeeper import Timekeeper
from gamed.net import wire
from gamed.store import reads
from gamed.store.database import FILE_NAME
from gamed.tournaments import archive, event, handback, standings, text
from gamed.tournaments.ledger import Ledger
from gamed.tournaments.venue import Venue
from gamed.userfile import UserFile, data_folder

_SUMMARY = ("name", "matches", "unplayed", "repeats", "faults", "sprt", "standings")


@click.group("tournament")
def tournament_command() -> None:
    """Run a tournament from a file, and look at its results."""


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    path = click.Path(path_type=Path)
    help_text = "Where the results are kept.  [default: beside FILE, as its name and -results]"
    command = click.option("--data-dir", type=path, metavar="DIR", help=help_text)(command)
    return click.argument("file", type=path)(command)


_config_option = click.option(
    "-c", "--config", type=click.Path(path_type=Path), metavar="FILE", help="If it is a daemon's."
)


@tournament_command.command("run")
@_file_options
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
@_config_option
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


def _where(file: Path, data_dir: Path | None, config: Path | None) -> tuple[str, Path]:
    with bad_files_end_it():
        folder = data_dir or (data_folder(config) if config else event.usual_folder(file))
        by_name = (data_dir or config) and ARENA_NAME.fullmatch(str(file)) and not file.is_file()
        name = str(file) if by_name else event.name_of(UserFile(file))
    if not (data_dir or config or folder.exists()):
        raise click.ClickException(f"there is no {folder}. If a daemon ran it, add -c CONFIG.")
    return name, folder


def _stored(db: Connection, name: str) -> tuple[Ledger, dict[str, Any]]:
    found = archive.ledger(db, name)
    if not found:
        raise click.ClickException(f"{name} hasn't been run with this data folder")
    page = standings.snapshot(*found)()
    if note := text.progress(page):
        click.echo(note, err=True)
    return found[0], page


@tournament_command.command("report")
@_file_options
@_config_option
@click.option("-o", "--output", "target", type=click.Path(path_type=Path), metavar="DIR")
def report_command(
    file: Path, data_dir: Path | None, config: Path | None, target: Path | None
) -> None:
    """Write a file for each entrant, with its build log and its losses."""
    name, folder = _where(file, data_dir, config)
    target = target or Path(f"{name}-reports")
    with opened(folder) as db:
        try:
            count = handback.write(db, *_stored(db, name), target)
        except OSError as error:
            raise click.ClickException(f"{error.filename}: {error.strerror}") from None
    click.echo(f"Wrote {plural(count, 'report')} to {target}")


@tournament_command.command("export")
@_file_options
@_config_option
@click.option("--format", "form", type=click.Choice(["csv", "json"]), help="[default: csv]")
@click.option("-o", "--output", "target", type=click.Path(path_type=Path), metavar="FILE")
def export_command(
    file: Path, data_dir: Path | None, config: Path | None, form: str | None, target: Path | None
) -> None:
    """Write out the standings and the cross table."""
    name, folder = _where(file, data_dir, config)
    suffix = target.suffix[1:].lower() if target and not form else ""
    if suffix and any(suffix in games.load(own).formats for own in games.names()):
        why = f"this writes standings. For matches: gamed export --data-dir {folder} --arena {name}"
        raise click.UsageError(f"{why} -o {target}")
    with opened(folder) as db:
        ledger, page = _stored(db, name)
    cross = standings.cross_table(ledger, whole=True) or {}
    with output(target, folder) as out:
        if "json" in (form, suffix):
            out.write(wire.line(page | {"cross_table": cross}))
            return
        keys = [*page["standings"][0], "withdrawn"]
        against = {row[0]: row[1:] for row in text.cross_rows(page, cross)}
        lines = io.StringIO()
        unplayed = {"elo": None, "elo_error": None}
        shown = (row if row["played"] else row | unplayed for row in page["standings"])
        blank = [""] * len(against)
        rows = [[*map(row.get, keys), *against.get(row["name"], blank)] for row in shown]
        csv.writer(lines).writerows(map(as_text, row) for row in [[*keys, *against], *rows])
        out.write(lines.getvalue().encode())


@tournament_command.command("serve")
@_file_options
@click.option("--port", metavar="PORT", default="7180", show_default=True)
def serve_command(file: Path, data_dir: Path | None, port: str) -> None:
    """Show a tournament that isn't running in the browser, with its replays."""
    name, folder = _where(file, data_dir, None)
    with opened(folder) as db:
        _stored(db, name)

    async def main(host: local.Host) -> None:
        click.echo(f"See it at {host.serve_pages(port, folder)}/tournament/{name}")
        await Deferred()

    local.run(main)
