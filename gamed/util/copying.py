"""A quick shallow copy, for objects that a search copies for every node."""

from typing import TypeVar

T = TypeVar("T")


def shallow_copy(original: T) -> T:
    """Like `copy.copy` for an ordinary object with a `__dict__`, in a fifth of the time.

    Once CPython has had to make an object's `__dict__`, it reads that object's attributes more
    slowly. The copy gets a plain dict, which doesn't suffer from that. So where speed matters, keep
    the original as the spare, and work on the copy.
    """
    other = object.__new__(type(original))
    other.__dict__ = {**original.__dict__}
    return other
