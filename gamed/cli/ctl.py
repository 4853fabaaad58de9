"""`gamed ctl`, which sends one command to a running daemon's console."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from gamed.cli.console_client import ConsoleClient
from gamed.cli.options import data_options


@click.command("ctl")
@data_options
@click.argument("words", metavar="COMMAND...", nargs=-1, required=True)
@click.option("--column", metavar="HEADING", help="For account import: the column of names.")
@click.option("--redo", metavar="NAME", multiple=True, help="For tournament start.")
def ctl_command(
    folder: Path, words: Sequence[str], column: str | None, redo: Sequence[str]
) -> None:
    """Send one command to the running daemon's console.

    For the commands: gamed ctl help
    """
    if any("\n" in word or "\r" in word for word in words):
        raise click.UsageError("a command is one line")
    words = list(words)
    if words[:2] == ["account", "import"] and len(words) in (3, 4):
        from gamed.cli.account_import import import_accounts

        import_accounts(folder, *map(Path, words[2:]), column=column)
        return
    if redo and len(words) != 3:
        raise click.UsageError("--redo goes with tournament start FILE; quote a name with spaces")
    if words[:2] == ["tournament", "start"] and len(words) == 3:
        # The daemon has a different working folder, so it needs the absolute path.
        is_file = os.path.isfile(words[2]) or re.search(r"/|\.ya?ml$", words[2])
        file = str(Path(words[2]).absolute()) if is_file else words[2]
        words[2:] = [file, *(f"--redo {name}" for name in redo)]
    if words[:2] == ["submission", "add"] and len(words) == 5 and "://" not in words[4]:
        words[4] = os.path.abspath(words[4])
    with closing(ConsoleClient(folder)) as console:
        try:
            for line in console.ask(" ".join(words)):
                click.echo(line)
        except KeyboardInterrupt:
            sys.exit(130)
