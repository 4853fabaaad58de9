import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.chance import Dice, replaying
from gamed.games.quidditch.game import GAME
from gamed.games.quidditch.teams import check_team
from tests.games.quidditch.teamsheets import RESULT_KEYS, team

HOME_STARTS, GUEST_STARTS = [12, 2], [2, 12]
# Partial successes all round give each team 10 + 10 - 10.
EVEN = [7] * 6


def played(totals, home=None, guest=None, **settings):
    """The position once dice that come to these totals are used up."""
    left = [(min(6, total - 1) - 1) * 6 + total - min(6, total - 1) - 1 for total in totals]
    teams = [check_team(home or team("H")), check_team(guest or team("G"))]
    rules = GAME.rules(GAME.settings(**settings), teams, lambda n: left.pop(0))
    while left:
        assert not rules.over
        rules.play({})
    return rules


def outcomes(rules, name="H"):
    return rules.result(metadata=True)["player_results"][name]


@pytest.mark.parametrize(
    ("place", "total", "own", "other"),
    [
        *[(0, 6, 0, 10), (0, 7, 10, 0), (0, 9, 10, 0), (0, 10, 20, 0)],
        *[(2, 6, 0, 10), (2, 7, 10, 0), (2, 9, 10, 0), (2, 10, 10, -10)],
        *[(4, 6, 0, 10), (4, 7, 0, -10), (4, 9, 0, -10), (4, 10, 10, -10)],
    ],
)
@pytest.mark.parametrize("start", [HOME_STARTS, GUEST_STARTS])
def test_points(place, total, own, other, start):
    rolls = played([*start, *EVEN[:place], total, *EVEN[place:], 7]).view()["rolls"]
    before, after = rolls[place - 1]["scores"] if place else [0, 0], rolls[place]["scores"]
    seat = 0 if start == HOME_STARTS else 1
    assert (after[seat] - before[seat], after[1 - seat] - before[1 - seat]) == (own, other)


@pytest.mark.parametrize(("total", "weather"), [(2, -2), (6, -2), (7, -1), (9, -1), (10, 0)])
def test_the_weather_is_on_every_roll(total, weather):
    rules = played([total, *HOME_STARTS, *[8] * 8], weather=True)
    assert rules.result()["weather"] == weather
    assert [roll["total"] for roll in rules.view()["rolls"]] == [8 + weather] * 8


def test_a_tie_for_the_start_is_rolled_again_and_the_starter_leads_each_pair():
    rules = played([7, 7, 3, 3, 5, 6, *EVEN, 7, 7])
    assert rules.result()["start_team"] == "G"
    assert [(roll["role"], roll["seat"]) for roll in rules.view()["rolls"]] == [
        (role, seat) for role in ("Chaser", "Beater", "Keeper", "Seeker") for seat in (1, 0)
    ]


def test_a_streak_grows_and_a_failure_costs_it_and_the_next_roll():
    turns = [[*EVEN, total, 2] for total in (7, 9, 3, 9, 7, 11, 11)]
    turns[-1].pop()
    rules = played([*HOME_STARTS, *(total for turn in turns for total in turn)])
    totals = [roll.total for roll in rules.rolls if (roll.seat, roll.role) == (0, "Seeker")]
    assert totals == [7, 10, 6, 7, 8, 13, 15]
    assert outcomes(rules)["Seeker"] == [1, 2, 0, 1, 1, 2, 3]


@pytest.mark.parametrize("start", [HOME_STARTS, GUEST_STARTS])
def test_temp_counts_on_each_members_first_roll_only(start):
    keen = {"base": 1, "mod": -1, "temp": 3}
    home = team("H", Chaser=[{"base": 0}, keen], Beater=[keen], Keeper=keen, Seeker=keen)
    rules = played([*start, *[4] * 32], home)
    totals = {
        role: [roll.total for roll in rules.rolls if (roll.seat, roll.role) == (0, role)]
        for role in ("Chaser", "Beater", "Keeper", "Seeker")
    }
    assert totals == {
        "Chaser": [4, 7, 4, 4],
        "Beater": [7, 4, 4, 4],
        "Keeper": [7, 4, 4, 4],
        "Seeker": [7, 5, 2, 2],
    }


