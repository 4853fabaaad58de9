"""Snakes and food on a grid, with the parts of `Rules` that are the same in every snake game."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gamed.core.rules import ABSENT, Move, Standing, ranks
from gamed.games.snakes.grid import Cell, Grid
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


class Position:
    """The base of each snake game's rules.

    A subclass adds `play`, which moves the snakes, calls `kill` for those that die, and finally
    calls `end_turn`.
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

    def __init__(self, grid: Grid, bodies: Iterable[Iterable[Cell]], max_turns: int) -> None:
        self.grid = grid
        self.snakes = [Snake(deque(body)) for body in bodies]
        """All the snakes, by seat."""
        self.living = dict(enumerate(self.snakes))
        """The living snakes by seat, in the order of the seats."""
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
        fewest = 1 if self.last_snake_plays_on else min(2, len(self.snakes))
        self.over = len(self.living) < fewest or self.turn >= self.max_turns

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
