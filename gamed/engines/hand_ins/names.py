"""Gives each hand-in a name that no other entrant has."""

from collections.abc import Iterable
from itertools import count

from gamed.core.accounts import appearance
from gamed.util.text import NAME_LENGTH, clean


class Names:
    """The names that are in use. Two that look alike count as the same."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(appearance, taken))

    def claim(self, wanted: str) -> str:
        """Take this name, or for a namesake the first free one of `Ann (2)`, `Ann (3)` and on."""
        name = clean(wanted, NAME_LENGTH)
        name = name if appearance(name) else "unnamed"
        suffixes = (f" ({number})" if number > 1 else "" for number in count(1))
        choices = (name[: NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
        return next(filter(self.claim_exactly, choices))

    def claim_exactly(self, name: str) -> bool:
        """Take this name and return True, unless it is in use or looks blank."""
        looks = appearance(name)
        if not looks or looks in self._taken:
            return False
        self._taken.add(looks)
        return True
