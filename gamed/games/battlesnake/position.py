"""What is on a Battlesnake board. The stages of a ruleset and the hooks of a map change it.

A snake that has just eaten has its tail cell twice in its body. `owners` holds every cell under a
living snake, so a turn costs the same however long the snakes are. A new head joins it only once
it has survived the turn.
"""

from collections.abc import Iterable
from itertools import islice
from typing import Protocol

from gamed.core.rules import Chance, Move, Moves
from gamed.games.battlesnake.grid import BattlesnakeGrid
from gamed.games.battlesnake.safe_area import SafeArea
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.position import Hazards, Position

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


class BattlesnakePosition(Position):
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
        super().__init__(grid, bodies, settings.max_turns)
        for snake in self.snakes:
            snake.health = FULL_HEALTH
        self.chance = chance
        self.minimum_food, self.spawn_chance = settings.minimum_food, settings.food_spawn_chance
        self.hazard_damage, self.shrink_every = settings.hazard_damage, settings.shrink_every
        self.owners = {cell: seat for seat, snake in self.living.items() for cell in snake.body}
        self.safe_area = SafeArea(grid, settings.shrink_every)
        """What royale has left of the board."""
        self.coming_hazards: Hazards = {}
        """The hazards that the map will add after the next turn."""
        self.lasting_hazards: Hazards = {}
        """The map's hazards that royale leaves in place."""
        self._facing: list[Move] = ["up"] * len(self.snakes)
        self._missed_turns: list[list[int]] = [[] for _ in self.snakes]
        """By seat, the turns on which no move came."""

    def move_snakes(self, moves: Moves) -> Heads:
        """Move every snake, which costs it one health, and return the new heads."""
        heads, steps, facing = {}, self.grid.steps, self._facing
        for seat, snake in self.living.items():
            if move := moves.get(seat):
                facing[seat] = move
            else:
                self._missed_turns[seat].append(self.turn)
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
        missed = self._missed_turns[seat]
        if not missed:
            return ""
        count = f" ({len(missed)} missed in all)" if len(missed) > 1 else ""
        if missed[-1] == self.turn:
            return f"; its move was missed, so it went on {self._facing[seat]}{count}"
        return f"; its move was missed on turn {missed[-1]}{count}"
