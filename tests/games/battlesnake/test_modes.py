"""The rulesets, hazards and built-in maps."""

import json
from collections import Counter
from itertools import product
from random import Random

import pytest
from pydantic import ValidationError

from gamed import positions
from gamed.core.steps import complete
from gamed.games.battlesnake.game import GAME
from gamed.games.battlesnake.grid import DIRECTIONS
from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.rules import start
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.board import draw
from gamed.games.testing import SimulatedHost
from tests.games.battlesnake.positions import GRID, cells, play, position
from tests.support import duels

EAST = "2,3 1,3 0,3"
LEVELS = ("easy", "medium", "hard")


def with_hazards(rules, text):
    rules.hazards = Counter(cells(text))
    return rules


def opening(count=1, seed=0, **settings):
    return start(BattlesnakeSettings(**settings), [None] * count, Random(seed).randrange)


def points(rules, some_cells):
    return {rules.grid.api_point(cell) for cell in some_cells}


def idle(rules, turns):
    """Go round a square, and yield after each turn."""
    for _ in range(turns):
        for snake in rules.living.values():
            snake.health = 100
        rules.food.clear()
        rules.play(dict.fromkeys(rules.living, DIRECTIONS[rules.turn % 4]))
        yield rules.turn


@pytest.mark.parametrize(
    ("hazards", "keys", "health", "cause"),
    [
        ("3,3", {}, 35, None),
        ("3,3 3,3 3,3", {}, 7, None),
        ("2,3 1,3", {}, 49, None),
        ("3,3", {"food": "3,3", "hazard_damage": 100}, 100, None),
        ("3,3", {"hazard_damage": 48}, 1, None),
        ("3,3", {"hazard_damage": 49}, 0, "hazard"),
        ("3,3", {"hazard_damage": -20}, 69, None),
        ("3,3 3,3 3,3", {"hazard_damage": -20}, 100, None),
        ("3,3", {"hazard_damage": -5, "health": [1]}, 5, None),
        ("3,3", {"hazard_damage": 0, "health": [1]}, 0, "hazard"),
    ],
)
def test_a_hazard_acts_on_a_head_before_it_eats(hazards, keys, health, cause):
    rules = with_hazards(position(EAST, **{"health": [50]} | keys), hazards)
    play(rules, "r")
    assert (rules.snakes[0].health, rules.snakes[0].cause) == (health, cause)


def test_a_snake_that_dies_in_a_hazard_blocks_nobody():
    rules = with_hazards(position(EAST, "2,2 2,1 2,0", hazard_damage=100), "3,3")
    assert play(rules, "ru") == ["hazard", "2,3 2,2 2,1"]


def test_a_head_wraps_at_every_edge_and_can_meet_another_there():
    edges = ("3,6 3,6 3,6", "6,2 6,2 6,2", "2,0 2,0 2,0", "0,4 0,4 0,4")
    bodies = play(position(*edges, ruleset="wrapped"), "urdl")
    assert [body[:3] for body in bodies] == ["3,0", "0,2", "2,6", "6,4"]
    rules = position("6,3 5,3 4,3", "1,3 2,3 3,3", ruleset="wrapped")
    assert play(rules, "rl") == ["head-collision"] * 2


@pytest.mark.parametrize("ruleset", ["constrictor", "wrapped_constrictor"])
def test_in_constrictor_a_tail_never_moves_and_food_changes_nothing(ruleset):
    assert not opening(ruleset=ruleset).food
    rules = position("1,1 1,1 1,1", food="2,2 6,6", ruleset=ruleset)
    assert play(rules, "u", "r", "r") == ["3,2 2,2 1,2 1,1 1,1"]
    assert rules.snakes[0].health == 100 and not rules.food
    assert play(rules, "d", "l", "l") == ["snake-self-collision"]


def test_solo_goes_on_until_the_last_snake_dies():
    rules = position("0,0 0,0 0,0", "1,5 1,5 1,5", ruleset="solo")
    play(rules, "lu")
    assert not rules.over
    play(rules, "-u")
    assert rules.over and [standing.rank for standing in rules.standings()] == [2, 1]


@pytest.mark.parametrize(
    "keys", [{"ruleset": "royale"}, {"map": "royale"}, {"ruleset": "royale", "map": "royale"}]
)
def test_royale_takes_one_side_at_a_time_until_nothing_is_left(keys):
    rules = opening(width=7, height=7, shrink_every=3, hazard_damage=0, **keys)
    width = height = 7
    for turn in idle(rules, 45):
        safe = points(rules, set(rules.grid.cells()) - set(rules.hazards))
        xs, ys = {x for x, _ in safe}, {y for _, y in safe}
        assert safe == set(product(xs, ys)) and set(rules.hazards.values()) <= {1}
        if safe:
            assert width + height - len(xs) - len(ys) == (turn % 3 == 0)
            width, height = len(xs), len(ys)
    assert not safe


