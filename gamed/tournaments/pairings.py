"""The algorithms that say who meets whom. Entrants are numbers from 0, and these are all pure."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from random import Random

Pairing = tuple[int, ...]
"""The entrants who meet, in the order of their seats. There may be more than two."""

# A Swiss round is first tried with only this many neighbours in the standings as opponents.
_NEAREST = 8


def round_robin(count: int) -> Iterator[Pairing]:
    """Every pair once, in rounds in which nobody plays twice, with first moves shared out."""
    # This is the circle method: all but one turn round a circle, and meet the one opposite them.
    turning = count - 1 + count % 2
    for round_ in range(turning):
        pairs = [
            ((round_ + gap) % turning, (round_ - gap) % turning)
            for gap in range(1, (turning + 1) // 2)
        ]
        if turning < count:  # With an even count, the last entrant stays out of the circle.
            pairs.append((round_, turning))
        for pair in pairs:
            low, high = sorted(pair)
            yield (low, high) if (low + high) % 2 else (high, low)


def balanced(count: int, size: int, rounds: int, rng: Random) -> Iterator[Pairing]:
    """Pairings of `size`, in which all play equally often and meet new opponents where they can.

    Each entrant is in at least `rounds` of them.
    """
    # All can have played equally often only after a multiple of this many pairings.
    step = count // math.gcd(count, size)
    played, met = [0] * count, [Counter[int]() for _ in range(count)]
    for _ in range(step * math.ceil(rounds * count / size / step)):
        table: list[int] = []
        times_met_table = Counter[int]()
        others = rng.sample(range(count), count)
        while len(table) < size:
            chosen = min(others, key=lambda other: (played[other], times_met_table[other]))
            others.remove(chosen)
            table.append(chosen)
            times_met_table.update(met[chosen])
        for one in table:
            played[one] += 1
            met[one].update(table)
        yield tuple(table)


def bracket(count: int) -> list[int | None]:
    """The seeds in the order of a knockout's first round. None is a bye, which the best get."""
    order = [0]
    while len(order) < count:
        order = [side for seed in order for side in (seed, 2 * len(order) - 1 - seed)]
    return [seed if seed < count else None for seed in order]


def swiss(scores: Sequence[float], history: Collection[Pairing], rng: Random) -> list[Pairing]:
    """Pair a Swiss round, so that opponents have similar scores. A pairing of one is the bye.

    Nobody meets twice or gets a second bye unless no pairing avoids it. Within that, the bye goes
    to the lowest score that it can.
    """
    count = len(scores)
    order = sorted(rng.sample(range(count), count), key=lambda one: -scores[one])
    past = Counter(frozenset(table) for table in history)
    # A place is an index into `order`. With an odd count, the place after the last is the bye.
    places = count + count % 2
    halves = [round(2 * (scores[one] - scores[order[-1]])) for one in order]
    # Each cost is more than the sum of all the lesser ones, so the matching ranks them strictly.
    bye_cost = places * halves[0] ** 2 + 1
    repeat_cost = bye_cost * (halves[0] + 1)

    def repeats(*edge: int) -> int:
        return past[frozenset(order[place] for place in edge if place < count)]

    def cost(one: int, other: int) -> int:
        mismatch = bye_cost * halves[one] if other == count else (halves[one] - halves[other]) ** 2
        return mismatch + repeat_cost * repeats(one, other)

    # Matching is cubic, so try with only the nearest in the order and the ideal byes, and widen
    # until all are paired. If that fails, every pairing is considered.
    without_bye = [place for place in range(count) if count % 2 and not repeats(place)]
    byes = [(place, count) for place in without_bye if halves[place] == halves[without_bye[-1]]]
    neighbours = _NEAREST
    while neighbours < 2 * places:
        near = [
            (one, other)
            for one in range(count)
            for other in range(one + 1, min(count, one + neighbours + 1))
            if not repeats(one, other)
        ]
        pairs = _cheapest_matching(
            places, {edge: cost(*edge) for edge in near + byes[-neighbours:]}
        )
        if 2 * len(pairs) == places:
            break
        neighbours *= 2
    else:
        pairs = _cheapest_matching(
            places, {edge: cost(*edge) for edge in combinations(range(places), 2)}
        )
    # In each pair, the one who has moved first less often takes the first seat.
    extra_first_moves = Counter[int]()
    for table in history:
        if len(table) == 2:
            extra_first_moves.update({table[0]: 1, table[1]: -1})
    tables = ([order[place] for place in pair if place < count] for pair in pairs)
    return [tuple(sorted(table, key=extra_first_moves.__getitem__)) for table in tables]


def _cheapest_matching(places: int, costs: dict[tuple[int, int], int]) -> list[tuple[int, int]]:
    import rustworkx  # It is slow to import, and only Swiss needs it.

    highest_cost = max(costs.values(), default=0)
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(places))
    graph.add_edges_from([(*edge, highest_cost - cost + 1) for edge, cost in costs.items()])
    pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in pairs)
