"""`gamed verify`, which checks that the store is consistent. It may run beside a daemon."""

from itertools import chain
from pathlib import Path

import click

from gamed import games
from gamed.cli.options import data_options
from gamed.cli.progress import progress_bar
from gamed.cli.store_access import open_database
from gamed.store import checks, database, reads
from gamed.store.audit import audit
from gamed.store.layout import FILE_NAME
from gamed.tournaments import tally
from gamed.util.text import plural


@click.command("verify")
@data_options
def verify_command(folder: Path) -> None:
    """Replay the stored matches, work out the ladders again, and check submitted files."""
    problems = 0
    with open_database(folder) as db, progress_bar() as bar:
        checks.check_pages(folder / FILE_NAME, database.sqlite_connection(db))
        total = reads.match_count(db)
        task = bar.add_task("Verifying", total=total)
        for problem in chain(audit(db, games.load, lambda: bar.advance(task)), tally.audit(db)):
            problems += 1
            click.echo(problem)
    if problems:
        raise click.ClickException(f"{plural(problems, 'problem')} in {plural(total, 'match')}")
    click.echo(f"{plural(total, 'match')} verified, and the ladders agree with them.")
