"""Simulates a match of Quidditch from dice. Matches and forecasts both run this code.

Every roll is a throw of two dice plus a bonus, and its total gives an outcome. In a turn each team
rolls for a Chaser, a Beater and the Keeper, which changes the scores. Then it rolls for the Seeker,
who builds a streak toward catching the snitch, which ends the match.

A forecast makes millions of rolls. The bonuses of the scoring rolls don't depend on earlier dice,
so `Lineup` works out in advance what each of the 36 throws would do, and a roll is one look-up.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import Role, Team, squad

THROWS = tuple((first, second) for first in range(1, 7) for second in range(1, 7))
ThrowDice = Callable[[], int]
"""Throws two dice, and returns the throw as an index into `THROWS`."""

# The outcomes of a roll. Only a Seeker can have the last.
FAILURE, PARTIAL, SUCCESS, CATCH = range(4)
ROLLS_IN_A_TURN = 8
SNITCH_POINTS = 150

_PIPS = tuple(map(sum, THROWS))
# These are the least totals that give each outcome above a failure.
_THRESHOLDS = (7, 10)
_SEEKER_THRESHOLDS = (*_THRESHOLDS, 15)
# At or beyond these bonuses, every throw of a scoring roll has the same outcome.
_ALWAYS_FAILS = _THRESHOLDS[0] - 1 - max(_PIPS)
_ALWAYS_SUCCEEDS = _THRESHOLDS[-1] - min(_PIPS)

_WEATHER_BY_OUTCOME = (-2, -1, 0)
# For each scoring role and each outcome, the points for the roller's team and for the other team.
_POINTS: dict[Role, tuple[tuple[int, int], ...]] = {
    "Chaser": ((0, 10), (10, 0), (20, 0)),
    "Beater": ((0, 10), (10, 0), (10, -10)),
    "Keeper": ((0, 10), (0, -10), (10, -10)),
}
_STREAK_GROWTH = {PARTIAL: 1, SUCCESS: 2}
_TEMP_AFTER_FAILURE = -2


class Roll(NamedTuple):
    """One roll that was made in a match, kept for the commentary and the board."""

    seat: int
    role: Role
    member: int
    """Who rolled, as an index into the role's squad."""
    bonus: int
    throw: int
    outcome: int
    scores: tuple[int, int]
    """The scores after the roll. They may be below 0 until the turn ends."""

    @property
    def total(self) -> int:
        return _PIPS[self.throw] + self.bonus


_Effects = tuple[tuple[int, int, int], ...]
"""For each throw: the points for the home team, those for the guests, and the outcome."""

_TurnPlan = list[tuple[_Effects, tuple[int, Role, int, int]]]
"""A turn's scoring rolls, in order. Each has its effects, and its seat, role, member and bonus."""


@cache
def _effects(seat: int, role: Role, bonus: int) -> _Effects:
    effects = []
    for pips in _PIPS:
        outcome = bisect(_THRESHOLDS, pips + bonus)
        for_home, for_guest = _POINTS[role][outcome]
        if seat == 1:
            for_home, for_guest = for_guest, for_home
        effects.append((for_home, for_guest, outcome))
    return tuple(effects)


def weather_chances() -> dict[int, float]:
    """The chance of each weather modifier, in a match that rolls for the weather."""
    counts = Counter(_WEATHER_BY_OUTCOME[bisect(_THRESHOLDS, pips)] for pips in _PIPS)
    return {weather: count / len(THROWS) for weather, count in counts.items()}


@lru_cache(maxsize=1024)
def seeker_misses(bonus: int, streak: int, temp: int) -> list[tuple[tuple[int, int], float]]:
    """Each streak and temp that a Seeker can have after a roll with no catch, and its chance."""
    counts = Counter(bisect(_SEEKER_THRESHOLDS, pips + bonus + streak + temp) for pips in _PIPS)
    misses = []
    for outcome, count in counts.items():
        chance = count / len(THROWS)
        if outcome == FAILURE:
            misses.append(((0, _TEMP_AFTER_FAILURE), chance))
        elif outcome != CATCH:
            misses.append(((streak + _STREAK_GROWTH[outcome], 0), chance))
    return misses


