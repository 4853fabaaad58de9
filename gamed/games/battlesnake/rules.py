"""Battlesnake's standard rules. A move is up, down, left or right, and None repeats the last.

A snake that has just eaten has its tail cell twice in its body. `owners` holds every cell under a
living snake, so a turn costs the same however long the snakes are. A new head joins it only once
it has survived the turn.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from gamed.core.rules import Chance, Move, Moves
from gamed.games.battlesnake.grid import BattlesnakeGrid, battlesnake_grid
from gamed.games.battlesnake.placing import fixed_starts, has_fixed_starts, random_starts
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.placing import free_cell
from gamed.games.snakes.position import Position

FULL_HEALTH = 100
START_LENGTH = 3

STARVED = "out-of-health"
HIT_WALL = "wall-collision"
HIT_SELF = "snake-self-collision"
HIT_SNAKE = "snake-collision"
HIT_HEAD = "head-collision"

Heads = dict[int, Cell]
"""The cell that each living snake has just moved to, by seat."""


def start(
    settings: BattlesnakeSettings, entries: Sequence[object], chance: Chance
) -> "Battlesnake":
    """Make the start position, in which all of each snake is on one cell."""
    grid, count = battlesnake_grid(settings.width, settings.height), len(entries)
    fixed = has_fixed_starts(grid, count)
    if fixed:
        starts, food = fixed_starts(grid, count, chance)
    else:
        starts, food = random_starts(grid, count, chance), []
    rules = Battlesnake(settings, [[cell] * START_LENGTH for cell in starts], food, chance)
    if not fixed:
        rules.add_food(count)
    return rules


class Battlesnake(Position):
    """A position of Battlesnake. `play` lists the stages of a turn."""

    grid: BattlesnakeGrid
    has_health = True

    def __init__(
        self,
        settings: BattlesnakeSettings,
        bodies: Iterable[Iterable[Cell]],
        food: Iterable[Cell],
        chance: Chance,
    ) -> None:
        super().__init__(
            battlesnake_grid(settings.width, settings.height), bodies, settings.max_turns
        )
        for snake in self.snakes:
            snake.health = FULL_HEALTH
        self.food.update(dict.fromkeys(food))
        self.owners = {cell: seat for seat, snake in self.living.items() for cell in snake.body}
        self._facing: list[Move] = ["up"] * len(self.snakes)
        self._missed_turns: list[list[int]] = [[] for _ in self.snakes]
        """By seat, the turns on which no move came."""
        self._minimum_food, self._spawn_chance = settings.minimum_food, settings.food_spawn_chance
        self._chance = chance

    def play(self, moves: Moves) -> None:
        heads = self._move_snakes(moves)
        if not self.food.keys().isdisjoint(heads.values()):
            self._feed_snakes(heads)
        self._remove_starved_and_out_of_bounds(heads)
        self._resolve_collisions(heads)
        self._spawn_food()
        self.end_turn()

    def add_food(self, count: int) -> None:
        """Add food, as far as there is room for it, and never beside a head."""
        steps, owners, food = self.grid.steps.values(), self.owners, self.food
        beside_heads = {snake.body[0] + step for snake in self.living.values() for step in steps}

        def is_taken(cell: Cell) -> bool:
            return cell in owners or cell in food or cell in beside_heads

        for _ in range(count):
            cell = free_cell(self.grid, is_taken, self._chance)
            if cell is None:
                break
            food[cell] = None

    def _move_snakes(self, moves: Moves) -> Heads:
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

    def _feed_snakes(self, heads: Heads) -> None:
        for seat in [seat for seat, head in heads.items() if head in self.food]:
            snake = self.snakes[seat]
            snake.health = FULL_HEALTH
            snake.body.append(snake.body[-1])
            self.food.pop(heads[seat], None)

    def _remove_starved_and_out_of_bounds(self, heads: Heads) -> None:
        """These snakes are removed before collisions are judged, so no other runs into them."""
        snakes, inside = self.snakes, self.grid.inside
        for seat, head in tuple(heads.items()):
            if not snakes[seat].health:
                self._remove(seat, heads, STARVED, "starved")
            elif not inside[head]:
                self._remove(seat, heads, HIT_WALL, "left the board")

    def _resolve_collisions(self, heads: Heads) -> None:
        """Judge every snake before removing any."""
        owners, cells = self.owners, set(heads.values())
        if len(cells) < len(heads) or not owners.keys().isdisjoint(cells):
            collisions = [(seat, self._judge_collision(seat, heads)) for seat in heads]
            for seat, collision in collisions:
                if collision:
                    self._remove(seat, heads, *collision)
        for seat, head in heads.items():
            owners[head] = seat

    def _judge_collision(self, seat: int, heads: Heads) -> tuple[str, str] | None:
        """Return the cause of this snake's death and the words for it, or None if it lives."""
        head, length = heads[seat], len(self.snakes[seat].body)
        owner = self.owners.get(head)
        if owner == seat:
            return HIT_SELF, "ran into itself"
        if owner is not None:
            return HIT_SNAKE, "ran into another snake"
        met = (other for other, cell in heads.items() if cell == head and other != seat)
        longest = max((len(self.snakes[other].body) for other in met), default=0)
        if longest < length:
            return None
        rival = "a longer snake" if longest > length else "a snake as long"
        return HIT_HEAD, f"met the head of {rival}"

    def _spawn_food(self) -> None:
        shortfall = self._minimum_food - len(self.food)
        if shortfall > 0:
            self.add_food(shortfall)
        elif self._spawn_chance and self._chance(100) < self._spawn_chance:
            self.add_food(1)

    def _remove(self, seat: int, heads: Heads, cause: str, how: str) -> None:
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
