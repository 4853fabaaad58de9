"""What the dice do. Matches and forecasts both run this code.

Every roll is two dice and a bonus. In a turn each team rolls for a Chaser, a Beater and the
Keeper, which moves the scores, and then for the Seeker, who builds a streak toward the snitch.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import Role, Team, squad

THROWS = tuple((first, second) for first in range(1, 7) for second in range(1, 7))
Dice = Callable[[], int]
"""Throws two dice, and returns their place in `THROWS`."""

FAILURE, PARTIAL, SUCCESS, CATCH = range(4)
ROLLS_IN_A_TURN = 8
SNITCH = 150

_PIPS = tuple(map(sum, THROWS))
# The least totals that give each outcome above a failure.
_STEPS = (7, 10)
_SEEKER_STEPS = (*_STEPS, 15)

# By outcome: the weather, the points for the own team and the other, and a streak's growth.
_WEATHER = (-2, -1, 0)
_POINTS: dict[Role, tuple[tuple[int, int], ...]] = {
    "Chaser": ((0, 10), (10, 0), (20, 0)),
    "Beater": ((0, 10), (10, 0), (10, -10)),
    "Keeper": ((0, 10), (0, -10), (10, -10)),
}
_GROWTH = {PARTIAL: 1, SUCCESS: 2}
_SHAKEN = -2


class Roll(NamedTuple):
    seat: int
    role: Role
    member: int
    """The place in the role's squad of the one who rolled."""
    bonus: int
    throw: int
    outcome: int
    scores: tuple[int, int]
    """After the roll. They may be below 0 until the turn ends."""

    @property
    def total(self) -> int:
        return _PIPS[self.throw] + self.bonus


_Card = tuple[tuple[int, int, int], ...]
"""For each throw: the points for the home team, those for the guests, and the outcome."""

_Sheet = list[tuple[_Card, tuple[int, Role, int, int]]]
"""A turn's rolls for points, in order: each card, with its seat, role, member and bonus."""

# Beyond these bonuses, every throw has the same outcome.
_HOPELESS, _CERTAIN = _STEPS[0] - 1 - max(_PIPS), _STEPS[-1] - min(_PIPS)


@cache
def _card(seat: int, role: Role, bonus: int) -> _Card:
    points = _POINTS[role]
    outcomes = (bisect(_STEPS, pips + bonus) for pips in _PIPS)
    return tuple((points[at][seat], points[at][1 - seat], at) for at in outcomes)


def weather_chances() -> dict[int, float]:
    throws = Counter(_WEATHER[bisect(_STEPS, pips)] for pips in _PIPS)
    return {weather: count / len(THROWS) for weather, count in throws.items()}


@lru_cache(maxsize=1024)
def seeker_misses(bonus: int, streak: int, temp: int) -> list[tuple[tuple[int, int], float]]:
    """Each streak and temp that a Seeker can have after a roll with no catch, and its chance."""
    throws = Counter(bisect(_SEEKER_STEPS, pips + bonus + streak + temp) for pips in _PIPS)
    after = {FAILURE: (0, _SHAKEN)} | {at: (streak + more, 0) for at, more in _GROWTH.items()}
    return [(after[at], count / len(THROWS)) for at, count in throws.items() if at != CATCH]


class Lineup:
    """Two teams, with whatever doesn't depend on the dice worked out once for all their matches."""

    def __init__(self, teams: Sequence[Team], settings: QuidditchSettings) -> None:
        self.weather = settings.weather
        self.max_turns = settings.max_turns
        self.sheets: dict[tuple[int, int], list[_Sheet]] = {}
        """By weather and starter, for as many turns as such a match has had."""
        playing = 1 if settings.single_roles else None
        self._squads = [{role: squad(team, role)[:playing] for role in _POINTS} for team in teams]
        seekers = [team["Seeker"] for team in teams]
        self.seekers = [seeker["base"] + seeker["mod"] for seeker in seekers]
        self.temps = [seeker["temp"] for seeker in seekers]
        self.streaks = [seeker.get("streak", 0) for seeker in seekers]

    def sheet(self, weather: int, starter: int, turn: int) -> _Sheet:
        sheet: _Sheet = []
        for role in _POINTS:
            for seat in (starter, 1 - starter):
                members = self._squads[seat][role]
                earlier_rolls, at = divmod(turn, len(members))
                member = members[at]
                bonus = member["base"] + member["mod"] + weather
                if not earlier_rolls:
                    bonus += member["temp"]
                card = _card(seat, role, max(_HOPELESS, min(bonus, _CERTAIN)))
                sheet.append((card, (seat, role, at, bonus)))
        return sheet


class Pitch:
    """The state of one match. Making it rolls for the weather and the start."""

    def __init__(self, lineup: Lineup, dice: Dice) -> None:
        self.weather = _WEATHER[bisect(_STEPS, _PIPS[dice()])] if lineup.weather else 0
        while not (lead := _PIPS[dice()] - _PIPS[dice()]):
            pass
        self.starter = 0 if lead > 0 else 1
        self.catcher: int | None = None
        self.turn = 0
        self.over = False
        self.scores = (0, 0)
        self.streaks = lineup.streaks[:]
        self._temps = lineup.temps[:]
        self._lineup = lineup
        self._dice = dice

    def advance(self, turns: int, rolls: list[Roll] | None = None) -> None:
        """Play this many turns, or fewer if the match ends. Each roll is appended to `rolls`."""
        lineup, dice, weather, starter = self._lineup, self._dice, self.weather, self.starter
        seekers, streaks, temps = lineup.seekers, self.streaks, self._temps
        sheets = lineup.sheets.setdefault((weather, starter), [])
        seats = (starter, 1 - starter)
        home, guest = self.scores
        for turn in range(self.turn, min(self.turn + turns, lineup.max_turns)):
            if turn == len(sheets):
                sheets.append(lineup.sheet(weather, starter, turn))
            for card, roller in sheets[turn]:
                throw = dice()
                for_home, for_guest, outcome = card[throw]
                home += for_home
                guest += for_guest
                if rolls is not None:
                    rolls.append(Roll(*roller, throw, outcome, (home, guest)))
            for seat in seats:
                throw = dice()
                bonus = seekers[seat] + weather + temps[seat] + streaks[seat]
                outcome = bisect(_SEEKER_STEPS, _PIPS[throw] + bonus)
                if outcome == FAILURE:
                    streaks[seat], temps[seat] = 0, _SHAKEN
                elif outcome != CATCH:
                    streaks[seat] += _GROWTH[outcome]
                    temps[seat] = 0
                elif seat:
                    guest += SNITCH
                else:
                    home += SNITCH
                if rolls is not None:
                    rolls.append(Roll(seat, "Seeker", 0, bonus, throw, outcome, (home, guest)))
                if outcome == CATCH:
                    self.catcher = seat
                    break
            if home < 0:
                home = 0
            if guest < 0:
                guest = 0
            if outcome == CATCH:
                break
        self.turn, self.scores = turn + 1, (home, guest)
        self.over = self.catcher is not None or self.turn == lineup.max_turns
