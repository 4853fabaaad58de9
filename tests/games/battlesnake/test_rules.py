from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gamed.core.steps import complete
from gamed.games.battlesnake.grid import DIRECTIONS
from gamed.games.battlesnake.rules import start
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.board import draw
from gamed.games.snakes.house import think
from tests.games.battlesnake.positions import GRID, cells, play, position

STARVED, WALL, SELF = "out-of-health", "wall-collision", "snake-self-collision"
SNAKE, HEAD = "snake-collision", "head-collision"


def opening(count, seed, width=11, height=None):
    settings = BattlesnakeSettings(width=width, height=height or width, max_players=20)
    rules = start(settings, [None] * count, Random(seed).randrange)
    assert all(snake.health == 100 for snake in rules.snakes)
    assert all(list(snake.body) == [snake.body[0]] * 3 for snake in rules.snakes)
    place = rules.grid.api_point
    return [place(snake.body[0]) for snake in rules.snakes], list(map(place, rules.food))


EAST, WEST = "2,3 1,3 0,3", "4,3 5,3 6,3"
RING = "1,1 2,1 2,2 1,2"
TURNS = {
    "up is y+1": (["3,3 3,3 3,3"], {}, "u", ["3,4 3,3 3,3"]),
    "the other ways": (
        ["1,1 1,1 1,1", "3,3 3,3 3,3", "5,5 5,5 5,5"],
        {},
        "dlr",
        ["1,0 1,1 1,1", "2,3 3,3 3,3", "6,5 5,5 5,5"],
    ),
    "walls": (
        ["3,6 3,6 3,6", "6,3 6,3 6,3", "3,0 3,0 3,0", "0,3 0,3 0,3"],
        {},
        "urdl",
        [WALL] * 4,
    ),
    "eating doubles the new tail": ([EAST], {"food": "3,3"}, "r", ["3,3 2,3 1,3 1,3"]),
    "turning round": ([EAST], {}, "l", [SELF]),
    "turning round on the second move": (["2,3 1,3 1,3"], {}, "l", [SELF]),
    "chasing its tail": ([RING], {}, "u", ["1,2 1,1 2,1 2,2"]),
    "chasing a fed tail": ([RING + " 1,2"], {}, "u", [SELF]),
    "into a body": ([EAST, "1,2 1,1 1,0"], {}, "ru", ["3,3 2,3 1,3", SNAKE]),
    "a tail moves away": ([EAST, "0,2 0,1 0,0"], {}, "ru", ["3,3 2,3 1,3", "0,3 0,2 0,1"]),
    "even if its snake eats": (
        [EAST, "0,2 0,1 0,0"],
        {"food": "3,3"},
        "ru",
        ["3,3 2,3 1,3 1,3", "0,3 0,2 0,1"],
    ),
    "equal heads": ([EAST, WEST], {}, "rl", [HEAD, HEAD]),
    "the longer head": ([EAST + " 0,2", WEST], {}, "rl", ["3,3 2,3 1,3 0,3", HEAD]),
    "both eat before they meet": ([EAST, WEST], {"food": "3,3"}, "rl", [HEAD, HEAD]),
    "three heads, two longest": (
        [EAST + " 0,2", WEST + " 6,2", "3,2 3,1 3,0"],
        {},
        "rlu",
        [HEAD] * 3,
    ),
    "swapping places": ([EAST + " 0,2", "3,3 4,3 5,3"], {}, "rl", [SNAKE, SNAKE]),
    "a body comes before a head": (
        [EAST + " 0,2", WEST, "3,4 3,3 3,2 3,1"],
        {},
        "rlu",
        [SNAKE, SNAKE, "3,5 3,4 3,3 3,2"],
    ),
    "starving": ([EAST], {"health": [1]}, "r", [STARVED]),
    "food at the last moment": ([EAST], {"health": [1], "food": "3,3"}, "r", ["3,3 2,3 1,3 1,3"]),
    "starving comes before the wall": (["0,0 1,0 2,0"], {"health": [1]}, "l", [STARVED]),
    "the starved have no body": (
        [EAST, "1,2 1,1 1,0"],
        {"health": [1]},
        "ru",
        [STARVED, "1,3 1,2 1,1"],
    ),
    "the starved have no head": (
        [EAST + " 0,2", WEST],
        {"health": [1]},
        "rl",
        [STARVED, "3,3 4,3 5,3"],
    ),
    "those outside block nobody": (["0,3 1,3 2,3", "1,2 1,1 1,0"], {}, "lu", [WALL, "1,3 1,2 1,1"]),
    "those who collide still do": ([EAST, "2,2 2,1 2,0"], {}, "lu", [SELF, SNAKE]),
}


