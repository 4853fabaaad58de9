"""Many matches between two teams, summed up."""

import math
from itertools import chain
from random import Random
from typing import Any

from gamed.core.chance import generator, new_seed
from gamed.core.steps import Steps
from gamed.games.quidditch.length import mean_turns
from gamed.games.quidditch.request import Request
from gamed.games.quidditch.rolls import ROLLS_IN_A_TURN, THROWS, Dice, Lineup, Pitch
from gamed.games.quidditch.settings import QuidditchSettings

MOST_ROLLS = 20_000_000

_TURNS_IN_A_STEP = 100
_Z95 = 1.96
_THROW_OF_BYTE = bytes(byte % len(THROWS) for byte in range(256))
_UNEVEN_BYTES = bytes(range(256 - 256 % len(THROWS), 256))


def bulk_dice(rng: Random) -> Dice:
    """Fair dice that cost no Python call for each throw."""

    def handful() -> bytes:
        return rng.randbytes(1024).translate(_THROW_OF_BYTE, _UNEVEN_BYTES)

    return chain.from_iterable(iter(handful, None)).__next__


def checked_rolls(request: Request, usual: QuidditchSettings) -> int:
    """How many rolls this forecast will take, on average. Raises ValueError if it is too many."""
    lineup = Lineup(request.teams, request.settings(usual))
    per_run = round(ROLLS_IN_A_TURN * mean_turns(lineup), 6)
    rolls = round(per_run * request.runs)
    if rolls > MOST_ROLLS:
        raise ValueError(
            f"{request.runs:,} runs would take about {rolls:,} rolls, and a forecast may take "
            f"{MOST_ROLLS:,}; ask for at most {int(MOST_ROLLS / per_run):,} runs, "
            "or field better Seekers"
        )
    return rolls


def forecast(request: Request, usual: QuidditchSettings) -> Steps[dict[str, Any]]:
    """Play the request's runs, however long they take. Call `checked_rolls` first."""
    lineup = Lineup(request.teams, request.settings(usual))
    dice = bulk_dice(generator(new_seed() if request.seed is None else request.seed, "forecast"))
    wins, points = [0, 0], [0, 0]
    turns = 0
    next_pause = _TURNS_IN_A_STEP
    for _ in range(request.runs):
        pitch = Pitch(lineup, dice)
        while not pitch.over:
            pitch.advance(_TURNS_IN_A_STEP)
            if turns + pitch.turn >= next_pause:
                next_pause = turns + pitch.turn + _TURNS_IN_A_STEP
                yield
        turns += pitch.turn
        home, guest = pitch.scores
        points[0] += home
        points[1] += guest
        if home != guest:
            wins[guest > home] += 1
    return _summary(request, wins, points, turns)


def _summary(request: Request, wins: list[int], points: list[int], turns: int) -> dict[str, Any]:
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
    share, pull = wins / runs, _Z95**2 / runs
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return abs(centre - share) + half
