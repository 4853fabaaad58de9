"""Glisser's house bot as an outside client of the port, for `gamed bot glisser`."""

from collections import deque
from random import Random

from gamed.core.rules import Move
from gamed.core.steps import complete
from gamed.games.glisser.house import choose_move
from gamed.games.glisser.notation import read_board
from gamed.games.glisser.position import TEAMS, Board, start_and_step


class GlisserClient:
    """Understands both vocabularies. `gamed.hosted.Client` describes the methods."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._rng = Random()
        self._unanswered: deque[Move | None] = deque()
        """For each command that awaits its response, the move that it sent, or else None."""

    def opening(self) -> list[str]:
        return [f"/name {self._name}", *self._connect()]

    def reply(self, line: str) -> list[str]:
        match line.split():
            case ["SET_TEAM", team]:
                self._team = TEAMS.index(team)
            case ["SET_BOARD" | "BOARD", board]:
                self._position = Board(read_board(board))
            case ["MAKE_MOVE" | "MOVE", move]:
                self._apply(move)
            case ["TURN_START", *_]:
                return self._send_move()
            case ["RESPONSE" | "ERROR" | "TURN_SUCCESS", *code] if self._unanswered:
                move_sent = self._unanswered.popleft()
                if move_sent and code in ([], ["1"]):
                    self._apply(move_sent)
                elif move_sent and code in (["10"], ["0"]):
                    # The move failed, so a team must have left while the bot was thinking.
                    return self._send_move()
            case ["GAME_END", _]:
                return self._connect()
        return []

    def _connect(self) -> list[str]:
        self._unanswered.append(None)
        return ["CONNECT"]

    def _send_move(self) -> list[str]:
        move = complete(choose_move(self._position, self._team, self._rng))
        self._unanswered.append(move)
        return [f"SEND_MOVE {move}"]

    def _apply(self, move: Move) -> None:
        position = self._position
        start, step = start_and_step(move, position.width, position.height)
        position.move_object(start, position.destination(start, step))
