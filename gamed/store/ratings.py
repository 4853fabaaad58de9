"""The arithmetic of a ladder: what one result does to its players' ratings and statistics.

Anyone can make up guests and beat them, so an account is compared only with the other accounts in
a match. Guests and house bots are compared with everyone in it.

Answer times are kept as a histogram, so that a player's row stays small however much it plays.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypedDict

from msgspec import Struct
from openskill.models import PlackettLuce

from gamed.core.record import TICKS_PER_SECOND, Kind, Outcome, Record

# These are openskill's defaults times 60, so that ratings read like Elo. Tau adds a little
# uncertainty at each match, so that a rating can still move after many matches.
INITIAL_RATING = 1500.0
INITIAL_UNCERTAINTY = 500.0
_MODEL = PlackettLuce(mu=INITIAL_RATING, sigma=INITIAL_UNCERTAINTY, beta=250.0, tau=5.0)

# Each bucket of the histogram holds times that are this many times those in the one before.
_BUCKET_RATIO = 1.05
# This key of the histogram is no bucket. It counts the missed moves.
_MISSED = -1

PlayerKey = tuple[str, str, str]
"""The arena, the kind and the name, which together identify a player on a ladder."""


class PlayerStats(Struct):
    """A player's rating and statistics in one arena, which is a row of the `players` table."""

    arena: str
    kind: str
    name: str
    rating: float = INITIAL_RATING
    uncertainty: float = INITIAL_UNCERTAINTY
    matches: int = 0
    """The rated matches in which it was compared with someone. The next three add up to this."""
    wins: int = 0
    draws: int = 0
    losses: int = 0
    played: int = 0
    """All its finished matches, rated or not. `reasons` and `times` cover the same matches."""
    last_played: float = 0.0
    reasons: dict[str, int] = {}
    """How many matches it lost for each reason."""
    times: dict[int, int] = {}
    """How many of its moves, made or missed, are in each bucket of the histogram."""
    listed: bool = False
    """It has played a rated match, so it is on the ladder even if it has met no other account."""


class Comparison(NamedTuple):
    """Says that a match rates some seats by how they ranked among others."""

    rated: list[int]
    among: list[int]
    """This includes the rated seats themselves."""


class AnswerTimes(TypedDict):
    """Percentiles of a player's answer times in milliseconds, which are None with no answers."""

    p50: float | None
    p90: float | None
    p99: float | None
    max: float | None
    answers: int
    """How many times the percentiles are of. That includes the time spent on each missed move."""
    missed: int


def player_keys(record: Record) -> list[PlayerKey]:
    """The key of each seat's player."""
    return [(record.arena, player.kind.value, player.name) for player in record.players]


def comparisons(record: Record) -> list[Comparison]:
    """Say who is compared with whom in this match. No seat is rated by more than one of these."""
    if not record.rated:
        return []
    all_seats = list(range(len(record.players)))
    accounts = [seat for seat in all_seats if record.players[seat].kind is Kind.ACCOUNT]
    others = [seat for seat in all_seats if seat not in accounts]
    found = []
    if others:
        found.append(Comparison(others, among=all_seats))
    if len(accounts) > 1:
        found.append(Comparison(accounts, among=accounts))
    return found


def count_match(record: Record, seat_stats: Sequence[PlayerStats]) -> None:
    """Add a finished match to the statistics of its players. This leaves their ratings alone."""
    _add_to_totals(record, seat_stats, sign=1)
    for stats in seat_stats:
        stats.last_played = max(stats.last_played, record.ended or 0.0)
        stats.listed |= record.rated
    ranks = record.ranks
    for comparison in comparisons(record):
        compared_ranks = [ranks[seat] for seat in comparison.among]
        for seat in comparison.rated:
            stats, outcome = seat_stats[seat], Outcome.of(ranks[seat], compared_ranks)
            stats.matches += 1
            if outcome is Outcome.WIN:
                stats.wins += 1
            elif outcome is Outcome.DRAW:
                stats.draws += 1
            else:
                stats.losses += 1


