"""Sirpent's settings: the grid, the number of players and the limits on time and rounds."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_serializer, model_validator

from gamed.core.settings import Model, TimeLimit
from gamed.games.snakes.grid import Grid, hexagon, rectangle
from gamed.games.snakes.settings import PlayerCount, SnakeSettings
from gamed.util.json_types import JsonObject

DEFAULT_MOVE_TIME = 5.0
_DEFAULT_RADIUS = 25

Side = Annotated[int, Field(ge=3, le=1000)]


class GridSettings(Model):
    """The grid's shape and size: hexagons with a radius, or squares with a width and height."""

    tiling: Literal["hexagon", "square"] = "hexagon"
    radius: Annotated[int, Field(ge=2, le=500)] = _DEFAULT_RADIUS
    width: Side | None = None
    height: Side | None = None

    @model_validator(mode="after")
    def _size_suits_tiling(self) -> Self:
        if self.tiling == "hexagon" and (self.width or self.height):
            raise ValueError("a hexagon has only a radius; width and height need tiling: square")
        if self.tiling == "square" and (
            "radius" in self.model_fields_set or not (self.width and self.height)
        ):
            raise ValueError(
                "a square grid has a width, a height and no radius, "
                "as in {tiling: square, width: 20, height: 20}"
            )
        return self

    @model_serializer
    def _dump_only_this_tiling(self) -> JsonObject:
        return self.build().describe()

    def build(self) -> Grid:
        if self.width and self.height:
            return rectangle(self.width, self.height)
        return hexagon(self.radius)


class SirpentSettings(SnakeSettings):
    """The settings of a Sirpent arena. docs/sirpent.md describes each one."""

    min_players: Annotated[PlayerCount, Field(ge=2)] = 2
    max_players: PlayerCount = 10
    grid: GridSettings = GridSettings()
    move_time: TimeLimit = DEFAULT_MOVE_TIME
    max_rounds: Annotated[int, Field(ge=1, le=1_000_000)] = 1000
    requeue: bool = True

    @model_validator(mode="after")
    def _players_fit(self) -> Self:
        grid = self.grid.build()
        capacity = grid.area - len(grid.ring(0))
        key = "max_players" if "max_players" in self.model_fields_set else "min_players"
        if getattr(self, key) > capacity:
            raise ValueError(
                f"{key} is {getattr(self, key)}, but snakes start off the rim, "
                f"where this grid has room for {capacity}; make the grid bigger or seat fewer"
            )
        # If only the default `max_players` is too many for the grid, lower it without complaint.
        object.__setattr__(self, "max_players", min(self.max_players, capacity))
        return self

    def most_turns(self, seats: int) -> float:
        return self.max_rounds
