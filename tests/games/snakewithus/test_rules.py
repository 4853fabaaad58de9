from collections import deque
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gamed.core.chance import Dice
from gamed.core.rules import ABSENT
from gamed.games.snakewithus.rules import DIRECTIONS, start
from gamed.games.snakewithus.settings import SnakewithusSettings

SNAKE, BOUNDS = "collided_with_snake", "collided_with_bounds"
STEPS = {"n": (0, -1), "e": (1, 0), "s": (0, 1), "w": (-1, 0)}
sides = st.integers(5, 9) | st.integers(5, 100)


def position(*bodies, food=(), growing=(), chance=lambda n: n - 1, **settings):
    """Bodies are written head first, as "x,y x,y". By default no food appears."""
    rules = start(SnakewithusSettings(width=7, height=7, **settings), bodies, chance)
    rules.owners.clear()
    for seat, (snake, text) in enumerate(zip(rules.snakes, bodies, strict=True)):
        snake.body = deque(rules.grid.cell(*map(int, at.split(","))) for at in text.split())
        snake.growing = seat in growing
        rules.owners |= dict.fromkeys(snake.body, seat)
    rules.food = dict.fromkeys(rules.grid.cell(*point) for point in food)
    return rules


def play(rules, *turns):
    """A turn has a letter for each seat, or a dash for no move."""
    for turn in turns:
        rules.play({seat: None if turn[seat] == "-" else turn[seat] for seat in rules.living})
    return [
        snake.cause or " ".join(map(rules.grid.format_cell, snake.body)) for snake in rules.snakes
    ]


@pytest.mark.parametrize(
    ("bodies", "growing", "turn", "after", "kills"),
    [
        (["1,1", "3,1", "1,4", "5,5"], [], "nesw", ["1,0", "4,1", "1,5", "4,5"], [0] * 4),
        (["0,0", "6,2", "3,6", "0,4"], [], "nesw", [BOUNDS] * 4, [0] * 4),
        (["1,1 0,1", "3,1"], [], "ew", [SNAKE, SNAKE], [0, 0]),
        (["1,1", "2,1"], [], "ew", ["2,1", "1,1"], [0, 0]),
        (["1,1 0,1", "2,1 3,1"], [], "ew", [SNAKE, SNAKE], [1, 1]),
        (["2,2", "3,1 2,1 1,1"], [], "ne", [SNAKE, "4,1 3,1 2,1"], [0, 1]),
        (["1,2", "3,1 2,1 1,1"], [], "ne", ["1,1", "4,1 3,1 2,1"], [0, 0]),
        (["1,2", "3,1 2,1 1,1"], [1], "ne", [SNAKE, "4,1 3,1 2,1 1,1"], [0, 1]),
        (["2,1 1,1 0,1"], [], "w", [SNAKE], [0]),
        (["2,1 1,1"], [], "w", ["1,1 2,1"], [0]),
        (["1,1 2,1 2,2 1,2"], [], "s", ["1,2 1,1 2,1 2,2"], [0]),
        (["1,1 2,1 2,2 1,2"], [0], "s", [SNAKE], [0]),
        (["2,2", "3,1 2,1 1,1"], [], "n-", ["2,1", "no_move_made"], [0, 0]),
        (["2,1", "3,0 2,0 1,0"], [], "nn", [SNAKE, BOUNDS], [0, 1]),
        (["2,0", "2,2", "3,1 2,1 1,1"], [], "sne", [SNAKE, SNAKE, "4,1 3,1 2,1"], [0, 0, 2]),
    ],
    ids=[
        *("directions", "walls", "heads meet", "lone heads pass", "longer snakes can't pass"),
        *("into a body", "a tail moves away", "a fed tail stays", "into itself", "turning round"),
        *("chasing its tail", "chasing a fed tail", "the absent leave first"),
        *("the dying still block", "two into one body"),
    ],
)
def test_a_turn(bodies, growing, turn, after, kills):
    rules = position(*bodies, growing=growing)
    assert play(rules, turn) == after
    assert [stats.kills for stats in rules.stats] == kills


def test_a_snake_grows_on_the_turn_after_it_eats():
    rules = position("1,1", food=[(2, 1)])
    assert play(rules, "e") == ["2,1"] and not rules.food and rules.stats[0].food == 1
    assert play(rules, "e") == ["3,1 2,1"]
    assert play(rules, "e") == ["4,1 3,1"]


