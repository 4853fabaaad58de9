"""The positions of a match, for a browser to draw.

They come from replaying the record in the background, live or stored alike, so being watched adds
nothing to a move. Each is encoded once.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from twisted.internet.defer import DeferredLock

from gamed import games
from gamed.core import record_json
from gamed.core.match import Match
from gamed.core.record import Answer, Kind, Origin, Record, Status
from gamed.core.replay import replay
from gamed.core.steps import Steps
from gamed.net import json_codec
from gamed.web.pages import has_file

_MOST_FRAME_BYTES = 12 * 2**20
_LARGEST_ENTRY_SHOWN = 16 * 1024

# The memory that each part of a record takes, with what a replay makes of it.
_BYTES_AN_ANSWER = 100
_BYTES_A_NOTE = 400
_BYTES_A_DRAW = 400
_BYTES_A_BYTE_OF_ENTRY = 6


class Reel:
    """One match's record, and all that viewers are sent of it. Hold `lock` to make any of that."""

    def __init__(self, record: Record, match: Match | None) -> None:
        self._record, self._match = record, match
        self._frames: dict[int, bytes] = {}
        self._frame_bytes = 0
        self._cursor: Iterator[tuple[list[Answer], Any]] | None = None
        self._next = 0
        self._clocks: list[float] = []
        self._entry_sizes = [len(json_codec.encode(player.entry)) for player in record.players]
        self._whole = b""
        self.lock = DeferredLock()

    @property
    def record(self) -> Record:
        if self._match:
            self._record = self._match.public_record()
            if self._record.status is not Status.LIVE:
                self._match = None
        return self._record

    @property
    def size(self) -> int:
        """About how many bytes of memory it holds."""
        log = self._record.log
        return (
            self._frame_bytes
            + len(self._whole)
            + _BYTES_AN_ANSWER * len(log.seats)
            + _BYTES_A_NOTE * len(log.notes)
            + _BYTES_A_DRAW * len(log.draws)
            + _BYTES_A_BYTE_OF_ENTRY * sum(self._entry_sizes)
        )

    def state(self) -> bytes:
        """What a page shows round the board, as JSON. A large entry is given as null."""
        heading = record_json.without_moves(self.record)
        entries = [
            entry if size <= _LARGEST_ENTRY_SHOWN else None
            for entry, size in zip(heading["entries"], self._entry_sizes, strict=True)
        ]
        return json_codec.encode(heading | {"entries": entries, "limits": self.limits()})

    def whole(self) -> Steps[bytes]:
        """`record_json.with_moves` as JSON."""
        if self._whole:
            return self._whole
        record = self.record
        moves, parts = record_json.moves(record), []
        while part := list(islice(moves, 300)):
            parts.append(json_codec.encode(part)[1:-1])
            yield
        whole = b'%s,"moves":[%s]}\n' % (
            json_codec.encode(record_json.without_moves(record))[:-1],
            b",".join(parts),
        )
        if record.status is not Status.LIVE:
            self._whole = whole
        return whole

    def limits(self) -> dict[str, float | None]:
        """The time control in milliseconds."""
        record = self._record
        if record.origin is Origin.PRACTICE or record.game not in games.names():
            return {"move": None, "total": None}
        control = games.load(record.game).settings.model_validate(record.settings).time_control()
        return {"move": _ms(control.move), "total": _ms(control.total)}

    def frames(self, turns: range) -> Steps[bytes]:
        """These frames, as a JSON list."""
        if self._frame_bytes > _MOST_FRAME_BYTES:
            self._frames, self._frame_bytes = {}, 0
        record, game = self._record, games.load(self._record.game)
        control = game.settings.model_validate(record.settings).time_control()
        as_text = not has_file(game.name, "board.js")
        for turn in turns:
            if turn in self._frames:
                continue
            if not self._cursor or self._next > turn:
                self._cursor, self._next = replay(game, record), 0
                unclocked = record.origin is Origin.PRACTICE
                self._clocks = [
                    math.inf if unclocked or player.kind is Kind.HOUSE else control.total
                    for player in record.players
                ]
            while self._next <= turn:
                answers, rules = next(self._cursor)
                self._next += 1
                for answer in answers:
                    self._clocks[answer.seat] -= answer.seconds
                    self._clocks[answer.seat] += control.increment * bool(answer.move)
                yield
            frame = {
                "turn": turn,
                "view": game.draw(rules, record.names) if as_text else rules.view(),
                "answers": list(map(record_json.answer_data, answers)),
                "clocks": list(map(_ms, self._clocks)),
            }
            self._frames[turn] = json_codec.encode(frame)
            self._frame_bytes += len(self._frames[turn])
        return b"[%s]" % b",".join(self._frames[turn] for turn in turns)


def _ms(seconds: float) -> int | None:
    return None if seconds == math.inf else max(0, round(seconds * 1000))
