"""Collecting everything that is wrong with some data that a person wrote, to report it at once."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gamed.util.wording import Where, explain

ModelT = TypeVar("ModelT", bound=BaseModel)


class Problems:
    """A list of problems, each with the path of keys at which it was found.

    A subclass says how they are worded and raised, in a method called `check`.
    """

    def __init__(self, context: Mapping[str, object] | None = None) -> None:
        """`context` is passed to the validators of every model."""
        self.problems: list[tuple[Where, str]] = []
        self._context = context

    def add_problem(self, where: Where, message: str) -> None:
        self.problems.append((where, message))

    def has_problem(self, where: Where) -> bool:
        """Whether there is a problem at this path, or anywhere beneath it."""
        return any(place[: len(where)] == where for place, _ in self.problems)

    def validate(self, model: type[ModelT], data: object, where: Where = ()) -> ModelT | None:
        """Return the data as the model, or else add its problems and return None."""
        try:
            return model.model_validate(data, context=self._context)
        except ValidationError as error:
            for place, message in explain(model, error):
                self.add_problem(where + place, message)
            return None
