"""Checking the objects that people type, and giving the path of each fault."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from gamed.core.text import excerpt
from gamed.wording import Where, dotted, explain, nearest

M = TypeVar("M", bound=BaseModel)

_MOST_FAULTS = 10


def _exact(value: Any) -> Any:
    if type(value) is bool:
        raise ValueError("should be a number, not true or false")
    if type(value) is float and 2**53 < abs(value) < math.inf:
        raise ValueError("is too large to be written with a point or an exponent")
    return value


Whole = Annotated[int, BeforeValidator(_exact)]


@cache
def _spellings(model: type[BaseModel]) -> Mapping[str, str]:
    return {key.lower(): key for key in model.model_fields}


class Faults:
    """Gathers faults until `check` raises them, one to a line, as a ValueError."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, where: Where, message: str) -> None:
        self._found.append(f"{dotted(where)}: {message}" if where else message)
        if len(self._found) == _MOST_FAULTS:
            self.check()

    def validate(self, model: type[M], data: Any, where: Where) -> M | None:
        """Read an object whose keys are in any letter case."""
        spellings = _spellings(model)
        if not isinstance(data, dict):
            self.add(where, f"should be an object, with the keys {', '.join(spellings.values())}")
            return None
        known = {}
        for key, value in data.items():
            if spelling := spellings.get(key.lower()):
                known[spelling] = value
            else:
                shown = excerpt(key, 60)
                self.add((*where, shown), f"unknown key; {nearest(shown, spellings.values())}")
        try:
            return model.model_validate(known)
        except ValidationError as error:
            for place, message in explain(model, error):
                self.add(where + place, message)
            return None

    def check(self) -> None:
        if self._found:
            raise ValueError("\n".join(self._found))
