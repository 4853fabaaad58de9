"""Separates a pbrain engine's answers from the rest of its output.

An *answer* is a line that the daemon acts on: a move, SUGGEST, OK, ERROR, UNKNOWN or a slash
command. Every other line is *chatter*, such as a search's progress, and there may be megabytes of
it. So one regular expression searches a whole read at a time, and no Python runs for each line.

The functions here take a *block* of whole lines, which has an LF before each line and after the
last. `LineAssembler` makes blocks from what is read.
"""

import re

from gamed.core.rules import Move

CHATTER_MARK = b"#"
"""This is put before a line of chatter that is passed on. No answer begins with it."""

MESSAGE = b"MESSAGE"

# Longer lines are cut to this, which is below the lowest limits.line_length, so none is refused.
_CUT_LINES_AT = 1000

_BYTE_ORDER_MARK = rb"(?:\xef\xbb\xbf)?"
_PADDING = rb"[ \t\0]*+"
_MOVE_OR_SUGGESTION = rb"(?:suggest[ \t]++)?[-+]?\d{1,9}[ \t]*+,[ \t]*+[-+]?\d{1,9}"
_WORD_AND_TEXT = rb"(?:ok[-,;.!].*|(?:ok|error|unknown|/[a-z]++)(?:[ \t:].*)?)"
# This changes no result. It saves time by ruling out most chatter at its first byte.
_POSSIBLE_FIRST_BYTE = rb"(?=[-+\d \t\0\xef/soeu])"
_ANSWER = re.compile(
    rb"\n%b%b%b(%b|%b)%b(?=\n)"
    % (
        _POSSIBLE_FIRST_BYTE,
        _BYTE_ORDER_MARK,
        _PADDING,
        _MOVE_OR_SUGGESTION,
        _WORD_AND_TEXT,
        _PADDING,
    ),
    re.IGNORECASE,
)
# The answer to ABOUT is a list of key="value", in which `name` needn't come first.
_NAME = re.compile(
    rb'\n%b(?:\w++="[^"\n]*+",? *+)*?name ?= ?"?([^"\n]*+)' % _BYTE_ORDER_MARK, re.IGNORECASE
)
_MESSAGE = re.compile(rb"\n(%b\b.{0,%d})" % (MESSAGE, _CUT_LINES_AT))
_MOVE = re.compile(r"([-+]?\d{1,9})\s*,\s*([-+]?\d{1,9})", re.ASCII)


class LineAssembler:
    """Turns reads into blocks of whole lines, whether the lines end in LF, CR LF or CR."""

    __slots__ = ("unfinished_line",)

    def __init__(self) -> None:
        self.unfinished_line = b""

    def feed(self, data: bytes) -> bytes:
        """Return the block of lines that this read completes."""
        text = b"\n" + self.unfinished_line + data.replace(b"\r", b"\n")
        end = text.rfind(b"\n") + 1
        self.unfinished_line = _shortened(text[end:])
        return text[:end]


def find_answers(block: bytes) -> list[bytes]:
    """Return the answers without their padding, cut to a bounded length and with no 0xFF.

    Some engines use ERROR and UNKNOWN for chatter, so only the last such line is kept.
    """
    answers: list[bytes] = _ANSWER.findall(block)
    if len(answers) > 1:
        answers = _without_earlier_errors(answers)
    return [answer[:_CUT_LINES_AT].replace(b"\xff", b"?") for answer in answers]


def _without_earlier_errors(answers: list[bytes]) -> list[bytes]:
    # No other answer begins with the same letter as ERROR or UNKNOWN.
    errors = [index for index, answer in enumerate(answers) if answer[0] in b"EeUu"]
    earlier_errors = set(errors[:-1])
    return [answer for index, answer in enumerate(answers) if index not in earlier_errors]


def every_line(block: bytes) -> list[bytes]:
    """Return the answers and the marked chatter, in order. This is slow, and is for traces."""
    lines = []
    for line in block.split(b"\n"):
        lines += find_answers(b"\n%b\n" % line) or _as_chatter(line)
    return lines


def last_line_as_chatter(block: bytes) -> list[bytes]:
    """Return the last line that isn't blank, marked as chatter, if there is one."""
    return _as_chatter(block.rstrip().rpartition(b"\n")[2])


def _as_chatter(line: bytes) -> list[bytes]:
    return [CHATTER_MARK + _shortened(line)] if line.strip() else []


def _shortened(line: bytes) -> bytes:
    """Cut a long line. The dots keep what is left from being taken for a move."""
    return line if len(line) <= _CUT_LINES_AT else line[:_CUT_LINES_AT] + b"..."


def find_messages(block: bytes) -> str:
    """Return the block's MESSAGE lines, in which an engine reports on its search."""
    return b"\n".join(_MESSAGE.findall(block)).decode(errors="replace")


def find_name(block: bytes) -> str:
    """Return the name in an answer to ABOUT, or "" if the block has no such line."""
    found = _NAME.search(block)
    return found[1].decode(errors="replace") if found else ""


def read_move(text: str) -> Move | None:
    """Return `x,y` in its usual form, or None if the text is anything else."""
    found = _MOVE.fullmatch(text)
    return f"{int(found[1])},{int(found[2])}" if found else None
