from random import Random

import pytest

from gamed.core.steps import complete
from gamed.games.sirpent.rules import Sirpent, start
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.grid import hexagon, rectangle
from gamed.games.snakes.house import think
from gamed.games.snakes.position import SnakeRules

GRID = rectangle(9, 9)


def choices(*bodies, food=(), growing=False, health=None):
    """All that the first snake is seen to choose."""
    position = SnakeRules(GRID, [[GRID.cell(*at) for at in body] for body in bodies], 99, None)
    position.food = dict.fromkeys(GRID.cell(*at) for at in food)
    position.snakes[0].growing = growing
    if health:
        position.has_health, position.snakes[0].health = True, health
    before = position.view()
    chosen = {complete(think(position, 0, Random(seed))) for seed in range(30)}
    assert position.view() == before
    return chosen


def test_it_heads_for_the_nearest_food():
    assert choices([(4, 4)], food=[(0, 4), (7, 4), (4, 8)]) == {"east"}


def test_it_goes_round_a_snake_by_the_open_end():
    wall = [(4, y) for y in range(6, -1, -1)] + [(x, 0) for x in range(5, 9)]
    wall += [(8, y) for y in range(1, 9)]
    assert choices([(3, 2)], wall, food=[(5, 1)]) == {"south"}


def test_it_passes_up_food_in_a_dead_end():
    body = [(2, 0), (2, 1), (1, 1), (0, 1), *((0, y) for y in range(2, 9))]
    assert choices(body, food=[(1, 0)]) == {"east"}


def test_it_keeps_off_cells_that_another_head_can_reach():
    assert choices([(3, 4)], [(5, 4)], food=[(4, 4)]) == {"north", "south", "west"}


def test_it_keeps_out_of_a_lane_whose_end_another_head_can_close():
    rival = [(1, y) for y in range(6, 1, -1)] + [(x, 2) for x in range(2, 9)]
    assert choices([(0, 1), (0, 0), (1, 0), (2, 0)], rival, food=[(0, 3)]) == {"east"}


def test_it_risks_a_head_before_a_certain_death():
    assert choices([(0, 0), (0, 1), (0, 2), (0, 3)], [(2, 0)]) == {"east"}


@pytest.mark.parametrize(
    ("health", "takes_risk"), [(100, False), (12, False), (11, True), (1, True)]
)
def test_when_hungry_it_risks_a_head_for_food(health, takes_risk):
    chosen = choices([(3, 4)], [(5, 4)], food=[(4, 4)], health=health)
    assert chosen == ({"east"} if takes_risk else {"north", "south", "west"})


@pytest.mark.parametrize(("health", "way"), [(5, "east"), (1, "west")])
def test_only_when_starving_does_it_take_food_in_a_dead_end(health, way):
    body = [(2, 0), (2, 1), (1, 1), (0, 1), *((0, y) for y in range(2, 9))]
    assert choices(body, food=[(1, 0)], health=health) == {way}


def test_it_takes_no_risk_for_food_that_it_cannot_reach_in_time():
    assert "east" not in choices([(3, 4)], [(5, 4)], food=[(8, 4)], health=3)


def test_it_follows_its_tail_only_if_that_will_move():
    body = [(1, 0), (1, 1), (2, 1), (2, 0)]
    assert "east" in choices(body)
    assert choices(body, growing=True) == {"west"}


def test_with_no_way_out_it_still_moves():
    body = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 2), (0, 3)]
    assert choices(body) <= set(GRID.steps)


def test_it_pauses_often_and_stops_soon_among_long_snakes_on_a_huge_grid():
    grid = hexagon(500)
    position = SnakeRules(grid, [grid.ring(depth) for depth in range(10)], 99, None)
    position.food[grid.cell(0, 0)] = None
    assert 10 <= sum(1 for _ in think(position, 9, Random(1))) <= 100


@pytest.mark.parametrize("grid", [hexagon(6), rectangle(10, 10)])
def test_alone_it_grows_long(grid):
    rng = Random(1)
    rules = Sirpent(grid, [[grid.nth_cell(40)]], (), 250, rng.randrange)
    while not rules.over:
        rules.play({0: complete(think(rules, 0, rng))})
    assert len(rules.snakes[0].body) >= 20


@pytest.mark.parametrize("grid", [{"radius": 5}, {"tiling": "square", "width": 9, "height": 9}])
def test_it_beats_a_bot_that_only_avoids_what_is_next_to_it(grid):
    rng, wins = Random(1), 0
    for _ in range(20):
        rules = start(SirpentSettings(grid=grid, max_rounds=100), [None] * 2, rng.randrange)
        while not rules.over:
            taken = {cell for snake in rules.snakes for cell in snake.body}
            head = rules.snakes[1].body[0]
            free = set(rules.grid.neighbours(head)) - taken
            ways = [way for way, step in rules.grid.steps.items() if head + step in free]
            rules.play({0: complete(think(rules, 0, rng)), 1: rng.choice(ways or ["north"])})
        wins += rules.winners() == [0]
    assert wins >= 18
