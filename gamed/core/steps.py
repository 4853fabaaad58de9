"""Long jobs, written so that the daemon can run them a little at a time."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

Steps = Generator[None, None, T]
"""Work that yields at least every millisecond or so, and returns its result."""


def complete(steps: Steps[T]) -> T:
    """Run the work to its end without a pause. Use this only where no reactor is running."""
    try:
        while True:
            next(steps)
    except StopIteration as done:
        result: T = done.value
        return result
