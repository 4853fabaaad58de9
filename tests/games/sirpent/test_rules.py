from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.chance import Dice, replaying
from gamed.core.rules import ABSENT
from gamed.games.sirpent.rules import HIT_BOUNDS, HIT_SNAKE, NO_MOVE, Sirpent, start
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.grid import hexagon, rectangle

WAYS = {"n": "north", "e": "east", "s": "south", "w": "west", "-": None}
SQUARES = rectangle(9, 9)


def cells(text, grid=SQUARES):
    """Points as pairs of digits: "10 00" is 1,0 and 0,0."""
    return [grid.cell(int(x), int(y)) for x, y in text.split()]


def position(bodies, food="88", grid=SQUARES, max_rounds=99):
    bodies = [cells(body, grid) for body in bodies]
    return Sirpent(grid, bodies, cells(food, grid), max_rounds, Random(1).randrange)


def play(rules, moves):
    rules.play({seat: WAYS[way] for seat, way in enumerate(moves) if seat in rules.living})


# Bodies, food and moves. Then each body or cause of death, the food, and the seats that ate.
# Food that nobody reaches lies at 8,8, so that none is drawn.
ROUNDS = {
    "all move": (["11 01", "55"], "", "en", ["21 11", "54"], "", []),
    "eating keeps the tail": (["11 01", "55"], "21", "en", ["21 11 01", "54"], "", [0]),
    "the wall": (["10 11 12", "55"], "", "nn", [HIT_BOUNDS, "54"], "10 11", []),
    "heads meet": (["11 01", "31 41"], "", "ew", [HIT_SNAKE] * 2, "11 31", []),
    "heads meet on food": (["11", "31"], "21", "ew", [HIT_SNAKE] * 2, "11 31", [0, 1]),
    "a body": (["11", "22 21 20"], "", "es", [HIT_SNAKE, "23 22 21"], "", []),
    "a tail that moves on": (["11", "22 21"], "", "es", ["21", "23 22"], "", []),
    "a tail that stays": (["11", "22 21"], "23", "es", [HIT_SNAKE, "23 22 21"], "", [1]),
    "its own tail": (["11 12 22 21", "55"], "", "en", ["21 11 12 22", "54"], "", []),
    "its own neck": (["11 21 31", "55"], "", "en", [HIT_SNAKE, "54"], "11 21", []),
    "two long turns round": (["11 21", "55"], "", "en", ["21 11", "54"], "", []),
    "lone heads swap": (["11", "21"], "", "ew", ["21", "11"], "", []),
    "long snakes can't swap": (["11 01", "21 31"], "", "ew", [HIT_SNAKE] * 2, "11 21", []),
    "the dying still block": (["20 21", "10"], "", "ne", [HIT_BOUNDS, HIT_SNAKE], "20", []),
    "the silent don't block": (["21 22", "11"], "", "-e", [NO_MOVE, "21"], "22", []),
    "the silent are food at once": (["21 22 23", "12"], "", "-e", [NO_MOVE, "22 12"], "23", [1]),
    "nobody moves": (["11 12", "55"], "", "--", [NO_MOVE] * 2, "12", []),
}


@pytest.mark.parametrize("case", ROUNDS)
def test_a_round(case):
    bodies, food, moves, after, food_after, ate = ROUNDS[case]
    rules = position(bodies, f"{food} 88")
    play(rules, moves)
    expected = [cells(what) if what[0].isdigit() else what for what in after]
    assert [snake.cause or list(snake.body) for snake in rules.snakes] == expected
    assert set(rules.food) == set(cells(f"{food_after} 88"))
    assert list(rules.eaten) == ate
    assert rules.directions == {seat: WAYS[way] for seat, way in enumerate(moves) if way != "-"}
    assert set(rules.casualties) == {0, 1} - set(rules.living)
    assert rules.over == bool(rules.casualties)


def test_heads_that_meet_outside_hit_each_other():
    grid = hexagon(2)
    rules = Sirpent(grid, [[grid.cell(2, -1)], [grid.cell(2, 0)]], (), 9, Random(1).randrange)
    rules.play({0: "southeast", 1: "northeast"})
    assert [snake.cause for snake in rules.snakes] == [HIT_SNAKE] * 2
    assert rules.winners() == []


