"""Finding the few lines that mean something in what a pbrain engine writes.

A search may print megabytes. That is gone through a whole read at a time, by regular expressions,
so that chatter costs no Python for each line.
"""

import re

from gamed.core.rules import Move

_LONGEST = 1000
_PAD, _BOM = rb"[ \t\0]*+", rb"(?:\xef\xbb\xbf)?"
_POINT = rb"(?:suggest[ \t]++)?[-+]?\d{1,9}[ \t]*+,[ \t]*+[-+]?\d{1,9}"
_WORD = rb"(?:ok|error|unknown|/[a-z]++)(?:[ \t:].*)?"
# Only a short cut, which turns most lines down at their first byte.
_PROMISING = rb"(?=[-+\d \t\0\xef/soeu])"
_MEANINGFUL = re.compile(
    rb"\n%b%b%b(%b|%b)%b(?=\n)" % (_PROMISING, _BOM, _PAD, _POINT, _WORD, _PAD), re.I
)
_NAME = re.compile(rb'\n%b(?:\w++="[^"\n]*+",? *+)*?name ?= ?"?([^"\n]*+)' % _BOM, re.I)
_COMPLAINT_INITIALS = b"EeUu"
_MOVE = re.compile(r"([-+]?\d{1,9})\s*,\s*([-+]?\d{1,9})", re.ASCII)


class OutputFilter:
    """Gathers whole lines, whether they end in LF, CR LF or CR."""

    __slots__ = ("partial",)

    def __init__(self) -> None:
        self.partial = b""

    def feed(self, data: bytes) -> bytes:
        """The lines that this completes, with an LF before each and after the last."""
        text = b"\n" + self.partial + data.replace(b"\r", b"\n")
        end = text.rfind(b"\n") + 1
        self.partial = shortened(text[end:])
        return text[:end]


def meaningful(lines: bytes) -> list[bytes]:
    """Moves, the protocol's other answers and the daemon's own words.

    Of ERROR and UNKNOWN, which some engines use for chatter, only the last is kept.
    """
    found: list[bytes] = _MEANINGFUL.findall(lines)
    complaints = [at for at, line in enumerate(found) if line[0] in _COMPLAINT_INITIALS]
    if len(complaints) > 1:
        found = [
            line
            for at, line in enumerate(found)
            if at == complaints[-1] or line[0] not in _COMPLAINT_INITIALS
        ]
    # 0xFF would begin a telnet command further on.
    return [line[:_LONGEST].replace(b"\xff", b"?") for line in found]


def answer_in(line: bytes) -> bytes | None:
    """The line as `meaningful` gives it, or None if it is chatter."""
    found = meaningful(b"\n%b\n" % line)
    return found[0] if found else None


def shortened(line: bytes) -> bytes:
    """Cut a long line. The dots keep what is left from passing for a move."""
    return line if len(line) <= _LONGEST else line[:_LONGEST] + b"..."


def name_in(lines: bytes) -> str:
    """The name in an answer to ABOUT, if there is one among these lines."""
    found = _NAME.search(lines)
    return found[1].decode(errors="replace") if found else ""


def move_in(text: str) -> Move | None:
    found = _MOVE.fullmatch(text)
    return f"{int(found[1])},{int(found[2])}" if found else None
