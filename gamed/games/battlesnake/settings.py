"""Battlesnake's settings: the ruleset, the map, the board, the food, and the limits."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationInfo, model_validator

from gamed.core.settings import TimeLimit
from gamed.games.battlesnake.grid import (
    LARGEST_SIDE,
    SMALLEST_SIDE,
    BattlesnakeGrid,
    battlesnake_grid,
)
from gamed.games.battlesnake.maps.choice import (
    MapChoice,
    chosen_map,
    folder_of,
    is_path,
    read_choice,
)
from gamed.games.battlesnake.maps.standard import GameMap
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.snakes.settings import BoardSettings
from gamed.util.wording import nearest

DEFAULT_MOVE_TIME = 0.5

Side = Annotated[int, Field(ge=SMALLEST_SIDE, le=LARGEST_SIDE)]


def _known_ruleset(name: str) -> str:
    if name.lower() not in RULESETS:
        raise ValueError(f"is not one of gamed's rulesets; {nearest(name, list(RULESETS))}")
    return name.lower()


class BattlesnakeSettings(BoardSettings):
    """The settings of a Battlesnake arena. docs/battlesnake.md describes each one."""

    width: Side = 11
    height: Side = 11
    move_time: TimeLimit = DEFAULT_MOVE_TIME
    food_spawn_chance: Annotated[int, Field(ge=0, le=100)] = 15
    minimum_food: Annotated[int, Field(ge=0, le=1000)] = 1
    max_turns: PositiveInt = 2000
    ruleset: Annotated[str, AfterValidator(_known_ruleset)] = "standard"
    map: MapChoice = "standard"
    hazard_damage: Annotated[int, Field(ge=-1000, le=1000)] = 14
    shrink_every: Annotated[int, Field(ge=0)] = 25

    @property
    def game_map(self) -> GameMap:
        return chosen_map(self.map)

    @property
    def grid(self) -> BattlesnakeGrid:
        return battlesnake_grid(self.width, self.height, RULESETS[self.ruleset].wraps)

    def capacity(self) -> int:
        return self.game_map.capacity(self.width, self.height)

    def describe_board(self) -> str:
        game_map = self.game_map
        return f"the map {game_map.name}" if game_map.sizes else super().describe_board()

    @classmethod
    def with_absolute_paths(cls, flags: Mapping[str, object]) -> dict[str, object]:
        given = flags.get("map")
        if isinstance(given, str) and is_path(given):
            return {**flags, "map": os.path.abspath(os.path.expanduser(given))}
        return dict(flags)

    @model_validator(mode="before")
    @classmethod
    def _size_from_map(cls, given: object, info: ValidationInfo) -> object:
        """A map that is made for one size of board gives the defaults of `width` and `height`."""
        if isinstance(given, dict) and "map" in given:
            with suppress(ValueError):  # The field's own validator reports it, under its key.
                choice = read_choice(given["map"], folder_of(info))
                sizes = chosen_map(choice).sizes
                size = {"width": sizes[0][0], "height": sizes[0][1]} if sizes else {}
                return size | given | {"map": choice}
        return given

    @model_validator(mode="after")
    def _map_fits(self) -> Self:
        sizes = self.game_map.sizes
        if sizes and (self.width, self.height) not in sizes:
            allowed = " or ".join(f"{width} by {height}" for width, height in sizes)
            raise ValueError(
                f"the map {self.game_map.name} is for a board of {allowed}, "
                f"but width and height are {self.width} and {self.height}"
            )
        return self
