from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.glisser.notation import (
    LONGEST_SIDE,
    BoardObject,
    Layout,
    read_board,
    read_move,
    write_board,
    write_move,
)
from gamed.games.glisser.settings import STANDARD_BOARDS
from gamed.net.limits import Limits


def test_a_board_is_read_from_the_top_left():
    assert read_board("1PaGDb/Bd2") == Layout(
        3,
        2,
        (
            BoardObject(0, 1, "piece", "A"),
            BoardObject(0, 2, "goal", "B", "D"),
            BoardObject(1, 0, "block", "D"),
        ),
    )


@pytest.mark.parametrize("board", STANDARD_BOARDS.values(), ids=["two", "four"])
@pytest.mark.parametrize(
    "retype", [str, str.upper, str.lower, "{}/".format, lambda text: text.replace("/", "/ ") + "\n"]
)
def test_a_board_is_written_one_way_however_it_was_typed(board, retype):
    layout = read_board(retype(board))
    assert (layout.width, layout.height) == (14, 14)
    assert write_board(layout) == board


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ("", "row y=0 is empty"),
        ("3//3", "row y=1 is empty"),
        ("3/3/4", "row y=2 has a width of 4, but the top row has 3"),
        ("3/1Px1", "can't read 'Px1' at x=1, y=1: a piece is P and a team"),
        ("2B", "can't read 'B' at x=2, y=0: a block is"),
        ("Ga2", "can't read 'Ga2' at x=0, y=0: a goal is G, its opening"),
        ("1Pa.", "can't read '.' at x=2, y=0: write a number"),
        ("Pa\u0663", "at x=1, y=0"),
        ("Pa\x1b[2J", r"can't read '\x1b[2J'"),
        ("Pa0Pd", "the number at x=1, y=0 begins with 0"),
        ("129", "row y=0 is wider than 128 cells"),
        ("9" * 5000, "row y=0 is wider than 128 cells"),
        ("1/" * 129, "has 129 rows, and the most is 128"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_board_says_what_and_where(board, message):
    with pytest.raises(ValueError) as error:
        read_board(board)
    assert message in str(error.value)


def test_the_fullest_board_fits_in_a_line():
    board = "/".join(["GDa" * LONGEST_SIDE] * LONGEST_SIDE)
    assert len(f"SET_BOARD {write_board(read_board(board))}\n") < Limits().line_length


@pytest.mark.parametrize("text", ["3,0D", "3,0d", "03,00D", "3, 0 D"])
def test_a_move_is_written_one_way_however_it_was_typed(text):
    assert write_move(*read_move(text)) == "3,0D"


@pytest.mark.parametrize(
    "text", ["", "3,0", "3 0D", "3,0X", "3,0DD", "D3,0", "3.5,0D", "\u0663,0D", "1" * 5000 + ",0D"]
)
def test_a_bad_move_shows_a_good_one(text):
    with pytest.raises(ValueError, match="such as 3,0D") as error:
        read_move(text)
    assert len(str(error.value)) < 150


@given(st.text() | st.lists(st.sampled_from([*"PBGUDLRabcd/012 ", "Pa", "GDa"])).map("".join))
def test_any_text_is_refused_in_words_or_survives_a_round_trip(text):
    try:
        layout = read_board(text)
    except ValueError as error:
        assert "y=" in str(error) and str(error).isprintable()
    else:
        assert read_board(write_board(layout)) == layout


@given(st.text() | st.from_regex(r"\A[-\d ]{0,3},[-\d ]{0,3}[a-zUDLR]\Z"))
def test_any_move_that_is_read_survives_a_round_trip(text):
    move = (0, 0, "U")
    with suppress(ValueError):
        move = read_move(text)
    assert read_move(write_move(*move)) == move
