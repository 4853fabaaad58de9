"""Choosing the tables that will tell a ladder most about the order of its entrants.

The Elo fit gives each entrant a strength, and says how uncertain the difference between any two
is. The order of a pair is *in doubt* while that difference could well have the other sign, and
could still be large enough to matter. A match between any two entrants shrinks the uncertainty of
many such pairs, by an amount that the fit's covariance gives. The sum of that over the pairs in
doubt is the match's *gain*, and the ladder plays the matches with the most gain for each second
that they take. Once no pair is in doubt, it has nothing to play.

Everything here is pure. Entrants are indexes into the arrays of a `Field`.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gamed.tournaments.elo import Floats, chance_to_win
from gamed.tournaments.elo_scale import ELO
from gamed.tournaments.pairings import Pairing

# A pair's order is settled once their difference is this many standard errors, or once that error
# is so small that they are simply about equal.
_SETTLED_ERRORS = 2.5
_SMALL_ERROR = 35 / ELO
# The strengths are fitted again once about this share of the entrants has been given a table.
_SHARE_IN_A_BATCH = 0.25
# A match counts as taking at least this many seconds, so the quick bots don't get all the matches.
_SHORTEST_MATCH = 1.0


class Field(NamedTuple):
    """What is known of the entrants who can play now."""

    strengths: Floats
    covariance: Floats
    seconds: Floats
    """How long each one thinks in a match, on average."""
    repeating: Collection[tuple[int, int]] = ()
    """The pairs that have repeated a match move for move, so that they have nothing to show."""


def choose(
    field: Field, size: int, new: list[int], overdue: list[int], *, may_rest: bool
) -> list[Pairing]:
    """Choose the next tables of `size`, the most useful first. No entrant is at two of them.

    Each of the `new` entrants gets a table. Those that are `overdue` get one unless the ladder
    rests, which it does by choosing no more tables, if it `may_rest` and no order is in doubt.
    """
    count = len(field.strengths)
    if count < size:
        return []
    lead = field.strengths[:, None] - field.strengths[None, :]
    variance = _of_differences(field.covariance) + np.eye(count)
    errors_apart = np.abs(lead) / np.sqrt(variance)
    can_tell = ~np.eye(count, dtype=bool)
    for pair in field.repeating:
        can_tell[pair] = can_tell[pair[::-1]] = False
    in_doubt = can_tell & (errors_apart < _SETTLED_ERRORS) & (variance > _SMALL_ERROR**2)
    rests = may_rest and not in_doubt.any()
    doubt = np.exp(-(errors_apart**2) / 2) / variance * (in_doubt if in_doubt.any() else 1)
    gains = _gains(field, doubt, lead, variance) * can_tell
    value = gains / (_SHORTEST_MATCH + field.seconds[:, None] + field.seconds[None, :])
    np.fill_diagonal(value, -np.inf)

    tables: list[Pairing] = []
    is_free = np.ones(count, dtype=bool)

    def fill_table(first: int) -> None:
        table = [first]
        is_free[first] = False
        while len(table) < size:
            table.append(int(np.where(is_free, value[table].sum(axis=0), -np.inf).argmax()))
            is_free[table[-1]] = False
        value[table, :] = value[:, table] = -np.inf
        tables.append(tuple(table))

    batch_size = max(1, round(_SHARE_IN_A_BATCH * count / size))
    for entrant in new + ([] if rests else overdue):
        if is_free[entrant] and is_free.sum() >= size and len(tables) < batch_size:
            fill_table(entrant)
    while not rests and len(tables) < batch_size:
        fill_table(int(value.argmax()) // count)
    return tables


def _of_differences(covariance: Floats) -> Floats:
    """From the covariance of some values, the variance of the difference of each two."""
    own = np.diag(covariance)
    variance: Floats = own[:, None] + own[None, :] - 2 * covariance
    return variance


def _gains(field: Field, doubt: Floats, lead: Floats, variance: Floats) -> Floats:
    """For each pair, how much a match from each side would shrink the variances in doubt."""
    # An uncertain lead is less of a foregone conclusion than a certain one of the same size.
    chance = chance_to_win(lead / np.sqrt(1 + np.pi * variance / 8))
    information = 2 * chance * (1 - chance)
    weights = np.diag(doubt.sum(axis=1)) - doubt
    effect = _of_differences(field.covariance @ weights @ field.covariance)
    gains: Floats = effect * information / (1 + information * variance)
    return gains
