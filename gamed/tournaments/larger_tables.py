"""Who meets whom in a knockout or a Swiss round at tables of more than two. These are all pure.

Everyone is seated in each round, so there are no byes, and tables differ in size by one at most.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise, permutations, product
from random import Random

from gamed.tournaments.pairings import Pairing

# In a Swiss round, an entrant may be swapped with one who is up to this many tables away.
_NEAREST_TABLES = 3


def sizes(count: int, largest: int) -> list[int]:
    """The sizes of the fewest tables that seat everyone, the smaller ones first."""
    tables = math.ceil(count / largest)
    return [(count + number) // tables for number in range(tables)]


def heats(count: int, largest: int, advance: int) -> list[list[tuple[int, int]]]:
    """For each round of a knockout, the size of each heat and how many go on from it."""
    rounds = []
    while count > largest:
        tables = sizes(count, largest)
        most = min(advance, tables[-1] - 1)  # Somebody must be out, or it would never end.
        rounds.append([(size, min(most, size)) for size in tables])
        count = sum(going_on for _, going_on in rounds[-1])
    return [*rounds, [(count, 1)]]


def spread_seeds(seeds: Sequence[int], tables: int) -> list[Pairing]:
    """Deal the seeds to the tables back and forth, so that the tables are equally strong.

    Those who are left over for a last row go to the tables that the best seeds aren't at.
    """
    dealt: list[list[int]] = [[] for _ in range(tables)]
    for row, first in enumerate(range(0, len(seeds), tables)):
        row_of_seeds = seeds[first : first + tables]
        is_backwards = row % 2 or len(row_of_seeds) < tables
        for table, seed in zip(dealt[::-1] if is_backwards else dealt, row_of_seeds, strict=False):
            table.append(seed)
    return list(map(tuple, dealt))


def swiss(
    scores: Sequence[float], largest: int, history: Collection[Pairing], rng: Random
) -> list[Pairing]:
    """Seat a Swiss round, so that those at a table have similar scores and have seldom met.

    In `scores`, coming first at a table is worth 1. It begins with the entrants in the order of
    their scores, and swaps them between nearby tables for as long as that lowers the cost. Two who
    meet again cost as much as two whose scores are 1 apart.
    """
    count = len(scores)
    order = sorted(rng.sample(range(count), count), key=lambda one: -scores[one])
    edges = pairwise(accumulate(sizes(count, largest)[::-1], initial=0))
    tables = [order[start:end] for start, end in edges]
    met = Counter(pair for table in history for pair in permutations(table, 2))

    def cost(entrant: int, table: list[int], in_place_of: int) -> float:
        rivals = (rival for rival in table if rival != in_place_of)
        return sum(met[entrant, rival] + (scores[entrant] - scores[rival]) ** 2 for rival in rivals)

    def swap_where_better(upper: list[int], lower: list[int]) -> bool:
        has_swapped = False
        for high, low in product(range(len(upper)), range(len(lower))):
            one, other = upper[high], lower[low]
            now = cost(one, upper, one) + cost(other, lower, other)
            if cost(other, upper, one) + cost(one, lower, other) < now - 1e-9:
                upper[high], lower[low], has_swapped = other, one, True
        return has_swapped

    near = [
        (upper, lower)
        for at, upper in enumerate(tables)
        for lower in tables[at + 1 : at + 1 + _NEAREST_TABLES]
    ]
    while sum(swap_where_better(upper, lower) for upper, lower in near):
        pass
    return [tuple(rng.sample(table, len(table))) for table in tables]