def test_heads_that_meet_on_food_leave_it():
    rules = position("1,1", "3,1", food=[(2, 1)])
    assert play(rules, "ew") == [SNAKE, SNAKE] and len(rules.food) == 1
    assert [standing.rank for standing in rules.standings()] == [1, 1]


def test_dying_later_ranks_higher():
    rules = position("0,0", "1,1", "3,3", "5,5")
    play(rules, "nnn-", "-nn-")
    assert rules.over
    assert [s[:2] for s in rules.standings()] == [(3, BOUNDS), (2, BOUNDS), (1, "won"), (3, ABSENT)]


def test_a_lone_snake_plays_until_it_dies_and_the_longest_wins_at_max_turns():
    alone = position("1,1")
    play(alone, "n")
    assert not alone.over
    play(alone, "n")
    assert alone.over
    pair = position("1,1", "4,4 4,5", max_turns=1)
    play(pair, "nn")
    assert pair.over and [standing.rank for standing in pair.standings()] == [2, 1]


def test_food_appears_on_one_turn_in_four():
    rules = position("1,1", chance=Dice(1, []).roll, max_turns=10_000)
    appeared = 0
    for turn in range(4000):
        play(rules, "ew"[turn % 2])
        appeared += len(rules.food)
        rules.food.clear()
    assert 900 < appeared < 1100


def test_a_board_seats_no_more_than_fit():
    assert SnakewithusSettings(width=5, height=5, max_players=50).seats() == (2, 13)
    with pytest.raises(ValidationError, match="room for 13"):
        SnakewithusSettings(width=5, height=5, min_players=14, max_players=50)


@pytest.mark.parametrize(("width", "height"), [(5, 5), (5, 6), (6, 6), (7, 5), (5, 20), (9, 9)])
def test_starts_are_distinct_and_of_one_colour_however_full_the_board(width, height):
    settings = SnakewithusSettings(width=width, height=height, max_players=1000)
    for count in range(1, settings.seats()[1] + 1):
        rules = start(settings, [None] * count, Dice(count, []).roll)
        points = {rules.grid.point(*snake.body) for snake in rules.snakes}
        assert len(points) == count
        assert all(0 <= x < width and 0 <= y < height and (x + y) % 2 == 0 for x, y in points)


@given(sides, sides, st.integers(1, 8), st.integers(0, 2**32))
def test_any_match_agrees_with_a_plain_reading_of_the_rules(width, height, count, seed):
    settings = SnakewithusSettings(width=width, height=height, max_turns=150)
    rules, rng = start(settings, [None] * count, Dice(seed, []).roll), Random(seed)
    point = rules.grid.point
    bodies = {seat: [point(snake.body[0])] for seat, snake in rules.living.items()}
    fed, kills = set(), [0] * count

    def ahead(seat, move):
        return bodies[seat][0][0] + STEPS[move][0], bodies[seat][0][1] + STEPS[move][1]

    def inside(at):
        return 0 <= at[0] < width and 0 <= at[1] < height

    while not rules.over:
        food = set(map(point, rules.food))
        taken = {at for body in bodies.values() for at in body}
        moves = {}
        for seat in bodies:
            safe = [m for m in DIRECTIONS if inside(at := ahead(seat, m)) and at not in taken]
            tasty = [move for move in safe if ahead(seat, move) in food]
            careless = rng.random() < 0.03
            moves[seat] = rng.choice([*DIRECTIONS, None] if careless else tasty or safe or "n")
        rules.play(moves)
        moved = {
            seat: [ahead(seat, move), *(bodies[seat] if seat in fed else bodies[seat][:-1])]
            for seat, move in moves.items()
            if move
        }
        segments = [at for body in moved.values() for at in body]
        for seat, body in moved.items():
            kills[seat] += sum(
                other[0] in body[1:] for other in moved.values() if other is not body
            )
        bodies = {s: b for s, b in moved.items() if inside(b[0]) and segments.count(b[0]) == 1}
        fed = {seat for seat, body in bodies.items() if body[0] in food}
        assert bodies == {seat: list(map(point, s.body)) for seat, s in rules.living.items()}
        assert kills == [stats.kills for stats in rules.stats]
        assert rules.owners == {cell: seat for seat, s in rules.living.items() for cell in s.body}
        left = food - {bodies[seat][0] for seat in fed}
        now = set(map(point, rules.food))
        assert left <= now and len(now - left) <= 1 and not rules.food.keys() & rules.owners
