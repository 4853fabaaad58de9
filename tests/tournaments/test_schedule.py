from collections import Counter
from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.tournaments import pairings
from gamed.tournaments.formats import make_format
from gamed.tournaments.stored import FormatName
from tests.support.schedules import by_luck, page, play, stored_tournament

SCHEDULES = [name for name in FormatName if name is not FormatName.LADDER]


@given(st.integers(2, 30))
def test_a_round_robin_has_each_pair_once_with_first_moves_shared(count):
    tables = list(pairings.round_robin(count))
    assert sorted(tuple(sorted(table)) for table in tables) == list(combinations(range(count), 2))
    firsts = Counter(first for first, _ in tables)
    assert all(abs(2 * firsts[one] - (count - 1)) <= 1 for one in range(count))


@given(st.integers(3, 6), st.integers(0, 15), st.integers(1, 4))
def test_at_larger_tables_all_play_equally_often_and_in_every_seat(size, more, rounds):
    count = size + more
    tournament, slots = play(
        stored_tournament(count, table_size=size, matches_per_pairing=size, rounds=rounds)
    )
    assert len(slots) == tournament.planned and all(len(set(slot.seats)) == size for slot in slots)
    seated = Counter(pair for slot in slots for pair in enumerate(slot.seats))
    assert len(seated) == count * size and len(set(seated.values())) == 1
    assert min(seated.values()) >= rounds
    rows = page(tournament)["standings"]
    assert rows[0]["points"] == rows[0]["played"]


def test_every_pairing_of_a_gauntlet_gets_the_same_openings_from_both_sides():
    _, slots = play(stored_tournament(4, "gauntlet", matches_per_pairing=4))
    assert sorted((slot.opening, slot.seats) for slot in slots) == sorted(
        (opening, seats)
        for opening in (0, 1)
        for other in (1, 2, 3)
        for seats in ((0, other), (other, 0))
    )


