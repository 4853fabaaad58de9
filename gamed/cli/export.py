"""`gamed export`: every stored match, streamed."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

import click

from gamed import games
from gamed.cli.common import as_cell, data_options, output
from gamed.cli.stored import check_arena, opened, progress
from gamed.core import record_json
from gamed.core.record import Record, Status
from gamed.net import json_codec
from gamed.store import reads, rows
from gamed.tournaments import storage
from gamed.util.wording import nearest

Records = Iterator[tuple[Record, bool]]
"""Each with whether its result counts, which after a tournament's --redo it may not."""

_MATCH_COLUMNS = ("id", "arena", "game", "status", "rated", "started", "ended", "turns")
_SEAT_COLUMNS = ("seat", "name", "kind", "rank", "reason", "detail")


def _jsonl(records: Records, out: BinaryIO) -> None:
    for record, counted in records:
        out.write(
            json_codec.line(record_json.with_moves(record, operator=True) | {"counted": counted})
        )


def _csv(records: Records, out: BinaryIO) -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow([*_MATCH_COLUMNS, *_SEAT_COLUMNS, "counted", "replaced", "version_hash"])
    for record, counted in records:
        match = record_json.summary(record)
        for seat in match["players"]:
            cells = [match[key] for key in _MATCH_COLUMNS] + [seat[key] for key in _SEAT_COLUMNS]
            cells += [counted, record.replaced, record_json.short_version(seat["version_hash"])]
            writer.writerow(map(as_cell, cells))
    text.detach()


def _own_format(name: str, records: Records, out: BinaryIO) -> None:
    """The matches that count, of the games that have this format."""
    stored = fitting = 0
    for record, counted in records:
        formats = games.load(record.game).formats if record.game in games.names() else {}
        stored += 1
        fitting += name in formats
        if name in formats and counted:
            out.write(formats[name](record).encode())
    if stored and not fitting:
        raise click.ClickException(f"none of the matches is of a game that has the format {name}")


_FORMATS: dict[str, Callable[[Records, BinaryIO], None]] = {"jsonl": _jsonl, "csv": _csv}


@click.command("export")
@data_options
@click.option(
    "--format",
    "form",
    metavar="FORMAT",
    help="jsonl has each match whole, and csv a row for each seat. A game may add others, such "
    "as sgf and pgn.  [default: by FILE, or jsonl]",
)
@click.option("-o", "--output", "path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--arena", metavar="NAME", help="Only this arena's matches.")
def export_command(folder: Path, form: str | None, path: Path | None, arena: str | None) -> None:
    """Write out the stored matches, the oldest first."""
    suffix = path.suffix[1:].lower() if path else ""
    formats = dict(_FORMATS)
    if (form or suffix or "jsonl") not in formats:
        for game in map(games.load, games.names()):
            formats |= {name: partial(_own_format, name) for name in game.formats}
    form = form or (suffix if suffix in formats else "jsonl")
    if form not in formats:
        raise click.UsageError(f"unknown format {form}; {nearest(form, formats)}")
    with opened(folder) as db, output(path, folder) as out, progress() as bar:
        check_arena(db, arena)
        counted_in = cache(partial(storage.counted, db))
        task = bar.add_task("Exporting", total=reads.count(db))

        def records() -> Records:
            for match, seated, log in reads.every_match(db, form != "csv", arena):
                bar.update(task, completed=match["sequence"])
                record = rows.with_log(rows.to_record(match, seated), log["data"] if log else None)
                if record.fixture:
                    yield record, record.id in counted_in(record.fixture.tournament)
                else:
                    yield record, record.status is Status.FINISHED

        formats[form](records(), out)