def test_with_a_shrink_every_of_0_hazards_neither_come_nor_go():
    royale, pools = (opening(map=name, shrink_every=0) for name in ("royale", "healing_pools"))
    assert [*idle(royale, 30)] == [*idle(pools, 30)]
    assert (len(royale.hazards), len(pools.hazards)) == (0, 2)


def test_healing_pools_go_one_by_one():
    rules = opening(map="healing_pools", width=19, height=19, shrink_every=2)
    assert [len(rules.hazards) for _ in idle(rules, 10)] == [4, 4, 3, 3, 2, 2, 1, 1, 0, 0]


def test_a_snail_leaves_a_stack_of_its_length_that_fades():
    rules = position(EAST, map="snail_mode", food_spawn_chance=0)
    play(rules, "r", "r", "r", "r")
    assert rules.hazards == dict(zip(cells("1,3 2,3 3,3"), (1, 2, 3), strict=True))


def test_a_head_that_follows_a_snails_tail_is_spared():
    rules = position("1,1 2,1 2,2 1,2", map="snail_mode", food_spawn_chance=0)
    play(rules, "u", "r", "d")
    assert not rules.hazards


def test_the_maze_fills_its_corners_first_and_has_food_only_in_its_own_places():
    corners = {(4, 7), (4, 17), (14, 7), (14, 17)}
    for count, more in ((4, set()), (5, {(9, 9)}), (6, {(9, 9), (9, 13)})):
        rules = opening(count, count, map="arcade_maze")
        assert points(rules, rules.owners) == corners | more
        assert (len(rules.hazards), points(rules, rules.food)) == (187, {(9, 11)})
    rules = opening(map="arcade_maze", minimum_food=0, food_spawn_chance=100)
    assert not rules.food
    for _ in range(20):
        rules.map.after_turn(rules)
    assert len(rules.food) == 11 and corners <= points(rules, [*rules.food, *rules.owners])


@pytest.mark.parametrize("name", ["hz_islands_bridges", "hz_rivers_bridges"])
def test_bridges_give_each_snake_a_quarter_and_keep_food_out_of_the_water(name):
    for seed in range(10):
        rules = opening(4, seed, map=name, minimum_food=200)
        assert len({(x < 5, y < 5) for x, y in points(rules, rules.owners)}) == len(rules.food) == 4
        rules.map.after_turn(rules)
        assert len(rules.food) > 50 and not rules.food.keys() & rules.hazards.keys()


def test_a_map_gives_the_size_and_limits_the_seats():
    maze = BattlesnakeSettings(map="Arcade_Maze")
    assert (maze.map, maze.width, maze.height, maze.seats()) == ("arcade_maze", 19, 21, (2, 6))
    assert BattlesnakeSettings(max_players=16).seats() == (2, 16)
    with pytest.raises(ValidationError, match="hz_islands_bridges has room for 4 snakes"):
        BattlesnakeSettings(map="hz_islands_bridges", min_players=5)
    with pytest.raises(ValidationError, match="11 by 11 or 7 by 7 or 19 by 19"):
        BattlesnakeSettings(map="healing_pools", width=9, height=9)


@pytest.mark.parametrize(("ruleset", "name"), list(product(RULESETS, MAPS)))
def test_every_mode_stays_consistent_and_replays_from_its_draws(ruleset, name):
    settings = BattlesnakeSettings(ruleset=ruleset, map=name, shrink_every=4, max_turns=15)
    rng, draws, turns = Random(f"{ruleset} {name}"), [], []

    def chance(n):
        draws.append(rng.randrange(n))
        return draws[-1]

    rules = start(settings, [None] * 3, chance)
    views = [rules.view()]
    while not rules.over:
        levels = {seat: GAME.house_levels[LEVELS[seat]] for seat in rules.living}
        turns.append({seat: complete(think(rules, seat, rng)) for seat, think in levels.items()})
        assert rules.view() == views[-1]
        rules.play(turns[-1])
        views.append(rules.view())
        living = rules.living.items()
        assert rules.owners == {cell: seat for seat, snake in living for cell in snake.body}
        assert all(0 < snake.health <= 100 for _, snake in living)
        assert all(rules.grid.inside[cell] for cell in [*rules.owners, *rules.hazards, *rules.food])
    assert rules.turn > 5
    left = iter(draws)
    again = start(settings.changed({}), [None] * 3, lambda n: next(left))
    for moves, view in zip(turns, views[1:], strict=True):
        again.play(moves)
        assert again.view() == view


