"""`gamed export`, which writes out the stored matches without holding them all in memory."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

import click

from gamed import games
from gamed.cli.options import data_options
from gamed.cli.output import csv_cell, open_output
from gamed.cli.progress import progress_bar
from gamed.cli.store_access import check_arena, open_database
from gamed.core import record_json
from gamed.core.record import Record, Status
from gamed.net import json_codec
from gamed.store import reads, rows
from gamed.tournaments import storage
from gamed.util.wording import nearest

Records = Iterator[tuple[Record, bool]]
"""Each record, with whether its result counts. After a tournament's --redo, it may not."""

_MATCH_COLUMNS = ("id", "arena", "game", "status", "rated", "started", "ended", "turns")
_SEAT_COLUMNS = ("seat", "name", "kind", "rank", "reason", "detail")
_LATER_COLUMNS = ("counted", "replaced", "version_hash", "version", "purpose")


def _write_jsonl(records: Records, out: BinaryIO, *, operator: bool) -> None:
    for record, counted in records:
        out.write(
            json_codec.line(
                record_json.with_moves(record, operator=operator) | {"counted": counted}
            )
        )


def _write_csv(records: Records, out: BinaryIO) -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow([*_MATCH_COLUMNS, *_SEAT_COLUMNS, *_LATER_COLUMNS])
    for record, counted in records:
        match = record_json.summary(record)
        for seat in match["players"]:
            cells = [match[key] for key in _MATCH_COLUMNS] + [seat[key] for key in _SEAT_COLUMNS]
            cells += [counted, record.replaced, record_json.short_version(seat["version_hash"])]
            writer.writerow(map(csv_cell, [*cells, seat["version"], record.purpose]))
    text.detach()


def _write_game_format(name: str, records: Records, out: BinaryIO) -> None:
    """Write the matches that count in one of the games' own formats. Skip games that lack it."""
    stored = with_format = 0
    for record, counted in records:
        formats = games.load(record.game).formats if record.game in games.names() else {}
        stored += 1
        if name in formats:
            with_format += 1
            if counted:
                out.write(formats[name](record).encode())
    if stored and not with_format:
        raise click.ClickException(f"none of the matches is of a game that has the format {name}")


@click.command("export")
@data_options
@click.option(
    "--format",
    "format_name",
    metavar="FORMAT",
    help="jsonl has each match whole, and csv a row for each seat. A game may add others, such "
    "as sgf and pgn.  [default: by FILE, or jsonl]",
)
@click.option("-o", "--output", "path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--arena", metavar="NAME", help="Only this arena's matches.")
@click.option(
    "--public", is_flag=True, help="Leave out stderr, and the matches of checks and marks."
)
def export_command(
    folder: Path, format_name: str | None, path: Path | None, arena: str | None, public: bool
) -> None:
    """Write out the stored matches, the oldest first."""
    suffix = path.suffix[1:].lower() if path else ""
    formats: dict[str, Callable[[Records, BinaryIO], None]] = {
        "jsonl": partial(_write_jsonl, operator=not public),
        "csv": _write_csv,
    }
    # Loading every game is slow, so it is done only if the format may be one of theirs.
    if (format_name or suffix or "jsonl") not in formats:
        for game in map(games.load, games.names()):
            formats |= {name: partial(_write_game_format, name) for name in game.formats}
    if not format_name:
        format_name = suffix if suffix in formats else "jsonl"
    if format_name not in formats:
        raise click.UsageError(f"unknown format {format_name}; {nearest(format_name, formats)}")
    with open_database(folder) as db, open_output(path, folder) as out, progress_bar() as bar:
        check_arena(db, arena)
        counts_in = cache(partial(storage.counted, db))
        task = bar.add_task("Exporting", total=reads.match_count(db))

        def records() -> Records:
            for match, seats, log in reads.every_match(db, format_name != "csv", arena):
                bar.update(task, completed=match["sequence"])
                record = rows.with_log(rows.to_record(match, seats), log["data"] if log else None)
                if public and record.private_to is not None:
                    continue
                if record.fixture:
                    yield record, counts_in(record.fixture.tournament)(record)
                else:
                    yield record, record.status is Status.FINISHED

        formats[format_name](records(), out)
