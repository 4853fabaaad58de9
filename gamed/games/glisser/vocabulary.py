"""The words that the daemon sends in Glisser's protocol.

The game's original documents give two versions of the protocol, the current one and a draft. They
differ only in these words, and the setting `vocabulary` chooses between them.
"""

from dataclasses import dataclass
from enum import IntEnum


class ResponseCode(IntEnum):
    """The number in the response to a command."""

    SUCCESS = 1
    MOVE_FAILED = 10
    NOT_YOUR_TURN = 11
    MALFORMED = 12
    NOT_IN_A_GAME = 13
    CANT_JOIN = 14


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The parts of the daemon's lines that differ between the two versions."""

    board_word: str
    move_word: str
    turn_start: str
    """The whole line, which may have `{}` where the seconds go."""
    move_accepted: bytes
    """The response to a legal move."""
    responses: dict[ResponseCode, bytes]
    """Every other response."""


_RESPONSES = {code: b"RESPONSE %d\n" % code for code in ResponseCode}
_DRAFT_ERRORS = {
    code: b"ERROR %d\n" % code for code in ResponseCode if code > ResponseCode.MOVE_FAILED
}

VOCABULARIES = {
    "current": Vocabulary(
        board_word="SET_BOARD",
        move_word="MAKE_MOVE",
        turn_start="TURN_START {}\n",
        move_accepted=_RESPONSES[ResponseCode.SUCCESS],
        responses=_RESPONSES,
    ),
    "draft": Vocabulary(
        board_word="BOARD",
        move_word="MOVE",
        turn_start="TURN_START\n",
        move_accepted=b"TURN_SUCCESS\n",
        responses=_RESPONSES | _DRAFT_ERRORS | {ResponseCode.MOVE_FAILED: b"ERROR 0\n"},
    ),
}
