"""Playing a format's schedule with made-up results, and no matches."""

import math
from random import Random

from gamed.core.rules import ranks
from gamed.tournaments import standings
from gamed.tournaments.formats import make_format
from gamed.tournaments.formats.base import PendingPairings
from gamed.tournaments.results import MatchResult
from gamed.tournaments.stored import FormatName, State, StoredEntrant, StoredTournament


def stored_tournament(count, form="round_robin", **keys):
    usual = {"table_size": 2, "matches_per_pairing": 2, "rounds": None, "sprt": None}
    entries = [StoredEntrant(name=f"e{number}", file_hashes={}) for number in range(count)]
    fixed = {"name": "cup", "game": "g", "settings": {}, "ponder": False, "openings_hash": ""}
    return StoredTournament(
        format=FormatName(form), seed="1", entrants=entries, **fixed, **usual | keys
    )


def by_number(slot):
    return ranks([-seat for seat in slot.seats])


def by_luck(slot):
    rng = Random(str(slot))
    return ranks([rng.randrange(3) for _ in slot.seats])


def _with_absent_last(placed, absent):
    return ranks([-math.inf if at in absent else -rank for at, rank in enumerate(placed)])


def play(stored, outcome=by_number, order=0, moves_hash=str, away=lambda slot: ()):
    tournament, slots = make_format(stored, {}), []
    for stage in tournament.stages():
        if isinstance(stage, PendingPairings):
            stage.accept(stage.compute())
            continue
        stage = list(stage)
        slots += stage
        for slot in Random(order).sample(stage, len(stage)):
            absent = tuple(at for at, one in enumerate(slot.seats) if one in away(slot))
            if len(absent) == len(slot.seats):
                tournament.give_up(slot, deserted=True)
                continue
            placed = _with_absent_last(outcome(slot), absent)
            tournament.record(slot, MatchResult("id", tuple(placed), moves_hash(slot), (), absent))
    return tournament, slots


def page(tournament):
    return standings.make_page(tournament, State.FINISHED)
