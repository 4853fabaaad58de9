"""Glisser's lines. The player sends commands when it likes, and each gets one response.

A connection is idle, waiting at a table, or seated. A new one is queued when `auto_join` passes;
any other idle one has `limits.handshake` to say something.
"""

import math
from functools import lru_cache, partial

from gamed.core.arena import Arena
from gamed.core.deadlines import Deadline
from gamed.core.match import Match
from gamed.core.record import Fault, Kind, Reason
from gamed.core.rules import Move
from gamed.core.seat import NOT_ASKED, TOO_LATE, Seat
from gamed.games.glisser.notation import read_move, write_board, write_move
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.vocabulary import VOCABULARIES, Code
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer
from gamed.util.text import clean_name, excerpt

_USAGE = {
    "CONNECT": "CONNECT",
    "DISCONNECT": "DISCONNECT",
    "FORFEIT": "FORFEIT",
    "JOIN_GAME": "JOIN_GAME NAME, and then 2 or 4 if you wish",
    "LEAVE_GAME": "LEAVE_GAME",
    "PING": "PING",
    "REQUEST_TEAM": "REQUEST_TEAM and one of A, B, C and D",
}
_NO_MATCH = "you are not playing a match; send CONNECT or /practice to get one"
# How often `auto_join` looks again at a connection that has yet to send /auth.
_AUTH_RETRY = 1.0


@lru_cache(maxsize=1 << 16)
def _tidy(move: str) -> Move:
    return write_move(*read_move(move))


def _board(match: Match) -> str:
    return write_board(match.rules.position.layout())


