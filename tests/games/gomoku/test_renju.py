from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamed.core.steps import complete
from gamed.games.gomoku.grid import BLACK, EMPTY, WHITE, cells_by_move
from gamed.games.gomoku.house import think
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings

RENJU = GomokuSettings(rule="renju")
THREES, FOURS, OVERLINE = "a double three", "a double four", "an overline"


def position_from_picture(picture, left=2, top=2):
    """A position from rows of X, O and dots, and the move that is marked with a star."""
    rules, star = Gomoku(RENJU), None
    for y, row in enumerate(picture.split(), top):
        for x, mark in enumerate(row, left):
            if mark in "XO":
                rules.board[cells_by_move(15)[f"{x},{y}"]] = "XO".index(mark)
            elif mark == "*":
                star = f"{x},{y}"
    return rules, star


CASES = {
    "two open threes": ("..X ..X XX*", THREES),
    "two split threes": ("...X ...X .... XX.*", THREES),
    "a three that white has closed": ("...X ...X OXX*", None),
    "a three with no room for a straight four": ("....X ....X O.XX*.O", None),
    "a three with room on one side": ("....X ....X O.XX*..O", THREES),
    "a three whose fours would be part of an overline": (".....X .....X X..XX*..X", None),
    "a four and a three": ("...X ...X XXX*", None),
    "a four and two threes": ("...X.X ...XX XXX*", THREES),
    "a straight four is one four": ("XX*X", None),
    "two fours": ("...X ...X ...X XXX*", FOURS),
    "two closed fours": ("....O ....X ....X ....X OXXX*", FOURS),
    "two fours in seven cells": ("X.X*X.X", FOURS),
    "two fours in eight cells": ("XX.*X.XX", FOURS),
    "two fours in nine cells": ("XXX.*.XXX", FOURS),
    "a four that has five at only one end": ("...X ...X ...X XXX*.XX", FOURS),
    "a closed four that could only become six": ("....X ....X ....X OXXX*.XX", None),
    "two fours and two threes": ("...X.X ...XX X.X*X.X", FOURS),
    "six": ("XXX*XX", OVERLINE),
    "nine": ("XXXX*XXXX", OVERLINE),
    # The row has room for a straight four only with a stone to the right of the star.
    "a three whose next stone makes an overline": (
        ".....X ....XX ....XX O.XX*. .....X .....X",
        None,
    ),
    "a three whose next stone makes two fours": (".....O .....X ....XX ....XX O.XX*.", None),
    "a three whose next stone makes a five": (
        "....X ....X O.XX*. .....X .....X .....X .....X",
        None,
    ),
    "a three whose next stone makes two threes": (
        "....X..X ....X.X. O.XX*... .....X.. .....X..",
        None,
    ),
}


@pytest.mark.parametrize(("picture", "pattern"), CASES.values(), ids=CASES)
def test_forbidden_moves(picture, pattern):
    rules, move = position_from_picture(picture)
    rules.play({BLACK: move})
    assert (rules.forbidden_pattern, rules.over) == (pattern, bool(pattern))
    if pattern:
        black, white = rules.standings()
        assert (black.rank, black.reason, white.rank) == (2, "forbidden_move", 1)
        assert f"{move} makes {pattern}" in black.detail


@pytest.mark.parametrize(
    "picture",
    ["...X ...X ...X ...X XXX*XX", "....X..X ....X.X ....XX XXXX*", "....X.X ....XX XXXX*"],
    ids=["an overline", "two fours", "two threes"],
)
def test_exactly_five_wins_whatever_else_it_makes(picture):
    rules, move = position_from_picture(picture)
    rules.play({BLACK: move})
    assert len(rules.winning_row) == 5 and rules.standings()[BLACK].rank == 1


def test_the_edge_closes_a_three():
    rules, move = position_from_picture("..X ..X XX*", left=0)
    assert rules.forbids(BLACK, cells_by_move(15)[move]) is None


@pytest.mark.parametrize(("picture", "wins"), [("OOO*OO", True), ("..O ..O OO*", False)])
def test_nothing_is_forbidden_to_white(picture, wins):
    rules, move = position_from_picture(picture)
    rules.play({WHITE: move})
    assert (rules.forbidden_pattern, bool(rules.winning_row), rules.over) == (None, wins, wins)


def by_definition(black, free, stone):
    """The rule in terms of sets of stones, with no regard for speed."""
    black, free = black | {stone}, free - {stone}

    def windows(length):
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            for shift in range(length):
                spots = range(-shift - 2, length - shift + 2)
                line = [(stone[0] + dx * at, stone[1] + dy * at) for at in spots]
                yield (dx, dy), set(line[2:-2]), {line[1], line[-2]}, {line[0], line[-1]}

    if any(row <= black and not ends & black for _, row, ends, _ in windows(5)):
        return "five"
    if any(row <= black for _, row, _, _ in windows(6)):
        return OVERLINE
    fours = {
        frozenset(row & black)
        for _, row, ends, _ in windows(5)
        if len(row & black) == 4 and row & free and not ends & black
    }
    if len(fours) > 1:
        return FOURS
    threes = {
        direction
        for direction, row, ends, beyond in windows(4)
        if len(row & black) == 3 and row & free and ends <= free and not beyond & black
        if by_definition(black, free, *row & free) is None
    }
    return THREES if len(threes) > 1 else None


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([0, 3]))
def test_verdicts_follow_the_definition_on_crowded_boards(seed, corner):
    rng, rules = Random(seed), Gomoku(RENJU)
    area = [cells_by_move(15)[f"{corner + x},{corner + y}"] for x in range(9) for y in range(9)]
    for cell in area:
        rules.board[cell] = rng.choices([BLACK, WHITE, EMPTY], [30, 4, 66])[0]
    before = bytes(rules.board)
    black, free = (
        {rules.point(cell) for cell in cells_by_move(15).values() if before[cell] == content}
        for content in (BLACK, EMPTY)
    )
    for cell in area:
        if before[cell] == EMPTY:
            expected = by_definition(black, free, rules.point(cell))
            assert rules.forbids(BLACK, cell) == (None if expected == "five" else expected)
    assert rules.board == before


def test_the_house_passes_over_a_forbidden_fork():
    opening = "5,7 0,0 6,7 0,2 7,5 0,14 7,6 14,0"
    moves = {
        rule: complete(think(Gomoku(GomokuSettings(rule=rule, opening=opening)), BLACK, Random(1)))
        for rule in ("standard", "renju")
    }
    assert moves["standard"] == "7,7" != moves["renju"]


def test_the_house_makes_no_forbidden_move_against_itself():
    for seed in range(15):
        rules, rng = Gomoku(RENJU), Random(seed)
        while not rules.over:
            rules.play({rules.mover: complete(think(rules, rules.mover, rng))})
        assert rules.forbidden_pattern is None


def test_the_house_still_moves_when_only_a_forbidden_cell_is_left():
    rules = Gomoku(GomokuSettings(rule="renju", size=6))
    for move, cell in cells_by_move(6).items():
        if move != "2,0":
            rules.board[cell] = BLACK if move.endswith(",0") else WHITE
            rules.stones.append(cell)
    assert complete(think(rules, BLACK, Random(1))) == "2,0"
