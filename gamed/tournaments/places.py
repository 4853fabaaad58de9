"""What decides an entrant's place besides its points: Buchholz, and the round that it reached."""

from gamed.tournaments.ledger import Ledger
from gamed.tournaments.stored import Scoring


def buchholz(ledger: Ledger) -> list[float]:
    """Each entrant's Buchholz score, as FIDE's tie-break rules (C.07, March 2026) define it.

    It is the sum, over the rounds, of the opponent's points. A round that wasn't played counts
    the entrant's own points in their place, up to a limit. For a walkover, the limit is the points
    of the scheduled opponent. For a bye, it is what drawing every round would give.
    """
    points = [halves / 2 for halves in ledger.halves]
    scores = [0.0] * len(points)
    if ledger.charter.scoring is Scoring.ORIGINAL:
        for one, other in ledger.sums:
            scores[one] += points[other]
            scores[other] += points[one]
        return scores
    all_drawn = len(ledger.swiss_tables) * ledger.charter.matches_per_pairing / 2
    for round_, tables in enumerate(ledger.swiss_tables):
        for table in tables:
            if len(table) == 1:
                scores[table[0]] += min(points[table[0]], all_drawn)
                continue
            unplayed = ledger.attendance.never_met(round_, table)
            for one, other in (table, table[::-1]):
                scores[one] += min(points[one], points[other]) if unplayed else points[other]
    return scores


def knockout_progress(ledger: Ledger) -> list[tuple[int, bool]]:
    """For each entrant, the round that it reached, and whether it didn't miss its last tie.

    When both sides miss a tie, the higher seed stays in the draw. It has reached nothing by that,
    unless it goes on to win a tie.
    """
    progress = [(0, True)] * len(ledger.names)
    counts_absence = ledger.charter.scoring is not Scoring.ORIGINAL
    for round_, ties in enumerate(ledger.bracket):
        for place, tie in enumerate(ties):
            for side in tie.entrants:
                if counts_absence and ledger.attendance.missed_round(round_, side):
                    progress[side] = progress[side][0], False
                elif ledger.winners.get((round_, place)) == side:
                    progress[side] = round_ + 1, True
    return progress
