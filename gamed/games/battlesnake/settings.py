"""Battlesnake's settings: the board's size, the food, and the limits on time and turns."""

from typing import Annotated

from pydantic import Field, PositiveInt

from gamed.core.settings import TimeLimit
from gamed.games.snakes.settings import BoardSettings

DEFAULT_MOVE_TIME = 0.5

Side = Annotated[int, Field(ge=3, le=100)]


class BattlesnakeSettings(BoardSettings):
    """The settings of a Battlesnake arena. docs/battlesnake.md describes each one."""

    width: Side = 11
    height: Side = 11
    move_time: TimeLimit = DEFAULT_MOVE_TIME
    food_spawn_chance: Annotated[int, Field(ge=0, le=100)] = 15
    minimum_food: Annotated[int, Field(ge=0, le=1000)] = 1
    max_turns: PositiveInt = 2000

    def capacity(self) -> int:
        """One cell fewer than in other games, because no snake starts in the centre."""
        return super().capacity() - 1