@pytest.mark.parametrize(("bodies", "given", "turn", "after"), TURNS.values(), ids=TURNS)
def test_a_turn(bodies, given, turn, after):
    assert play(position(*bodies, **given), turn) == after


def test_health_falls_and_food_restores_it_and_is_gone_even_if_its_eaters_die():
    rules = position(EAST, WEST, "0,0 0,0 0,0", "6,6 6,6 6,6", food="3,3 1,0 5,5", health=[9] * 4)
    play(rules, "rlrl")
    assert [snake.health for snake in rules.snakes] == [100, 100, 100, 8]
    assert list(rules.food) == cells("5,5")


@pytest.mark.parametrize(
    ("turns", "ending"),
    [
        ("rrrr", "7,3 on turn 3"),
        ("rrr-", "7,3 on turn 3; its move was missed, so it went on right"),
        ("----", "3,7 on turn 3; its move was missed, so it went on up (4 missed in all)"),
        ("d-dd", "3,-1 on turn 3; its move was missed on turn 1"),
    ],
)
def test_no_move_repeats_the_last_and_the_detail_says_so(turns, ending):
    rules = position("3,3 3,3 3,3")
    play(rules, *turns)
    assert rules.standings() == [(1, WALL, f"it left the board at {ending}")]


def test_a_lone_snake_plays_until_it_starves_on_its_hundredth_move():
    rules = position("3,3 3,3 3,3")
    play(rules, *("urdl" * 25)[:99])
    assert not rules.over
    assert play(rules, "l") == [STARVED] and rules.over


def test_ranks_go_by_lasting_and_at_the_limit_by_length():
    bodies = ("0,0 0,0 0,0", "6,5 6,5 6,5", "2,2 2,2 2,2", "4,2 4,2 4,2")
    rules = position(*bodies, food="4,3", max_turns=2)
    play(rules, "duuu", "-uuu")
    results = [standing[:2] for standing in rules.standings()]
    assert rules.over and results == [(4, WALL), (3, WALL), (2, "outgrown"), (1, "won")]


@pytest.mark.parametrize("percent", [0, 1, 15, 100])
def test_food_appears_on_exactly_the_spawn_chance_of_the_draws(percent):
    """The official engine's chance is one point below the setting, and so is 0 for 1."""
    appeared = 0
    for roll in range(100):
        rules = position(EAST, chance=lambda n, roll=roll: roll % n, food_spawn_chance=percent)
        play(rules, "r")
        appeared += len(rules.food)
    assert appeared == percent


def test_food_is_topped_up_in_place_of_the_chance():
    rules = position(EAST, chance=Random(1).randrange, minimum_food=3, food_spawn_chance=100)
    play(rules, "r")
    assert len(rules.food) == 3
    play(rules, "r")
    assert len(rules.food) == 4


def test_food_fills_every_cell_that_is_not_under_a_snake_or_beside_a_head():
    rules = position(EAST, chance=Random(1).randrange, minimum_food=1000)
    play(rules, "r")
    assert set(GRID.cells()) - set(rules.food) == set(cells("3,3 2,3 1,3 4,3 3,2 3,4"))


CORNERS, EDGES = {(1, 1), (1, 9), (9, 1), (9, 9)}, {(1, 5), (5, 1), (5, 9), (9, 5)}


def test_one_group_of_starts_fills_first_and_any_seat_can_get_any_start():
    firsts = Counter()
    for seed in range(200):
        starts, _ = opening(8, seed)
        assert (set(starts[:4]), set(starts[4:])) in ((CORNERS, EDGES), (EDGES, CORNERS))
        firsts[starts[0]] += 1
    assert len(firsts) == 8 and min(firsts.values()) > 10


def test_the_first_food_is_diagonal_away_from_the_centre_and_in_no_corner():
    meals = {}
    for seed in range(30):
        starts, food = opening(8, seed)
        assert food.pop() == (5, 5)
        for at, meal in zip(starts, food, strict=True):
            meals.setdefault(at, set()).add(meal)
    assert meals[1, 1] == {(0, 2), (2, 0)} and meals[9, 1] == {(8, 0), (10, 2)}
    assert meals[1, 5] == {(0, 4), (0, 6)} and meals[5, 9] == {(4, 10), (6, 10)}


@pytest.mark.parametrize(
    ("side", "count", "food", "centre"),
    [(7, 4, 5, (3, 3)), (7, 5, 1, (3, 3)), (10, 8, 1, (4, 4)), (11, 5, 6, (5, 5))],
)
def test_a_crowd_on_a_small_board_gets_only_the_centre_food(side, count, food, centre):
    _, found = opening(count, 1, side)
    assert (len(found), found[-1]) == (food, centre)


