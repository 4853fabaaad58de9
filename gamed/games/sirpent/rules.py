"""Sirpent: all snakes move at once, and the last one alive wins. A move is a direction's name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from gamed.core.rules import Chance, Move, Moves
from gamed.games.sirpent.settings import SirpentSettings
from gamed.games.snakes.grid import Cell, Grid
from gamed.games.snakes.placing import free_cell, start_cells
from gamed.games.snakes.position import SnakeRules

NO_MOVE = "no_move_made"
HIT_SNAKE = "collided_with_snake"
HIT_BOUNDS = "collided_with_bounds"


def start(settings: SirpentSettings, entries: Sequence[object], chance: Chance) -> "Sirpent":
    """Make the start position, in which each snake is one cell long."""
    grid = settings.grid.build()
    bodies = [[cell] for cell in start_cells(grid, len(entries), chance)]
    return Sirpent(grid, bodies, (), settings.max_rounds, chance)


class Sirpent(SnakeRules):
    """A position of Sirpent. The protocol calls a turn a round."""

    def __init__(
        self,
        grid: Grid,
        bodies: Iterable[Iterable[Cell]],
        food: Iterable[Cell],
        max_rounds: int,
        chance: Chance,
    ) -> None:
        super().__init__(grid, bodies, max_rounds, chance)
        self.food.update(dict.fromkeys(food))
        # These three say what happened in the last round, by seat. Each round makes new ones.
        self.directions: dict[int, Move] = {}
        self.eaten: dict[int, Cell] = {}
        self.casualties: list[int] = []
        self._add_food_if_none()

    def play(self, moves: Moves) -> None:
        self.directions = {seat: move for seat in self.living if (move := moves.get(seat))}
        self.eaten, self.casualties = {}, []
        if len(self.directions) < len(self.living):
            self._kill_snakes_with_no_move()
        heads = self._move_snakes()
        self._resolve_collisions(heads)
        self._add_food_if_none()
        self.end_turn()

    def _kill_snakes_with_no_move(self) -> None:
        for seat in [seat for seat in self.living if seat not in self.directions]:
            del self.owners[self.snakes[seat].body[0]]
            self._kill_and_leave_food(seat, NO_MOVE, "made no move")

    def _move_snakes(self) -> dict[int, Cell]:
        """Move every snake. Return the new heads by seat, which are not in `owners` yet."""
        snakes, steps, food, owners = self.snakes, self.grid.steps, self.food, self.owners
        heads = {}
        for seat, direction in self.directions.items():
            body = snakes[seat].body
            heads[seat] = head = body[0] + steps[direction]
            body.appendleft(head)
            if head in food:
                self.eaten[seat] = head
            else:
                del owners[body.pop()]
        for cell in self.eaten.values():
            food.pop(cell, None)
        return heads

    def _resolve_collisions(self, heads: dict[int, Cell]) -> None:
        cells, inside = set(heads.values()), self.grid.inside
        crashes = self.owners.keys() & cells
        if len(cells) < len(heads):
            crashes.update(cell for cell, count in Counter(heads.values()).items() if count > 1)
        for seat, head in heads.items():
            if head in crashes:
                self._kill_and_leave_food(
                    seat, HIT_SNAKE, f"ran into a snake at {self.grid.format_cell(head)}"
                )
            elif not inside[head]:
                self._kill_and_leave_food(
                    seat, HIT_BOUNDS, f"left the grid for {self.grid.format_cell(head)}"
                )
            else:
                self.owners[head] = seat

    def _kill_and_leave_food(self, seat: int, cause: str, how: str) -> None:
        """All of a dead snake but its head turns into food."""
        remains = dict.fromkeys(islice(self.snakes[seat].body, 1, None))
        for cell in remains:
            del self.owners[cell]
        self.food.update(remains)
        self.casualties.append(seat)
        self.kill(seat, cause, f"{how} in round {self.turn + 1}", absent=cause == NO_MOVE)

    def _add_food_if_none(self) -> None:
        if not self.food:
            cell = free_cell(self.grid, self.owners.__contains__, self.chance)
            if cell is not None:
                self.food[cell] = None