@pytest.mark.parametrize(
    ("single_roles", "counts"), [(False, [2, 1, 1, 2, 2, 4, 4]), (True, [4, 0, 0, 4, 0, 4, 4])]
)
def test_rotation(single_roles, counts):
    results = outcomes(played([*HOME_STARTS, *[5] * 32], single_roles=single_roles))
    names = ["Chaser0", "Chaser1", "Chaser2", "Beater0", "Beater1", "Keeper", "Seeker"]
    assert results == {name: [0] * count for name, count in zip(names, counts, strict=True)}


def test_the_catch_ends_the_match_before_the_second_seeker():
    rules = played([*HOME_STARTS, *EVEN, 12], team("H", Seeker={"base": 0, "streak": 3}))
    assert rules.over and outcomes(rules, "G")["Seeker"] == []
    assert rules.result() == {
        "ending_team": "H",
        "game_turns": 1,
        "score": {"H": 160, "G": 10},
        "start_team": "H",
        "weather": 0,
    }


def test_a_score_is_raised_to_zero_only_at_the_end_of_the_turn():
    one_sided_turn = [*HOME_STARTS, 12, 2, 12, 2, 12, 2, 2]
    assert played([*one_sided_turn, 2]).result()["score"] == {"H": 70, "G": 0}
    catching = played([*one_sided_turn, 12], guest=team("G", Seeker={"base": 3}))
    assert catching.result()["score"] == {"H": 70, "G": 130}
    caught = played([*one_sided_turn[:-1], 12], team("H", Seeker={"base": 3}))
    assert caught.result()["score"] == {"H": 220, "G": 0}


def test_the_higher_score_wins_whoever_caught_the_snitch():
    turn = [12, 2, 12, 2, 12, 2, 2]
    rules = played(
        [*HOME_STARTS, *turn, 7, *turn, 7, *turn, 12], guest=team("G", Seeker={"base": 1})
    )
    assert rules.result()["ending_team"] == "G"
    assert rules.standings() == [
        (1, "won", "210 to 130"),
        (2, "lost", "130 to 210, with the snitch"),
    ]
    assert list(rules.commentary())[-1].endswith("the winner is H.")
    assert GAME.draw(rules, ["H", "G"]).splitlines()[-1] == "  130       2  G (caught the snitch)"


def test_time_runs_out_in_a_draw():
    rules = played([*HOME_STARTS, *EVEN, 2, 2, *EVEN, 2, 2], max_turns=2)
    assert rules.over and rules.result()["ending_team"] is None
    assert rules.standings() == [(1, "draw", "20 to 20")] * 2


def test_teams_of_one_name_and_players_with_no_team_can_be_seated():
    twins = GAME.rules(GAME.settings(), [check_team(team("H"))] * 2, Dice(1, []).roll)
    assert list(twins.result()["score"]) == ["H", "H_"]
    house = GAME.rules(GAME.settings(), [None, None], Dice(1, []).roll)
    assert house.view()["teams"] == ["Marsh Herons", "Quarry Rams"]
    assert house.view()["rolls"] == []


small = st.integers(-4, 4)
members = st.fixed_dictionaries(
    {"base": st.integers(-2, 3)}, optional={"mod": small, "temp": small, "streak": small}
)
squads = st.lists(members, min_size=1, max_size=4)
roles = st.fixed_dictionaries(
    {"Chaser": squads, "Beater": squads, "Keeper": members, "Seeker": members}
)


@given(roles, roles, st.booleans(), st.booleans(), st.integers(0, 2**128 - 1))
def test_any_match_adds_up_and_replays(home, guest, weather, single_roles, seed):
    settings = GAME.settings(weather=weather, single_roles=single_roles, max_turns=30)
    teams, draws = [check_team(team("H", **home)), check_team(team("G", **guest))], []
    rules = GAME.rules(settings, teams, Dice(seed, draws).roll)
    views = []
    while not rules.over:
        assert not rules.movers()
        rules.play({})
        views.append((rules.view(), json.dumps(rules.view())))
    assert all(json.loads(text) == view for view, text in views)
    assert all(score >= 0 and score % 10 == 0 for view, _ in views for score in view["scores"])

    result = rules.result(metadata=True)
    assert set(result) == RESULT_KEYS | {"player_results"}
    codes = [code for name in "HG" for each in outcomes(rules, name).values() for code in each]
    assert len(codes) == sum(len(view["rolls"]) for view, _ in views)
    assert codes.count(3) == (result["ending_team"] is not None)
    assert result["ending_team"] or result["game_turns"] == 30

    again = GAME.rules(settings, teams, replaying(draws))
    again.advance(1000)
    assert again.result() == rules.result()