@pytest.mark.parametrize(("width", "height", "count"), [(5, 5, 2), (12, 8, 8), (11, 11, 12)])
def test_other_starts_are_random_on_one_colour_with_a_food_for_each(width, height, count):
    seen = set()
    for seed in range(30):
        starts, food = opening(count, seed, width, height)
        assert len(set(starts)) == len(food) == count
        assert all(abs(x - at_x) + abs(y - at_y) > 1 for x, y in starts for at_x, at_y in food)
        seen.update(starts)
    assert {(x + y) % 2 for x, y in seen} == {0} and len(seen) > 8
    assert ((width - 1) // 2, (height - 1) // 2) not in seen


def test_the_view_counts_y_downward_and_the_text_has_up_at_the_top():
    rules = position("1,5 1,4 1,3", "0,0 0,0 0,0", food="6,0")
    play(rules, "ul")
    view = rules.view()
    assert view["food"] == [(6, 6)] and view["snakes"][0]["body"] == [(1, 0), (1, 1), (1, 2)]
    assert [snake["health"] for snake in view["snakes"]] == [99, 99]
    lines = draw(rules, ["ann", "bob"]).split("\n")
    assert (lines[0], lines[6]) == (". A . . . . .", ". . . . . . *")
    assert lines[7:] == [
        "A is ann, 3 long, at 1,6, with health 99",
        "B is bob, dead: it left the board at -1,0 on turn 0",
        "* is food, at 6,0",
    ]


def test_the_defaults_and_the_capacity_of_a_small_board():
    usual = BattlesnakeSettings()
    assert (usual.width, usual.height, usual.move_time, usual.seats()) == (11, 11, 0.5, (2, 8))
    assert (usual.food_spawn_chance, usual.minimum_food, usual.max_turns) == (15, 1, 2000)
    assert BattlesnakeSettings(width=3, height=3).seats() == (2, 4)
    with pytest.raises(ValidationError, match="has room for 4 snakes, and min_players is 5"):
        BattlesnakeSettings(width=3, height=3, min_players=5)


def test_the_house_bot_alone_never_starves():
    for seed in range(3):
        rng = Random(seed)
        rules = start(BattlesnakeSettings(food_spawn_chance=0, max_turns=200), [0], rng.randrange)
        while not rules.over:
            rules.play({0: complete(think(rules, 0, rng))})
        assert rules.turn > 100 and rules.snakes[0].cause != STARVED


def model_turn(snakes, food, steps, grid):
    """A turn with no bookkeeping. `snakes` has a body and a health for each living seat."""
    moved = {}
    for seat, (body, health) in snakes.items():
        body = [body[0] + steps[seat], *body[:-1]]
        moved[seat] = ([*body, body[-1]], 100) if body[0] in food else (body, health - 1)
    there = {seat: body for seat, (body, left) in moved.items() if left and grid.inside[body[0]]}
    return {
        seat: moved[seat]
        for seat, body in there.items()
        if not any(
            body[0] in other[1:]
            or (rival != seat and body[0] == other[0] and len(other) >= len(body))
            for rival, other in there.items()
        )
    }


@given(st.integers(3, 11), st.integers(3, 11), st.integers(1, 8), st.integers(0, 9), st.integers())
def test_every_turn_agrees_with_a_plain_reading_of_the_rules(width, height, count, food, seed):
    rng = Random(seed)
    settings = BattlesnakeSettings(width=width, height=height, minimum_food=food, max_turns=150)
    rules = start(settings, [None] * min(count, settings.seats()[1]), rng.randrange)
    grid = rules.grid

    def living():
        return {seat: (list(own.body), own.health) for seat, own in rules.living.items()}

    def choose(head):
        free = set(grid.neighbours(head)) - set(rules.owners)
        ways = [way for way, step in grid.steps.items() if head + step in free]
        return rng.choice(ways if ways and rng.random() < 0.98 else DIRECTIONS)

    while not rules.over:
        moves = {seat: choose(snake.body[0]) for seat, snake in rules.living.items()}
        before, steps = set(rules.food), {seat: grid.steps[way] for seat, way in moves.items()}
        expected = model_turn(living(), before, steps, grid)
        rules.play(moves)
        assert living() == expected
        assert rules.owners == {at: seat for seat, (body, _) in expected.items() for at in body}
        assert not rules.food.keys() & rules.owners.keys()
        for new in rules.food.keys() - before:
            assert all(grid.distance(new, body[0]) > 1 for body, _ in expected.values())
    assert min(standing.rank for standing in rules.standings()) == 1
