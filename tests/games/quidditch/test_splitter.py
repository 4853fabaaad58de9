import json

import pyjson5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.quidditch.splitter import RequestSplitter


def split(text):
    splitter = RequestSplitter(8)
    requests = [request for line in text.split("\n") for request in splitter.feed(line)]
    return requests, splitter.unfinished


@pytest.mark.parametrize(
    "text",
    [
        "[\n// ] }\n]",
        "[ // it's\n]",
        '[ /* ]\n ] " */\n]',
        "[/*/ ] */]",
        "{}",
        '{"a": "]\\"}//",\n\'b\': \'"]\'}',
        '["\\\\"\n]',
        # These are mistyped, and must still get one reply.
        "hello [there",
        "[1] ]",
        "[1] , [2",
        "[1}",
        '[\n{"a": [1\n},\n2\n]',
        '[\n{"a": "b, "c": 1},\n{}\n]',
        '[{"a": "b',
        "[" * 9 + "1",
        "[1/2]",
    ],
)
def test_one_request(text):
    assert split(text) == ([text], False)


def test_requests_may_share_lines_with_comments_and_one_another():
    text = "// [\n/* {\n*/ [1][2] {\n} // ]\n\ufeff[3] /* [\n*/"
    assert split(text) == (["[1]", "[2]", "{\n}", "[3]"], False)


@pytest.mark.parametrize("text", ["[", "[[]", '{"a": "}"', "[ // ]", "[ /* ]", "/* a"])
def test_an_unfinished_request(text):
    assert split(text) == ([], True)


@pytest.mark.parametrize("unit", ["\\'", "'\\", "/*", "/ ", '"a"', "{/*", "{}", "{'}"])
def test_a_megabyte_of_anything_is_split_in_linear_time(unit):
    """A quadratic search would take hours over these."""
    splitter = RequestSplitter(8)
    splitter.feed("[")
    assert splitter.feed(unit * (2**20 // len(unit))) == []
    assert splitter.size > 2**20 - 8


awkward = st.text("[]{}\"'\\/*\n é", max_size=6)
values = st.recursive(
    awkward, lambda inner: st.lists(inner) | st.dictionaries(awkward, inner), max_leaves=4
)


@given(
    st.lists(st.tuples(st.lists(values, max_size=3), st.sampled_from([None, 1])), max_size=4),
    st.sampled_from(["", " ", "\n", " // ['\n", '/* "{\n */']),
)
def test_requests_come_out_as_they_went_in(requests, between):
    texts = [json.dumps(data, indent=indent) for data, indent in requests]
    found, unfinished = split(between.join(text.replace("\n", f"{between}\n") for text in texts))
    assert [pyjson5.decode(text) for text in found] == [data for data, _ in requests]
    assert not unfinished


@given(st.text("[]{}\"'\\/*\n a,"))
def test_any_input_comes_out_in_order_and_leaves_it_usable(text):
    splitter = RequestSplitter(8)
    pieces = [request for line in text.split("\n") for request in splitter.feed(line)]
    rest = iter(text)
    assert all(char in rest for char in "".join([*pieces, splitter.reset()]).replace(" ", ""))
    assert splitter.feed("[]") == ["[]"]
