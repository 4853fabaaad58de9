"""Simulates many matches between two teams, to estimate how likely each is to win."""

import math
from itertools import chain
from random import Random
from typing import TypedDict

from gamed.core.chance import generator, new_seed
from gamed.core.steps import Steps
from gamed.games.quidditch.match_length import mean_turns
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.rolls import ROLLS_IN_A_TURN, THROWS, Lineup, Simulation, ThrowDice
from gamed.games.quidditch.settings import QuidditchSettings

MOST_ROLLS = 20_000_000

_TURNS_IN_A_STEP = 100
_Z95 = 1.96
# A random byte becomes a throw. The highest bytes are dropped, as they would favour some throws.
_THROW_OF_BYTE = bytes(byte % len(THROWS) for byte in range(256))
_BIASED_BYTES = bytes(range(256 - 256 % len(THROWS), 256))


class TeamForecast(TypedDict):
    """How one team did over all the runs."""

    wins: int
    win_chance: float
    margin_of_error: float
    mean_score: float


class Forecast(TypedDict):
    """The reply to a request for more than one run."""

    runs: int
    teams: dict[str, TeamForecast]
    draws: int
    draw_chance: float
    mean_turns: float


def bulk_dice(rng: Random) -> ThrowDice:
    """Fair dice that cost no Python call for each throw."""

    def many_throws() -> bytes:
        return rng.randbytes(1024).translate(_THROW_OF_BYTE, _BIASED_BYTES)

    endless_throws = chain.from_iterable(iter(many_throws, None))
    return endless_throws.__next__


def estimate_rolls(request: Request, defaults: QuidditchSettings) -> int:
    """How many rolls this forecast will take, on average. Raises ValueError if it is too many."""
    lineup = Lineup(request.teams, request.settings(defaults))
    per_run = round(ROLLS_IN_A_TURN * mean_turns(lineup), 6)
    rolls = round(per_run * request.runs)
    if rolls > MOST_ROLLS:
        raise ValueError(
            f"{request.runs:,} runs would take about {rolls:,} rolls, and a forecast may take "
            f"{MOST_ROLLS:,}; ask for at most {int(MOST_ROLLS / per_run):,} runs, "
            "or field better Seekers"
        )
    return rolls


def forecast(request: Request, defaults: QuidditchSettings) -> Steps[Forecast]:
    """Play the request's runs, however long they take. Call `estimate_rolls` first."""
    lineup = Lineup(request.teams, request.settings(defaults))
    seed = new_seed() if request.seed is None else request.seed
    dice = bulk_dice(generator(seed, "forecast"))
    wins, points = [0, 0], [0, 0]
    turns = 0
    next_pause = _TURNS_IN_A_STEP
    for _ in range(request.runs):
        simulation = Simulation(lineup, dice)
        while not simulation.over:
            simulation.advance(_TURNS_IN_A_STEP)
            if turns + simulation.turn >= next_pause:
                next_pause = turns + simulation.turn + _TURNS_IN_A_STEP
                yield
        turns += simulation.turn
        home, guest = simulation.scores
        points[0] += home
        points[1] += guest
        if home > guest:
            wins[0] += 1
        elif guest > home:
            wins[1] += 1
    return _summary(request, wins, points, turns)


def _summary(request: Request, wins: list[int], points: list[int], turns: int) -> Forecast:
    runs, draws = request.runs, request.runs - sum(wins)
    return {
        "runs": runs,
        "teams": {
            team["Name"]: {
                "wins": won,
                "win_chance": round(won / runs, 5),
                "margin_of_error": round(margin_of_error(won, runs), 5),
                "mean_score": round(scored / runs, 2),
            }
            for team, won, scored in zip(request.teams, wins, points, strict=True)
        },
        "draws": draws,
        "draw_chance": round(draws / runs, 5),
        "mean_turns": round(turns / runs, 3),
    }


def margin_of_error(wins: int, runs: int) -> float:
    """How far the 95% Wilson interval reaches from the share won.

    The textbook formula would claim certainty for a team that happened to win every run.
    """
    share, z2_per_run = wins / runs, _Z95**2 / runs
    centre = (share + z2_per_run / 2) / (1 + z2_per_run)
    half_width = math.sqrt(z2_per_run * share * (1 - share) + z2_per_run**2 / 4) / (1 + z2_per_run)
    return abs(centre - share) + half_width