class GlisserPlayer(LinePlayer):
    HELP = """
Glisser: slide all your pieces into the goal across the board. A piece slides until
something stops it, and a block moves one cell. 0,0 is the top left.
You send             to
CONNECT              wait for opponents, as a silent connection soon does anyway
REQUEST_TEAM A       do the same, with a wish for team A, B, C or D
JOIN_GAME den 2      wait at the private table den, for 2 or 4 players
SEND_MOVE 3,0D       move what is at x=3, y=0: U up, D down, L left or R right
FORFEIT              give up the match
LEAVE_GAME           leave the queue, the table or the match
PING, DISCONNECT     get a response; close the connection
Each gets RESPONSE and a code: 1 success, 10 move failed, 11 not your turn,
12 unknown or malformed, 13 not in a game, 14 can't join that game.
The daemon sends SET_TEAM A, SET_BOARD and a board, TURN_START and your seconds,
MAKE_MOVE and another team's move, and GAME_END and the winner.
To try it, send /practice

/name NAME   play as a guest under this name
"""

    _guest_name = "guest"
    _auto_join: Deadline | None = None
    _refusal = Code.CANT_JOIN
    _again = False
    """It has asked for another match before hearing the end of this one."""
    _introduced = False

    def __init__(self, arena: Arena, limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self._words = VOCABULARIES[arena.settings.vocabulary]
        self._accept = partial(self.send, self._words.accepted)

    # From the connection

    def greet(self) -> None:
        wait = self.arena.settings.auto_join
        if self.link.is_engine:
            self.enqueue()
        elif wait is None:
            self._idle()
        else:
            self._auto_join = Deadline(self.timekeeper, wait, self._join_unasked)

    def hear(self, line: str) -> None:
        word, _, move = line.partition(" ")
        if word == "SEND_MOVE" or word == "MOVE":
            self._move(move)
        else:
            self._command(line)

    def refuse(self, message: str) -> None:
        # The connection is about to close, and a code alone wouldn't say why.
        self.send(self._words.responses[self._refusal])
        if not self.link.is_engine:
            self.comment(message)

    def refuse_and_close(self, why: str, line: str | None = None) -> None:
        if line is not None:
            self._refusal = Code.MALFORMED
        super().refuse_and_close(why, line)

    def table_chosen(self) -> None:
        self._play_next()

    def disconnected(self, fault: Fault) -> None:
        self._stop_auto_join()
        super().disconnected(fault)

    # From the match

    def begin(self, seat: Seat) -> None:
        self.entry = None
        self._again = self._introduced = False
        seconds = -1 if seat.clock.control.move == math.inf else int(seat.clock.control.move)
        self._turn_start = self._words.turn_start.format(seconds)
        seat.ready()

    def prompt(self, seat: Seat, asked: bool) -> None:
        match, lines, redraw = seat.match, "", False
        if self._introduced:
            for mover, move in match.last_moves.items():
                if move is None:
                    redraw = True
                elif mover != seat.index:
                    lines = f"{self._words.move} {move}\n"
        else:
            self._introduced = redraw = True
            lines = f"SET_TEAM {match.rules.letters[seat.index]}\n"
        if redraw:
            lines += f"{self._words.board} {match.cached(_board)}\n"
        if asked:
            self.send((lines + self._turn_start).encode())
            if self.verbose:
                self._suggest(match.rules)
        elif lines:
            self.send(lines.encode())

    def ended(self, seat: Seat) -> None:
        rules: Glisser = seat.match.rules
        self.send_line(
            f"GAME_END {'NONE' if rules.winner is None else rules.letters[rules.winner]}"
        )
        if self._again or self.plays_again:
            self.enqueue()
        elif self.link.is_engine:
            self.close()
        else:
            self.tell("To play again, send CONNECT or /practice.")
            self._idle()

    def missed(self, seat: Seat, fault: Fault) -> None:
        self.warn(f"You are out: {fault.detail}.")

    # Commands

    def _command(self, line: str) -> None:
        word, *words = line.split() or [line]
        match word.upper(), *words:
            case "SEND_MOVE" | "MOVE", *_:
                self._move(" ".join(words))
            case ["PING"]:
                self._respond(Code.SUCCESS)
            case ["CONNECT"]:
                self._connect()
            case "REQUEST_TEAM", team if team.upper() in ("A", "B", "C", "D"):
                self.entry = team.upper()
                self._connect()
            case "JOIN_GAME", name, *size if clean_name(name) and size in ([], ["2"], ["4"]):
                self._join_game(clean_name(name), int(size[0]) if size else None)
            case ["LEAVE_GAME"]:
                self._leave_game()
            case ["FORFEIT"]:
                self._forfeit()
            case ["DISCONNECT"]:
                self._respond(Code.SUCCESS)
                self.close(Fault(Reason.DISCONNECTED, "it sent DISCONNECT"))
            case "/NAME", *_:
                if not self.link.is_engine:  # Whoever started a local engine has named it.
                    self._rename(clean_name(" ".join(words)))
            case command, *_:
                why = f"{excerpt(word, 40)} is not a command; /help lists them"
                why = f"write {_USAGE[command]}" if command in _USAGE else why
                self._respond(Code.MALFORMED, why)
                if self.seat and self.seat.asked:
                    self.seat.reject(line, why)
        if not (self.seat or self.table or self._auto_join or self.on_ready or self.closed):
            self._idle()

    def _move(self, text: str) -> None:
        seat = self.seat
        try:
            move = _tidy(text)
        except ValueError as error:
            if text != (spaced := " ".join(text.split())):
                self._move(spaced)
                return
            self._respond(Code.MALFORMED, str(error))
            if seat and seat.asked:
                seat.reject(text, str(error))
            return
        if not seat or seat.out_because:
            self._respond(Code.NOT_IN_A_GAME, _NO_MATCH)
        elif why := seat.play(move, accepted=self._accept):
            failed = why is not NOT_ASKED and why is not TOO_LATE
            self._respond(Code.MOVE_FAILED if failed else Code.NOT_YOUR_TURN, why)

    def _connect(self) -> None:
        if self.take_name(self._guest_name):
            self._respond(Code.SUCCESS)
            if not (self.table or self._engaged()):
                self._play_next()

    def _join_game(self, name: str, size: int | None) -> None:
        if why := self._why_not_join(name, size):
            self._respond(Code.CANT_JOIN, why)
        elif self.take_name(self._guest_name):
            self._respond(Code.SUCCESS)
            settings = self.arena.settings.for_players(size) if size else None
            self.choose_next_table(partial(self.arena.private_table, name, settings))
            self._play_next()

    def _why_not_join(self, name: str, size: int | None) -> str | None:
        if self._engaged():
            return "you are in a match; finish it, or send LEAVE_GAME"
        if any(
            match.options.table_name == name and match.playing
            for match in self.arena.matches.values()
        ):
            return f"the match at {name} has begun; choose another name, or wait for its end"
        if table := self.arena.tables.get(name):
            seats = table.options.settings.seats()[1]
            if size not in (None, seats):
                return f"{name} is a table for {seats} players, not {size}"
            if table.full and table is not self.table:
                return f"{name} is full; choose another name"
        return None

    def _leave_game(self) -> None:
        self._stop_auto_join()
        if self.on_ready:  # Whoever brought it takes it back at the end of the match.
            self._forfeit()
        elif self.seat or self.table:
            self._respond(Code.SUCCESS)
            self.withdraw(Fault(Reason.FORFEIT, "it sent LEAVE_GAME"))
            self.choose_next_table(None)
        else:
            self._respond(Code.NOT_IN_A_GAME, "you are in no queue, table or match")

    def _forfeit(self) -> None:
        if self.seat and not self.seat.out_because:
            self._respond(Code.SUCCESS)
            self.seat.fail(Fault(Reason.FORFEIT, "it sent FORFEIT"))
        else:
            self._respond(Code.NOT_IN_A_GAME, _NO_MATCH)

    def _rename(self, name: str) -> None:
        if not name:
            self.comment("Say which name: /name NAME")
        elif self.seat:
            self.comment("A name can't change during a match.")
        elif self.kind is Kind.GUEST:
            self._guest_name = name
            if self.name:  # `auto_join` may have named it while a person was still typing.
                self.arena.release_name(self)
                self.arena.claim_name(self, name)

    def _respond(self, code: Code, why: str = "") -> None:
        self.send(self._words.responses[code])
        if why:
            self.warn(f"Not accepted: {why}.")

    def _suggest(self, rules: Glisser) -> None:
        start, step, _ = next(rules.position.moves(rules.teams[rules.mover]))
        example = f"SEND_MOVE {rules.position.move(start, step)}"
        self.comment(f"You are team {rules.letters[rules.mover]}. Send a move such as: {example}")

    # Getting a match

    def enqueue(self) -> None:
        self._stop_auto_join()
        if self.take_name(self._guest_name):
            super().enqueue()

    def _engaged(self) -> bool:
        """Whether the player is bound to its present match."""
        seat = self.seat
        return bool(self.on_ready or (seat and seat.match.playing and not seat.out_because))

    def _play_next(self) -> None:
        """Go to the next table as soon as the player is free to."""
        seat = self.seat
        if seat and seat.out_because and seat.match.playing:
            seat.leave(seat.out_because)
        if self.seat:
            self._again = True
        elif not self.table:
            self.enqueue()

    def _join_unasked(self) -> None:
        if self.arena.settings.guests or self.kind is Kind.ACCOUNT:
            self.enqueue()
            return
        if not self._handshake:
            self.await_handshake("/auth TOKEN, which this arena needs,")
        self._auto_join = Deadline(self.timekeeper, _AUTH_RETRY, self._join_unasked)

    def _stop_auto_join(self) -> None:
        if self._auto_join:
            self._auto_join.cancel()
            self._auto_join = None

    def _idle(self) -> None:
        self.await_handshake("command, such as CONNECT,")
