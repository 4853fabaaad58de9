import json

import pytest

from gamed.core.rules import ABSENT
from gamed.games.snakes.board import draw
from gamed.games.snakes.grid import hexagon, rectangle
from gamed.games.snakes.position import SnakeRules


def played(lengths, deaths, max_turns=3):
    """Snakes of these lengths, each dying in the turn given, or never."""
    grid = rectangle(9, 9)
    bodies = [[grid.cell(x, y) for x in range(length)] for y, length in enumerate(lengths)]
    position = SnakeRules(grid, bodies, max_turns, None)
    while not position.over:
        for seat, turn in enumerate(deaths):
            if turn == position.turn + 1:
                position.kill(seat, "hit", "hit something")
        position.end_turn()
    return position


@pytest.mark.parametrize(
    ("lengths", "deaths", "turns", "standings"),
    [
        ([1, 5, 9], [None, 2, 1], 2, [(1, "won"), (2, "hit"), (3, "hit")]),
        ([1, 5, 2], [2, 2, 1], 2, [(1, "hit"), (1, "hit"), (3, "hit")]),
        ([2, 3, 9], [None, None, 3], 3, [(2, "outgrown"), (1, "won"), (3, "hit")]),
        ([3, 3, 1], [None] * 3, 3, [(1, "draw"), (1, "draw"), (3, "outgrown")]),
        ([1], [2], 2, [(1, "hit")]),
        ([1], [None], 3, [(1, "won")]),
    ],
)
def test_the_end_and_the_ranks(lengths, deaths, turns, standings):
    position = played(lengths, deaths)
    assert position.turn == turns
    assert [standing[:2] for standing in position.standings()] == standings
    winners = [seat for seat, (_, reason) in enumerate(standings) if reason in ("won", "draw")]
    assert position.winners() == winners


def test_a_missing_move_leaves_the_reason_to_the_match():
    position = played([1, 1], [None, None], max_turns=1)
    position.kill(0, "silent", "said nothing", absent=True)
    assert position.standings()[0].reason == ABSENT
    assert position.view()["snakes"][0]["cause"] == "silent"


def test_the_view_is_json_and_shares_nothing_with_later_turns():
    position = played([2, 3], [None, 1])
    position.food[position.grid.cell(4, 5)] = None
    view = position.view()
    position.snakes[0].body.clear()
    position.food.clear()
    assert json.loads(json.dumps(view)) == {
        "grid": {"tiling": "square", "width": 9, "height": 9},
        "turn": 1,
        "food": [[4, 5]],
        "snakes": [
            {"body": [[0, 0], [1, 0]], "length": 2, "alive": True, "cause": None},
            {"body": [], "length": 3, "alive": False, "cause": "hit"},
        ],
    }


def test_squares_are_drawn_with_a_key():
    grid = rectangle(3, 2)
    position = SnakeRules(grid, [[grid.cell(1, 0), grid.cell(0, 0)], [grid.cell(0, 1)]], 9, None)
    position.food[grid.cell(2, 1)] = None
    position.kill(1, "hit", "hit a wall")
    assert draw(position, ["ann", "bob"]).splitlines() == [
        "a A .",
        ". . *",
        "A is ann, 2 long, at 1,0",
        "B is bob, dead: hit a wall",
        "* is food, at 2,1",
    ]


def test_hexagons_are_drawn_with_north_up():
    grid = hexagon(1)
    centre = grid.cell(0, 0)
    position = SnakeRules(grid, [[centre + grid.steps["north"], centre]], 9, None)
    position.food[centre + grid.steps["southeast"]] = None
    assert draw(position, ["ann"]).splitlines()[:5] == [
        "   A",
        ".     .",
        "   a",
        ".     *",
        "   .",
    ]


def test_a_huge_grid_gets_only_the_key():
    grid = hexagon(500)
    assert (
        draw(SnakeRules(grid, [[grid.cell(3, 4)]], 9, None), ["ann"]) == "A is ann, 1 long, at 3,4"
    )
