from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.steps import complete
from gamed.games.gomoku.grid import cells_by_move
from gamed.games.gomoku.house import think
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings


def position(black, white="", **settings):
    rules = Gomoku(GomokuSettings(**settings))
    for seat, stones in ((1, white), (0, black)):
        for move in stones.split():
            assert not rules.over
            rules.play({seat: move})
    return rules


@pytest.mark.parametrize(
    ("black", "rule", "won"),
    [
        ("0,0 1,0 2,0 3,0 4,0", "standard", True),
        ("14,10 14,11 14,13 14,14 14,12", "standard", True),
        ("0,14 1,13 2,12 3,11 4,10", "standard", True),
        ("10,10 11,11 12,12 13,13 14,14", "standard", True),
        ("12,0 13,0 14,0 0,1 1,1", "standard", False),
        ("0,0 1,0 2,0 4,0 5,0 3,0", "standard", False),
        ("0,0 1,0 2,0 4,0 5,0 3,0", "freestyle", True),
        ("0,0 1,0 2,0 4,0 5,0 3,1 3,2 3,3 3,4 3,0", "standard", True),
    ],
)
def test_which_rows_win(black, rule, won):
    assert position(black, rule=rule).over == won


def test_a_full_board_is_a_draw():
    rules = position("0,0 2,0 0,1 1,2 2,2", "1,0 1,1 2,1 0,2", size=3, length=3)
    assert rules.over and [standing.rank for standing in rules.standings()] == [1, 1]


def has_row(stones, length, exact):
    return any(
        all((x + dx * at, y + dy * at) in stones for at in range(length))
        and not (exact and {(x - dx, y - dy), (x + dx * length, y + dy * length)} & stones)
        for x, y in stones
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
    )


@given(
    st.permutations(list(cells_by_move(7))),
    st.integers(3, 5),
    st.sampled_from(["standard", "freestyle"]),
)
def test_the_rules_agree_with_a_plain_search(moves, length, rule):
    rules, stones = Gomoku(GomokuSettings(size=7, length=length, rule=rule)), (set(), set())
    for number, move in enumerate(moves):
        seat = number % 2
        assert rules.movers() == (seat,) and rules.check(seat, move) is None
        rules.play({seat: move})
        stones[seat].add(tuple(map(int, move.split(","))))
        assert "taken" in rules.check(1 - seat, move)
        assert bool(rules.winning_row) == has_row(stones[seat], length, rule == "standard")
        if rules.winning_row:
            assert rules.standings()[seat].rank == 1 and rules.standings()[1 - seat].rank == 2
            break
    assert rules.over


@pytest.mark.parametrize(
    ("black", "white", "answers"),
    [
        ("3,3 4,3 5,3 6,3", "2,3 5,5 6,5 7,5 8,5", "7,3"),
        ("4,5 0,0", "5,5 6,5 7,5 8,5", "9,5"),
        ("0,0 0,2", "5,5 6,5 7,5", "4,5 8,5"),
        ("5,9 6,9 7,9", "5,5 6,5 7,5", "4,9 8,9"),
    ],
)
def test_the_house_wins_blocks_and_makes_open_fours(black, white, answers):
    assert complete(think(position(black, white), 0, Random(1))) in answers.split()


def test_the_house_beats_random_play():
    rng, wins = Random(2), 0
    for number in range(200):
        rules, house = Gomoku(GomokuSettings()), number % 2
        free = rng.sample(list(cells_by_move(15)), 225)
        while not rules.over:
            move = complete(think(rules, house, rng)) if rules.mover == house else free[-1]
            free.remove(move)
            rules.play({rules.mover: move})
        wins += rules.standings()[house].reason == "won"
    assert wins >= 198
