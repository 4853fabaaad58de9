"""A ledger as JSON data, for the terminal, the exports and the web page."""

import math
from collections.abc import Callable
from typing import Any

from gamed.tournaments import elo, places
from gamed.tournaments.ledger import Ledger, Slot, Sums, Tie
from gamed.tournaments.sprt import estimate
from gamed.tournaments.stored import Format, Scoring, State

_LARGEST_CROSS_TABLE = 64
_RESULTS_IN_A_CELL = 6
_COLUMNS = ("name", "played", "wins", "draws", "losses", "points", "elo", "elo_error")

Row = dict[str, Any]


def snapshot(ledger: Ledger, state: State) -> Callable[[], Row]:
    """Copy the figures. What this returns works out the rest, and may do that in a thread."""
    charter, names, opponents = ledger.charter, ledger.names, ledger.charter.table_size - 1
    sums = ledger.sums.copy(), ledger.distinct_sums.copy() if ledger.repeats else None
    rows: list[Row] = [
        {"name": name, "played": sum(outcomes)}
        | dict(zip(("wins", "draws", "losses"), outcomes, strict=True))
        | {"points": round(halves / 2 / opponents, 4)}
        for name, outcomes, halves in zip(names, ledger.outcomes, ledger.halves, strict=True)
    ]
    if charter.format is Format.SWISS:
        tie_breaks = [{"buchholz": score} for score in places.buchholz(ledger)]
    else:
        tie_breaks = [{} for _ in names]
    attendance = [_attendance(ledger, number) for number in range(len(names))]
    progress = places.knockout_progress(ledger)
    figures: Row = {
        "name": charter.name,
        "game": charter.game,
        "format": charter.format,
        "state": state,
        "planned": max(ledger.planned, ledger.matches),
        "matches": ledger.matches,
        "unplayed": ledger.unplayed,
        "to_retry": 0 if state is State.FINISHED else ledger.to_retry,
        "repeats": ledger.repeats,
        "faults": {
            names[one]: dict(sorted(own.items())) for one, own in sorted(ledger.faults.items())
        },
        "cross_table": cross_table(ledger),
        "bracket": bracket(ledger),
    }
    if ledger.sprt and charter.playable:
        lower, upper = ledger.sprt.bounds()
        figures["sprt"] = ledger.sprt.model_dump() | {
            "first": names[0],
            "verdict": ledger.verdict or "undecided",
            "llr": round(ledger.sprt.llr(ledger.pairs), 2),
            "lower": round(lower, 2),
            "upper": round(upper, 2),
            "pairs": ledger.pairs[:],
            **dict(zip(("elo", "elo_error"), estimate(ledger.pairs), strict=True)),
        }

    def fit(own: Sums) -> tuple[list[float], list[float]]:
        scores = {
            pair: (count / opponents, halves / 2 / opponents, squares / 4 / opponents)
            for pair, (count, halves, squares) in own.items()
        }
        return elo.fit(len(names), scores) if names else ([], [])

    def finish() -> Row:
        ratings, errors = fit(sums[0])
        errors = errors if sums[1] is None else fit(sums[1])[1]
        for row, rating, error in zip(rows, ratings, errors, strict=True):
            row |= {"elo": round(rating, 1) + 0.0, "elo_error": round(error, 1)}
        for row, tie_break, attended in zip(rows, tie_breaks, attendance, strict=True):
            row |= tie_break | attended

        def merit(number: int) -> tuple[float, ...]:
            row = rows[number]
            if row.get("absent") and charter.scoring is not Scoring.ORIGINAL:
                return (-math.inf,)
            if charter.format is Format.GAUNTLET:  # The first plays more matches than the others.
                return (row["elo"],)
            return *progress[number], row["points"], row.get("buchholz", 0), row["elo"]

        ordered, shared = sorted(range(len(rows)), key=merit, reverse=True), dict[Any, int]()
        table = [
            {"place": shared.setdefault(merit(number), place), **rows[number]}
            for place, number in enumerate(ordered, 1)
        ]
        blank = dict.fromkeys(rows[0] if rows else _COLUMNS, 0) | {"place": len(rows) + 1}
        if "absent" in blank:
            blank["absent"] = False
        table += [
            {"place": 0} | blank | {"name": entry.name, "withdrawn": entry.withdrawn.split(":")[0]}
            for entry in charter.entries
            if entry.withdrawn
        ]
        return figures | {"standings": table}

    return finish


def _attendance(ledger: Ledger, number: int) -> Row:
    """An entrant's figures on absence. They are left out if everyone came to every match."""
    attendance = ledger.attendance
    if not attendance.absences:
        return {}
    return {
        "walkovers": attendance.walkovers[number],
        "absences": attendance.absences[number],
        "absent": attendance.never_came(number),
    }


def _results(ledger: Ledger, slots: list[Slot], one: int | None, other: int | None) -> list[Row]:
    return [
        {"id": ledger.results[ledger.key(slot)].id, "score": halves / 2}
        for slot in sorted(slots, key=lambda slot: (*slot[:2], slot.seats[0] != one, slot.seats))
        if (halves := ledger.halves_won(slot, one, other)) is not None
    ]


def cross_table(ledger: Ledger, *, whole: bool = False) -> dict[str, dict[str, Row]] | None:
    """Each entrant's points against each other. A large one is left out unless `whole`."""
    names = ledger.names
    if len(names) > _LARGEST_CROSS_TABLE and not whole:
        return None
    table: dict[str, dict[str, Row]] = {name: {} for name in names}
    for pair, (count, halves, _) in sorted(ledger.sums.items()):
        slots = ledger.meetings[pair] if count <= _RESULTS_IN_A_CELL else []
        for (one, other), won in ((pair, halves), (pair[::-1], 2 * count - halves)):
            results = _results(ledger, slots, one, other)
            table[names[one]][names[other]] = {
                "played": count,
                "points": won / 2,
                "results": results,
            }
    return table


def bracket(ledger: Ledger) -> list[list[Row]] | None:
    def name(side: int | None) -> str | None:
        return None if side is None else ledger.names[side]

    def describe(round_: int, place: int, tie: Tie) -> Row:
        absent = [side for side in tie.entrants if ledger.attendance.missed_round(round_, side)]
        # If neither came, the higher seed stays in the draw, but it has won nothing.
        nobody_won = len(absent) == 2 and ledger.charter.scoring is not Scoring.ORIGINAL
        return {
            "names": list(map(name, tie.sides)),
            "winner": None if nobody_won else name(ledger.winners.get((round_, place))),
            "results": _results(ledger, tie.slots, *tie.sides),
            "absent": list(map(name, absent)),
            "walkover": bool(absent) and (round_, place) in ledger.winners,
            "waiting": tie.waiting,
        }

    return [
        [describe(round_, place, tie) for place, tie in enumerate(ties)]
        for round_, ties in enumerate(ledger.bracket)
    ] or None