def test_a_request_names_the_mode_and_repeats_stacked_hazards():
    picture = {"name": "pit", "picture": "S..\n.3.\n..#"}
    keys = {"ruleset": "wrapped", "hazard_damage": 40, "shrink_every": 9, "min_players": 1}
    host = SimulatedHost(GAME, map=picture, **keys)
    client = host.connect()
    client.say('{"APIVersion": "1", "Author": "Ann"}')
    host.advance(1)
    line = client.heard()[-1]
    game, board = (json.loads(line)["move"][key] for key in ("game", "board"))
    assert (game["map"], game["ruleset"]["name"]) == ("pit", "wrapped")
    settings = game["ruleset"]["settings"]
    assert (settings["hazardDamagePerTurn"], settings["royale"]["shrinkEveryNTurns"]) == (40, 9)
    assert board["hazards"] == [{"x": 1, "y": 1}] * 3 + [{"x": 2, "y": 0}]
    assert board["snakes"][0]["name"] == "Ann"
    client.say('{"Move": "left", "SHOUT": "hi"}')
    you = json.loads(client.heard()[-1])["move"]["you"]
    assert (you["head"], you["shout"]) == ({"x": 2, "y": 2}, "hi")
    read = positions.parse("battlesnake", json.loads(line)["move"]).rules
    assert read.grid.wraps and read.damage_at(read.grid.cell(1, 1)) == 120


@pytest.mark.parametrize(("damage", "mark", "effect"), [(14, "#", "takes"), (-14, "+", "gives")])
def test_the_boards_show_hazards_and_wrapping(damage, mark, effect):
    rules = position("0,6 6,6 5,6", ruleset="wrapped", hazard_damage=damage)
    with_hazards(rules, "1,6 2,6 2,6" + " 3,6" * 12)
    lines = draw(rules, ["ann"]).split("\n")
    assert lines[:2] == ["  ~ ~ ~ ~ ~ ~ ~", f"~ A {mark} 2 9 . a a ~"]
    assert lines[-2].startswith(f"{mark} is a hazard, which {effect} 14 health; a digit")
    view = rules.view()
    assert view["hazards"] == [(1, 0, 1), (2, 0, 2), (3, 0, 12)] and view["grid"]["wraps"]
    assert view["hazard_damage"] == damage


def choices(name, rules):
    return {duels.bot(GAME, name)(rules, 0, Random(seed)) for seed in range(8)}


FAR_RIVAL = "5,0 5,0 5,0"


@pytest.mark.parametrize("name", [*LEVELS, "starter"])
def test_a_bot_escapes_over_an_edge_that_wraps(name):
    rules = position("0,3 0,4 1,4 1,3 1,2 0,2 0,1 0,0", FAR_RIVAL, ruleset="wrapped")
    assert choices(name, rules) == {"left"}


@pytest.mark.parametrize("name", [*LEVELS, "starter"])
def test_a_bot_goes_round_a_hazard_that_lies_before_food(name):
    rules = with_hazards(position(EAST, FAR_RIVAL, food="4,3"), "3,3")
    assert "right" not in choices(name, rules)


@pytest.mark.parametrize("name", ["medium", "hard"])
@pytest.mark.parametrize(("health", "crosses"), [(95, False), (18, True), (15, False)])
def test_the_house_crosses_a_river_only_when_it_must_and_can(name, health, crosses):
    river = " ".join(f"3,{y}" for y in range(7))
    rules = with_hazards(position(EAST, FAR_RIVAL, food="4,3", health=[health]), river)
    assert ("right" in choices(name, rules)) == crosses


def test_a_weak_house_bot_heads_for_a_pool_that_heals():
    rules = with_hazards(position(EAST, health=[10], hazard_damage=-30), "2,5")
    assert choices("medium", rules) == {"up"}


@pytest.mark.parametrize("name", [*LEVELS, "starter"])
@pytest.mark.parametrize("damage", [14, 100])
def test_a_bot_lives_long_in_the_maze(name, damage):
    keys = {"map": "arcade_maze", "ruleset": "wrapped", "hazard_damage": damage, "max_turns": 110}
    rules = duels.play(GAME, [duels.bot(GAME, name)], 1, **keys)
    assert rules.turn >= 100 and rules.snakes[0].cause != "hazard"


def test_the_house_fills_the_board_in_constrictor_and_stays_short_in_solo():
    house, small = [duels.bot(GAME, "medium")], {"width": 7, "height": 7}
    assert duels.play(GAME, house, 0, ruleset="constrictor", **small).turn >= GRID.area - 4
    lengths = {
        ruleset: len(duels.play(GAME, house, 0, ruleset=ruleset, max_turns=150).snakes[0].body)
        for ruleset in ("solo", "standard")
    }
    assert lengths["solo"] < lengths["standard"] / 2
