"""The simulator against exact odds, which are worked out here with none of its code or tables.

The Seekers' rolls don't depend on the scores, nor the other way round. So the chance of an ending
is that of the catch in some turn, times that of the scores after so many turns.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from gamed.core.chance import Dice
from gamed.core.steps import complete
from gamed.games.quidditch import match_length
from gamed.games.quidditch.forecast import bulk_dice, estimate_rolls, forecast, margin_of_error
from gamed.games.quidditch.game import GAME
from gamed.games.quidditch.match_length import mean_turns
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.rolls import Lineup
from gamed.games.quidditch.teams import check_team
from tests.games.quidditch.teamsheets import ENDLESS, MATCH, team

WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}
POINTS = {
    "Chaser": [(0, 10), (10, 0), (20, 0)],
    "Beater": [(0, 10), (10, 0), (10, -10)],
    "Keeper": [(0, 10), (0, -10), (10, -10)],
}
TURNS = 4
HOME = team(
    "H",
    Chaser=[{"base": 3, "temp": -4}, {"base": -1}],
    Keeper={"base": 2, "mod": 1},
    Seeker={"base": 2, "streak": 1, "temp": 1},
)
GUEST = team("G", 1, Beater=[{"base": -2}, {"base": 3, "temp": 2}], Seeker={"base": 3})
TEAMS = (check_team(HOME), check_team(GUEST))


def catches(seeker, weather):
    """The chance of a first catch in each turn."""
    found = []
    states = {(seeker.get("streak", 0), seeker.get("temp", 0)): Fraction(1)}
    for _ in range(TURNS):
        following = Counter()
        for ((streak, temp), chance), (pips, ways) in product(states.items(), WAYS.items()):
            roll = pips + seeker["base"] + weather + streak + temp
            after = (0, -2) if roll <= 6 else (streak + (1 if roll <= 9 else 2), 0)
            following["caught" if roll >= 15 else after] += chance * ways / 36
        found.append(following.pop("caught", Fraction(0)))
        states = following
    return found


def scores_by_turn(weather, single_roles):
    """For each turn, the ways to each pair of scores before the Seekers roll."""
    scores = {(0, 0): 1}
    for turn in range(TURNS):
        for (seat, side), role in product(enumerate((HOME, GUEST)), POINTS):
            members = [side[role]] if role == "Keeper" else side[role][: single_roles or None]
            member = members[turn % len(members)]
            bonus = member["base"] + member.get("mod", 0) + weather
            bonus += member.get("temp", 0) if turn < len(members) else 0
            following = Counter()
            for ((home, guest), count), (pips, ways) in product(scores.items(), WAYS.items()):
                gains = POINTS[role][(pips + bonus > 6) + (pips + bonus > 9)]
                following[home + gains[seat], guest + gains[1 - seat]] += count * ways
            scores = following
        yield scores
        raised = Counter()
        for (home, guest), count in scores.items():
            raised[max(0, home), max(0, guest)] += count
        scores = raised


def endings(use_weather, single_roles):
    """The chance of each home score, guest score and number of turns."""
    skies = {-2: Fraction(15, 36), -1: Fraction(15, 36), 0: Fraction(6, 36)}
    found = Counter()
    for weather, sky in skies.items() if use_weather else [(0, 1)]:
        h, g = catches(HOME["Seeker"], weather), catches(GUEST["Seeker"], weather)
        for turn, scores in enumerate(scores_by_turn(weather, single_roles)):
            h_not_yet, g_not_yet = 1 - sum(h[: turn + 1]), 1 - sum(g[: turn + 1])
            # If both would catch it in one turn, the starter does, and either is as likely to be.
            snitches = {
                (150, 0): h[turn] * (g_not_yet + g[turn] / 2),
                (0, 150): g[turn] * (h_not_yet + h[turn] / 2),
                (0, 0): h_not_yet * g_not_yet if turn == TURNS - 1 else 0,
            }
            for (for_home, for_guest), chance in snitches.items():
                each = sky * chance * Fraction(1, 36 ** (6 * (turn + 1)))
                for (home, guest), count in scores.items():
                    ending = max(0, home + for_home), max(0, guest + for_guest), turn + 1
                    found[ending] += each * count
    assert sum(found.values()) == 1
    return found


def agrees(measured, runs, exact, measure):
    """Whether a mean over so many runs is within four standard errors of the exact one."""
    mean = sum(float(chance) * measure(*ending) for ending, chance in exact.items())
    spread = sum(float(chance) * (measure(*ending) - mean) ** 2 for ending, chance in exact.items())
    return abs(measured - mean) < 4 * math.sqrt(spread / runs)


@pytest.mark.parametrize(
    ("weather", "single_roles"), [(False, False), (True, False), (False, True)]
)
def test_a_forecast_has_the_exact_odds(weather, single_roles):
    exact, runs = endings(weather, single_roles), 40_000
    request = Request(TEAMS, weather=weather, single_roles=single_roles, seed=1, runs=runs)
    odds = complete(forecast(request, GAME.settings(max_turns=TURNS)))
    home, guest = odds["teams"].values()
    assert home["wins"] + guest["wins"] + odds["draws"] == odds["runs"] == runs
    assert agrees(home["win_chance"], runs, exact, lambda h, g, turns: h > g)
    assert agrees(guest["win_chance"], runs, exact, lambda h, g, turns: g > h)
    assert agrees(odds["draw_chance"], runs, exact, lambda h, g, turns: h == g)
    assert agrees(home["mean_score"], runs, exact, lambda h, g, turns: h)
    assert agrees(guest["mean_score"], runs, exact, lambda h, g, turns: g)
    assert agrees(odds["mean_turns"], runs, exact, lambda h, g, turns: turns)


def test_matches_on_their_own_seeds_have_the_exact_odds():
    exact, runs, results = endings(False, False), 3000, []
    settings = GAME.settings(max_turns=TURNS)
    for seed in range(runs):
        rules = GAME.rules(settings, TEAMS, Dice(seed, []).roll)
        while not rules.over:
            rules.play({})
        results.append((*rules.scores, rules.turn))
    for measure in (lambda h, g, t: h > g, lambda h, g, t: h + g, lambda h, g, t: t):
        assert agrees(sum(measure(*result) for result in results) / runs, runs, exact, measure)


@pytest.mark.parametrize("mod", [-1000, *range(-8, 11), 1000])
def test_the_36_throws_split_exactly(mod):
    teams = [check_team(team("H", Chaser=[{"base": 0, "mod": mod}])), TEAMS[1]]
    counts = Counter()
    for throw in range(36):
        tape = iter([35, 0, throw, *[0] * 7])
        rules = GAME.rules(GAME.settings(), teams, lambda n, tape=tape: next(tape))
        rules.play({})
        counts[rules.rolls[0].outcome] += 1
    assert counts[0] == sum(ways for pips, ways in WAYS.items() if pips + mod <= 6)
    assert counts[2] == sum(ways for pips, ways in WAYS.items() if pips + mod >= 10)


def test_bulk_dice_favour_no_throw():
    class EveryByte(Random):
        def randbytes(self, n):
            return bytes(range(256))

    dice = bulk_dice(EveryByte())
    assert Counter(dice() for _ in range(252 * 3)) == dict.fromkeys(range(36), 21)


def test_the_margin_is_the_usual_one_and_never_zero():
    assert margin_of_error(5000, 10_000) == pytest.approx(0.0098, abs=1e-5)
    assert margin_of_error(0, 10) == pytest.approx(0.2775, abs=1e-4)
    assert margin_of_error(10, 10) == pytest.approx(0.2775, abs=1e-4)


def test_a_seed_fixes_a_forecast():
    def odds(seed):
        request = Request(tuple(map(check_team, MATCH)), seed=seed, runs=200)
        return complete(forecast(request, GAME.settings()))

    assert odds(0) == odds(0) != odds(1)


def test_a_forecast_pauses_within_long_matches():
    request = Request(tuple(map(check_team, ENDLESS)), runs=3)
    assert len(list(forecast(request, GAME.settings()))) >= 30


@pytest.mark.parametrize("weather", [False, True])
def test_the_mean_length_is_the_exact_one(weather):
    exact = sum(chance * turns for (_, _, turns), chance in endings(weather, False).items())
    lineup = Lineup(TEAMS, GAME.settings(max_turns=TURNS, weather=weather))
    assert mean_turns(lineup) == pytest.approx(float(exact))


@pytest.mark.parametrize("weather", [False, True])
@pytest.mark.parametrize(
    "seeker",
    [*({"mod": mod} for mod in range(-7, 4)), {"mod": 10**6, "streak": -(10**6)}, {"mod": 99}],
    ids=str,
)
def test_the_later_turns_sum_to_what_following_each_would_give(monkeypatch, seeker, weather):
    teams = [check_team(team(name, Seeker={"base": 0} | seeker)) for name in "HG"]
    lineup = Lineup(teams, GAME.settings(weather=weather))
    quick = mean_turns(lineup)
    monkeypatch.setattr(match_length, "_TURNS_TO_SETTLE", 1000)
    assert quick == pytest.approx(mean_turns(lineup), rel=1e-4)


def test_long_matches_take_the_estimated_number_of_rolls():
    teams = tuple(check_team(team(name, Seeker={"base": -2, "mod": -1})) for name in "HG")
    request, settings = Request(teams, seed=1, runs=500), GAME.settings()
    turns = complete(forecast(request, settings))["mean_turns"]
    assert turns > 60 and estimate_rolls(request, settings) == pytest.approx(4000 * turns, rel=0.1)
