"""Turning a format's scores into a tournament's page, with ratings and places."""

import math
from collections.abc import Callable
from typing import cast

from gamed.core.record import Outcome
from gamed.tournaments import elo
from gamed.tournaments.formats.base import Merit, TournamentFormat
from gamed.tournaments.page import CrossTable, Page, StandingsRow
from gamed.tournaments.scores import PairTotals
from gamed.tournaments.stored import Scoring, State, StoredTournament

_LARGEST_CROSS_TABLE = 64
_MOST_RESULTS_IN_A_CELL = 6


def make_page(tournament: TournamentFormat, state: State) -> Page:
    return snapshot(tournament, state)()


def snapshot(tournament: TournamentFormat, state: State) -> Callable[[], Page]:
    """Copy the figures as they are now, and return a function that finishes the page.

    That function fits the ratings, which is slow for many entrants. It touches nothing that a later
    result changes, so it may run in a thread while the tournament goes on.
    """
    stored, scores, names = tournament.stored, tournament.scores, tournament.names
    page: Page = {
        "name": stored.name,
        "game": stored.game,
        "format": stored.format,
        "state": state,
        "planned": max(tournament.planned, scores.matches),
        "matches": scores.matches,
        "unplayed": len(tournament.unplayed_slots),
        "to_retry": 0 if state is State.FINISHED else tournament.to_retry,
        "repeats": scores.repeats,
        "faults": {
            names[number]: dict(sorted(faults.items()))
            for number, faults in sorted(scores.faults.items())
        },
        "cross_table": cross_table(tournament),
        "bracket": None,
        "standings": [_row(tournament, number) for number in range(len(names))],
    }
    tournament.add_to_page(page)
    if scores.attendance.absences:
        for number, row in enumerate(page["standings"]):
            row["walkovers"] = scores.attendance.walkovers[number]
            row["absences"] = scores.attendance.absences[number]
            row["absent"] = scores.attendance.never_came(number)
    merit, totals = tournament.merit(), scores.pair_totals.copy()
    without_repeats = scores.pair_totals_without_repeats.copy() if scores.repeats else None

    def finish() -> Page:
        rows = page["standings"]
        ratings, errors = _fit_ratings(totals, len(rows), stored.table_size)
        if without_repeats is not None:  # A repeated match is no new evidence.
            _, errors = _fit_ratings(without_repeats, len(rows), stored.table_size)
        for row, rating, error in zip(rows, ratings, errors, strict=True):
            row["elo"] = round(rating, 1) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
            row["elo_error"] = round(error, 1)
        page["standings"] = _placed(rows, merit, stored.scoring) + _withdrawn_rows(stored, rows)
        return page

    return finish


def for_operator(page: Page, stored: StoredTournament) -> Page:
    """A copy of the page with what the web port never shows.

    That is each student's id and lateness, and the whole cause for each entrant that was left out.
    """
    entrants = {entrant.name: entrant for entrant in stored.entrants}
    has_students = any(entrant.student_id for entrant in stored.entrants)
    rows = [row.copy() for row in page["standings"]]
    for row in rows:
        entrant = entrants[row["name"]]
        if entrant.withdrawn:
            row["withdrawn"] = entrant.withdrawn
        if has_students:
            row["student_id"], row["late"] = entrant.student_id, entrant.late
    return {**page, "standings": rows}


def cross_table(tournament: TournamentFormat, *, whole: bool = False) -> CrossTable | None:
    """Each entrant's points against each other. A large table is left out unless `whole`."""
    names, scores = tournament.names, tournament.scores
    if len(names) > _LARGEST_CROSS_TABLE and not whole:
        return None
    table: CrossTable = {name: {} for name in names}
    for pair, (played, halves, _) in sorted(scores.pair_totals.items()):
        slots = scores.meetings[pair] if played <= _MOST_RESULTS_IN_A_CELL else []
        for (one, rival), won in ((pair, halves), (pair[::-1], 2 * played - halves)):
            table[names[one]][names[rival]] = {
                "played": played,
                "points": won / 2,
                "results": tournament.match_scores(slots, one, rival),
            }
    return table


def _blank_row(name: str) -> StandingsRow:
    return StandingsRow(
        place=0, name=name, played=0, wins=0, draws=0, losses=0, points=0, elo=0, elo_error=0
    )


def _row(tournament: TournamentFormat, number: int) -> StandingsRow:
    """An entrant's row, which has no place or rating yet."""
    outcomes, opponents = tournament.scores.outcomes[number], tournament.stored.table_size - 1
    return {
        **_blank_row(tournament.names[number]),
        "played": outcomes.total(),
        "wins": outcomes[Outcome.WIN],
        "draws": outcomes[Outcome.DRAW],
        "losses": outcomes[Outcome.LOSS],
        "points": round(tournament.scores.half_points[number] / 2 / opponents, 4),
    }


def _fit_ratings(
    totals: PairTotals, count: int, table_size: int
) -> tuple[list[float], list[float]]:
    """At a larger table, an entrant's results against all its opponents weigh as one match."""
    opponents = table_size - 1
    scores = {
        pair: (played / opponents, halves / 2 / opponents, squares / 4 / opponents)
        for pair, (played, halves, squares) in totals.items()
    }
    return elo.fit(count, scores) if count else ([], [])


def _placed(rows: list[StandingsRow], merit: Merit, scoring: Scoring) -> list[StandingsRow]:
    """The rows in order, with their places. Entrants with equal merit share a place."""
    absent_are_last = scoring is not Scoring.ORIGINAL
    keys = [
        (-math.inf,) if absent_are_last and row.get("absent") else merit(number, row)
        for number, row in enumerate(rows)
    ]
    order = sorted(range(len(rows)), key=keys.__getitem__, reverse=True)
    place_of: dict[tuple[float, ...], int] = {}
    for place, number in enumerate(order, 1):
        rows[number]["place"] = place_of.setdefault(keys[number], place)
    return [rows[number] for number in order]


def _withdrawn_rows(stored: StoredTournament, others: list[StandingsRow]) -> list[StandingsRow]:
    """Rows for the entrants that didn't play. They come last, with every column at zero."""
    columns = others[0] if others else _blank_row("")
    zeros = cast(StandingsRow, {key: False if key == "absent" else 0 for key in columns})
    return [
        {**zeros, "place": len(others) + 1, "name": entrant.name, "withdrawn": why.split(":")[0]}
        for entrant in stored.entrants
        if (why := entrant.withdrawn)
    ]
