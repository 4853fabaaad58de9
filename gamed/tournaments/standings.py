"""A ledger as JSON data, for the terminal, the exports and the web page."""

from collections.abc import Callable
from typing import Any

from gamed.tournaments import elo
from gamed.tournaments.charter import Format, State
from gamed.tournaments.ledger import Ledger, Slot, Sums
from gamed.tournaments.sprt import estimate

_LARGEST_CROSS_TABLE = 64
_RESULTS_IN_A_CELL = 6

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
    reached = {side: n for n, ties in enumerate(ledger.bracket) for t in ties for side in t.sides}
    reached |= {winner: round_ + 1 for (round_, _), winner in ledger.winners.items()}
    figures: Row = {
        "name": charter.name,
        "game": charter.game,
        "format": charter.format,
        "state": state,
        "planned": max(ledger.planned, ledger.matches),
        "matches": ledger.matches,
        "unplayed": ledger.unplayed,
        "repeats": ledger.repeats,
        "faults": {
            names[one]: dict(sorted(own.items())) for one, own in sorted(ledger.faults.items())
        },
        "cross_table": cross_table(ledger),
        "bracket": bracket(ledger),
    }
    if ledger.sprt:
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
        return elo.fit(len(names), scores)

    def finish() -> Row:
        ratings, errors = fit(sums[0])
        errors = errors if sums[1] is None else fit(sums[1])[1]
        for row, rating, error in zip(rows, ratings, errors, strict=True):
            row |= {"elo": round(rating, 1) + 0.0, "elo_error": round(error, 1)}
        if charter.format is Format.SWISS:
            for row in rows:
                row["buchholz"] = 0.0
            for one, other in sums[0]:
                rows[one]["buchholz"] += rows[other]["points"]
                rows[other]["buchholz"] += rows[one]["points"]

        def merit(number: int) -> tuple[float, ...]:
            row = rows[number]
            if charter.format is Format.GAUNTLET:  # The first plays more matches than the others.
                return (row["elo"],)
            return reached.get(number, 0), row["points"], row.get("buchholz", 0), row["elo"]

        ordered, places = sorted(range(len(rows)), key=merit, reverse=True), dict[Any, int]()
        table = [
            {"place": places.setdefault(merit(number), place), **rows[number]}
            for place, number in enumerate(ordered, 1)
        ]
        blank = dict.fromkeys(rows[0], 0) | {"place": len(rows) + 1}
        table += [
            {"place": 0} | blank | {"name": entry.name, "withdrawn": entry.withdrawn.split(":")[0]}
            for entry in charter.entries
            if entry.withdrawn
        ]
        return figures | {"standings": table}

    return finish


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

    return [
        [
            {
                "names": list(map(name, tie.sides)),
                "winner": name(ledger.winners.get((round_, place))),
                "results": _results(ledger, tie.slots, *tie.sides),
            }
            for place, tie in enumerate(ties)
        ]
        for round_, ties in enumerate(ledger.bracket)
    ] or None
