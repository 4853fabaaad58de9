"""What a tournament keeps from its earlier runs, including runs by gamed 0.2.

A finished tournament keeps the places that it announced, and so the rules that gave them, until
it is given more matches to play. An unfinished one carries on under the current rules.
"""

from msgspec.structs import replace

from gamed.tournaments import pairings
from gamed.tournaments.formats import make_format
from gamed.tournaments.formats.knockout import Knockout
from gamed.tournaments.results import MatchResult
from gamed.tournaments.stored import FormatName, Scoring, StoredTournament


def upgrade(stored: StoredTournament, results: dict[str, MatchResult], finished: bool) -> None:
    """Fill in what gamed 0.2 didn't store of a tournament."""
    if stored.format is FormatName.KNOCKOUT:
        knockout = Knockout(replace(stored, scoring=Scoring.ORIGINAL), results)
        knockout.catch_up(finished=True)
        stored.kept_winners = _winners_built_on(knockout)
    if finished:
        stored.scoring = Scoring.ORIGINAL


def _winners_built_on(knockout: Knockout) -> dict[str, str]:
    """The winners of the ties that led to a later tie which has begun.

    gamed 0.2 decided a tie even if the host had failed some of its matches. To play those now
    could send the other side through, and so undo the matches that followed.
    """
    bracket, entrants = knockout.bracket, knockout.stored.playing_entrants
    draw = pairings.bracket(len(entrants))
    redone = [at for at, side in enumerate(draw) if side is not None and entrants[side].redoing]
    kept = {}
    for round_, ties in enumerate(bracket):
        for place, tie in enumerate(ties):
            # Each round halves the number of ties, and so the index of a winner's next tie.
            later_ties = (
                later[place >> step] for step, later in enumerate(bracket[round_ + 1 :], 1)
            )
            later_slots = (slot for later in later_ties for slot in later.slots)
            built_on = any(map(knockout.results.is_settled, later_slots))
            # An interrupted --redo has also left gaps, and those are meant to be played.
            being_redone = any(at >> (round_ + 1) == place for at in redone)
            if tie.slots and tie.winner is not None and built_on and not being_redone:
                kept[knockout.results.key(tie.slots[0])] = knockout.names[tie.winner]
    return kept


def carry_over(
    old: StoredTournament, new: StoredTournament, results: dict[str, MatchResult]
) -> None:
    """Copy to a new run what still holds of the stored one.

    The matches that the host failed are left out, so that they are tried again. The exception is
    a test that reached its verdict without them.
    """
    new.kept_winners, new.out_of_bracket = old.kept_winners, old.out_of_bracket
    finished_by_old_rules = old.scoring is Scoring.ORIGINAL
    if old.sprt:
        before = make_format(old, results)
        before.catch_up(finished_by_old_rules)
        if before.verdict:
            new.host_failed = list(map(before.results.key, before.unplayed_slots))
    if finished_by_old_rules and make_format(new, results).catch_up(finished=False):
        new.scoring = old.scoring
