import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.gomoku.output_filter import LineAssembler, find_answers, find_name, read_move

PIECES = [b"7,7", b"OK", b"ERROR ", b"SUGGEST ", b"MESSAGE ", b"\n", b"\r", b" ", b"\xff", b","]


def answers_in(*chunks):
    assembler = LineAssembler()
    return [line for chunk in chunks for line in find_answers(assembler.feed(chunk))]


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        (b"1,2\n3,4\r\n5,6\r7,8", [b"1,2", b"3,4", b"5,6"]),
        (b"\xef\xbb\xbfOK\r\n", [b"OK"]),
        (b" 7 , 7 \0\n", [b"7 , 7"]),
        (b"suggest 1,2\nERROR: \xff\nUNKNOWN\n", [b"suggest 1,2", b"UNKNOWN"]),
        (b"UNKNOWN\nERROR: \xff\nOK\n", [b"ERROR: ?", b"OK"]),
        (b"MESSAGE 7,7\nDEBUG OK\nbest 7,7\n7,7 is best\n7,7,1\n 7 7\n\xff7,7\n", []),
        (b"OKAY\nerrors=0\n/usr/lib\n/-----\\\n", []),
    ],
)
def test_only_whole_answers_get_through(output, lines):
    assert answers_in(output) == lines


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=40))
def test_how_output_is_cut_up_changes_no_answer(chunks):
    def answers(*chunks):
        return [line for line in answers_in(*chunks) if not line.startswith(b"ERROR")]

    assert answers(*chunks) == answers(b"".join(chunks))


def test_an_endless_line_is_not_kept_and_is_no_move():
    assembler = LineAssembler()
    for chunk in [b"7,7"] + [b" " * 10_000] * 100:
        assembler.feed(chunk)
    assert len(assembler.unfinished_line) < 2000
    assert find_answers(assembler.feed(b"\n8,8\n")) == [b"8,8"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (b'name="Deep Five", version="1"', "Deep Five"),
        (b'author="A, B", name="five"', "five"),
        (b"name=five", "five"),
        (b'MESSAGE loading name="weights"', ""),
        (b'nickname="five"', ""),
    ],
)
def test_the_name_is_found_in_an_answer_to_about(line, name):
    assert find_name(b"\nhello\n%b\n" % line) == name


@given(st.text() | st.text("0123-+, \u0661"))
def test_a_move_is_two_plain_numbers_or_nothing(text):
    if move := read_move(text):
        assert text.isascii() and move == ",".join(str(int(part)) for part in text.split(","))
