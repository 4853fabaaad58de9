import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.core.accounts import new_token
from gamed.core.settings import parse_duration
from gamed.util.text import clean_name, excerpt, unique_name


@pytest.mark.parametrize(
    ("wish", "name"),
    [
        ("  Deep Blue ", "Deep Blue"),
        ("a\x1b[2Jb\x00\n\u202ec\u2028", "a[2Jbc"),
        ("五目\u3000並べ", "五目 並べ"),
        ("e\u0301", "é"),
        ("می\u200cرود", "می\u200cرود"),
        *((f"al{char}ice{char}", "alice") for char in "\u200c\u200d\u034f\ufe0f\u2800\U000e0100"),
        ("\u3164", ""),
        ("\uffa0 a \u115f", "a"),
        ("e\u034f\u0301", "é"),
        ("a\u061c\u200d\u061cb", "ab"),
        ("x" * 62 + "ی\u200cر", "x" * 62 + "ی"),
        ("x" * 100, "x" * 64),
        ("\u200d \x07", ""),
    ],
)
def test_names(wish, name):
    assert clean_name(wish) == name


@pytest.mark.parametrize(
    "name",
    [
        "क्\u200dष",
        "র\u200d্যাব",
        "ශ්\u200dරී",
        "👩🏽\u200d💻",
        "🏳\ufe0f\u200d🌈",
        "❤\ufe0f 1\ufe0f\u20e3",
        "葛\U000e0100城",
    ],
)
def test_a_name_keeps_the_invisible_characters_that_shape_it(name):
    assert clean_name(name) == name


def test_names_in_use_get_suffixes_within_the_length():
    taken = []
    for _ in range(200):
        taken.append(unique_name("a", taken.__contains__))
    assert taken == ["a", "a_", "a__", "a___", *(f"a_{number}" for number in range(4, 200))]
    assert unique_name("x" * 64, {"x" * 64}.__contains__) == "x" * 63 + "_"


@given(st.text(st.characters(), max_size=300))
def test_any_text_becomes_safe(text):
    name = clean_name(text)
    assert len(name) <= 64 and name.replace("\u200c", "").replace("\u200d", "").isprintable()
    assert excerpt(text).isprintable()


@pytest.mark.parametrize("before", [0, 190, 250])
def test_no_part_of_a_token_survives(before):
    token = new_token()
    assert token[6:12] not in excerpt("x" * before + token) + clean_name(token)
    assert token[6:12] not in clean_name(token.replace("_", "_\u034f"))


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("200ms", 0.2), ("5s", 5), ("3 M", 180), ("1.5", 1.5), (2, 2), (1e-5, 1e-5)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@given(st.text("0123456789.-+eminsfad_ ", max_size=8))
def test_a_duration_is_sane_or_refused(text):
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        assert "200ms" in str(error) or "100 years" in str(error)
    else:
        assert 0 <= seconds < 1e10
