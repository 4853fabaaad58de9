"""A ladder's arithmetic: what one result does to its players' figures.

Anyone can make up guests and beat them, so an account is measured only against the other accounts
in a match. Guests and the house are measured against everyone in it.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from openskill.models import PlackettLuce

from gamed.core.record import TICKS_PER_SECOND, Kind, Outcome, Record

# openskill's defaults, times 60, to read like Elo. Tau keeps a rating able to move.
START, START_UNCERTAINTY = 1500.0, 500.0
_MODEL = PlackettLuce(mu=START, sigma=START_UNCERTAINTY, beta=250.0, tau=5.0)
_BUCKET_WIDTH = 1.05


class Figures(Struct):
    """A player's row in one arena.

    `matches` and the scores count the rated matches in which it was measured against someone.
    `played`, `reasons` and `times` count all that it finished.
    """

    arena: str
    kind: str
    name: str
    rating: float = START
    uncertainty: float = START_UNCERTAINTY
    matches: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    played: int = 0
    last_played: float = 0.0
    reasons: dict[str, int] = {}
    """Losses, by their reason."""
    times: dict[int, int] = {}
    """Answers, by the bucket of their time."""
    listed: bool = False
    """It has played a rated match, so it is on the ladder even if it has met no other account."""


def comparisons(record: Record) -> list[tuple[list[int], list[int]]]:
    """Groups of seats whose ratings the match moves, each with the seats that are compared."""
    if not record.rated:
        return []
    all_players = list(range(len(record.players)))
    accounts = [seat for seat in all_players if record.players[seat].kind is Kind.ACCOUNT]
    others = [seat for seat in all_players if seat not in accounts]
    found = [(others, all_players)] if others else []
    return [*found, (accounts, accounts)] if len(accounts) > 1 else found


def count(record: Record, figures: Sequence[Figures]) -> None:
    """Count a finished match into the figures of its seats, all but their ratings."""
    _tally(record, figures, 1)
    for own in figures:
        own.last_played = max(own.last_played, record.ended or 0.0)
        own.listed |= record.rated
    ranks = record.ranks
    for seats, compared in comparisons(record):
        theirs = [ranks[seat] for seat in compared]
        for seat in seats:
            own, outcome = figures[seat], Outcome.of(ranks[seat], theirs)
            own.matches += 1
            own.wins += outcome is Outcome.WIN
            own.draws += outcome is Outcome.DRAW
            own.losses += outcome is Outcome.LOSS


def uncount(record: Record, figures: Sequence[Figures]) -> None:
    """Take a match that was counted, and wasn't rated, out of the figures of its seats."""
    _tally(record, figures, -1)
    for own in figures:
        own.reasons = {reason: losses for reason, losses in own.reasons.items() if losses}
        # The times of a pruned match can't be subtracted, but they go with the last match.
        own.times = {bucket: moves for bucket, moves in own.times.items() if moves and own.played}


def _tally(record: Record, figures: Sequence[Figures], sign: int) -> None:
    for player, own in zip(record.players, figures, strict=True):
        own.played += sign
        if player.rank != 1 and player.reason:
            own.reasons[player.reason] = own.reasons.get(player.reason, 0) + sign
    for (seat, ticks), moves in record.log.ticks_by_seat().items():
        times, bucket = figures[seat].times, _bucket(ticks)
        times[bucket] = times.get(bucket, 0) + sign * moves


def rate(record: Record, figures: Sequence[Figures]) -> None:
    """Move the ratings of a finished match's seats, each from the ratings before the match."""
    new: dict[int, tuple[float, float]] = {}
    for seats, compared in comparisons(record):
        rated = _rate(figures, record.ranks, compared)
        new |= {seat: rated[seat] for seat in seats if seat in rated}
    for seat, (rating, uncertainty) in new.items():
        figures[seat].rating, figures[seat].uncertainty = rating, uncertainty


def _rate(
    figures: Sequence[Figures], ranks: Sequence[int], seats: Sequence[int]
) -> dict[int, tuple[float, float]]:
    if len(seats) < 2:
        return {}
    teams = [[_MODEL.rating(figures[seat].rating, figures[seat].uncertainty)] for seat in seats]
    rated = _MODEL.rate(teams, ranks=[float(ranks[seat]) for seat in seats])
    return {seat: (new.mu, new.sigma) for seat, (new,) in zip(seats, rated, strict=True)}


@lru_cache(maxsize=4096)
def _bucket(ticks: int) -> int:
    return round(math.log(ticks + 1, _BUCKET_WIDTH))


def percentiles(times: dict[int, int]) -> dict[str, float | None]:
    """Answer times in milliseconds, each right to within 3%."""
    total = sum(times.values())
    found: dict[str, float | None] = dict.fromkeys(("p50", "p90", "p99", "max"))
    seen = 0
    for bucket in sorted(times):
        seen += times[bucket]
        for name, share in zip(found, (0.5, 0.9, 0.99, 1.0), strict=True):
            if found[name] is None and seen >= share * total:
                found[name] = round((_BUCKET_WIDTH**bucket - 1) * 1000 / TICKS_PER_SECOND, 1)
    return found | {"answers": total}