class Lineup:
    """Two teams, with whatever doesn't depend on the dice worked out once for all their matches."""

    def __init__(self, teams: Sequence[Team], settings: QuidditchSettings) -> None:
        self.has_weather = settings.weather
        self.max_turns = settings.max_turns
        self.plans: dict[tuple[int, int], list[_TurnPlan]] = {}
        """By weather and starting seat, the plan of each turn that such a match has reached."""
        squad_size = 1 if settings.single_roles else None
        self._squads = [
            {role: squad(team, role)[:squad_size] for role in _POINTS} for team in teams
        ]
        seekers = [team["Seeker"] for team in teams]
        self.seeker_bonuses = [seeker["base"] + seeker["mod"] for seeker in seekers]
        self.seeker_temps = [seeker["temp"] for seeker in seekers]
        self.seeker_streaks = [seeker.get("streak", 0) for seeker in seekers]

    def plan_turn(self, weather: int, starter: int, turn: int) -> _TurnPlan:
        """A squad's members roll in rotation, and `temp` counts only on a member's first roll."""
        plan: _TurnPlan = []
        for role in _POINTS:
            for seat in (starter, 1 - starter):
                members = self._squads[seat][role]
                earlier_rolls, index = divmod(turn, len(members))
                member = members[index]
                bonus = member["base"] + member["mod"] + weather
                if not earlier_rolls:
                    bonus += member["temp"]
                # Clamping changes no outcome, and keeps the cache of effects small.
                effects = _effects(seat, role, max(_ALWAYS_FAILS, min(bonus, _ALWAYS_SUCCEEDS)))
                plan.append((effects, (seat, role, index, bonus)))
        return plan


class Simulation:
    """The state of one match. The constructor rolls for the weather and for who starts."""

    def __init__(self, lineup: Lineup, dice: ThrowDice) -> None:
        self.weather = 0
        if lineup.has_weather:
            self.weather = _WEATHER_BY_OUTCOME[bisect(_THRESHOLDS, _PIPS[dice()])]
        home_lead = 0
        while home_lead == 0:  # A tie is rolled again.
            home_lead = _PIPS[dice()] - _PIPS[dice()]
        self.starter = 0 if home_lead > 0 else 1
        """The seat that rolls first for each role."""
        self.catcher: int | None = None
        """The seat that caught the snitch, once one has."""
        self.turn = 0
        self.over = False
        self.scores = (0, 0)
        self.streaks = lineup.seeker_streaks[:]
        self._temps = lineup.seeker_temps[:]
        self._lineup = lineup
        self._dice = dice

    def advance(self, turns: int, rolls: list[Roll] | None = None) -> None:
        """Play this many turns, or fewer if the match ends. Each roll is appended to `rolls`."""
        # This is a forecast's inner loop, so it works on locals and is kept in one function.
        lineup, dice, weather, starter = self._lineup, self._dice, self.weather, self.starter
        seeker_bonuses, streaks, temps = lineup.seeker_bonuses, self.streaks, self._temps
        plans = lineup.plans.setdefault((weather, starter), [])
        seats = (starter, 1 - starter)
        home, guest = self.scores
        for turn in range(self.turn, min(self.turn + turns, lineup.max_turns)):
            if turn == len(plans):
                plans.append(lineup.plan_turn(weather, starter, turn))
            for effects, roller in plans[turn]:
                throw = dice()
                for_home, for_guest, outcome = effects[throw]
                home += for_home
                guest += for_guest
                if rolls is not None:
                    rolls.append(Roll(*roller, throw, outcome, (home, guest)))
            for seat in seats:
                throw = dice()
                bonus = seeker_bonuses[seat] + weather + temps[seat] + streaks[seat]
                outcome = bisect(_SEEKER_THRESHOLDS, _PIPS[throw] + bonus)
                if outcome == FAILURE:
                    streaks[seat], temps[seat] = 0, _TEMP_AFTER_FAILURE
                elif outcome != CATCH:
                    streaks[seat] += _STREAK_GROWTH[outcome]
                    temps[seat] = 0
                elif seat == 0:
                    home += SNITCH_POINTS
                else:
                    guest += SNITCH_POINTS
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
