"""What is on a Battlesnake board. The stages of a ruleset and the hooks of a map change it.

A snake that has just eaten has its tail cell twice in its body. A new head joins `owners` only once
it has survived the turn.
"""

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Protocol, Self

from gamed.core.rules import Chance, Move, Moves
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.battlesnake.safe_area import whole_board
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.position import Hazards, SnakeRules

FULL_HEALTH = 100

Heads = dict[int, Cell]
"""The cell that each living snake has just moved to, by seat."""


class TurnSettings(Protocol):
    """The settings that a turn depends on."""

    @property
    def food_spawn_chance(self) -> int: ...
    @property
    def minimum_food(self) -> int: ...
    @property
    def hazard_damage(self) -> int: ...
    @property
    def shrink_every(self) -> int: ...
    @property
    def max_turns(self) -> int: ...


class BattlesnakeBoard(SnakeRules):
    """The snakes, food and hazards, with the changes to them that every ruleset needs."""

    grid: BattlesnakeGrid
    has_health = True

    def __init__(
        self,
        grid: BattlesnakeGrid,
        bodies: Iterable[Iterable[Cell]],
        settings: TurnSettings,
        chance: Chance,
    ) -> None:
        super().__init__(grid, bodies, settings.max_turns, chance)
        for snake in self.snakes:
            snake.health = FULL_HEALTH
        self.minimum_food, self.spawn_chance = settings.minimum_food, settings.food_spawn_chance
        self.hazard_damage, self.shrink_every = settings.hazard_damage, settings.shrink_every
        self.safe_area = whole_board(grid, settings.shrink_every)
        """What royale has left of the board."""
        self.coming_hazards: Hazards = {}
        """The hazards that the map will add after the next turn."""
        self.lasting_hazards: Hazards = {}
        """The map's hazards that royale leaves in place."""
        self.facing: list[Move] = ["up"] * len(self.snakes)
        """By seat, the move that is repeated if none comes."""
        self._misses: dict[int, tuple[int, int]] = {}
        """By seat, how many moves never came, and the turn of the last."""

    def copy(self, chance: Chance) -> Self:
        other = super().copy(chance)
        other.facing, other._misses = self.facing.copy(), self._misses.copy()
        return other

    def key(self) -> Hashable:
        # A snake's body shows which way it faces, and which hazards its tail is about to leave.
        return super().key(), self.safe_area.xs, self.safe_area.ys

    def shrink_if_due(self) -> Hazards:
        """The cells that are outside the safe area after this turn."""
        self.safe_area = self.safe_area.on_turn(self.turn + 1, self.chance)
        return self.safe_area.outside

    def move_snakes(self, moves: Moves) -> Heads:
        """Move every snake, which costs it one health, and return the new heads."""
        heads, steps, facing = {}, self.grid.steps, self.facing
        for seat, snake in self.living.items():
            if move := moves.get(seat):
                facing[seat] = move
            else:
                self._misses[seat] = self._misses.get(seat, (0, 0))[0] + 1, self.turn
            body = snake.body
            heads[seat] = head = body[0] + steps[facing[seat]]
            body.appendleft(head)
            tail = body.pop()
            if tail != body[-1]:
                del self.owners[tail]
            snake.health -= 1
        return heads

    def remove_snake(self, seat: int, heads: Heads, cause: str, how: str) -> None:
        """Take a snake that has just moved off the board, and out of `heads`."""
        for cell in islice(self.snakes[seat].body, 1, None):
            self.owners.pop(cell, None)
        where = self.grid.format_cell(heads.pop(seat))
        misses = self._describe_missed_moves(seat)
        self.kill(seat, cause, f"it {how} at {where} on turn {self.turn}{misses}")

    def _describe_missed_moves(self, seat: int) -> str:
        """Words for the end of a death's detail. The result has no other sign of a missed move."""
        missed, last_turn = self._misses.get(seat, (0, 0))
        if not missed:
            return ""
        count = f" ({missed} missed in all)" if missed > 1 else ""
        if last_turn == self.turn:
            return f"; its move was missed, so it went on {self.facing[seat]}{count}"
        return f"; its move was missed on turn {last_turn}{count}"
