"""A webhook game's calls as JSON lines, for a bot with no public address or a person in telnet."""

import math
from collections.abc import Callable

from gamed.core.arena import Arena
from gamed.core.record import Fault, Reason
from gamed.core.rules import RulesT
from gamed.core.seat import TOO_LATE, Seat
from gamed.core.settings import SettingsT
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer
from gamed.net.webhooks.calls import BadReply, new_player_id, note, read_object, required_calls
from gamed.util.json_types import JsonObject
from gamed.util.text import clean_name, excerpt

_MOVE, _PROBE = "move", "probe"


class CallsLinePlayer(LinePlayer[SettingsT, RulesT]):
    """The line protocol of every webhook game. A game's subclass adds only its `HELP`.

    The bot must answer the greeting and each request for a move, in order. A bare `{}` never counts
    as an answer, so a bot may reply to `start` and `end` as it would over HTTP.

    An answer counts for the oldest request that has none, so a late move is never played in a newer
    position. But then a bot that skips one answer looks just like a bot that is always late. To
    tell them apart, the greeting is sent again as a probe, whose answer can't be taken for a move.
    Once the probe is answered, all earlier requests that have no answer count as skipped.

    A line with no move in it is stray. It may be a debug print, with the real reply still to come,
    so it never counts as the reply. If the move is then missed, a probe settles which it was.
    """

    _awaiting_greeting = False
    """The greeting isn't answered yet."""
    _needs_probe = False
    """During this move a line came that wasn't played, so the next move needs a probe."""
    _stray: Fault | None = None
    """A stray line came during this move. It is the fault if no reply follows in time."""
    _end_call_due = False

    def __init__(self, arena: Arena[SettingsT, RulesT], limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self._calls = required_calls(arena.game)
        self._unanswered: list[str] = []
        """The moves and probes that aren't answered yet, the oldest first."""
        self._move_line = self._calls.move.as_line(b"%b")

    def greet(self) -> None:
        self._id, self._awaiting_greeting = new_player_id(), True
        self.await_handshake(f"reply to {self._calls.greeting.name}")
        self._send_greeting()

    def refuse(self, message: str) -> None:
        self.send(json_codec.error_line(message))

    def hear(self, line: str) -> None:
        reply = None
        try:
            if line[0] != "{" and self.verbose:
                reply = self._read_typed(line)
            elif not (reply := read_object(line, self.limits.json_depth)):
                return
            if self._awaiting_greeting:
                self._take_greeting(reply)
            elif _PROBE in self._unanswered and self._is_greeting(reply):
                self._count_reply(_PROBE)
            else:
                self._take_move(reply)
        except BadReply as error:
            wrong_move = error.fault.reason is Reason.ILLEGAL_MOVE
            wrong_greeting = self._awaiting_greeting and reply is not None
            self._handle_bad_reply(line, error.fault, stray=not (wrong_move or wrong_greeting))

    def enqueue(self) -> None:
        # A lobby can fill up between /join and the reply to the greeting.
        table = self._next_table() if self._next_table else None
        if table and table is not self.table and table.starts_manually and table.full:
            self.refuse_and_close(f"the table {table.name} is full")
        else:
            super().enqueue()

    def table_chosen(self) -> None:
        if self._awaiting_greeting:
            self.tell("Now type your name.")

    # From the match

    def begin(self, seat: Seat[SettingsT, RulesT]) -> None:
        self._end_call_due = True
        self.send(self._calls.start.as_line(self._calls.start.body(seat)))
        seat.ready()

    def update(self, seat: Seat[SettingsT, RulesT], asked: bool) -> None:
        self.prompt(seat, asked)
        if self.verbose:  # After the call, which is long enough to push a board off the screen.
            self.show_position(seat, asked)

    def prompt(self, seat: Seat[SettingsT, RulesT], asked: bool) -> None:
        if asked:
            self._stray = None
            if self._needs_probe:
                self._probe_if_owed()
            self._unanswered.append(_MOVE)
            self.send(self._move_line % self._calls.move.body(seat))
        elif self._end_call_due and self._calls.ends_early(seat):
            self._end(seat)

    def explain(self, fault: Fault) -> Fault:
        stray = self._stray if fault.reason is Reason.TIMEOUT else None
        return super().explain(stray or fault)

    def missed(self, seat: Seat[SettingsT, RulesT], fault: Fault) -> None:
        if not self._stray:
            self.warn(f"Too late: {fault.detail}.")

    def finish(self, seat: Seat[SettingsT, RulesT]) -> None:
        self._end(seat)
        super().finish(seat)

    def ended(self, seat: Seat[SettingsT, RulesT]) -> None:
        if self.plays_again:
            self.greet()
        else:
            self.close()

    # The rest

    def _send_greeting(self) -> None:
        call = self._calls.greeting
        self.send(call.as_line(call.body(self.arena.queue, self._id)))

    def _probe_if_owed(self) -> None:
        self._needs_probe = False
        if self._unanswered:
            self._unanswered.append(_PROBE)
            self._send_greeting()

    def _is_greeting(self, reply: JsonObject) -> bool:
        """A reply that could be read as either a greeting or a move is taken as a move."""
        return _can_read(self._calls.read_greeting, reply) and not _can_read(
            self._calls.read_move, reply
        )

    def _count_reply(self, call: str) -> bool:
        """Count a reply for the oldest such call, if one is owed. Any before it were skipped."""
        if call not in self._unanswered:
            return False
        del self._unanswered[: self._unanswered.index(call) + 1]
        return True

    def _end(self, seat: Seat[SettingsT, RulesT]) -> None:
        if self._end_call_due:
            self._end_call_due = False
            self.send(self._calls.end.as_line(self._calls.end.body(seat)))

    def _read_typed(self, line: str) -> JsonObject:
        if line[0] == "/":
            raise BadReply("there is no such command; see /help")
        if self._awaiting_greeting:
            return self._calls.typed_greeting(line)
        if self.seat and self.seat.asked:  # A person answers what is on the screen now.
            self._unanswered = [_MOVE]
        return self._calls.typed_move(line)

    def _take_greeting(self, reply: JsonObject) -> None:
        greeting = self._calls.read_greeting(reply)
        if self.take_name(clean_name(greeting.name) or "unnamed"):
            self._awaiting_greeting = self._needs_probe = False
            # Drop the requests up to a probe from the last match, or all of them if there is none.
            self._unanswered.append(_PROBE)
            self._count_reply(_PROBE)
            self.entry = {"id": self._id, **greeting.entry}
            self.enqueue()

    def _take_move(self, reply: JsonObject) -> None:
        move, said = self._calls.read_move(reply)
        seat = self.seat
        if not (self._count_reply(_MOVE) and not self._unanswered and seat and seat.asked):
            self._needs_probe = True
            self.tell("That move is ignored: it wasn't asked for, or its time had run out.")
            return
        why = seat.play(move, note(said) if said else "")
        if why and why is not TOO_LATE:
            self._unanswered.append(_MOVE)
            raise BadReply(why, Reason.ILLEGAL_MOVE)

    def _handle_bad_reply(self, line: str, fault: Fault, stray: bool) -> None:
        seat = self.seat
        if seat and seat.asked and seat.match.options.practice:
            self.comment(f"Not accepted: {fault.detail}. Try again.")
            return
        asked_seat = seat if seat and seat.asked else None
        late = self._unanswered.count(_MOVE) > bool(asked_seat)
        self._needs_probe = self._needs_probe or late or stray
        if not stray:
            self._count_reply(_MOVE)
            if late and self._awaiting_greeting:
                # This is a late move from the last match, and not a bad greeting.
                return
        self.refuse(f"{fault.detail}; people can send /help")
        if asked_seat and not late:
            fault = Fault(fault.reason, fault.detail, excerpt(line))
            if stray and self._calls.survives_a_miss and asked_seat.clock.allowed < math.inf:
                self._stray = fault
            else:
                asked_seat.fail(fault)


def _can_read(read: Callable[[JsonObject], object], reply: JsonObject) -> bool:
    try:
        read(reply)
    except BadReply:
        return False
    return True
