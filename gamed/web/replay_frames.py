"""Turns a match's record into the JSON that a page needs to show the match.

A frame is one position, with the answers that led to it and the players' clocks. Frames come from
replaying the record in the background, whether the match is live or stored, so being watched adds
nothing to a move. Each frame is encoded once, however many viewers ask for it.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import TypedDict

from twisted.internet.defer import DeferredLock

from gamed import games
from gamed.core import record_json
from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.record import Answer, Kind, Origin, Record, Status
from gamed.core.replay import replay
from gamed.core.rules import Rules
from gamed.core.settings import TimeControl
from gamed.core.steps import Steps
from gamed.net import json_codec
from gamed.util.json_types import JsonObject
from gamed.web.static_files import game_has_file

_MOST_FRAME_BYTES = 12 * 2**20
_LARGEST_ENTRY_SHOWN = 16 * 1024
_MOVES_PER_STEP = 300

# These estimate the memory that each part of a record takes, with what a replay makes of it.
_BYTES_PER_ANSWER = 100
_BYTES_PER_NOTE = 400
_BYTES_PER_DRAW = 400
_BYTES_PER_BYTE_OF_ENTRY = 6


class _Frame(TypedDict):
    turn: int
    view: JsonObject | str
    """What the game's board.js draws, or the position as text if the game has no such file."""
    answers: list[JsonObject]
    clocks: list[int | None]
    """Each seat's remaining milliseconds, or None if it has no limit on its total time."""


class ReplayFrames:
    """One match's record, and everything that has been encoded from it for viewers.

    Hold `lock` while running a method that returns `Steps`, as `ReplayCache.run` does.
    """

    def __init__(self, record: Record, live_match: Match | None = None) -> None:
        self.lock = DeferredLock()
        self._record = record
        self._live_match = live_match
        self._frames: dict[int, bytes] = {}
        self._frame_bytes = 0
        self._playback: _Playback | None = None
        self._entry_sizes = [len(json_codec.encode(player.entry)) for player in record.players]
        self._with_moves = b""

    @property
    def record(self) -> Record:
        """The record, as far as the public may know it by now."""
        if self._live_match:
            self._record = self._live_match.public_record()
            if self._record.status is not Status.LIVE:
                self._live_match = None
        return self._record

    @property
    def size(self) -> int:
        """About how many bytes of memory this holds."""
        log = self._record.log
        return (
            self._frame_bytes
            + len(self._with_moves)
            + _BYTES_PER_ANSWER * len(log.seats)
            + _BYTES_PER_NOTE * len(log.notes)
            + _BYTES_PER_DRAW * len(log.draws)
            + _BYTES_PER_BYTE_OF_ENTRY * sum(self._entry_sizes)
        )

    @property
    def move_age_ms(self) -> int | None:
        """How long the move that is awaited has taken so far, or None if no clock is running."""
        seats = self._live_match.seats if self._live_match else ()
        ages = []
        for clock in (seat.clock for seat in seats if seat.asked):
            limit = min(clock.control.move, clock.remaining)
            if limit < math.inf:
                ages.append(limit - clock.left_for_move())
        return _milliseconds(max(ages)) if ages else None

    def state(self) -> bytes:
        """The match without its moves, for a page to show beside the board.

        A large entry is given as null.
        """
        record = self.record
        entries = [
            player.entry if size <= _LARGEST_ENTRY_SHOWN else None
            for player, size in zip(record.players, self._entry_sizes, strict=True)
        ]
        limits = [
            {"move": _milliseconds(control.move), "total": _milliseconds(control.total)}
            for control in _time_controls(record)
        ]
        additions = {"entries": entries, "limits": limits, "move_age_ms": self.move_age_ms}
        return json_codec.encode({**record_json.without_moves(record), **additions})

    def with_moves(self) -> Steps[bytes]:
        """The same as `record_json.with_moves`, but encoded a few moves at a time."""
        if self._with_moves:
            return self._with_moves
        record = self.record
        moves = record_json.moves(record)
        batches = []
        while batch := list(islice(moves, _MOVES_PER_STEP)):
            batches.append(json_codec.encode(batch)[1:-1])  # The slice drops the brackets.
            yield
        unclosed = json_codec.encode(record_json.with_draws(record)).removesuffix(b"}")
        encoded = b'%s,"moves":[%s]}\n' % (unclosed, b",".join(batches))
        if record.status is not Status.LIVE:
            self._with_moves = encoded
        return encoded

    def frames(self, turns: range) -> Steps[bytes]:
        """The frames of these turns, as a JSON list. Raises ValueError if the record is damaged."""
        if self._frame_bytes > _MOST_FRAME_BYTES:
            self._frames.clear()
            self._frame_bytes = 0
        for turn in turns:
            if turn in self._frames:
                continue
            if not self._playback or self._playback.next_turn > turn:
                self._playback = _Playback(games.load(self._record.game), self._record)
            frame = yield from self._playback.advance_to(turn)
            self._frames[turn] = json_codec.encode(frame)
            self._frame_bytes += len(self._frames[turn])
        return b"[%s]" % b",".join(self._frames[turn] for turn in turns)


class _Playback:
    """A replay in progress, with the players' clocks. It can only go forward.

    A live match adds to the log that is being replayed, so one playback can follow it to the end.
    """

    def __init__(self, game: Game, record: Record) -> None:
        self.next_turn = 0
        self._game = game
        self._names = record.names
        self._has_board = game_has_file(game.name, "board.js")
        self._positions: Iterator[tuple[list[Answer], Rules]] = replay(game, record)
        self._controls = _time_controls(record)
        self._clocks = [
            math.inf if player.kind is Kind.HOUSE else control.total
            for player, control in zip(record.players, self._controls, strict=True)
        ]

    def advance_to(self, turn: int) -> Steps[_Frame]:
        """Play up to this turn, which must not be before `next_turn`, and return its frame."""
        while self.next_turn <= turn:
            answers, rules = next(self._positions)
            self.next_turn += 1
            for answer in answers:
                self._clocks[answer.seat] -= answer.seconds
                if answer.move:
                    self._clocks[answer.seat] += self._controls[answer.seat].increment
            yield
        return _Frame(
            turn=turn,
            view=rules.view() if self._has_board else self._game.draw(rules, self._names),
            answers=[record_json.answer_data(answer) for answer in answers],
            clocks=[_milliseconds(seconds) for seconds in self._clocks],
        )


def _time_controls(record: Record) -> list[TimeControl]:
    """Each seat's time limits. There are none in practice, or if its game is not installed."""
    if record.origin is Origin.PRACTICE or record.game not in games.names():
        return [TimeControl()] * len(record.players)
    settings = games.load(record.game).settings.model_validate(record.settings)
    return [settings.time_control_for(player.entry) for player in record.players]


def _milliseconds(seconds: float) -> int | None:
    return None if seconds == math.inf else max(0, round(seconds * 1000))
