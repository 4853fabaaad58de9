"""Finding where each request ends in a stream of lines.

It follows only brackets, strings and comments, takes time in proportion to the input, and leaves
all judgement to the parser. A mistyped request should still come out as one piece, so that it
gets one reply and the next request is read in step.
"""

import re

from gamed.games.quidditch.syntax import COMMENT, STRING

_BETWEEN = re.compile(rf"(?:[\s\ufeff]++|{COMMENT})*+", re.DOTALL)
_FLAT = rf"""[^][{{}}"'/]++|{STRING}|{COMMENT}|/(?!\*)"""
# Most brackets are those of an object with none inside, which can be passed over whole.
_INSIDE = re.compile(rf"(?:{_FLAT}|\{{(?:{_FLAT})*+\}})*+", re.DOTALL)
_UNQUOTED = re.compile(r"[^][{}]*+")
_OPENER = {"]": "[", "}": "{"}

# A line is split in one go, which holds up every match, and each bracket costs a step in Python.
# A request has about 14 that count: those of a player, which has none inside it, don't.
_MOST_BRACKETS_IN_A_LINE = 20_000


class TooManyBrackets(ValueError):
    """A line would take too long to split. The splitter can't be used after this."""


class Splitter:
    def __init__(self, depth: int) -> None:
        self.size = 0
        """The bytes so far of the unfinished request."""
        self._depth = depth
        self._lines: list[str] = []
        self._brackets: list[str] = []
        self._in_comment = False
        self._brackets_in_line = 0

    @property
    def unfinished(self) -> bool:
        return bool(self._brackets) or self._in_comment

    def feed(self, line: str) -> list[str]:
        """Take a line, and return the text of each request that it completes."""
        requests: list[str] = []
        start = at = self._brackets_in_line = 0
        if self._in_comment and (end := line.find("*/")) >= 0:
            self._in_comment, at = False, end + 2
        while at < len(line) and not self._in_comment:
            if not self._brackets:
                start = at = _skip(_BETWEEN, line, at)
                if line.startswith("/*", at):
                    self._in_comment = True
                    break
                if not line.startswith(("[", "{"), at):
                    if rest := line[at:]:  # It spoils the request that it follows on its line.
                        requests.append(f"{requests.pop()} {rest}" if requests else rest)
                    break
                self._brackets.append(line[at])
                at += 1
            at = self._scan(line, at)
            if not self._brackets:
                self._lines.append(line[start:at])
                requests.append(self.abandon())
        if self._brackets:
            self._lines.append(line[start:])
            self.size += len(self._lines[-1].encode()) + 1
        return requests

    def abandon(self) -> str:
        """Start afresh, and return what there was of the request."""
        text = "\n".join(self._lines)
        self._lines, self._brackets, self._in_comment, self.size = [], [], False, 0
        return text

    def _scan(self, line: str, at: int) -> int:
        """Follow the brackets to the end of the request or of the line, and return that place."""
        brackets, filler = self._brackets, _INSIDE
        while (at := _skip(filler, line, at)) < len(line):
            char = line[at]
            at += 1
            self._brackets_in_line += 1
            if self._brackets_in_line > _MOST_BRACKETS_IN_A_LINE:
                raise TooManyBrackets(
                    f"a line had more than {_MOST_BRACKETS_IN_A_LINE:,} brackets; "
                    "give each request a line of its own"
                )
            if char in "[{":
                brackets.append(char)
                if len(brackets) > self._depth:
                    brackets.clear()
                    break
            elif char in _OPENER:
                # It also closes whatever was left open inside its pair.
                while brackets.pop() != _OPENER[char] and _OPENER[char] in brackets:
                    pass
                if not brackets:
                    return at
            elif char == "/":
                self._in_comment = True
                break
            elif self._lines:  # A quote with no partner: from here on, quotes mean nothing.
                filler = _UNQUOTED
            else:  # The same on a request's first line, whose sender may be waiting for the reply.
                brackets.clear()
                break
        return len(line)


def _skip(filler: re.Pattern[str], line: str, at: int) -> int:
    found = filler.match(line, at)
    assert found
    return found.end()
