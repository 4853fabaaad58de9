"""gamed's own protocol for Gomoku. The daemon asks, and each question is owed one reply."""

import math
import re
from functools import cache

from gamed.core.record import Fault, Reason
from gamed.core.rules import Move
from gamed.core.seat import TOO_LATE, Seat
from gamed.games.gomoku.grid import cells
from gamed.games.gomoku.rules import COLOURS
from gamed.net.player import LinePlayer
from gamed.util.text import clean_name, excerpt

_POINT = re.compile(r"ok\s+([+-]?\d{1,9})\s+([+-]?\d{1,9})", re.IGNORECASE | re.ASCII)
_ANSWERS = {"ABOUT": "OK <name>", "NEW": "OK", "TURN": "OK <x> <y>", "MOVE": "OK"}
_UNLIMITED_MS = 2**31 - 1


@cache
def _usual_moves(size: int) -> dict[str, Move]:
    """Each move's reply as programs usually write it, so that most replies need no parsing."""
    return {f"OK {move.replace(',', ' ')}": move for move in cells(size)}


@cache
def _move_line(move: Move) -> bytes:
    return f"MOVE {move.replace(',', ' ')}\n".encode()


class GomokuPlayer(LinePlayer):
    HELP = """
Gomoku: place stones in turn, and be first to make a row. x and y count from 0.
The daemon sends      You answer
ABOUT                 OK your name
NEW 15 5 BLACK        OK              the size, the length to win, your colour
TURN                  OK 7 7          x and y
MOVE 8 8              OK              your opponent's move
EXIT                  nothing
To try it, send /practice and then: OK your name
/clock       get "# clock <ms left> <ms increment>" before each TURN
"""

    tell_clock = False
    fallback_name = "unnamed"
    """For a player that gives no name."""
    _question = ""
    """The question that is not answered yet."""

    def greet(self) -> None:
        self.await_handshake("reply to ABOUT")
        self._ask("ABOUT", b"ABOUT\n")

    def refuse(self, message: str) -> None:
        # The protocol has no word for this but the player's own.
        if self.seat:
            self.warn(message)
        else:
            self.send_line(f"ERROR {message}")

    def _acknowledged(self) -> None:
        """Act on the OK that answers NEW or MOVE."""
        question, self._question, seat = self._question, "", self.seat
        if not seat:
            self.enqueue()
        elif question == "NEW":
            seat.ready()
        elif seat.asked:
            self._ask_turn(seat)
            seat.clock.lap()

    def hear(self, line: str) -> None:
        question, seat = self._question, self.seat
        if line[0] == "/" and line.lower() == "/clock" and not self.link.is_engine:
            self.tell_clock = True
        elif question == "TURN" and seat:
            self._move(seat, line)
        elif question == "ABOUT":
            self._about(line)
        elif question and line.upper() == "OK":
            self._acknowledged()
        elif seat:
            self._mistake(seat, line, Reason.PROTOCOL_ERROR, self._unexpected(line))
        elif question:
            self._exit()
        else:
            self.tell("Nothing is asked of you until there is an opponent. See /help.")

    def begin(self, seat: Seat) -> None:
        settings = seat.match.settings
        if why := settings.unfit_for("gamed"):
            seat.match.abort(why)
            return
        self._moves = _usual_moves(settings.size)
        self._ask("NEW", f"NEW {settings.size} {settings.length} {COLOURS[seat.index]}\n".encode())

    def prompt(self, seat: Seat, asked: bool) -> None:
        # TURN waits for the OK to MOVE. Sent together, the second reply would sit behind Nagle's
        # algorithm in a bot that hasn't turned that off.
        if move := seat.match.last_moves.get(1 - seat.index):
            self._ask("MOVE", _move_line(move))
        elif asked:
            self._ask_turn(seat)

    def show_position(self, seat: Seat, asked: bool) -> None:
        super().show_position(seat, False)  # The move isn't wanted until TURN.

    def ended(self, seat: Seat) -> None:
        if not self.plays_again or seat.out_because:
            self._exit()
        elif self._question == "MOVE":
            self.await_handshake("reply to MOVE")
        elif self._question:
            self._exit()
        else:
            self.enqueue()

    def enqueue(self) -> None:
        self.end_handshake()
        super().enqueue()

    def _ask(self, question: str, line: bytes) -> None:
        self._question = question
        self.send(line)
        if self.verbose:
            self.comment(f"Answer: {_ANSWERS[question]}")

    def _ask_turn(self, seat: Seat) -> None:
        line = b"TURN\n"
        if self.verbose:
            self.show_clock(seat)
        if self.tell_clock:
            left = (
                seat.clock.left_in_total()
                if seat.clock.remaining < math.inf
                else seat.clock.left_for_move()
            )
            increment = round(seat.clock.control.increment * 1000)
            line = f"# clock {int(min(left * 1000, _UNLIMITED_MS))} {increment}\nTURN\n".encode()
        self._ask("TURN", line)

    def _about(self, line: str) -> None:
        word, *name = line.split(None, 1)
        if word.upper() == "OK":
            if self.take_name(clean_name("".join(name)) or self.fallback_name):
                self._question = ""
                self.enqueue()
        elif self.verbose:
            self.comment(f"Not accepted: {excerpt(line, 60)}, since {self._unexpected(line)}.")
        elif self.link.is_engine:
            self.refuse_and_close(
                f"{self._unexpected(line)}; if it is a Gomocup engine, set protocol to pbrain", line
            )
        else:
            why = f"{self._unexpected(line)}, and you sent: {excerpt(line, 60)}"
            self.refuse_and_close(f"{why}; people can send /help", line)

    def _move(self, seat: Seat, line: str) -> None:
        move = self._moves.get(line)
        if not move and (found := _POINT.fullmatch(line)):
            move = f"{int(found[1])},{int(found[2])}"
        if not move:
            self._mistake(seat, line, Reason.PROTOCOL_ERROR, self._unexpected(line))
            return
        self._question = ""
        if (why := seat.play(move)) and why is not TOO_LATE and seat.asked:
            self._question = "TURN"
            self._mistake(seat, line, Reason.ILLEGAL_MOVE, why)

    def _unexpected(self, line: str) -> str:
        if line[:5].upper() == "ERROR":
            return f"it reported an error: {excerpt(line[5:].strip())}"
        if not self._question:
            return "it sent a line when nothing was asked; debug output belongs on stderr"
        return f"the answer to {self._question} is {_ANSWERS[self._question]}"

    def _mistake(self, seat: Seat, line: str, reason: Reason, why: str) -> None:
        if seat.match.options.practice:
            self.comment(
                f"Not accepted: {excerpt(line, 60)}\nOutside practice that loses: {why}. Try again."
            )
        elif seat.match.playing:
            seat.fail(Fault(reason, why, excerpt(line)))
        else:
            self._question = self._question and "TURN"  # Out of step, so not fit for another match.

    def _exit(self) -> None:
        self.send(b"EXIT\n")
        self.close()
