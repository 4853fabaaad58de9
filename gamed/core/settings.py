"""The settings that every arena has. A game adds its own in a subclass."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from typing_extensions import TypeVar

from gamed.util.json_types import JsonValue

ARENA_NAME = re.compile(r"\w[\w.-]{0,63}")

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+)\s*(ms|s|sec|m|min|h|d)?", re.ASCII | re.IGNORECASE)
_SECONDS_IN = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_LONGEST = 100 * 365 * 86400


def parse_duration(value: object) -> float:
    found = _DURATION.fullmatch(f"{value:f}" if type(value) is float else str(value).strip())
    if not found:
        raise ValueError("should be a duration such as 200ms, 5s, 3m or a number of seconds")
    seconds = float(found[1]) * _SECONDS_IN[(found[2] or "s").lower()]
    if seconds > _LONGEST:
        raise ValueError("is more than 100 years")
    return round(seconds, 9)


def _duration_or_none(value: object) -> float | None:
    return None if value is None or str(value).lower() == "none" else parse_duration(value)


def _not_zero(seconds: float | None) -> float | None:
    if seconds == 0:
        raise ValueError("should be more than 0; write none for no limit")
    return seconds


Duration = Annotated[float, BeforeValidator(parse_duration)]
OptionalDuration = Annotated[float | None, BeforeValidator(_duration_or_none)]
TimeLimit = Annotated[OptionalDuration, AfterValidator(_not_zero)]


def show_duration(seconds: float | None) -> str:
    if seconds is None or seconds == math.inf:
        return "no limit"
    return f"{seconds * 1000:.0f} ms" if abs(seconds) < 1 else f"{round(seconds, 3):g} s"


class Model(BaseModel):
    """The base of every model for a file that users write. It refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class TimeControl(NamedTuple):
    """A player's time limits in seconds. Infinity means no limit."""

    move: float = math.inf
    total: float = math.inf
    increment: float = 0.0
    grace: float = 0.0


class Settings(Model):
    """An arena's settings. Each field is a key in the config, which docs/config.md describes."""

    start_delay: Duration = 1.0
    move_time: TimeLimit = None
    grace: Duration = 0.05
    requeue: bool = False
    guests: bool = True
    house_after: OptionalDuration = None
    exhibition: bool = False

    def seats(self) -> tuple[int, int]:
        """The fewest and the most players of a match."""
        return 2, 2

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with these changes. Raises `ValidationError` if the result is not valid."""
        return self.model_validate({**self.model_dump(mode="json"), **changes})

    @classmethod
    def with_absolute_paths(cls, flags: Mapping[str, object]) -> dict[str, object]:
        """Settings from a command line, made fit to be merged into a file in another folder.

        A game overrides this if one of its settings can name a file.
        """
        return dict(flags)

    @classmethod
    def for_table_of(cls, count: int) -> dict[str, object]:
        """The values that would have this many play, for whichever such keys the game has."""
        keys = ("players", "min_players", "max_players")
        return {key: count for key in keys if key in cls.model_fields}

    def most_turns(self, seats: int) -> float:
        """The most turns that a match can last."""
        return float(getattr(self, "max_turns", math.inf))

    def time_control(self) -> TimeControl:
        return TimeControl(move=self.move_time or math.inf, grace=self.grace)

    def time_control_for(self, entry: JsonValue) -> TimeControl:
        """That of the player with this entry. A game overrides this if it allows odds of time."""
        return self.time_control()


SETTINGS_OF_A_QUEUE = set(Settings.model_fields) - {"move_time", "grace"}
"""These say how players come to a table, so they have no effect on a tournament or a trial."""

SettingsT = TypeVar("SettingsT", bound=Settings, default=Settings, covariant=True)
"""A game's own settings class. `RulesT` explains how the two are used."""
