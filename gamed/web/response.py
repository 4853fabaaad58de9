"""What a route's handler answers with, or raises."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from pydantic import BaseModel, ValidationError

from gamed.util.wording import dotted, explain

# A body can have 100,000 unknown keys, and finding a hint for each would take seconds.
_MOST_PROBLEMS_REPORTED = 20


@dataclass(frozen=True)
class Response:
    """An HTTP response whose body is already encoded."""

    body: bytes
    content_type: str = "application/json"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


UPGRADED = Response(b"")
"""A handler returns this when it has made the connection a WebSocket, so no response is due."""


class HttpError(Exception):
    """Ends a request with this status. The client is sent the message, as JSON."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def invalid_input(model: type[BaseModel], error: ValidationError) -> HttpError:
    """The error that tells a client where its input doesn't fit the model, and why."""
    problems = islice(explain(model, error), _MOST_PROBLEMS_REPORTED)
    messages = [f"{dotted(where) or 'the body'}: {why}" for where, why in problems]
    return HttpError(400, "; ".join(messages))