def test_meals_and_casualties_are_kept_for_one_round_only():
    rules = position(["11", "50", "55"], "21 88")
    play(rules, "enn")
    assert (rules.eaten, rules.casualties) == ({0: SQUARES.cell(2, 1)}, [1])
    play(rules, "e-n")
    assert (rules.eaten, rules.casualties, list(rules.directions)) == ({}, [], [0, 2])


def test_new_food_takes_the_last_free_cell_and_then_there_is_none():
    grid = rectangle(3, 2)
    rules = position(["10 00", "11 01"], "20", grid)
    rules.play({0: "east", 1: "east"})
    assert list(rules.food) == cells("01", grid)
    rules = position(["10 00", "11 01"], "20 21", grid)
    rules.play({0: "east", 1: "east"})
    assert not rules.food and not rules.over


def test_dying_later_ranks_higher_and_the_longest_wins_at_the_limit():
    rules = position(["14 15", "34", "51", "74"], max_rounds=2)
    play(rules, "nnn-")
    play(rules, "nnn-")
    assert rules.over and rules.winners() == [0]
    assert rules.standings() == [
        (1, "won", "2 long after 2 turns"),
        (2, "outgrown", "1 long after 2 turns"),
        (3, HIT_BOUNDS, "left the grid for 5,-1 in round 2"),
        (4, ABSENT, "made no move in round 1"),
    ]


def test_a_direction_must_be_one_of_the_grid():
    rules = position(["11", "55"])
    assert rules.check(0, "east") is None
    assert "north, east, south, west" in rules.check(0, "northeast")


def model_round(grid, bodies, food, moves):
    """The round, with nothing carried over between rounds. Returns the living and the food."""
    food = food.union(*(body[1:] for seat, body in bodies.items() if not moves[seat]))
    moved = {}
    for seat, body in bodies.items():
        if moves[seat]:
            head = body[0] + grid.steps[moves[seat]]
            moved[seat] = [head, *(body if head in food else body[:-1])]
    segments = [cell for body in moved.values() for cell in body]
    living = {
        seat: body
        for seat, body in moved.items()
        if segments.count(body[0]) == 1 and grid.inside[body[0]]
    }
    food -= {body[0] for body in moved.values()}
    return living, food.union(*(body[1:] for seat, body in moved.items() if seat not in living))


GRIDS = [{"radius": 2}, {"radius": 3}, {"tiling": "square", "width": 5, "height": 4}]


@given(st.sampled_from(GRIDS), st.integers(2, 6), st.integers(0, 10**6))
def test_any_match_agrees_with_a_simple_model_and_replays_from_its_draws(grid, players, seed):
    settings, rng, draws, rounds = SirpentSettings(grid=grid, max_rounds=150), Random(seed), [], []
    rules = start(settings, [None] * players, Dice(seed, draws).roll)
    grid = rules.grid
    assert len(rules.food) == 1 and all(len(snake.body) == 1 for snake in rules.snakes)
    while not rules.over:
        bodies = {seat: list(snake.body) for seat, snake in rules.living.items()}
        taken = {cell for body in bodies.values() for cell in body}
        assert taken.isdisjoint(rules.food) and all(grid.inside[cell] for cell in rules.food)
        moves = {}
        for seat, body in bodies.items():
            free = set(grid.neighbours(body[0])) - taken
            safe = [way for way, step in grid.steps.items() if body[0] + step in free]
            moves[seat] = rng.choice(safe if safe and rng.random() < 0.97 else [*grid.steps, None])
        living, food = model_round(grid, bodies, set(rules.food), moves)
        rules.play(moves)
        rounds.append(moves)
        assert {seat: list(snake.body) for seat, snake in rules.living.items()} == living
        assert set(rules.food) == food if food else len(rules.food) == 1
    assert min(standing.rank for standing in rules.standings()) == 1

    again = start(settings, [None] * players, replaying(draws))
    for moves in rounds:
        again.play(moves)
    assert (again.view(), again.standings()) == (rules.view(), rules.standings())
