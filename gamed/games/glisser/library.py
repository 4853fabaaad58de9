"""Glisser in `gamed.positions`."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

from gamed.core.chance import RewindableDice
from gamed.core.game import Game
from gamed.core.position import Position, read_settings, seat_names
from gamed.games.glisser.board import draw
from gamed.games.glisser.notation import read_board
from gamed.games.glisser.position import Board
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.settings import GlisserSettings


class GlisserPosition(Position[GlisserSettings, Glisser]):
    """A position of Glisser. The seats are A and D, or A, C, D and B, and a move is like `3,0D`."""

    GAME = Game(
        name="glisser",
        title="Glisser",
        settings=GlisserSettings,
        rules=Glisser,
        draw=draw,
        in_turns=True,
    )

    @classmethod
    def parse(cls, state: str, *, mover: int | str = 0, turn: int = 1, **settings: Any) -> Self:
        """A board doesn't say who is to move, or which turn it is, so those are given beside it."""
        try:
            layout = read_board(state.strip().removeprefix("SET_").removeprefix("BOARD "))
        except ValueError as error:
            raise ValueError(f"the board: {error}") from None
        has_four = any(item.team in "BC" and item.kind == "piece" for item in layout.objects)
        has_four = has_four or len({item.team for item in layout.objects if item.opens}) == 4
        chosen = read_settings(GlisserSettings, {"players": 4 if has_four else 2, **settings})
        rules, board = Glisser(chosen), Board(layout)
        seat = "".join(rules.letters).find(mover.upper()) if isinstance(mover, str) else mover
        if seat not in range(chosen.players):
            raise ValueError(f"mover should be a seat or one of {', '.join(rules.letters)}")
        if not 1 <= turn <= chosen.max_turns:
            raise ValueError(f"turn should be from 1 to max_turns, which is {chosen.max_turns}")
        left = [board.pieces_left[team] for team in rules.teams]
        if not any(left):
            raise ValueError(f"the board has no piece of {' or '.join(rules.letters)}")
        # Scores are what has gone since the start. If that isn't known, the teams began level.
        at_start = [rules.position.pieces_left[team] for team in rules.teams]
        if board.goals != rules.position.goals or any(map(int.__gt__, left, at_start)):
            at_start = [max(left)] * len(left)
        rules.set_up(
            board, seat, turn, [had - has for had, has in zip(at_start, left, strict=True)]
        )
        position = cls(rules, chosen, seat_names(chosen.players), RewindableDice(None))
        position.you = seat
        return position

    def movers(self) -> Sequence[int]:
        return () if self.rules.over else self.rules.movers()

    def key(self) -> Hashable:
        return self.rules.key()

    def _copy_rules(self, rules: Glisser, dice: RewindableDice) -> Glisser:
        return rules.copy()


POSITION = GlisserPosition
