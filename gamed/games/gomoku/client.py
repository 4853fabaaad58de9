"""Gomoku's house bot as an outside client of the port, for `gamed bot gomoku`."""

from random import Random

from gamed.core.rules import Move
from gamed.core.steps import complete
from gamed.games.gomoku.house import think
from gamed.games.gomoku.pbrain import RULE_CODES
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings

_RULES_BY_CODE = {str(code): rule for rule, code in RULE_CODES.items()}


class GomokuClient:
    """Replies to the commands of both protocols. `gamed.hosted.Client` describes the methods."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._rng = Random()
        self._size = "15"

    def opening(self) -> list[str]:
        return []

    def reply(self, line: str) -> list[str]:
        match line.split():
            case ["ABOUT"]:
                return [f"OK {self._name}"]
            case ["EXIT" | "END"]:
                raise EOFError
            # gamed's own protocol
            case ["NEW", size, length, _]:
                self._new_match(size=size, length=length)
                return ["OK"]
            case ["MOVE", x, y] | ["STONE", x, y, _]:
                self._place(f"{x},{y}")
                return ["OK"]
            case ["TURN"]:
                return [f"OK {self._make_move().replace(',', ' ')}"]
            # pbrain
            case ["START", size]:
                self._size = size
                return ["OK"]
            case ["RESTART"]:
                return ["OK"]
            case ["INFO", "rule", code]:
                self._new_match(size=self._size, rule=_RULES_BY_CODE[code])
            case ["TURN", move]:
                self._place(move)
                return [self._make_move()]
            case ["BEGIN" | "DONE"]:
                return [self._make_move()]
            case [stone] if stone[0].isdigit():  # This is an `x,y,owner` line of BOARD.
                self._place(stone.rpartition(",")[0])
        return []

    def _new_match(self, **settings: str) -> None:
        self._rules = Gomoku(GomokuSettings.model_validate(settings))

    def _place(self, move: Move) -> None:
        self._rules.play({self._rules.mover: move})

    def _make_move(self) -> Move:
        move = complete(think(self._rules, self._rules.mover, self._rng))
        self._place(move)
        return move
