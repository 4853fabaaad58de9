"""A tournament in words, for the terminal and the console."""

import math
from datetime import timedelta
from typing import Any

from gamed.tournaments.ledger import Ledger
from gamed.tournaments.stored import Format, State
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.text import columns, excerpt, plural, quoted

_LARGEST_CROSS_TABLE = 16


def preview(event: TournamentConfig, ledger: Ledger, room: int) -> str:
    """Who plays, how many matches that is, and the longest that they can take."""
    charter = ledger.charter
    lines = [
        f"{entry.name} is left out: {excerpt(entry.withdrawn, 500)}\n{quoted(entry.log, 3)}".strip()
        for entry in charter.entries
        if entry.withdrawn
    ]
    room = min(room, ledger.planned)
    longest = event.longest_match() * math.ceil(ledger.planned / max(1, room))
    takes = (
        f"at most {timedelta(seconds=math.ceil(longest))}"
        if longest < 1e12
        else "with no time limit"
    )
    count = "up to " * bool(charter.sprt) + plural(ledger.planned, "match")
    if charter.format is Format.KNOCKOUT:
        count += " before tie-breaks"
    lines.append(
        f"{event.name}: {len(ledger.names)} entrants, {count}, {room} at a time"
        + (f", {takes}." if longest and not charter.sprt else ".")
    )
    return "\n".join(lines)


def standings(page: dict[str, Any], most: int | None = None) -> str:
    rows = page["standings"][:most]
    extra = ["buchholz"] * ("buchholz" in rows[0])
    table: list[list[Any]] = [
        ["place", "name", "points", *extra, "played", "wins", "draws", "losses", "elo", ""]
    ]
    table += [
        [
            row["place"],
            row["name"],
            f"{round(row['points'], 2):g}",
            *(f"{row[key]:g}" for key in extra),
        ]
        + [row[key] for key in ("played", "wins", "draws", "losses")]
        + [row.get("withdrawn") or _elo(row), _attendance(row)]
        for row in rows
    ]
    lines = [columns(table)]
    if test := page.get("sprt"):
        second = next(row["name"] for row in rows if row["name"] != test["first"])
        lead = f"{test['elo']:+.1f} ±{test['elo_error']:.1f} Elo"
        lines.append(f"{test['first']} against {second}: {lead}")
        lines.append(
            f"SPRT of {test['elo0']:g} against {test['elo1']:g} Elo: {test['verdict']} "
            f"(LLR {test['llr']}, between {test['lower']} and {test['upper']})"
        )
    for row in rows if most is None or test else ():
        if faults := page["faults"].get(row["name"]):
            counts = ", ".join(f"{reason} {count}" for reason, count in faults.items())
            lines.append(f"Faults of {row['name']}: {counts}")
    if page["repeats"]:
        lines.append(
            f"{page['repeats']} of the matches repeated an earlier one move for move. "
            "They count in the points, and not in the error bars or a test."
        )
    if page["unplayed"]:
        lines.append(f"Unplayed matches: {page['unplayed']}.")
    if page["to_retry"]:
        lines.append(
            f"The host failed {plural(page['to_retry'], 'match')}, so these places aren't final. "
            "Run the tournament again to play what is missing."
        )
    return "\n".join(lines)


def _attendance(row: dict[str, Any]) -> str:
    if row.get("absent"):
        return "absent"
    counts = {noun: row.get(f"{noun}s", 0) for noun in ("walkover", "absence")}
    return ", ".join(plural(count, noun) for noun, count in counts.items() if count)


def _elo(row: dict[str, Any]) -> str:
    return f"{round(row['elo']):+} ±{row['elo_error']:.0f}" if row["played"] else "-"


def progress(page: dict[str, Any]) -> str:
    """Nothing, once it is finished."""
    if page["state"] is State.FINISHED:
        return ""
    planned = "" if "sprt" in page else f" of {page['planned']}"
    state = "is paused" if page.get("paused") else "isn't finished"
    return f"{page['name']} {state}. Matches so far: {page['matches']}{planned}."


def cross_rows(page: dict[str, Any], table: dict[str, Any]) -> list[list[Any]]:
    names = [row["name"] for row in page["standings"] if "withdrawn" not in row]
    return [
        [
            name,
            *(
                f"{table[name][other]['points']:g}" if other in table[name] else ""
                for other in names
            ),
        ]
        for name in names
    ]


def _tie_outcome(tie: dict[str, Any]) -> str:
    if tie["walkover"]:
        absent = tie["absent"]
        return f"walkover, {absent[0]} was absent" if len(absent) == 1 else "both were absent"
    won = sum(result["score"] for result in tie["results"])
    return f"{won:g} to {len(tie['results']) - won:g}"


def pairings(page: dict[str, Any]) -> str:
    """The bracket, or the cross table if it fits a terminal."""
    if page["bracket"]:
        return "\n".join(
            f"Round {number}: {' v '.join(tie['names'])}, {_tie_outcome(tie)}"
            for number, ties in enumerate(page["bracket"], 1)
            for tie in ties
            if tie["results"] or tie["walkover"]
        )
    if not page["cross_table"] or not 2 < len(page["cross_table"]) <= _LARGEST_CROSS_TABLE:
        return ""
    rows = cross_rows(page, page["cross_table"])
    numbers = range(1, len(rows) + 1)
    numbered = ([n, *(cell or "." for cell in row)] for n, row in zip(numbers, rows, strict=True))
    return columns([["", "points against", *numbers], *numbered])
