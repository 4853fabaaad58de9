"""What a tournament keeps from its earlier runs, including runs by gamed 0.2.

A finished tournament keeps the places that it announced, and so the rules that gave them, until
it is given more matches to play. An unfinished one carries on under the current rules.
"""

from msgspec.structs import replace

from gamed.tournaments import pairings
from gamed.tournaments.ledger import Ledger, Result
from gamed.tournaments.stored import Format, Scoring, StoredTournament


def upgrade(charter: StoredTournament, results: dict[str, Result], finished: bool) -> None:
    """Fill in what gamed 0.2 didn't store in a charter."""
    if charter.format is Format.KNOCKOUT:
        ledger = Ledger(replace(charter, scoring=Scoring.ORIGINAL), results)
        ledger.catch_up(finished=True)
        charter.kept_winners = _winners_built_on(ledger)
    if finished:
        charter.scoring = Scoring.ORIGINAL


def _winners_built_on(ledger: Ledger) -> dict[str, str]:
    """The winners of the ties that led to a later tie which has begun.

    gamed 0.2 decided a tie even if the host had failed some of its matches. To play those now
    could send the other side through, and so undo the matches that followed.
    """
    begun = {
        (round_, place)
        for round_, ties in enumerate(ledger.bracket)
        for place, tie in enumerate(ties)
        if any(map(ledger.is_settled, tie.slots))
    }
    draw, field = pairings.bracket(len(ledger.names)), ledger.charter.field
    redone = [at for at, side in enumerate(draw) if side is not None and field[side].redoing]
    kept = {}
    for (round_, place), winner in ledger.winners.items():
        slots = ledger.bracket[round_][place].slots
        later = range(1, len(ledger.bracket) - round_)
        built_on = any((round_ + step, place // 2**step) in begun for step in later)
        # An interrupted --redo has also left gaps, and those are meant to be played.
        being_redone = any(at // 2 ** (round_ + 1) == place for at in redone)
        if slots and built_on and not being_redone:
            kept[ledger.key(slots[0])] = ledger.names[winner]
    return kept


def carry_over(old: StoredTournament, new: StoredTournament, results: dict[str, Result]) -> None:
    """Copy to a new run's charter what still holds of the stored one.

    The matches that the host failed are left out, so that they are tried again. The exception is
    a test that reached its verdict without them.
    """
    new.kept_winners, new.out_of_bracket = old.kept_winners, old.out_of_bracket
    finished_by_old_rules = old.scoring is Scoring.ORIGINAL
    if old.sprt:
        before = Ledger(old, results)
        before.catch_up(finished_by_old_rules)
        if before.verdict:
            new.host_failed = [before.key(slot) for slot in before.unplayed_slots]
    if finished_by_old_rules and Ledger(new, results).catch_up(finished=False):
        new.scoring = old.scoring
