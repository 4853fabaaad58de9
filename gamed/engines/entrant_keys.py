"""The keys with which a file describes an entrant."""

from contextlib import suppress
from functools import cache
from typing import Annotated, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    create_model,
)

from gamed.core.game import HouseLevel
from gamed.core.settings import Model
from gamed.engines.program import Allowance, Command, Serves
from gamed.hosted import HostedGame
from gamed.util.problems import ModelT
from gamed.util.text import exact_name


def _read_house(value: object) -> bool | HouseLevel:
    with suppress(ValueError):
        return HouseLevel(str(value).lower())
    with suppress(ValueError):
        return TypeAdapter(bool).validate_python(value)
    raise ValueError(f"should be true, or one of {', '.join(HouseLevel)}")


class BotFileKeys(Model):
    """The keys that an entrant's own `bot.yaml` may have."""

    name: Annotated[str, AfterValidator(exact_name)] | None = None
    command: Command | None = None
    build: Command | None = None
    reuse: bool = False
    serves: Serves | None = None
    team: str | None = None


class DefaultKeys(Allowance, BotFileKeys):
    """The keys of a tournament's `defaults`. Only the organiser may set an allowance."""


def _read_share(value: object) -> object:
    if isinstance(value, str) and value.endswith("%"):
        with suppress(ValueError):
            return float(value[:-1]) / 100
    if isinstance(value, int | float) and value > 1:
        raise ValueError("should be a share of the points, such as 0.7 or 70%")
    return value


class BaselineKeys(Model):
    """The value of the key `baseline`."""

    matches: Annotated[int, Field(ge=1, le=10_000)] = 20
    score: Annotated[float, BeforeValidator(_read_share), Field(ge=0, le=1)] = 0.5
    marks: Annotated[float, Field(ge=0)] = 1


class ListedKeys(DefaultKeys):
    """The keys of one item in a list of entrants or residents."""

    dir: str | None = None
    account: str | None = None
    url: str | None = None
    house: Annotated[bool | HouseLevel, PlainValidator(_read_house)] = False
    baseline: BaselineKeys | None = None


def with_engine_options(keys: type[ModelT], game: HostedGame) -> type[ModelT]:
    """A model that has these keys, and also those that the game adds for its engines."""
    return cast("type[ModelT]", _combined(keys, game.engine_options))


@cache
def _combined(keys: type[Model], options: type[Model]) -> type[Model]:
    return create_model("Entrant", __base__=(keys, options))
