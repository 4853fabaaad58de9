"""Works out how long a match lasts on average, so that too long a forecast can be refused.

A match goes on for as long as neither Seeker catches the snitch. A Seeker's rolls depend only on
the weather and on its own streak and temp, which have few values. So the chance of each pair of
values can be followed from turn to turn.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from gamed.games.quidditch.rolls import Lineup, seeker_misses, weather_chances

# After this many turns, the chance of a catch no longer changes from one turn to the next.
_TURNS_TO_SETTLE = 60


def mean_turns(lineup: Lineup) -> float:
    weathers = weather_chances() if lineup.has_weather else {0: 1.0}
    return sum(chance * _mean_turns_in(weather, lineup) for weather, chance in weathers.items())


def _mean_turns_in(weather: int, lineup: Lineup) -> float:
    """The sum, over the turns, of the chance that the turn is played."""
    home, guest = (_chances_of_no_catch(lineup, seat, weather) for seat in (0, 1))
    neither_has_caught = (one * other for one, other in zip(home, guest, strict=True))
    played = list(islice(neither_has_caught, min(lineup.max_turns, _TURNS_TO_SETTLE)))
    later_turns = lineup.max_turns - len(played)
    if not later_turns or not played[-1]:
        return sum(played)
    # The later turns are a geometric series.
    ratio = played[-1] / played[-2]
    if ratio > 1 - 1e-12:
        return sum(played) + played[-1] * later_turns
    series = ratio * (1 - ratio**later_turns) / (1 - ratio)
    return sum(played) + played[-1] * series


def _chances_of_no_catch(lineup: Lineup, seat: int, weather: int) -> Iterator[float]:
    """The chance that this Seeker has not caught the snitch after 0, 1, 2... rolls."""
    bonus = lineup.seeker_bonuses[seat] + weather
    chances = {(lineup.seeker_streaks[seat], lineup.seeker_temps[seat]): 1.0}
    while True:
        yield sum(chances.values())
        before, chances = chances, defaultdict(float)
        for (streak, temp), chance in before.items():
            for after, share in seeker_misses(bonus, streak, temp):
                chances[after] += chance * share
