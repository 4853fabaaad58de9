"""Hands out the lines of a book of openings: shuffled, turned and mirrored, or both.

An *image* of a line is what one of the board's eight symmetries makes of it. The book is used in
*passes*. Each pass has one new image of every line that has any left, so every line is played
before any comes back in another form. After the last pass it all starts again, in the same order.

No order is stored. An opening is worked out from its number and the luck, at the same small cost
for any number and any size of book.
"""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from random import Random

from gamed.core.rules import Move
from gamed.util.json_types import JsonObject

_SYMMETRIES = 8
# Each round halves the chance that a line has not moved, so this is plenty for any book.
_SHUFFLE_ROUNDS = 48


class Book:
    """A book's lines, each of which is a value for the setting `opening`."""

    def __init__(
        self, lines: Sequence[str], size: int, *, shuffled: bool, symmetries: bool
    ) -> None:
        self._symmetries = _symmetries(size)[: _SYMMETRIES if symmetries else 1]
        self._shuffled = shuffled
        self._passes: list[list[str]] = [[] for _ in self._symmetries]
        for line in lines:
            for lines_of_pass in self._passes[: len(self._images(line))]:
                lines_of_pass.append(line)

    def opening(self, number: int, rng: Random) -> JsonObject:
        """The settings for this opening. `rng` must start in the same state for every number."""
        pass_number, index = 0, number % sum(map(len, self._passes))
        while index >= len(self._passes[pass_number]):
            index -= len(self._passes[pass_number])
            pass_number += 1
        lines, key = self._passes[pass_number], rng.getrandbits(128)
        if self._shuffled:
            index = _shuffled_index(index, len(lines), Random(f"{key} {pass_number}"))
        images = self._images(lines[index])
        if self._shuffled:
            Random(f"{key} {lines[index]}").shuffle(images)
        return {"opening": images[pass_number]}

    def _images(self, line: str) -> list[str]:
        """The line's images that are different positions, starting with the line itself."""
        moves = line.split()
        by_position: dict[tuple[frozenset[Move], frozenset[Move]], str] = {}
        for symmetry in self._symmetries:
            image = [symmetry[move] for move in moves]
            by_position.setdefault((frozenset(image[::2]), frozenset(image[1::2])), " ".join(image))
        return list(by_position.values())


@cache
def _symmetries(size: int) -> list[dict[Move, Move]]:
    """For each symmetry of the board, what it makes of each move. The first changes nothing."""
    symmetries: list[dict[Move, Move]] = [{} for _ in range(_SYMMETRIES)]
    for x in range(size):
        for y in range(size):
            points = [(a, b) for a in (x, size - 1 - x) for b in (y, size - 1 - y)]
            points += [(b, a) for a, b in points]
            for symmetry, (a, b) in zip(symmetries, points, strict=True):
                symmetry[f"{x},{y}"] = f"{a},{b}"
    return symmetries


def _shuffled_index(index: int, count: int, rng: Random) -> int:
    """Where a shuffle of `count` items takes one of them, without shuffling the others.

    This is the swap-or-not shuffle. Each round pairs off all the places, and tosses a coin for each
    pair to say whether they swap. Both see the same toss, so no two items end in one place.
    """
    for _ in range(_SHUFFLE_ROUNDS):
        partner = (rng.randrange(count) - index) % count
        toss = blake2b(b"%d %d" % (rng.getrandbits(64), max(index, partner)), digest_size=1)
        if toss.digest()[0] & 1:
            index = partner
    return index
