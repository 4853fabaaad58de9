"""Luck: drawn from a seed in a live match, and read back from the record in a replay."""

import secrets
from collections.abc import Iterable
from random import Random

from gamed.core.rules import Chance


def new_seed() -> int:
    return secrets.randbits(128)


def generator(seed: int, purpose: str) -> Random:
    """A generator of its own for each use of a seed, so that no use disturbs another."""
    return Random(f"{purpose}:{seed}")


class Dice:
    """The source of luck in a live match. It draws from a seed, and adds each draw to `draws`."""

    def __init__(self, seed: int, draws: list[int]) -> None:
        self._draws = draws
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        self._seed = seed
        self._below: Chance | None = None

    def roll(self, n: int) -> int:
        if self._below is None:  # Seeding is slow, and some games never draw.
            self._below = generator(self._seed, "chance").randrange
        drawn = self._below(n)
        self._draws.append(drawn)
        return drawn


def replaying(draws: Iterable[int]) -> Chance:
    """The source of luck in a replay, which repeats the recorded draws."""
    remaining = iter(draws)

    def chance(n: int) -> int:
        drawn = next(remaining, None)
        if drawn is None or not 0 <= drawn < n:
            raise ValueError("the recorded draws don't fit the moves")
        return drawn

    return chance
