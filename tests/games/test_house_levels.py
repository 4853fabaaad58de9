"""The house bots' levels. `python -m benchmarks house` measures their win rates more closely."""

from random import Random

import pytest

from gamed import games
from gamed.core.game import HouseLevel
from gamed.core.steps import complete
from tests.support.bots import points, run, write_tournament
from tests.support.daemon import gamed
from tests.support.duels import bot, duel, play
from tests.support.sparring import OPPONENTS

every_game = pytest.mark.parametrize("name", OPPONENTS)


def share_won(name, one, other, matches, **options):
    game = games.load(name)
    return duel(game, bot(game, one), bot(game, other), range(matches), **options)["won"] / matches


@pytest.mark.parametrize(
    ("name", "one", "other", "matches", "keys"),
    [
        ("gomoku", "medium", "easy", 10, {}),
        ("gomoku", "hard", "medium", 3, {}),
        ("glisser", "medium", "easy", 3, {}),
        ("glisser", "hard", "medium", 3, {"max_turns": 60}),
        ("sirpent", "medium", "easy", 3, {"max_rounds": 400}),
        ("snakewithus", "medium", "easy", 3, {}),
        ("snakewithus", "hard", "medium", 3, {"width": 10, "height": 10}),
        ("battlesnake", "medium", "easy", 10, {}),
        ("battlesnake", "hard", "medium", 3, {}),
    ],
)
def test_a_level_wins_a_short_series_against_the_one_below(name, one, other, matches, keys):
    assert share_won(name, one, other, matches, **keys) > 0.6


@pytest.mark.slow
@pytest.mark.parametrize(("one", "other"), [("medium", "easy"), ("hard", "medium")])
@pytest.mark.parametrize(
    ("name", "opening"),
    [*((name, False) for name in OPPONENTS), ("gomoku", True), ("glisser", True)],
)
def test_a_level_wins_most_of_a_long_series_against_the_one_below(name, opening, one, other):
    assert share_won(name, one, other, 30, opening=opening) >= 0.7


@pytest.mark.slow
@every_game
def test_easy_beats_random_play_and_loses_to_a_simple_bot(name):
    assert share_won(name, "easy", "random", 20) >= 0.9
    assert share_won(name, "simple", "easy", 60) > 0.6


def watched(game, level):
    """A level's bot, which checks that it leaves the position alone."""

    def choose(rules, seat, rng):
        before = rules.view()
        move = bot(game, level)(rules, seat, rng)
        assert rules.view() == before
        return move

    return choose


@pytest.mark.parametrize(
    ("name", "seats", "keys"),
    [
        ("gomoku", 2, {"rule": "renju", "draw_after": 24}),
        ("gomoku", 2, {"rule": "freestyle", "size": 6}),
        ("gomoku", 2, {"size": 3, "length": 3}),
        ("gomoku", 2, {"size": 30, "length": 8, "draw_after": 20}),
        ("glisser", 4, {"players": 4, "max_turns": 8}),
        ("glisser", 2, {"board": "Pa2GLd/Ba3/Pd2GLa/3GLa", "max_turns": 8}),
        ("sirpent", 6, {"grid": {"radius": 3}, "max_rounds": 20}),
        ("sirpent", 2, {"grid": {"radius": 200}, "max_rounds": 3}),
        ("sirpent", 3, {"grid": {"tiling": "square", "width": 3, "height": 9}, "max_rounds": 20}),
        ("snakewithus", 12, {"width": 7, "height": 5, "max_turns": 20}),
        ("battlesnake", 1, {"width": 3, "height": 3, "max_turns": 20}),
        ("battlesnake", 8, {"max_turns": 15}),
        ("battlesnake", 2, {"width": 5, "height": 4, "minimum_food": 0, "max_turns": 20}),
    ],
)
@pytest.mark.parametrize("level", HouseLevel)
def test_every_move_is_legal_under_other_settings(name, seats, keys, level):
    game = games.load(name)
    end = play(game, [watched(game, level)] * seats, 1, **keys)
    assert "forbidden_move" not in [standing.reason for standing in end.standings()]


@every_game
@pytest.mark.parametrize("level", HouseLevel)
def test_the_moves_vary_with_the_generator_and_with_nothing_else(name, level):
    game = games.load(name)

    def after_a_few_turns(seed):
        rules, rng = game.rules(game.settings(), [None] * 2, Random(1).randrange), Random(seed)
        for _ in range(8 if game.in_turns else 30):
            rules.play({seat: bot(game, level)(rules, seat, rng) for seat in rules.movers()})
        return rules.view()

    first, again, *others = map(after_a_few_turns, (1, 1, 2, 3))
    assert first == again and any(other != first for other in others)


def gomoku_choices(level, opening, **keys):
    game = games.load("gomoku")
    rules = game.rules(game.settings(opening=opening, **keys))
    think = game.house_levels[level]
    return {complete(think(rules, rules.mover, Random(seed))) for seed in range(10)}


@pytest.mark.parametrize("level", HouseLevel)
def test_in_gomoku_every_level_takes_a_win_and_blocks_one(level):
    assert gomoku_choices(level, "0,0 0,5 1,0 1,5 2,0 2,5 3,0 3,5") == {"4,0"}
    assert gomoku_choices(level, "0,0 0,5 1,0 1,5 2,0 2,5 3,0") == {"4,0"}


@pytest.mark.parametrize("level", HouseLevel)
def test_under_renju_no_level_is_tempted_by_a_double_three(level):
    opening = "5,7 0,0 6,7 14,0 7,5 0,14 7,6 14,14"
    assert "7,7" in gomoku_choices(level, opening)
    assert "7,7" not in gomoku_choices(level, opening, rule="renju")


def test_a_tournament_plays_each_entrant_at_its_level(tmp_path):
    entrants = [{"name": level, "house": level} for level in ("easy", "medium")]
    result = run(write_tournament(tmp_path, entrants, seed=1, matches_per_pairing=10))
    assert points(result)["medium"] >= 8 and sum(points(result).values()) == 10


@pytest.mark.parametrize(
    ("name", "level", "problem"),
    [
        ("gomoku", "hardest", "should be true, or one of easy, medium, hard"),
        ("quidditch", "easy", "Quidditch's house bot has no levels; write house: true"),
    ],
)
def test_a_level_that_the_game_lacks_is_refused(tmp_path, name, level, problem):
    entrants = [{"name": "one", "house": level}, {"name": "other", "house": True}]
    done = gamed("tournament", "run", write_tournament(tmp_path, entrants, game=name))
    assert done.returncode and problem in done.stderr and "Traceback" not in done.stderr