def uncount_match(record: Record, seat_stats: Sequence[PlayerStats]) -> None:
    """Undo `count_match`, for a match that was not rated."""
    _add_to_totals(record, seat_stats, sign=-1)
    for stats in seat_stats:
        stats.reasons = {reason: count for reason, count in stats.reasons.items() if count}
        # A count falls below 0 if the match was stored before missed moves were counted.
        stats.times = {bucket: count for bucket, count in stats.times.items() if count > 0}
        if not stats.played:
            stats.times = {}  # Those of a pruned match may remain, as they can't be subtracted.


def _add_to_totals(record: Record, seat_stats: Sequence[PlayerStats], sign: int) -> None:
    """Add or subtract the statistics that a match affects whether or not it is rated."""
    for player, stats in zip(record.players, seat_stats, strict=True):
        stats.played += sign
        if player.rank != 1 and player.reason:
            stats.reasons[player.reason] = stats.reasons.get(player.reason, 0) + sign
    for (seat, ticks), count in record.log.ticks_by_seat().items():
        times, bucket = seat_stats[seat].times, _bucket(ticks)
        times[bucket] = times.get(bucket, 0) + sign * count
    for seat, ticks in record.log.missed_moves():
        times = seat_stats[seat].times
        # A player that has gone isn't waited for, so its later misses took no time.
        for bucket in (_MISSED, _bucket(ticks)) if ticks else (_MISSED,):
            times[bucket] = times.get(bucket, 0) + sign


def update_ratings(record: Record, seat_stats: Sequence[PlayerStats]) -> None:
    """Change the ratings of a finished match's players."""
    # Every comparison must start from the ratings before the match, so none is changed until all
    # are worked out.
    new_ratings: dict[int, tuple[float, float]] = {}
    for comparison in comparisons(record):
        if len(comparison.among) > 1:
            results = _rate_among(seat_stats, record.ranks, comparison.among)
            for seat in comparison.rated:
                new_ratings[seat] = results[seat]
    for seat, (rating, uncertainty) in new_ratings.items():
        seat_stats[seat].rating = rating
        seat_stats[seat].uncertainty = uncertainty


def _rate_among(
    seat_stats: Sequence[PlayerStats], ranks: Sequence[int], seats: Sequence[int]
) -> dict[int, tuple[float, float]]:
    """The new rating and uncertainty of each of `seats`, as if nobody else had played."""
    # openskill rates teams, so each player is a team of one.
    teams = [
        [_MODEL.rating(seat_stats[seat].rating, seat_stats[seat].uncertainty)] for seat in seats
    ]
    rated_teams = _MODEL.rate(teams, ranks=[float(ranks[seat]) for seat in seats])
    return {
        seat: (team[0].mu, team[0].sigma) for seat, team in zip(seats, rated_teams, strict=True)
    }


@lru_cache(maxsize=4096)
def _bucket(ticks: int) -> int:
    return round(math.log(ticks + 1, _BUCKET_RATIO))


def percentiles(times: dict[int, int]) -> AnswerTimes:
    """Summarise a histogram of answer times. Each time is right to within 3%."""
    buckets = sorted(times.keys() - {_MISSED})
    total = sum(times[bucket] for bucket in buckets)

    def percentile(fraction: float) -> float | None:
        seen = 0
        for bucket in buckets:
            seen += times[bucket]
            if seen >= fraction * total:
                ticks = _BUCKET_RATIO**bucket - 1
                return round(ticks * 1000 / TICKS_PER_SECOND, 1)
        return None

    return AnswerTimes(
        p50=percentile(0.5),
        p90=percentile(0.9),
        p99=percentile(0.99),
        max=percentile(1.0),
        answers=total,
        missed=times.get(_MISSED, 0),
    )
