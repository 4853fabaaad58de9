"""Snakewithus's settings: the board's size, and the limits on time and turns."""

from typing import Annotated

from pydantic import Field, PositiveInt

from gamed.core.settings import TimeLimit
from gamed.games.snakes.settings import BoardSettings

Side = Annotated[int, Field(ge=5, le=100)]


class SnakewithusSettings(BoardSettings):
    """The settings of a Snakewithus arena. docs/snakewithus.md describes each one."""

    width: Side = 20
    height: Side = 20
    move_time: TimeLimit = 1.0
    max_turns: PositiveInt = 1000
