"""pbrain, the protocol of Gomocup's engines.

An engine can be seated once it has said OK to START, or after a match to RESTART. ABOUT goes out
just ahead of START and is never waited for: by the time of the OK, an engine has answered it or
never will. In a match the engine hears only what asks it for a move, since it may be stopped in
between.
"""

import math
from functools import cache

from msgspec.structs import replace

from gamed.core.arena import Arena
from gamed.core.deadlines import Deadline
from gamed.core.record import Fault, Reason
from gamed.core.rules import Move
from gamed.core.seat import TOO_LATE, Seat
from gamed.games.gomoku.grid import cells
from gamed.games.gomoku.output_filter import (
    OutputFilter,
    answer_in,
    meaningful,
    move_in,
    name_in,
    shortened,
)
from gamed.net import telnet
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer
from gamed.util.text import clean_name, excerpt

RULE_CODES = {"freestyle": 0, "standard": 1, "renju": 4}

# Means no limit as a time. Some engines hang on any number above it.
_MOST = 2**31 - 1
_MOST_SECONDS = _MOST / 1000
# Some engines give all of max_memory to their hash table, and need a little more beside it.
_MEMORY_TOLD = 7 / 8
# How long an OK may take after RESTART, and after an ERROR that may have been a mere warning.
_RESTART_WAIT, _WARNING_WAIT = 3.0, 5.0
# Between two prompts an engine may write this many times limits.request_size.
_OUTPUT_IN_REQUESTS = 16
# Each answer after the first of a read counts as this many bytes, since it takes Python to read it.
_LINE_COST = 16 * 1024


@cache
def _turns(size: int) -> dict[int, bytes]:
    return {cell: f"TURN {move}\n".encode() for move, cell in cells(size).items()}


def _ms(seconds: float) -> int:
    """Never 0, which some engines take for no time and others for no limit."""
    return _MOST if seconds >= _MOST_SECONDS else max(1, round(seconds * 1000))