@given(st.integers(4, 40), st.integers(0, 99))
def test_swiss_has_no_repeat_and_no_second_bye(count, seed):
    stored = stored_tournament(count, "swiss", rounds=count // 2 if count < 14 else 7)
    stored.seed = str(seed)
    tournament, slots = play(stored, by_luck)
    tables = [frozenset(table) for tables in stored.swiss_rounds for table in tables]
    assert len(set(tables)) == len(tables) and len(slots) == tournament.planned
    for tables in stored.swiss_rounds:
        assert sorted(name for table in tables for name in table) == sorted(tournament.names)
    rows = [(row["points"], row["buchholz"]) for row in page(tournament)["standings"]]
    assert rows == sorted(rows, reverse=True)


def test_swiss_pairs_like_with_like_and_finds_the_best():
    rows = page(play(stored_tournament(16, "swiss", matches_per_pairing=1))[0])["standings"]
    assert [row["points"] for row in rows] == [4] + [3] * 4 + [2] * 6 + [1] * 4 + [0]
    assert (rows[0]["name"], rows[-1]["name"]) == ("e0", "e15")


def test_swiss_repeats_only_when_it_must():
    history = [(0, 3), (1, 4), (2, 5), (0, 4), (1, 5), (2, 3), (0, 5), (1, 3), (2, 4)]
    tables = pairings.swiss([0] * 6, history, Random(1))
    assert sum(tuple(sorted(table)) in history for table in tables) == 1


def all_pairings(entrants):
    """Every way to seat an even number of entrants in pairs."""
    if not entrants:
        yield []
    for other in entrants[1:]:
        rest = [one for one in entrants[1:] if one != other]
        yield from ([(entrants[0], other), *tables] for tables in all_pairings(rest))


def cost_of(tables, scores, history):
    """What a Swiss round should keep low: first the repeats, and then the bye's score."""
    past = Counter(map(frozenset, history))
    (bye,) = (table[0] for table in tables if len(table) == 1)
    return sum(past[frozenset(table)] for table in tables), scores[bye]


@pytest.mark.parametrize("nearest", [1, 8])
def test_the_bye_goes_to_the_lowest_score_that_may_have_it(monkeypatch, nearest):
    monkeypatch.setattr(pairings, "_NEAREST", nearest)  # With 1, a small field is like a large one.
    for seed in range(60):
        rng = Random(seed)
        count = rng.choice([3, 5, 7, 9])
        scores, history = [0.0] * count, []
        rounds = [
            [(bye,), *tables]
            for bye in range(count)
            for tables in all_pairings([one for one in range(count) if one != bye])
        ]
        for _ in range(count):
            tables = pairings.swiss(scores, history, rng)
            best = min(cost_of(candidate, scores, history) for candidate in rounds)
            assert cost_of(tables, scores, history) == best, seed
            history += tables
            for table in tables:
                won = rng.randrange(5) / 2 if len(table) == 2 else 2
                for one, points in zip(table, (won, 2 - won), strict=False):
                    scores[one] += points


def buchholz(rounds, **options):
    """The scores after these rounds. Each pairing is one match, won by the lower number."""
    count = sum(map(len, rounds[0]))
    named = [[[f"e{one}" for one in table] for table in tables] for tables in rounds]
    stored = stored_tournament(
        count, "swiss", matches_per_pairing=1, rounds=len(rounds), swiss_rounds=named
    )
    rows = page(play(stored, **options)[0])["standings"]
    return [row["buchholz"] for row in sorted(rows, key=lambda row: row["name"])]


def test_buchholz_counts_a_bye_as_ones_own_points_up_to_half_the_rounds():
    # The points are 3, 2 and 1, so the byes count for 1.5, 1.5 and 1.
    rounds = [[(0, 1), (2,)], [(0, 2), (1,)], [(1, 2), (0,)]]
    assert buchholz(rounds) == [2 + 1 + 1.5, 3 + 1.5 + 1, 1 + 3 + 2]


def test_buchholz_counts_an_opponent_as_often_as_it_was_met():
    # The points are 3, 1, 2 and 0.
    rounds = [[(0, 1), (2, 3)], [(0, 1), (2, 3)], [(0, 2), (1, 3)]]
    assert buchholz(rounds) == [1 + 1 + 2, 3 + 3 + 0, 0 + 0 + 3, 2 + 2 + 1]


def test_buchholz_counts_a_walkover_as_ones_own_points_up_to_the_opponents():
    # e0 misses the first round, and e1 and e2 the last. The points are 2, 2, 1 and 0.
    rounds = [[(0, 1), (2, 3)], [(0, 2), (1, 3)], [(0, 3), (1, 2)]]
    found = buchholz(rounds, away=lambda slot: [(0,), (), (1, 2)][slot.round])
    assert found == [2 + 1 + 0, 2 + 0 + 1, 0 + 2 + 1, 1 + 2 + 2]


@given(st.sampled_from(SCHEDULES), st.integers(3, 12), st.data())
def test_those_who_never_came_are_last_and_the_absent_never_beat_the_present(form, count, data):
    never = data.draw(st.sets(st.integers(0, count - 1), max_size=count - 1))
    missed = data.draw(st.sets(st.tuples(st.integers(0, 3), st.integers(0, count - 1))))

    def away(slot):
        return never | {one for round_, one in missed if round_ == slot.round}

    tournament, slots = play(stored_tournament(count, form), by_luck, away=away)
    came = {f"e{one}" for slot in slots for one in slot.seats if one not in away(slot)}
    shown = page(tournament)
    for row in shown["standings"]:
        assert (row["place"] <= len(came)) == (row["name"] in came) != row.get("absent", False)
    for tie in (tie for ties in shown["bracket"] or () for tie in ties):
        assert tie["winner"] not in tie["absent"]
    reloaded = make_format(tournament.stored, tournament.results.by_key)
    assert reloaded.catch_up(finished=False) and page(reloaded) == shown


def test_staying_in_the_draw_by_seed_is_no_progress():
    # e0 and e3 win their first ties and leave, so e0 is in the final without earning it.
    rows = page(play(stored_tournament(8, "knockout"), away=lambda slot: (0, 3) * slot.round)[0])[
        "standings"
    ]
    names = [row["name"] for row in rows]
    assert names[:2] == ["e1", "e2"] and set(names[2:4]) == {"e0", "e3"}


def test_a_level_tie_goes_to_the_side_that_came_to_more_of_it():
    def away(slot):
        return [0] * (slot[1:] == (0, (0, 1)))

    tournament, _ = play(
        stored_tournament(2, "knockout"), lambda slot: (1, 1) if slot.opening else (2, 1), away=away
    )
    assert page(tournament)["bracket"][0][0]["winner"] == "e1"


@given(st.integers(2, 33))
def test_in_a_knockout_the_best_seeds_get_the_byes_and_meet_last(count):
    tournament, slots = play(stored_tournament(count, "knockout"))
    assert len(slots) == 2 * (count - 1)
    byes = sorted(tie.sides[0] for tie in tournament.bracket[0] if None in tie.sides)
    assert byes == list(range(len(byes)))
    shown = page(tournament)
    assert shown["bracket"][-1][0]["names"] == ["e0", "e1"]
    assert [row["name"] for row in shown["standings"][:2]] == ["e0", "e1"]


@pytest.mark.parametrize(("extra", "winner"), [((1, 1), "e0"), ((2, 1), "e1")])
def test_a_tied_knockout_plays_one_more_pair_and_then_goes_by_seed(extra, winner):
    tournament, slots = play(
        stored_tournament(2, "knockout"),
        lambda slot: extra if slot[1:] == (1, (0, 1)) else (1, 2 - bool(slot.opening)),
    )
    assert len(slots) == 4 and page(tournament)["standings"][0]["name"] == winner


@pytest.mark.parametrize("form", [*SCHEDULES, "sprt"])
def test_the_order_of_endings_and_a_reload_change_nothing(form):
    def stored():
        if form == "sprt":
            return stored_tournament(2, matches_per_pairing=600, sprt={"elo0": 0, "elo1": 100})
        return stored_tournament(9, form)

    first, second = (play(stored(), by_luck, order)[0] for order in (1, 2))
    reloaded = make_format(first.stored, first.results.by_key)
    reloaded.catch_up(finished=True)
    assert page(first) == page(second) == page(reloaded)
    assert form != "sprt" or (first.verdict == "H0 accepted" and first.scores.matches < 600)


def test_repeated_matches_count_once_in_error_bars_and_end_an_sprt():
    def same(slot):
        return str(slot.seats)

    once, often = (
        page(play(stored_tournament(2, matches_per_pairing=n), moves_hash=same)[0]) for n in (2, 40)
    )
    assert (often["repeats"], often["standings"][0]["points"]) == (38, 40)
    assert often["standings"][0]["elo_error"] == once["standings"][0]["elo_error"]
    tested, _ = play(
        stored_tournament(2, matches_per_pairing=400, sprt={"elo1": 5}), moves_hash=same
    )
    assert tested.pairs == [0, 0, 0, 0, 1] and "same matches" in tested.verdict
