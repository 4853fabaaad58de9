"""A ladder's arithmetic: what one result does to its players' figures."""

import math
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from openskill.models import PlackettLuce

from gamed.core.record import TICKS_PER_SECOND, Kind, Record

# openskill's defaults, times 60, to read like Elo. Tau keeps a rating able to move.
START, START_UNCERTAINTY = 1500.0, 500.0
_MODEL = PlackettLuce(mu=START, sigma=START_UNCERTAINTY, beta=250.0, tau=5.0)
_BUCKET_WIDTH = 1.05


class Figures(Struct):
    """A player's row in one arena. `matches` and the scores count rated matches, the rest all."""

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


def apply(record: Record, figures: Sequence[Figures]) -> None:
    """Count a finished match into the figures of its seats."""
    ranks = record.ranks
    for player, own in zip(record.players, figures, strict=True):
        own.played += 1
        own.last_played = record.ended or 0.0
        if player.rank != 1 and player.reason:
            own.reasons[player.reason] = own.reasons.get(player.reason, 0) + 1
    for (seat, ticks), count in record.log.ticks_by_seat().items():
        times, bucket = figures[seat].times, _bucket(ticks)
        times[bucket] = times.get(bucket, 0) + count
    if not record.rated:
        return
    shared_first = ranks.count(1) > 1
    for rank, own in zip(ranks, figures, strict=True):
        own.matches += 1
        own.wins += rank == 1 and not shared_first
        own.draws += rank == 1 and shared_first
        own.losses += rank != 1
    # Accounts are rated among themselves, so that anyone can play them and nobody can farm them.
    everyone = range(len(ranks))
    accounts = [seat for seat in everyone if figures[seat].kind == Kind.ACCOUNT]
    others = _rate(figures, ranks, everyone) if len(accounts) < len(ranks) else {}
    others = {seat: new for seat, new in others.items() if seat not in accounts}
    for seat, new in (others | _rate(figures, ranks, accounts)).items():
        figures[seat].rating, figures[seat].uncertainty = new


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