class PbrainPlayer(LinePlayer):
    HELP = """
Gomoku over pbrain: place stones in turn, and be first to make five. x and y count from 0.
The daemon sends      You answer
ABOUT                 name="your name"   or nothing
START 15              OK                 the size
INFO key value        nothing            the rule and your time
BEGIN                 7,7                you move first
TURN 8,8              7,8                after your opponent's move
BOARD ... DONE        7,8                after an opening: x,y,1 is yours, x,y,2 your opponent's
RESTART               OK                 to play again
END                   nothing
To try it, send /practice and then: OK
"""

    may_decline_second_match = True
    fallback_name = "unnamed"
    """For an engine that gives no name."""

    def __init__(self, arena: Arena, limiter: ConnectionLimiter, memory: int = 0) -> None:
        super().__init__(arena, limiter)
        self._memory = min(int(memory * _MEMORY_TOLD), _MOST)
        self._filter = OutputFilter()
        self._allowance = self._most_output = _OUTPUT_IN_REQUESTS * int(self.limits.request_size)
        self._question = ""
        """The START or RESTART that has no OK yet."""
        self._move_owed = False
        self._knows_board = False
        """It has been told of every stone but the last."""
        self._let_in = False
        self._size = 0
        self._wish = ""
        self._complaint = ""
        """The last ERROR or UNKNOWN that no answer has followed."""
        self._timer: Deadline | None = None

    # To the engine

    def greet(self) -> None:
        about = "" if self.name else "ABOUT\n"
        self._start(
            self.arena.settings.size, about + (self._set_up() if self.link.is_engine else "")
        )
        self.await_handshake(f"OK to {self._question}")

    def refuse(self, message: str) -> None:
        # The protocol has no word for this, and `gamed connect` shows a comment to the person.
        if not self.link.is_engine:
            self.comment(message)

    def begin(self, seat: Seat) -> None:
        settings = seat.match.settings
        if why := settings.unfit_for("pbrain"):
            seat.match.abort(why)
        elif settings.size == self._size:
            self._brief(seat)
        else:
            self._start(settings.size)

    def prompt(self, seat: Seat, asked: bool) -> None:
        if not asked:
            return
        clock = seat.clock.remaining
        left = int(clock * 1000) if 0.001 <= clock < _MOST_SECONDS else _ms(clock)
        if self._knows_board:
            command = self._turns[self._stones[-1]]
        else:
            command, self._knows_board = self._first_command(seat), True
        self._move_owed, self._allowance = True, self._most_output
        self.send(
            b"INFO timeout_turn %d\nINFO time_left %d\n%b"
            % (left if left < self._move_ms else self._move_ms, left, command)
        )
        if self.verbose:
            self.comment("Answer: <x>,<y>")

    def ended(self, seat: Seat) -> None:
        self.rate_limited = True
        if self.plays_again and not (seat.out_because or self._move_owed or self._question):
            self._ask("RESTART")
            self._timer = Deadline(self.timekeeper, _RESTART_WAIT, self._give_up)
        else:
            self.close()

    def close(self, fault: Fault | None = None) -> None:
        searching, self._move_owed = self._move_owed, False
        self._stop_timer()
        # With an END, `gamed connect` would miss that it was refused, and call again at once.
        owed_end = (self._let_in or self.link.is_engine) and not searching
        if owed_end and not (self.closed or self.link.disconnecting):
            self.send(b"END\n")
        super().close(fault)

    def explain(self, fault: Fault) -> Fault:
        fault = super().explain(fault)
        detail = fault.detail
        if self._complaint:
            detail += f"; it had said: {excerpt(self._complaint)}"
        if fault.reason is Reason.TIMEOUT and self._filter.partial:
            unended = excerpt(self._filter.partial.decode(errors="replace"), 40)
            detail += f"; no newline followed its last output: {unended}"
        return replace(fault, detail=detail)

    def _set_up(self) -> str:
        """What may take an engine seconds to act on, and so goes out before any clock runs.

        A local engine has it ahead of START, so that its OK says that it is done. A caller has it
        once it is let in, since `gamed connect` takes a third line for a sign of that.
        """
        rule = RULE_CODES[self.arena.settings.rule]
        return f"INFO rule {rule}\nINFO max_memory {self._memory}\n"

    def _start(self, size: int, ahead: str = "") -> None:
        self._size = size
        self._ask(f"START {size}", ahead)

    def _ask(self, question: str, ahead: str = "") -> None:
        self._question, self._allowance = question, self._most_output
        self.send(f"{ahead}{question}\n".encode())
        self.tell("Answer: OK")

    def _brief(self, seat: Seat) -> None:
        settings, control = seat.match.settings, seat.clock.control
        self._turns = _turns(self._size)
        self._stones: list[int] = seat.match.rules.stones
        self._move_ms = _ms(control.move)
        self._knows_board = False
        # In a match its allowance limits what it writes, and the rate of its lines doesn't.
        self.rate_limited = False
        self.send(
            f"INFO rule {RULE_CODES[settings.rule]}\n"
            f"INFO timeout_match {0 if control.total == math.inf else _ms(control.total)}\n"
            "INFO game_type 1\n".encode()
        )
        seat.ready()

    def _first_command(self, seat: Seat) -> bytes:
        if not seat.match.settings.opening:
            return self._turns[self._stones[-1]] if self._stones else b"BEGIN\n"
        rules = seat.match.rules
        stones = (
            f"{rules.move(cell)},{1 if rules.board[cell] == seat.index else 2}\n"
            for cell in self._stones
        )
        return f"BOARD\n{''.join(stones)}DONE\n".encode()

    # From the engine

    def filter_input(self, data: bytes) -> bytes:
        """Count the output against its allowance, and drop the chatter that nobody will read."""
        if self._is_keystroke(data):
            return super().filter_input(data)
        lines = self._filter.feed(data)
        answers = meaningful(lines)
        self._allowance -= len(data) + _LINE_COST * len(answers[1:])
        if self._allowance < 0:
            most = (
                f"{self._most_output / 2**20:g} MiB ({_OUTPUT_IN_REQUESTS} x limits.request_size)"
            )
            self.refuse_and_close(f"it wrote without end: more than {most} after one prompt")
            return b""
        if not (self.name or self._wish) and b"=" in lines:
            self._wish = name_in(lines)
        if self.trace:
            kept = [answer_in(line) or shortened(line) for line in lines.split(b"\n")]
        else:  # With no answer, the last line is kept, since it may be a move written wrongly.
            kept = answers or [shortened(lines.rstrip().rpartition(b"\n")[2])]
        return b"".join(line + b"\n" for line in kept if line.strip())

    def lineReceived(self, line: bytes) -> None:
        if answer_in(line):
            super().lineReceived(line)
        elif not self.closed:
            if self.trace:
                self.trace(False, excerpt(line.decode(errors="replace"), 2000))
            self._passed_over(line)

    @property
    def unfinished_line(self) -> bytes:
        return self._filter.partial

    def hear(self, line: str) -> None:
        word, *rest = line.replace(":", " ", 1).split(None, 1)
        word, argument = word.upper(), "".join(rest)
        if word in ("ERROR", "UNKNOWN"):
            self._complained(line)
        elif word == "OK":
            if argument and not (self.name or self._wish):
                self._wish = argument  # As in gamed's own protocol, so one client can serve both.
            elif self._question:
                self._started()
            else:
                self._passed_over(line.encode())
        elif self._question == "RESTART":
            self._give_up()
        elif self._move_owed and self.seat:
            if word == "SUGGEST" and (move := move_in(argument)):
                self.send_line(f"PLAY {move}")
                self.seat.clock.lap()
            elif move := move_in(line):
                self._play(move)

    def _is_keystroke(self, data: bytes) -> bool:
        """Whether these are telnet's keys. In a match a stray byte must not pass for Ctrl-D."""
        leaves = data in (telnet.CTRL_D, telnet.END_OF_FILE) and (self.verbose or not self.seat)
        return (
            leaves or data == telnet.INTERRUPT + telnet.DO_TIMING_MARK
        ) and not self.link.is_engine

    def _passed_over(self, line: bytes) -> None:
        """Chatter may be a move written wrongly, which is worth saying if no right one follows."""
        if self._move_owed and self.seat and line and not line.startswith((b"MESSAGE", b"DEBUG")):
            why = "only a whole line of x,y is a move"
            self.seat.reject(line[:400].decode(errors="replace"), why)
            self.tell(f"Not a move: {why}.")

    def _play(self, move: Move) -> None:
        seat = self.seat
        assert seat
        self._move_owed, self._complaint = False, ""
        why = seat.play(move)
        if why and why is not TOO_LATE and seat.asked:
            if seat.match.options.practice:
                self._move_owed = True
                self.comment(f"Not accepted: {why}. Try again.")
            else:
                seat.fail(Fault(Reason.ILLEGAL_MOVE, why, move))

    def _started(self) -> None:
        self._question = self._complaint = ""
        self._stop_timer()
        if self.seat:
            self._brief(self.seat)
        elif self.take_name(clean_name(self._wish) or clean_name(self.fallback_name)):
            if not (self._let_in or self.link.is_engine):
                self.send(self._set_up().encode())
            self._let_in = True
            self.enqueue()

    def _complained(self, line: str) -> None:
        self._complaint = line
        if self._question == "RESTART":
            self._give_up()
        elif self._question and not self._timer and line[:5].upper() == "ERROR":
            self._timer = Deadline(self.timekeeper, _WARNING_WAIT, self._give_up)

    def _give_up(self) -> None:
        why = f"it didn't answer {self._question} with OK"
        self.warn(f"Closing: {why}.")
        self.close(Fault(Reason.PROTOCOL_ERROR, why))

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
