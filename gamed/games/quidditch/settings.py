"""Quidditch's settings: the limit on turns, and the defaults for a request's options."""

from typing import Annotated

from pydantic import Field

from gamed.core.settings import Settings


class QuidditchSettings(Settings):
    """The settings of a Quidditch arena. docs/quidditch.md describes each one."""

    max_turns: Annotated[int, Field(ge=1, le=100_000)] = 1000
    # A request can change these three for its own match.
    weather: bool = False
    single_roles: bool = False
    metadata: bool = False
