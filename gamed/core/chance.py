"""Luck: drawn from a seed in a live match, and read back from the record in a replay."""

import os
import secrets
from collections.abc import Iterable
from random import Random

from gamed.core.rules import Chance

_WORD_BITS = 32

_unseeded = Random()
if hasattr(os, "register_at_fork"):  # Each worker of a pool must have luck of its own.
    os.register_at_fork(after_in_child=_unseeded.seed)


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


class RewindableDice:
    """The source of luck in the library, where a turn can be taken back and played again.

    It keeps every random word that it has been given, so setting `used` back rewinds it. For a seed
    it rolls just what `Dice` does, since `Random.randrange` makes its numbers of the same words in
    the same way. All dice that have no seed share one generator, since seeding is slow.
    """

    __slots__ = ("_generator", "_seed", "_words", "used")

    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self._generator: Random | None = None
        self._words: list[int] = []
        self.used = 0

    def roll(self, n: int) -> int:
        if n < 1:
            raise ValueError(f"there is no whole number from 0 to {n - 1}")
        bits = n.bit_length()
        drawn = self._take(bits)
        while drawn >= n:
            drawn = self._take(bits)
        return drawn

    def repeating_from(self, used: int) -> "RewindableDice":
        """Other dice, which roll what these did from that point on."""
        other = RewindableDice(None)
        other._words, other.used = self._words, used
        return other

    def __deepcopy__(self, memo: dict[int, object]) -> object:
        """Rules that are copied get the dice that the caller put in `memo` under this class."""
        return memo[id(RewindableDice)]

    def _take(self, bits: int) -> int:
        if bits > _WORD_BITS:
            return self._take(_WORD_BITS) | self._take(bits - _WORD_BITS) << _WORD_BITS
        words, used = self._words, self.used
        if used == len(words):
            source = _unseeded if self._seed is None else self._seeded_generator(self._seed)
            words.append(source.getrandbits(_WORD_BITS))
        self.used = used + 1
        return words[used] >> (_WORD_BITS - bits)

    def _seeded_generator(self, seed: int) -> Random:
        self._generator = self._generator or generator(seed, "chance")
        return self._generator


class RecordedDice(RewindableDice):
    """Dice that repeat a record's draws. If more are wanted, they raise ValueError with `why`."""

    def __init__(self, draws: Iterable[int], why: str) -> None:
        super().__init__(None)
        self._recorded, self._why = replaying(draws), why

    def roll(self, n: int) -> int:
        try:
            return self._recorded(n)
        except ValueError:
            raise ValueError(self._why) from None


def replaying(draws: Iterable[int]) -> Chance:
    """The source of luck in a replay, which repeats the recorded draws."""
    remaining = iter(draws)

    def chance(n: int) -> int:
        drawn = next(remaining, None)
        if drawn is None or not 0 <= drawn < n:
            raise ValueError("the recorded draws don't fit the moves")
        return drawn

    return chance
