"""Snakes and food on a grid, with the parts of `Rules` that are the same in every snake game."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from gamed.core.rules import ABSENT, Chance, Move, Moves, Standing, ranks
from gamed.games.snakes.grid import Cell, Grid
from gamed.util.copying import shallow_copy
from gamed.util.json_types import JsonObject

Hazards = Mapping[Cell, int]
"""How many hazards are stacked on each cell that has any."""


@dataclass(slots=True)
class Snake:
    """One seat's snake, living or dead."""

    body: deque[Cell]
    """The head comes first. A dead snake keeps its last body, but is no longer on the board."""
    growing: bool = False
    """Its tail is sure to stay where it is on the next turn."""
    health: int = 0
    """In a game that has health, the snake starves unless it eats within this many moves."""
    cause: str | None = None
    """The game's word for what it died of. This is None while it lives."""
    detail: str = ""
    """How it died, in words for people."""
    death_turn: int = 0
    """The turn that it died in, counting from 1."""
    absent: bool = False
    """It died because no move came."""


class SnakeRules:
    """The base of each snake game's rules.

    A subclass adds `play`, which moves the snakes, calls `kill` for those that die, and finally
    calls `end_turn`. A dead snake never changes again.
    """

    has_health = False
    """Whether snakes lose health and can starve."""
    hazard_damage = 0
    """The health that one hazard takes from a head that ends its move there. Below 0, it heals."""
    tails_stay = False
    """Whether every snake grows on every turn, so that no cell is ever freed."""
    leaves_trails = False
    """Whether a tail leaves as many hazards as its snake is long, which go at one a turn."""
    last_snake_plays_on = False
    """Whether the match goes on until no snake lives, however many began it."""

    def __init__(
        self, grid: Grid, bodies: Iterable[Iterable[Cell]], max_turns: int, chance: Chance
    ) -> None:
        self.grid, self.chance = grid, chance
        self.snakes = [Snake(deque(body)) for body in bodies]
        """All the snakes, by seat."""
        self.living = dict(enumerate(self.snakes))
        """The living snakes by seat, in the order of the seats."""
        self.owners = {cell: seat for seat, snake in self.living.items() for cell in snake.body}
        """The seat of the living snake on each cell. With it, long snakes cost a turn no more."""
        self.food: dict[Cell, None] = {}
        """The cells that have food, the oldest first. It is a dict so as to keep that order."""
        self.hazards: Hazards = {}
        """This is replaced and never changed, so that what is worked out from it can be kept."""
        self.turn = 0
        """How many turns have been played."""
        self.max_turns = max_turns
        self.over = False

    def movers(self) -> dict[int, Snake]:
        return self.living

    def check(self, seat: int, move: Move) -> str | None:
        if move in self.grid.steps:
            return None
        return f"the direction should be one of {', '.join(self.grid.steps)}"

    def play(self, moves: Moves) -> None:
        raise NotImplementedError

    def copy(self, chance: Chance) -> Self:
        """A position that can be played on without changing this one, with other luck."""
        other = shallow_copy(self)
        other.chance, other.owners, other.food = chance, self.owners.copy(), self.food.copy()
        other.snakes, other.living = self.snakes.copy(), {}
        for seat, snake in self.living.items():
            twin = Snake(snake.body.copy(), snake.growing, snake.health)
            other.snakes[seat] = other.living[seat] = twin
        return other

    def key(self) -> Hashable:
        """All that the rest of the match depends on, but for its settings and its luck."""
        snakes = [
            snake.death_turn or (snake.health, snake.growing, *snake.body) for snake in self.snakes
        ]
        return self.turn, frozenset(self.food), frozenset(self.hazards.items()), *snakes

    def safe_moves(self, seat: int) -> list[Move]:
        """The moves that meet no wall, no deadly hazard, and no body but a tail that moves on."""
        snakes, owners, safe = self.snakes, self.owners, []
        for move, cell in self.grid.exits[snakes[seat].body[0]]:
            if cell in owners:
                owner = snakes[owners[cell]]
                body = owner.body
                if cell != body[-1] or owner.growing or (len(body) > 1 and cell == body[-2]):
                    continue
            if cell not in self.hazards or self.damage_at(cell) < max(1, snakes[seat].health - 1):
                safe.append(move)
        return safe

    def damage_at(self, cell: Cell) -> int:
        """The health that hazards would take from a head on this cell. Food cancels them."""
        return 0 if cell in self.food else self.hazards.get(cell, 0) * self.hazard_damage

    def kill(self, seat: int, cause: str, detail: str, absent: bool = False) -> None:
        """Mark a snake as dead. With `absent`, the result's reason is the player's fault."""
        snake = self.living.pop(seat)
        snake.cause, snake.detail, snake.absent = cause, detail, absent
        snake.death_turn = self.turn + 1

    def end_turn(self) -> None:
        """Count the turn, and see whether it was the last. A snake that began alone plays on."""
        self.turn += 1
        if self.turn >= self.max_turns or not self.living:
            self.over = True
        elif len(self.living) == 1:
            self.over = not self.last_snake_plays_on and len(self.snakes) > 1

    def winners(self) -> list[int]:
        """The seats of the longest living snakes."""
        longest = max((len(snake.body) for snake in self.living.values()), default=0)
        return [seat for seat, snake in self.living.items() if len(snake.body) == longest]

    def standings(self) -> list[Standing]:
        """The living rank by length, and below them the dead by how long they lasted."""
        scores = [
            (0, snake.death_turn) if snake.cause else (1, len(snake.body)) for snake in self.snakes
        ]
        is_draw = len(self.winners()) > 1

        def standing(snake: Snake, rank: int) -> Standing:
            if snake.cause:
                return Standing(rank, ABSENT if snake.absent else snake.cause, snake.detail)
            if len(self.living) == 1 and len(self.snakes) > 1:
                return Standing(rank, "won", "the last snake alive")
            detail = f"{len(snake.body)} long after {self.turn} turns"
            if rank > 1:
                return Standing(rank, "outgrown", detail)
            return Standing(rank, "draw" if is_draw else "won", detail)

        return list(map(standing, self.snakes, ranks(scores)))

    def view(self) -> JsonObject:
        """The data that board.js draws. A point is [x, y], and a dead snake has no body.

        A hazard is [x, y, how many are stacked there].
        """
        point = self.grid.point
        snakes = [
            {
                "body": [] if snake.cause else list(map(point, snake.body)),
                "length": len(snake.body),
                "alive": not snake.cause,
                "cause": snake.cause,
            }
            for snake in self.snakes
        ]
        if self.has_health:
            for shown, snake in zip(snakes, self.snakes, strict=True):
                shown["health"] = snake.health
        view: JsonObject = {
            "grid": self.grid.describe(),
            "turn": self.turn,
            "food": list(map(point, self.food)),
            "snakes": snakes,
        }
        if self.hazards:
            view["hazards"] = [(*point(cell), count) for cell, count in self.hazards.items()]
            view["hazard_damage"] = self.hazard_damage
        return view
