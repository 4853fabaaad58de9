"""Gomoku in `gamed.positions`.

A move costs well under a microsecond, so the general ways of `Position` would be most of its cost.
This takes a stone off the board to undo a turn, and keeps its list of moves from turn to turn.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

from gamed.core.chance import RewindableDice
from gamed.core.game import Game
from gamed.core.position import Position, read_settings, seat_names
from gamed.core.rules import Move, Moves
from gamed.games.gomoku.board import draw
from gamed.games.gomoku.grid import EMPTY
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings

_ONLY_MOVER = ((0,), (1,))


class GomokuPosition(Position[GomokuSettings, Gomoku]):
    """A position of Gomoku. Seat 0 is black, and a move is `x,y`."""

    GAME = Game(
        name="gomoku",
        title="Gomoku",
        settings=GomokuSettings,
        rules=Gomoku,
        draw=draw,
        in_turns=True,
    )

    def __init__(
        self, rules: Gomoku, settings: GomokuSettings, names: Sequence[str], dice: RewindableDice
    ) -> None:
        super().__init__(rules, settings, names, dice)
        self._opening_stones = len(rules.stones)
        self._free_moves = list(rules.cells)
        """The moves that were free after `_stones_listed` stones, in the order of their cells."""
        self._stones_listed = 0
        self._left_after_moving = False
        """The last turn had both a stone and a player's dropping out."""

    @classmethod
    def parse(cls, state: str | Iterable[Move | Sequence[int]], **settings: Any) -> Self:
        chosen = read_settings(GomokuSettings, settings)
        position = cls(Gomoku(chosen), chosen, seat_names(2), RewindableDice(None))
        for number, move in enumerate(state.split() if isinstance(state, str) else state, 1):
            try:
                position.play(move if isinstance(move, str) else ",".join(map(str, move)))
            except ValueError as error:
                raise ValueError(f"move {number}: {error}") from None
        position.you = None if position.over else position.rules.mover
        return position

    def movers(self) -> Sequence[int]:
        rules = self.rules
        return () if rules.over else _ONLY_MOVER[rules.mover]

    def legal_moves(self, seat: int) -> list[Move]:
        """Row by row. Under renju the referee accepts a forbidden move, which then loses."""
        rules = self.rules
        if seat != rules.mover or rules.over:
            return []
        # A move's place in the list is the number of empty cells before its own.
        free, listed, stones = self._free_moves, self._stones_listed, rules.stones
        self._stones_listed = len(stones)
        if len(stones) == listed + 1:
            del free[rules.board.count(EMPTY, 0, stones[listed])]
        else:
            for cell in sorted(stones[listed:]):
                del free[rules.board.count(EMPTY, 0, cell)]
        return free.copy()

    def safe_moves(self, seat: int) -> list[Move]:
        legal, rules = self.legal_moves(seat), self.rules
        if not (forbidden := set(map(rules.move_at, rules.forbidden_cells()))):
            return legal
        return [move for move in legal if move not in forbidden] or legal

    def key(self) -> Hashable:
        return bytes(self.rules.board), self.rules.absent_seat

    def play(self, moves: Moves | Move) -> None:
        rules = self.rules
        try:
            # No move is one letter long, so a turn of length 1 is the dict of one seat.
            cell = rules.cells[moves.get(rules.mover) if len(moves) == 1 else moves]  # type: ignore[index, union-attr]
        except (AttributeError, KeyError, TypeError):
            cell = 0  # This is on the wall.
        if rules.board[cell] == EMPTY and not rules.over:
            rules.place(cell)
            return
        # The turn is illegal, or else someone drops out in it.
        stones_before = len(rules.stones)
        rules.play(self._checked(moves))
        self._left_after_moving = len(rules.stones) > stones_before

    def undo(self) -> None:
        rules = self.rules
        if rules.absent_seat is not None:
            rules.absent_seat, rules.over = None, False
            if not self._left_after_moving:
                return
        count = len(rules.stones)
        if count == self._opening_stones:
            raise IndexError("there is no turn to take back")
        if count == self._stones_listed:
            cell, self._stones_listed = rules.stones[-1], count - 1
            self._free_moves.insert(rules.board.count(EMPTY, 0, cell), rules.move_at(cell))
        rules.remove_last_stone()

    def copy(self, seed: int | None = None) -> Self:
        other = super().copy(seed)
        other._opening_stones, other._free_moves = self._opening_stones, self._free_moves.copy()
        other._stones_listed = self._stones_listed
        other._left_after_moving = self._left_after_moving
        return other

    def _copy_rules(self, rules: Gomoku, dice: RewindableDice) -> Gomoku:
        return rules.copy()


POSITION = GomokuPosition
