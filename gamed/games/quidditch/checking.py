"""Checking the objects that people type, and giving the path of each problem."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from gamed.util.problems import ModelT, Problems
from gamed.util.text import excerpt
from gamed.util.wording import Where, dotted, nearest

_MOST_PROBLEMS = 10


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


class RequestProblems(Problems):
    """The problems of a request or a team. `check` raises them, one to a line, as a ValueError."""

    def add_problem(self, where: Where, message: str) -> None:
        super().add_problem(where, message)
        if len(self.problems) == _MOST_PROBLEMS:
            self.check()

    def validate(self, model: type[ModelT], data: object, where: Where = ()) -> ModelT | None:
        """Read an object whose keys are in any letter case."""
        spellings = _spellings(model)
        if not isinstance(data, dict):
            keys = ", ".join(spellings.values())
            self.add_problem(where, f"should be an object, with the keys {keys}")
            return None
        known = {}
        for key, value in data.items():
            if spelling := spellings.get(key.lower()):
                known[spelling] = value
            else:
                shown = excerpt(key, 60)
                hint = nearest(shown, spellings.values())
                self.add_problem((*where, shown), f"unknown key; {hint}")
        return super().validate(model, known, where)

    def check(self) -> None:
        if self.problems:
            lines = (f"{dotted(where)}: {why}" if where else why for where, why in self.problems)
            raise ValueError("\n".join(lines))
