"""Snakewithus: all snakes move at once, and grow on the turn after they eat.

A move is n, e, s or w.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from gamed.core.rules import Chance, Move, Moves
from gamed.games.snakes.grid import Cell, Rectangle, rectangle
from gamed.games.snakes.placing import free_cell, start_cells
from gamed.games.snakes.position import SnakeRules
from gamed.games.snakes.settings import dark_squares
from gamed.games.snakewithus.settings import SnakewithusSettings

DIRECTIONS = ("n", "e", "s", "w")
_TURNS_PER_FOOD = 4  # On average.

Heads = dict[int, Cell]
"""The cell that each living snake is moving to, by seat."""


@dataclass(slots=True)
class SnakeStats:
    """What bots are told about a snake's past: its last move, its kills and the food it ate."""

    last_move: Move = ""
    kills: int = 0
    food: int = 0


def start(
    settings: SnakewithusSettings, entries: Sequence[object], chance: Chance
) -> "Snakewithus":
    """Make the start position, in which each snake is one square long."""
    width, height, count = settings.width, settings.height, len(entries)
    grid = rectangle(width, height, DIRECTIONS)
    # Snakes start off the rim, unless there are too many for that.
    margin = 1 if count <= dark_squares(width - 2, height - 2) else 0
    starts = start_cells(grid, count, chance, grid.is_dark, margin)
    return Snakewithus(grid, ([cell] for cell in starts), settings.max_turns, chance)


class Snakewithus(SnakeRules):
    """A position of Snakewithus."""

    grid: Rectangle

    def __init__(
        self, grid: Rectangle, bodies: Iterable[Iterable[Cell]], max_turns: int, chance: Chance
    ) -> None:
        super().__init__(grid, bodies, max_turns, chance)
        self.stats = [SnakeStats() for _ in self.snakes]

    def copy(self, chance: Chance) -> Self:
        other = super().copy(chance)
        other.stats = [SnakeStats(one.last_move, one.kills, one.food) for one in self.stats]
        return other

    def play(self, moves: Moves) -> None:
        heads = self._new_heads(moves)
        self._free_tails()
        self._resolve_collisions(heads)
        self._move_snakes(heads)
        self._maybe_add_food()
        self.end_turn()

    def _new_heads(self, moves: Moves) -> Heads:
        """A snake with no move leaves the board at once, and is in nobody's way."""
        heads, steps = {}, self.grid.steps
        for seat, snake in list(self.living.items()):
            if move := moves[seat]:
                self.stats[seat].last_move = move
                heads[seat] = snake.body[0] + steps[move]
            else:
                self._remove(seat, "no_move_made", "it made no move", absent=True)
        return heads

    def _free_tails(self) -> None:
        for snake in self.living.values():
            if not snake.growing:
                del self.owners[snake.body[-1]]

    def _resolve_collisions(self, heads: Heads) -> None:
        """Judge every snake before removing any. A dead one keeps the body that it moved from."""
        inside, owners = self.grid.inside, self.owners
        shared_cells: set[Cell] = set()
        if len(set(heads.values())) < len(heads):
            ordered = sorted(heads.values())
            shared_cells = {cell for cell, other in pairwise(ordered) if cell == other}
        deaths = [
            (seat, *self._judge_collision(seat, head))
            for seat, head in heads.items()
            if not inside[head] or head in owners or head in shared_cells
        ]
        for seat, cause, detail in deaths:
            self._remove(seat, cause, f"{detail} {self.grid.format_cell(heads[seat])}")

    def _judge_collision(self, seat: int, head: Cell) -> tuple[str, str]:
        """Return the cause of death and how its detail begins, and credit any kill."""
        if not self.grid.inside[head]:
            return "collided_with_bounds", "it left the board at"
        owner = self.owners.get(head)
        if owner is None:
            return "collided_with_snake", "it met another head at"
        if owner == seat:
            return "collided_with_snake", "it ran into itself at"
        self.stats[owner].kills += 1
        return "collided_with_snake", "it ran into another snake at"

    def _move_snakes(self, heads: Heads) -> None:
        for seat, snake in self.living.items():
            head = heads[seat]
            snake.body.appendleft(head)
            self.owners[head] = seat
            if not snake.growing:
                snake.body.pop()
            snake.growing = head in self.food
            if snake.growing:
                del self.food[head]
                self.stats[seat].food += 1

    def _maybe_add_food(self) -> None:
        if self.chance(_TURNS_PER_FOOD) == 0:
            cell = free_cell(self.grid, self._is_taken, self.chance)
            if cell is not None:
                self.food[cell] = None

    def _is_taken(self, cell: Cell) -> bool:
        return cell in self.owners or cell in self.food

    def _remove(self, seat: int, cause: str, detail: str, absent: bool = False) -> None:
        snake = self.snakes[seat]
        snake.growing = False
        for cell in snake.body:
            self.owners.pop(cell, None)
        self.kill(seat, cause, detail, absent)
