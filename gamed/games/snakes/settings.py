"""The settings that every snake game has."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from gamed.core.settings import Settings

MOST_PLAYERS = 1000

PlayerCount = Annotated[int, Field(ge=1, le=MOST_PLAYERS)]


def dark_squares(width: int, height: int) -> int:
    """How many squares have the checkerboard colour of the corner, on which snakes start."""
    return (width * height + 1) // 2


class SnakeSettings(Settings):
    """The base of every snake game's settings: how many snakes play in one match."""

    min_players: PlayerCount = 2
    max_players: PlayerCount = 8

    @model_validator(mode="after")
    def _players_in_order(self) -> Self:
        if self.min_players > self.max_players:
            raise ValueError(
                f"min_players ({self.min_players}) is more than max_players ({self.max_players})"
            )
        return self

    def seats(self) -> tuple[int, int]:
        return self.min_players, self.max_players


class BoardSettings(SnakeSettings):
    """The settings of a game on squares, which seats only as many snakes as it has start cells."""

    width: int
    height: int

    def capacity(self) -> int:
        """How many snakes can start on the board."""
        return dark_squares(self.width, self.height)

    def describe_board(self) -> str:
        """What it is that sets the capacity, in words."""
        return f"a board of {self.width} by {self.height}"

    @model_validator(mode="after")
    def _snakes_fit(self) -> Self:
        if self.min_players > self.capacity():
            raise ValueError(
                f"{self.describe_board()} has room for {self.capacity()} snakes, "
                f"and min_players is {self.min_players}"
            )
        return self

    def seats(self) -> tuple[int, int]:
        return self.min_players, min(self.max_players, self.capacity())
