"""A ladder whose matches are decided by chance, with no engine and no store."""

from gamed.core.record import Fixture, Kind, Participant, Purpose, Record, Status
from gamed.tournaments.formats.ladder import Ladder
from gamed.tournaments.results import make_key
from gamed.tournaments.stored import FormatName, StoredEntrant, StoredTournament


def new_ladder(names, table_size=2):
    stored = StoredTournament(
        name="ladder",
        game="gomoku",
        settings={},
        format=FormatName.LADDER,
        table_size=table_size,
        matches_per_pairing=table_size,
        rounds=None,
        ponder=False,
        sprt=None,
        openings_hash="",
        seed="1",
        entrants=[StoredEntrant(name=name, file_hashes={}) for name in names],
    )
    return Ladder(stored, {})


def ladder_match(number, opening, seats, ranks, tournament="ladder"):
    """The record of a finished match between these versions. No other has the same moves."""
    names, versions = zip(*seats, strict=True)
    key = make_key("ladder", opening, names, {})
    return Record(
        id=f"match-{number}",
        arena=tournament,
        game="gomoku",
        settings={},
        seed=1,
        rated=False,
        started=float(number),
        players=[
            Participant(name, Kind.GUEST, rank=rank)
            for name, rank in zip(names, ranks, strict=True)
        ],
        number=number,
        status=Status.FINISHED,
        fixture=Fixture(
            tournament, key, "1", f"{number:012}", purpose=Purpose.LADDER, versions=versions
        ),
    )


def play_table(ladder, table, decide):
    """Play one opening from each side. `decide` is given the seats, and returns their ranks."""
    opening = ladder.tally.next_opening
    for shift in range(len(table)):
        seats = table[shift:] + table[:shift]
        ladder.tally.add(ladder_match(ladder.played + 1, opening, seats, decide(seats)))


def play_ladder(ladder, decide, most_matches, *, may_rest=False, seconds=()):
    """Play what the ladder chooses, up to so many more matches. Return whether it came to rest."""
    end = ladder.played + most_matches
    while ladder.played < end:
        plan = ladder.planner(set(ladder.ranked()), dict(seconds), may_rest=may_rest)()
        ladder.accept(plan)
        if not plan.tables:
            return True
        for table in plan.tables:
            if ladder.played < end:
                play_table(ladder, table, decide)
    return False


def by_elo(strengths, rng):
    """Decides matches of two by the Elo model. `strengths` are by name, or by version."""

    def decide(seats):
        first, second = (strengths.get(seat, strengths.get(seat.name)) for seat in seats)
        return (1, 2) if rng.random() < 1 / (1 + 10 ** ((second - first) / 400)) else (2, 1)

    return decide


def ratings(ladder):
    """Each entrant's Elo, in the order of the field."""
    return [rating for rating, _ in ladder.rating_fit(fresh=True)()]


def kendall_tau(one, other):
    """From 1, if two lists of numbers are in the same order, to -1."""
    pairs = [(a, b) for a in range(len(one)) for b in range(a)]
    signs = ((one[a] - one[b]) * (other[a] - other[b]) for a, b in pairs)
    return sum((sign > 0) - (sign < 0) for sign in signs) / len(pairs)
