"""The rules of Gomoku: black and white place stones in turn, and a row of `length` wins.

A move is `x,y`. Under renju a forbidden move is played like any other and loses the match, so the
record shows it and a replay judges it again. `grid` explains cells and steps.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, Self

from gamed.core.rules import ABSENT, Chance, Move, Moves, Standing
from gamed.games.gomoku import renju
from gamed.games.gomoku.grid import BLACK, EMPTY, cells_by_move, empty_board, steps
from gamed.util.copying import shallow_copy
from gamed.util.json_types import JsonObject

RuleName = Literal["standard", "freestyle", "renju"]

COLOURS = ("BLACK", "WHITE")
"""The colours, by seat."""
FORBIDDEN = "forbidden_move"
"""The reason that is recorded when black loses by a move that renju forbids."""

# Whether a row that is longer than `length` wins, for black and for white.
_OVERLINE_WINS = {"standard": (False, False), "freestyle": (True, True), "renju": (False, True)}


class RuleSettings(Protocol):
    """The settings that the rules read.

    `GomokuSettings` has them. It isn't imported here, because it uses the rules to check `opening`.
    """

    @property
    def size(self) -> int: ...

    @property
    def length(self) -> int: ...

    @property
    def rule(self) -> RuleName: ...

    @property
    def draw_after(self) -> int | None: ...

    @property
    def opening(self) -> str: ...


class Gomoku:
    """A position of Gomoku. `gamed.core.rules.Rules` describes the methods that a match calls."""

    def __init__(
        self, settings: RuleSettings, entries: Sequence[object] = (), chance: Chance | None = None
    ) -> None:
        self.size, self.length = settings.size, settings.length
        self.overline_wins = _OVERLINE_WINS[settings.rule]
        self.board = bytearray(empty_board(self.size))
        self.steps = steps(self.size)
        self.stones: list[int] = []
        """The cells of the stones, in the order of play."""
        self.mover = BLACK
        self.winning_row: Sequence[int] = ()
        self.forbidden_pattern: str | None = None
        """If the last stone was forbidden, the pattern that it made."""
        self.absent_seat: int | None = None
        """The seat that lost by making no move, if one did."""
        self.over = False
        self._is_renju = settings.rule == "renju"
        self.cells = cells_by_move(self.size)
        self._most_stones = min(settings.draw_after or len(self.cells), len(self.cells))
        self.place_opening(settings.opening.split())

    def place_opening(self, moves: Iterable[Move]) -> None:
        """Place an opening's stones. Raises ValueError unless they leave a match to be played."""
        for number, move in enumerate(moves, 1):
            if why := self.check(self.mover, move):
                raise ValueError(f"stone {number} is illegal: {why}")
            self.play({self.mover: move})
            if self.over:
                why = self.standings()[1 - self.mover].detail
                raise ValueError(f"stone {number} already ends the match: {why}")

    def movers(self) -> tuple[int]:
        return (self.mover,)

    def check(self, seat: int, move: Move) -> str | None:
        cell = self.cells.get(move)
        if cell is None and "," not in move:
            return "a move is written as x,y"
        if cell is None:
            return f"{move} is off the board, where x and y run from 0 to {self.size - 1}"
        return None if self.board[cell] == EMPTY else f"{move} is taken"

    def forbids(self, seat: int, cell: int) -> str | None:
        """The pattern that this seat would lose by if it put a stone on this empty cell, if any."""
        if self._is_renju and seat == BLACK:
            return renju.forbidden_pattern(self.board, self.steps, cell)
        return None

    def play(self, moves: Moves) -> None:
        for seat, move in moves.items():
            if self.over:
                break
            if move is None:
                self.absent_seat, self.over = seat, True
            else:
                self.mover = seat
                self.place(self.cells[move])

    def place(self, cell: int) -> None:
        """Put the mover's stone on an empty cell."""
        board, colour = self.board, self.mover
        if self._is_renju and (pattern := self.forbids(colour, cell)):
            self.forbidden_pattern, self.over = pattern, True
        board[cell] = colour
        self.stones.append(cell)
        self.mover = 1 - colour
        for step in self.steps:
            if board[cell + step] == colour or board[cell - step] == colour:
                before, after = cell - step, cell + step
                while board[before] == colour:
                    before -= step
                while board[after] == colour:
                    after += step
                # At least `length` stones lie between the two.
                if after - before > self.length * step and self._wins(before, after, step):
                    return
        if len(self.stones) == self._most_stones:
            self.over = True

    def _wins(self, before: int, after: int, step: int) -> bool:
        """End the match if the row between these cells wins, which an overline may not."""
        row = range(before + step, after, step)
        if len(row) == self.length or self.overline_wins[1 - self.mover]:
            self.winning_row, self.over = row, True
        return bool(self.winning_row)

    def remove_last_stone(self) -> None:
        self.board[self.stones.pop()] = EMPTY
        self.mover = 1 - self.mover
        if self.over:
            self.over, self.winning_row, self.forbidden_pattern = False, (), None

    def copy(self) -> Self:
        other = shallow_copy(self)
        other.board, other.stones = self.board.copy(), self.stones.copy()
        return other

    def forbidden_cells(self) -> list[int]:
        """The cells on which the mover would lose by renju's rules."""
        if self.over or not (self._is_renju and self.mover == BLACK):
            return []
        return renju.forbidden_cells(self.board, self.steps)

    def standings(self) -> list[Standing]:
        if self.absent_seat is not None:
            winner = 1 - self.absent_seat
            won = Standing(1, "won", "the opponent lost by a fault")
            lost = Standing(2, ABSENT, "")
        elif self.forbidden_pattern:
            winner = self.mover
            move = self.move_at(self.stones[-1])
            detail = f"{move} makes {self.forbidden_pattern}, which is forbidden to black"
            won = Standing(1, "won", detail)
            lost = Standing(2, FORBIDDEN, detail)
        elif row := self.winning_row:
            winner = 1 - self.mover
            detail = f"{len(row)} in a row, {self.move_at(row[0])} to {self.move_at(row[-1])}"
            won = Standing(1, "won", detail)
            lost = Standing(2, "lost", f"the opponent made {detail}")
        elif len(self.stones) == len(self.cells):
            return [Standing(1, "draw", "the board is full")] * 2
        else:
            return [Standing(1, "draw", f"no winner after {len(self.stones)} moves")] * 2
        return [won, lost] if winner == BLACK else [lost, won]

    def point(self, cell: int) -> tuple[int, int]:
        """The x and y of a cell."""
        y, x = divmod(cell - 1, self.size + 1)
        return x, y - 1

    def move_at(self, cell: int) -> Move:
        """The move that puts a stone on this cell."""
        x, y = self.point(cell)
        return f"{x},{y}"

    def view(self) -> JsonObject:
        view: JsonObject = {
            "size": self.size,
            "stones": [self.point(cell) for cell in self.stones],
            "row": [self.point(cell) for cell in self.winning_row],
            "mover": None if self.over else self.mover,
        }
        if self._is_renju:
            view["forbidden"] = [self.point(cell) for cell in self.forbidden_cells()]
        return view
