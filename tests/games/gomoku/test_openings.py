from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.gomoku.game import GAME
from gamed.games.gomoku.notation import read_opening
from gamed.games.gomoku.settings import GomokuSettings

PBRAIN, GAMED, UNSPECIFIED = (
    GAME.engine_options(protocol=name) for name in ("pbrain", "gamed", None)
)
HOUSE = None


def book(folder, content, **settings):
    (folder / "book.txt").write_bytes(content)
    return GAME.openings("book.txt", folder, GomokuSettings(**settings), [PBRAIN, HOUSE])


@pytest.mark.parametrize(
    ("line", "size", "moves"),
    [
        ("0,0, 1,-1", 15, "7,7 8,6"),
        ("h8i7", 15, "7,7 8,6"),
        ("0,0, 1,-1", 20, "10,10 11,9"),
        ("0,0,+1,-1,", 15, "7,7 8,6"),
        ("0, 0\u00a0 1,-1", 15, "7,7 8,6"),
        ("H8 I7", 15, "7,7 8,6"),
        ("a1t20k10", 20, "0,0 19,19 10,9"),
    ],
)
def test_notations(line, size, moves):
    assert read_opening(line, size) == moves.split()


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1))
def test_both_notations_mean_the_same(points):
    offset = ", ".join(f"{x - 10},{y - 10}" for x, y in points)
    pos = "".join(f"{chr(97 + x)}{y + 1}" for x, y in points)
    assert read_opening(offset, 20) == read_opening(pos, 20) == [f"{x},{y}" for x, y in points]


@given(st.binary(max_size=40) | st.text("h8i70,- \r\n#", max_size=40).map(str.encode))
def test_any_file_is_playable_or_refused_by_name(tmp_path_factory, content):
    try:
        openings = book(tmp_path_factory.getbasetemp(), content)
    except ValueError as error:
        assert all("book.txt" in line for line in str(error).split("\n"))
    else:
        assert GomokuSettings(**openings(0, Random())).opening


@pytest.mark.parametrize(
    "content",
    [
        b"0,0, 1,-1\n-7,-7\n",
        b"\xef\xbb\xbfh8i7\r\na1",
        b"h8i7\ra1\r",
        b"# a book\n\n  0,0, 1,-1  # the first\n\na1\n\n",
        b"0,0,1,-1,,\n,,,,,\n-7,-7,,,,\n",
        "0\uff0c0, 1,\u22121\n\u20137,\u20137".encode(),
        "h8i7\u2028a1".encode(),
    ],
)
def test_a_file_is_used_in_order_and_wraps_round(tmp_path, content):
    openings = book(tmp_path, content)
    assert [openings(number, Random()) for number in range(3)] == [
        {"opening": moves} for moves in ("7,7 8,6", "0,0", "7,7 8,6")
    ]


def test_every_bad_line_is_reported_with_its_number(tmp_path):
    lines = [
        "h8",
        "0,0, 1",
        "",
        "h8h8",
        "8,0",
        "a1a2b1b2c1c2d1d2e1",
        "f8a1g8a3h6a5h7a7h8",
        "h8 0,0",
    ]
    with pytest.raises(ValueError) as caught:
        book(tmp_path, "\r\n".join(lines).encode(), rule="renju")
    expected = [
        ":2: stone 2 can't be read",
        ":4: stone 2 is illegal: 7,7 is taken",
        ":5: stone 1 is illegal: 15,7 is off the board",
        ":6: stone 9 already ends the match: 5 in a row",
        ":7: stone 9 already ends the match: 7,7 makes a double three",
        ":8: stone 2 can't be read",
    ]
    for part, line in zip(expected, str(caught.value).split("\n"), strict=True):
        assert f"book.txt{part}" in line


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\n# nothing\n", "has no openings"), ("h8".encode("utf-16"), "UTF-8")],
)
def test_a_file_with_nothing_to_read_is_refused(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        book(tmp_path, content)


@pytest.mark.parametrize(
    ("value", "settings", "entrants", "has_openings"),
    [
        (None, {}, [PBRAIN, PBRAIN], True),
        (None, {}, [PBRAIN, HOUSE], True),
        (None, {}, [PBRAIN, GomokuSettings(protocol="pbrain")], True),
        (None, {"protocol": "pbrain"}, [UNSPECIFIED, UNSPECIFIED], True),
        (None, {"protocol": "pbrain"}, [UNSPECIFIED, GAMED], False),
        (None, {}, [PBRAIN, UNSPECIFIED], False),
        (None, {}, [PBRAIN, GomokuSettings()], False),
        (None, {}, [HOUSE, HOUSE], False),
        (None, {"opening": "7,7"}, [PBRAIN, PBRAIN], False),
        ("none", {}, [PBRAIN, PBRAIN], False),
        ("random", {}, [HOUSE, HOUSE], True),
        ("random", {}, [PBRAIN, GAMED], True),
    ],
)
def test_who_gets_openings(tmp_path, value, settings, entrants, has_openings):
    openings = GAME.openings(value, tmp_path, GomokuSettings(**settings), entrants)
    assert (openings is not None) == has_openings


@pytest.mark.parametrize(
    ("value", "settings", "entrant", "message"),
    [
        ("random", {"opening": "7,7"}, PBRAIN, "leave out one of them"),
        (None, {"length": 4}, PBRAIN, "pbrain needs a length of 5"),
        (["h8"], {}, PBRAIN, "should be the path"),
        ("randon", {}, PBRAIN, "randon: No such file"),
    ],
)
def test_what_cannot_be_played_is_an_error(tmp_path, value, settings, entrant, message):
    with pytest.raises(ValueError, match=message):
        GAME.openings(value, tmp_path, GomokuSettings(**settings), [PBRAIN, entrant])


@pytest.mark.parametrize(
    "keys", [{}, {"rule": "renju"}, {"size": 3, "length": 3}, {"size": 100}, {"draw_after": 4}]
)
def test_random_openings_are_seeded_varied_and_playable(tmp_path, keys):
    openings = GAME.openings("random", tmp_path, GomokuSettings(**keys), [HOUSE])
    first, again = ([openings(n, Random(n))["opening"] for n in range(30)] for _ in range(2))
    assert first == again and len(set(first)) > 25
    for opening in first:
        assert 3 <= len(GomokuSettings(**keys, opening=opening).opening.split()) <= 6
