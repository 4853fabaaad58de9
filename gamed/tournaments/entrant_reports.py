"""A file for each entrant: how it did, its build log, and why it lost each match that it lost."""

import re
from pathlib import Path
from textwrap import indent
from typing import Any

from sqlalchemy import Connection

from gamed.core.accounts import folded
from gamed.core.record import Participant, Record
from gamed.core.record_text import evidence
from gamed.tournaments import archive
from gamed.tournaments.ledger import Ledger
from gamed.util.text import listed, quoted, unique_name


def _loss(record: Record, player: Participant) -> str:
    others = listed([name for name in record.names if name != player.name])
    lines = [f"{player.reason}: {player.detail}"]
    lines += evidence(player.fault, operator=True) if player.fault else ()
    why = indent("\n".join(lines), "  ")
    return f"\nLost against {others} at turn {record.turns}, in match {record.id}\n{why}\n"


def write(db: Connection, ledger: Ledger, page: dict[str, Any], folder: Path) -> int:
    """Write the files, and return how many."""
    folder.mkdir(parents=True, exist_ok=True)
    entries = {entry.name: entry for entry in ledger.charter.entries}
    paths: dict[str, Path] = {}
    stems: set[str] = set()
    for row in page["standings"]:
        entry = entries[row["name"]]
        stem = re.sub(r"[^\w-]", "_", entry.name).encode()[:200].decode(errors="ignore")
        stem = unique_name(stem, lambda wish: folded(wish) in stems)
        stems.add(folded(stem))
        lines = [f"{entry.name} in {page['name']}"]
        if entry.withdrawn:
            lines.append(f"It did not play: {entry.withdrawn}")
        elif not ledger.charter.playable:
            lines.append("It started, but the tournament couldn't be played without the others.")
        else:
            lines.append(
                f"Place {row['place']} of {len(ledger.names)}, with {row['points']:g} points: "
                f"{row['wins']} won, {row['draws']} drawn and {row['losses']} lost."
            )
        if entry.log.strip():
            lines += ["", "Its log:", quoted(entry.log)]
        paths[entry.name] = folder / f"{stem}.txt"
        paths[entry.name].write_text("\n".join(lines) + "\n", "utf-8")
    counted = ledger.counted()
    for record in archive.records(db, ledger.charter.name):
        for player in record.players if record.id in counted else ():
            if player.rank != 1:
                with paths[player.name].open("a", encoding="utf-8") as file:
                    file.write(_loss(record, player))
    return len(paths)
