import math
from itertools import combinations
from random import Random

import pytest

from gamed.tournaments.elo import fit
from gamed.tournaments.sprt import Sprt, estimate


def duel(wins, draws, losses):
    return {(0, 1): (wins + draws + losses, wins + draws / 2, wins + draws / 4)}


def chance(elo):
    return 1 / (1 + 10 ** (-elo / 400))


@pytest.mark.parametrize(("score", "elo"), [(0.5, 0), (0.64, 100), (0.76, 200), (0.909, 400)])
def test_elo_follows_the_usual_table(score, elo):
    ratings, _ = fit(2, duel(score * 1e5, 0, (1 - score) * 1e5))
    assert ratings[0] - ratings[1] == pytest.approx(elo, abs=0.5) and sum(ratings) == pytest.approx(
        0
    )


def test_two_engines_get_the_figures_that_fastchess_publishes():
    ratings, errors = fit(2, duel(136, 111, 96))
    assert (ratings[0] - ratings[1], sum(errors)) == pytest.approx((40.70, 30.43), rel=0.01)
    assert Sprt(elo0=0.5, elo1=2.5).llr([223, 9863, 21279, 10037, 246]) == pytest.approx(
        -3.07, abs=0.01
    )
    assert Sprt(elo0=0, elo1=2).llr([871, 26175, 55983, 26678, 821]) == pytest.approx(
        -4.98, abs=0.01
    )
    assert Sprt().bounds() == pytest.approx((-2.944, 2.944), abs=0.001)


def test_elo_is_finite_at_100_percent_and_with_no_matches():
    ratings, errors = fit(3, duel(1000, 0, 0))
    assert all(map(math.isfinite, ratings + errors)) and ratings[0] > ratings[2] > ratings[1]
    assert min(errors) > 100


def test_elo_allows_for_the_opponents():
    half = (100, 50, 50)
    ratings, _ = fit(4, {(0, 1): (100, 90, 90), (0, 2): half, (1, 3): half})
    assert ratings[2] - ratings[3] > 350


def test_the_error_bars_hold_the_truth_about_95_times_in_100():
    rng, truth, inside = Random(1), [-150, -50, 50, 150], 0
    for _ in range(250):
        scores = {}
        for one, other in combinations(range(4), 2):
            wins = sum(rng.random() < chance(truth[one] - truth[other]) for _ in range(40))
            scores[one, other] = (40, wins, wins)
        inside += sum(abs(r - t) < e for t, r, e in zip(truth, *fit(4, scores), strict=True))
    assert 920 <= inside <= 975


@pytest.mark.parametrize(("elo", "wrong"), [(0, 1), (100, -1)])
def test_the_sprt_errs_as_seldom_as_it_promises(elo, wrong):
    test, rng, errors = Sprt(elo0=0, elo1=100, alpha=0.1, beta=0.1), Random(elo), 0
    odds = [0.85 - chance(elo), 0.3, chance(elo) - 0.15]
    for _ in range(300):
        pairs, llr = [0] * 5, 0
        while abs(llr) < test.bounds()[1]:
            pairs[sum(rng.choices(range(3), odds, k=2))] += 1
            llr = test.llr(pairs)
        errors += llr * wrong > 0
    assert 10 <= errors <= 40


def test_the_lead_is_estimated_by_pairs():
    # By hand: a mean of 0.6 and a variance of 0.05875 over 10,000 pairs.
    lead, error = estimate([500, 1000, 3500, 4000, 1000])
    assert lead == pytest.approx(70.4, abs=0.1) and error == pytest.approx(3.4, abs=0.1)
    assert estimate([0, 0, 200, 0, 0]) == (0, 2.4)
