"""A report for each entrant: how it did, its build log, and the reason for each of its losses."""

import re
from pathlib import Path
from textwrap import indent

from sqlalchemy import Connection

from gamed.core.accounts import folded
from gamed.core.record import Participant, Record
from gamed.core.record_text import evidence
from gamed.tournaments import storage
from gamed.tournaments.formats.base import TournamentFormat
from gamed.tournaments.page import Page, StandingsRow
from gamed.tournaments.stored import StoredEntrant
from gamed.util.text import listed, quoted, unique_name

_LONGEST_FILE_NAME = 200


def write(db: Connection, tournament: TournamentFormat, page: Page, folder: Path) -> int:
    """Write a text file for each entrant, and return how many there are."""
    folder.mkdir(parents=True, exist_ok=True)
    entrants = {entrant.name: entrant for entrant in tournament.stored.entrants}
    paths = _paths(folder, [row["name"] for row in page["standings"]])
    for row in page["standings"]:
        paths[row["name"]].write_text(_summary(tournament, entrants[row["name"]], row), "utf-8")
    counted = tournament.counted_ids()
    for record in storage.records(db, tournament.stored.name):
        for player in record.players:
            if record.id in counted and player.rank != 1:
                with paths[player.name].open("a", encoding="utf-8") as file:
                    file.write(_loss(record, player))
    return len(paths)


def _paths(folder: Path, names: list[str]) -> dict[str, Path]:
    """A safe file name for each entrant. They differ even where the disk ignores letter case."""
    paths, used = {}, set[str]()
    for name in names:
        stem = re.sub(r"[^\w-]", "_", name).encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
        stem = unique_name(stem, lambda candidate: folded(candidate) in used)
        used.add(folded(stem))
        paths[name] = folder / f"{stem}.txt"
    return paths


def _summary(tournament: TournamentFormat, entrant: StoredEntrant, row: StandingsRow) -> str:
    lines = [f"{entrant.name} in {tournament.stored.name}"]
    if entrant.withdrawn:
        lines.append(f"It did not play: {entrant.withdrawn}")
    elif tournament.why_unplayable():
        lines.append("It started, but the tournament couldn't be played without the others.")
    else:
        lines.append(
            f"Place {row['place']} of {len(tournament.names)}, with {row['points']:g} points: "
            f"{row['wins']} won, {row['draws']} drawn and {row['losses']} lost."
        )
    if entrant.log.strip():
        lines += ["", "Its log:", quoted(entrant.log)]
    return "\n".join(lines) + "\n"


def _loss(record: Record, player: Participant) -> str:
    others = listed([name for name in record.names if name != player.name])
    lines = [f"{player.reason}: {player.detail}"]
    if player.fault:
        lines += evidence(player.fault, operator=True)
    why = indent("\n".join(lines), "  ")
    return f"\nLost against {others} at turn {record.turns}, in match {record.id}\n{why}\n"
